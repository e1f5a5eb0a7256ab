"""What purging an event erases: its repeats, and the note or proposed task that was made of it."""

from amem.attention.routing import queries, rows
from amem.attention.routing.vocabulary import PREFIX, is_event_id
from amem.errors import NotFoundError
from amem.knowledge.notes import purge as notes
from amem.storage.index.query import row_named
from amem.storage.purge import Purge, PurgeRule
from amem.storage.store import Store
from amem.work.tasks import dispatches
from amem.work.tasks import queries as tasks
from amem.work.tasks.fold import State
from amem.work.tasks.purge import remove_scratch
from amem.work.tasks.rows import label

_WHAT = (
    "the event, its repeats, and any note or proposed task made of it "
    "and what the executor kept of that task, its scratch folder included"
)


def _task(store: Store, shown_id: str | None) -> State | None:
    try:
        return tasks.by_prefix(store.db(), shown_id) if shown_id else None
    except NotFoundError:  # it has expired, or was purged before
        return None


def _find(store: Store, typed: str) -> Purge | None:
    db = store.db()
    if not (event := queries.get(db, typed) if is_event_id(typed) else row_named(db, (rows.EVENT.op,), typed)):
        return None
    ids, made = {event["id"], *queries.repeats_of(db, event["id"])}, event["payload"]
    if task := _task(store, made.get("task")):
        ids |= {task["id"], *dispatches.attempt_rows(db, task["id"])}
    if note := notes.find(store, made["note"]) if "note" in made else None:
        ids |= note.rows

    def prepare() -> None:
        if note:
            note.prepare()
        if task:  # before the purge, since after a crash the event must still lead to the folder
            remove_scratch(store, task["id"])
        if task and task["status"] not in ("proposed", "cancelled"):
            name = label(task["id"])
            store.notify(f"The task {name} was approved, so it stays, with its title. `amem purge {name}` erases it.")

    return Purge(ids, _WHAT, prepare=prepare)


RULE = PurgeRule((rows.EVENT,), _find, PREFIX)
