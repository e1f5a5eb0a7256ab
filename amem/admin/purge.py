"""Purging a note, a checkpoint or an event on request. What every holder then does is in amem.knowledge.notes.purge."""

import os
import sqlite3
from contextlib import suppress
from dataclasses import dataclass

import orjson

from amem.attention.delivery import outbox
from amem.attention.routing import queries as events
from amem.attention.routing.vocabulary import is_event_id
from amem.base import files
from amem.base.actor import require_person
from amem.base.privacy.display import count
from amem.base.settings import SYNC_REMOTE
from amem.errors import NotFoundError, RefusedError
from amem.knowledge.handoffs import queries as handoffs
from amem.knowledge.history import queries as history
from amem.knowledge.notes import chains, purge, queries, rows, versions
from amem.knowledge.notes.queries import Where
from amem.knowledge.notes.vocabulary import REVIEWED, SHORT_ID, STATUSES
from amem.storage.store import Store
from amem.sync.service import Sync
from amem.work.decisions import queries as checkpoints
from amem.work.decisions.fold import State
from amem.work.decisions.purge import quotable, rows_with_words, wordless_changes
from amem.work.decisions.vocabulary import PREFIX, is_checkpoint_id
from amem.work.tasks import dispatches
from amem.work.tasks import queries as tasks

OUT_OF_REACH = (
    "Out of reach: backups, exports, what agents were already shown, and objects that the remote's host keeps "
    "after no ref leads to them. If it was a credential, rotate it."
)


@dataclass
class PurgeReport:
    # The id of every version, and of every captured turn that quoted one.
    purged: list[str]
    # Whether the remote and other machines still have to hear of it.
    needs_sync: bool
    out_of_reach: str = OUT_OF_REACH


def _already_purged(db: sqlite3.Connection, typed: str) -> list[str]:
    typed = typed[len(PREFIX) :] if is_checkpoint_id(typed) else events.bare_id(typed)
    matches = [row_id for row_id in purge.named(db) if len(typed) >= SHORT_ID and row_id.startswith(typed.lower())]
    return matches if len(matches) == 1 else []


def _versions(store: Store, typed: str) -> set[str]:
    """The chain, with the equals made apart from it and the candidates in its words, since they hold its text."""
    db, now = store.db(), store.now()
    ids: set[str] = set()
    fresh = {queries.any_row_id(db, typed, now)}
    while fresh:
        linked = chains.connected(db, fresh) - ids
        ids |= linked
        fresh = set()
        for stored in queries.by_ids(db, linked, now):
            family = versions.project_family(db, stored.payload.get("project"))
            fresh.update(equal.id for equal in queries.equals(db, stored.key, family, now, (*STATUSES, *REVIEWED)))
            proposed = Where("n.status IN ('unreviewed', 'rejected')").also(
                "n.seq IN (SELECT seq FROM note_candidates WHERE wording = ?)", rows.wording_key(stored.payload["text"])
            )
            fresh.update(candidate.id for candidate in queries.select(db, proposed, now))
        fresh -= ids
    return ids


def _same_text(store: Store, purged: list[str]) -> list[str]:
    """Notes of another kind, place or tier that have a purged text. They are other notes, and stay."""
    db, now = store.db(), store.now()
    found: set[str] = set()
    for text in {stored.payload["text"] for stored in queries.by_ids(db, purged, now)}:
        holding = Where().also("instr(CAST(r.line AS TEXT), ?)", orjson.dumps(text).decode())
        found.update(other.id for other in queries.select(db, holding, now) if other.payload["text"] == text)
    return sorted(found.difference(purged))


def _checkpoint(db: sqlite3.Connection, typed: str) -> State | None:
    if is_checkpoint_id(typed):
        return checkpoints.by_prefix(db, typed)
    return checkpoints.holding(db, typed.lower()) if len(typed) >= SHORT_ID and typed.isascii() else None


def _of_event(store: Store, typed: str) -> set[str]:
    """The event, those that repeated it, and the note or proposed task that was made of it, with its attempts."""
    db = store.db()
    row = events.get(db, typed)
    ids, made = {row["id"], *events.repeats_of(db, row["id"])}, row["payload"]
    with suppress(NotFoundError):  # it has expired, or was purged before
        if "task" in made:
            task_id = tasks.by_prefix(db, made["task"])["id"]
            ids |= {task_id, *dispatches.attempt_rows(db, task_id)}
        if "note" in made:
            ids |= _versions(store, made["note"])
    return ids


def _with_messages(db: sqlite3.Connection, ids: set[str]) -> set[str]:
    """A digest or a report that names a row has its words too."""
    return ids | outbox.quoting(db, (row_id[:SHORT_ID] for row_id in ids))


def _approved_task(db: sqlite3.Connection, typed: str) -> str | None:
    task: str | None = events.get(db, typed)["payload"].get("task")
    with suppress(NotFoundError):
        if task and tasks.by_prefix(db, task)["status"] not in ("proposed", "cancelled"):
            return task
    return None


def _remove_scratch(store: Store, purged: list[str]) -> None:
    """The executor's program was given the event, and may have written it there."""
    for folder in (dispatches.scratch(store.home, row_id) for row_id in purged):
        try:
            if os.path.islink(folder):
                files.remove(folder)
            else:
                files.remove_tree(folder)
        except OSError as error:
            store.notify(f"{folder} could not be removed: {error.strerror}. Delete it yourself.")


def _targets(store: Store, typed: str) -> tuple[set[str], set[str]]:
    """A note's versions and the captured turns that quote them, or else whatever else was named."""
    if is_event_id(typed):
        return _of_event(store, typed), set()
    if state := _checkpoint(store.db(), typed):
        return rows_with_words(state), history.quoting(store.db(), quotable(state))
    try:
        ids = _versions(store, typed)
    except NotFoundError as error:
        if error.code == "not_found" and (turn := history.by_prefix(store.db(), typed)):
            return set(), {turn.id}
        if error.code == "not_found" and (handed := handoffs.to_purge(store.db(), typed)):
            return set(handed), history.quoting(store.db(), [text for text in handed.values() if text])
        raise
    db = store.db()
    return ids, history.quoting(db, [stored.payload["text"] for stored in queries.by_ids(db, ids, store.now())])


def _warning(ids: set[str], turns: set[str], *, of_checkpoint: bool, of_event: bool) -> RefusedError:
    shown = ", ".join(sorted(row_id[:SHORT_ID] for row_id in ids)[:10])
    parts = [f"{count(len(ids), 'version')} ({shown}) on all your machines"] if ids else []
    hint = " To only hide it, use `amem forget`, or `amem handoff --clear`." * bool(ids)
    if of_checkpoint:
        parts, hint = ["the question and its answers on all your machines"], " To overturn it, use `amem change`."
    if of_event:
        parts, hint = ["the event, its repeats, and any note or proposed task made of it"], ""
        parts.append("what the executor kept of that task, its scratch folder included")
    parts += [f"{count(len(turns), 'captured turn')} on this machine"] if turns else []
    return RefusedError(
        "confirmation_required",
        f"This erases {' and '.join(parts)}, and cannot be undone.",
        f"Confirm with --yes.{hint}",
    )


def finish(store: Store, sync: Sync) -> None:
    """Complete whatever purge is under way here, sync.git included."""
    home = store.home
    with sync.lock():
        purge.finish(store)
        if os.path.exists(home.purge_unsynced):
            files.remove_tree(home.sync_git)


def run(store: Store, sync: Sync, typed: str, *, confirmed: bool) -> PurgeReport:
    require_person(store.actor, "purge a note")
    purged = _already_purged(store.db(), typed)
    if not purged:
        if not confirmed:
            of_checkpoint = bool(_checkpoint(store.db(), typed))
            raise _warning(*_targets(store, typed), of_checkpoint=of_checkpoint, of_event=is_event_id(typed))
        _targets(store, typed)  # an id that names nothing must not make a home
        with store.writing():
            purged = sorted(_with_messages(store.db(), set.union(*_targets(store, typed))))
            others = _same_text(store, purged)
            if state := _checkpoint(store.db(), typed):
                store.append(*wordless_changes(store, state))
            if is_event_id(typed) and (task := _approved_task(store.db(), typed)):
                store.notify(f"The task {task} was approved, so it stays, with its title.")
            if is_event_id(typed):  # first, since after a crash the event must still lead to it
                _remove_scratch(store, purged)
            purge.begin(store, purged)
        if others:
            shown = ", ".join(row_id[:SHORT_ID] for row_id in others[:10])
            store.notify(
                f"The same text is still in {count(len(others), 'other note')}. Run `amem purge ID` for: {shown}"
            )
    finish(store, sync)
    return PurgeReport(purged, needs_sync=bool(store.settings[SYNC_REMOTE]))
