"""Undoing a change of direction, with all that it took back."""

from amem.decisions import rows
from amem.decisions.changing import mark_local
from amem.decisions.fold import State
from amem.decisions.rows import UndoPayload
from amem.decisions.vocabulary import UNDO_SECONDS, shown_id
from amem.errors import RefusedError
from amem.home import times
from amem.notes import chains
from amem.store import Store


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
