"""A learned note goes when its source is purged: a turn that it rests on, or any text that it quotes."""

import sqlite3

from amem.base.privacy.display import SHORT_ID, count
from amem.knowledge.history import queries as turns
from amem.knowledge.notes import chains, queries
from amem.knowledge.notes.stored import StoredNote
from amem.storage import purge
from amem.storage.purge import Purge, PurgeRule


def _learned(db: sqlite3.Connection) -> list[StoredNote]:
    return queries.learned(db, queries.NoteWhere(), 0)


def _resting_on(notes: list[StoredNote], origins: set[str]) -> set[str]:
    return {stored.id for stored in notes if not origins.isdisjoint(stored.payload["learned"].get("turns", ()))}


def _copies(db: sqlite3.Connection, erased: Purge) -> Purge | None:
    if not (notes := _learned(db)):
        return None
    quotes = turns.quoter(erased.texts)
    found = _resting_on(notes, turns.origins_of(db, erased.rows | turns.quoting(db, erased.texts)))
    found |= {each.id for each in notes if quotes(each.payload["learned"]["quote"]) or quotes(each.payload["text"])}
    if not (found := found - erased.rows):
        return None
    shown = ", ".join(sorted(row_id[:SHORT_ID] for row_id in found)[:10])
    return Purge(chains.connected(db, found), f"{count(len(found), 'note')} learned from it ({shown})")


def _late_rows(db: sqlite3.Connection, purged: set[str]) -> set[str]:
    """What another machine learned from a purged turn, and its own copy of a purged lesson."""
    notes, origins = _learned(db), purge.origins(db, purged)
    lessons = {stored.id: stored.payload["origin"] for stored in notes if "origin" in stored.payload}
    origins |= {lessons[row_id] for row_id in purged.intersection(lessons)}  # not erased yet, so without a stub
    copies = {row_id for row_id, origin in lessons.items() if origin in origins}
    return chains.connected(db, _resting_on(notes, origins) | copies)


RULE = PurgeRule((), lambda _store, _typed: None, copies=_copies, late_rows=_late_rows)
