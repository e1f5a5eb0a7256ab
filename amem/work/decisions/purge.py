"""What purging a question erases, and what it must leave standing."""

import json
import sqlite3

from amem.base.privacy.display import SHORT_ID
from amem.knowledge.notes import chains
from amem.knowledge.notes import queries as note_queries
from amem.storage import purge
from amem.storage.index.query import Where
from amem.storage.purge import Purge, PurgeRule
from amem.storage.store import Draft, Store
from amem.work.decisions import queries, rows
from amem.work.decisions.fold import State
from amem.work.decisions.vocabulary import PREFIX, is_question_id


def _rows_with_text(state: State) -> set[str]:
    return {row["id"] for row in state.rows.values() if state.is_own(row) and row["op"] != rows.UNDO.op}


def _identifying_texts(state: State) -> list[str]:
    """The texts that show that a captured turn quotes this question. Options are too short to serve."""
    payloads = [state.rows[row_id]["payload"] for row_id in _rows_with_text(state)]
    return sorted({payload[name] for payload in payloads for name in ("question", "why", "say") if payload.get(name)})


def _changes_without_text(store: Store, state: State) -> list[Draft]:
    """Copies of the question's changes without their text, so that the purge restores nothing that they took back."""
    db, drafts = store.db(), []
    undone = {row["payload"]["undoes"] for row in state.rows.values() if row["op"] == rows.UNDO.op}
    for row in state.rows.values():
        if row["op"] != rows.CHANGE.op or not state.is_own(row) or row["id"] in undone:
            continue
        done = row["payload"]
        notes = [n.id for n in note_queries.by_ids(db, done["targets"], store.now()) if n.status == "forgotten"]
        reopened = queries.select(db, Where("n.status IN ('asked', 'disputed')").among("n.id", done["reopens"]))
        waiting = [each for each in reopened if "taken_back" in each.holds]
        seen = {
            *done.get("seen", ()),
            *chains.seen(db, notes, local=False),
            *(i for s in waiting for i in s.outcome_ids),
        }
        payload = rows.ChangePayload(
            checkpoint=state.id,
            choice="",
            preview="",
            targets=notes,
            reopens=[each.id for each in waiting],
            cancels=done["cancels"],
            adds=done["adds"],
            seen=sorted(seen),
        )
        if notes or waiting or done["cancels"] or done["adds"]:
            drafts.append(store.draft(rows.CHANGE, payload))
    return drafts


def _find(store: Store, typed: str) -> Purge | None:
    if is_question_id(typed):
        state = queries.by_prefix(store.db(), typed)
    elif len(typed) < SHORT_ID or not (found := queries.by_row_prefix(store.db(), typed)):
        return None
    else:
        state = found

    def keep_effects() -> None:
        store.append(*_changes_without_text(store, state))

    what = "the question and its answers on all your machines"
    return Purge(
        _rows_with_text(state), what, "To overturn it, use `amem change`.", _identifying_texts(state), keep_effects
    )


def _late_answers(db: sqlite3.Connection, _purged: set[str]) -> set[str]:
    query = """SELECT r.line FROM checkpoint_marks m CROSS JOIN rows r USING (seq)
        WHERE m.is_own AND m.target IN (SELECT target FROM purged)"""
    about_purged = (json.loads(line) for (line,) in db.execute(query))
    return {row["id"] for row in about_purged if row["payload"].get("choice") or row["payload"].get("say")}


def _learned_copies(db: sqlite3.Connection, purged: set[str]) -> set[str]:
    """Questions from the same place in a transcript as a purged one. A purge names only its own machine's."""
    query = """SELECT identity, r.id, json_extract(CAST(r.line AS TEXT), '$.payload.origin') AS origin
        FROM checkpoint_asks CROSS JOIN rows r USING (seq) WHERE origin IS NOT NULL"""
    if not (learned := db.execute(query).fetchall()):
        return set()
    # A purged row that is not erased yet has no stub.
    origins = purge.origins(db) | {origin for _, ask_id, origin in learned if ask_id in purged}
    found: set[str] = set()
    for identity, ask_id, origin in learned:
        if origin in origins:
            state = queries.state_of(db, identity)
            found |= {
                ask_id,
                *(i for i in _rows_with_text(state) if state.rows[i]["payload"].get("checkpoint") == ask_id),
            }
    return found


def _late_rows(db: sqlite3.Connection, purged: set[str]) -> set[str]:
    return _late_answers(db, purged) | _learned_copies(db, purged)


RULE = PurgeRule((rows.ASK, rows.DECIDE, rows.ANSWER, rows.CHANGE), _find, PREFIX, late_rows=_late_rows)
