"""Purging a focus rule, or this machine's record of windows and of what the user said about them."""

from amem.attention.focus import queries, rows
from amem.attention.focus.rules import equality_key
from amem.storage.index.query import row_named
from amem.storage.purge import Purge, PurgeRule
from amem.storage.store import Store

ACTIVITY = "focus:activity"
_RECORDED = (rows.OBSERVATION, rows.SAY, rows.FINE)


def _activity(store: Store) -> Purge:
    """All recorded focus activity, with the learned rules, since those contain window titles."""
    query = """SELECT id FROM sightings CROSS JOIN rows USING (seq) UNION ALL
        SELECT id FROM focus_rows f CROSS JOIN rows USING (seq) WHERE f.local AND op IN (?, ?, ?)"""
    ids = {row_id for (row_id,) in store.db().execute(query, (rows.SAY.op, rows.FINE.op, rows.RULE.op))}
    return Purge(ids, "every window title that focus recorded on this machine, and what you said about them")


def _find(store: Store, typed: str) -> Purge | None:
    db = store.db()
    if typed.lower() == ACTIVITY or row_named(db, [row_type.op for row_type in _RECORDED], typed):
        return _activity(store)
    if not (rule := row_named(db, (rows.RULE.op,), typed)):
        return None
    same = {
        each.id
        for each in queries.written(db, rows.RULE)
        if equality_key(each.payload) == equality_key(rule["payload"])
    }
    return Purge(same, "the focus rule on all your machines", "To only remove it, use `amem focus rules remove`.")


RULE = PurgeRule((rows.RULE, *_RECORDED), _find, "focus:")
