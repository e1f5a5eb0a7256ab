"""Undoing a change of direction, with all that it took back."""

from amem.base import times
from amem.errors import RefusedError
from amem.knowledge.notes import chains
from amem.storage.store import Store
from amem.work.decisions import rows
from amem.work.decisions.changing import mark_local
from amem.work.decisions.fold import State
from amem.work.decisions.rows import UndoPayload
from amem.work.decisions.vocabulary import UNDO_SECONDS, shown_id


def undo(store: Store, state: State) -> None:
    name = shown_id(state.id)
    if not state.changes:
        raise RefusedError(
            "nothing_to_undo", f"{name} is {state.status}, with no change to undo.", f"See `amem show {name}`."
        )
    change, db = state.changes[-1], store.db()
    if store.now() - times.seconds_of(change["at"]) > UNDO_SECONDS:
        raise RefusedError(
            "undo_expired",
            f"{name} was changed over {UNDO_SECONDS // 60} minutes ago, and agents may have acted on that.",
            f"Change it again with `amem change {name}`.",
        )
    done = change["payload"]
    seen = [change["id"], *state.latest, *chains.seen(db, done["targets"], local=False)]
    payload = UndoPayload(
        checkpoint=state.id,
        undoes=change["id"],
        targets=done["targets"],
        reopens=done["reopens"],
        seen=sorted(set(seen)),
    )
    hidden = "SELECT m.target FROM note_marks m CROSS JOIN rows r USING (seq) WHERE r.local AND instr(r.line, ?)"
    local = [target for (target,) in db.execute(hidden, (change["id"].encode(),))]
    store.append(store.draft(rows.UNDO, payload))
    if local:
        mark_local(store, local, change["id"], forget=False)
