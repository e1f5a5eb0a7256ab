"""Writing and reading the marks on learned notes: used, looked at, vetoed and undone."""

import sqlite3
from collections.abc import Iterable

from amem.knowledge.learned.tables import REDO, UNDO, LearningMarkPayload
from amem.storage.log.rowtypes import RowType
from amem.storage.store import Store

Mark = RowType[LearningMarkPayload]
_PER_ROW = 1000


def subjects(db: sqlite3.Connection, mark: Mark, *, by: str = "") -> set[str]:
    query = "SELECT subject FROM learning_marks WHERE op = ?1 AND ?2 IN ('', actor)"
    return {subject for (subject,) in db.execute(query, (mark.op, by))}


def has(db: sqlite3.Connection, mark: Mark, subject: str) -> bool:
    return bool(db.execute("SELECT 1 FROM learning_marks WHERE op = ? AND subject = ?", (mark.op, subject)).fetchone())


def undone(db: sqlite3.Connection) -> dict[str, int]:
    """The ids that `learn undo` took back and no redo has brought back, each with the clock of its undo."""
    query = """SELECT subject, op, clock FROM learning_marks CROSS JOIN rows USING (seq)
        WHERE op IN (?, ?) ORDER BY clock, id"""
    last = {subject: (op, clock) for subject, op, clock in db.execute(query, (UNDO.op, REDO.op))}
    return {subject: clock for subject, (op, clock) in last.items() if op == UNDO.op}


def last_undo_clock(db: sqlite3.Connection) -> int:
    """The clock of the latest undo or redo, which the next must follow."""
    query = "SELECT coalesce(max(clock), 0) FROM learning_marks CROSS JOIN rows USING (seq) WHERE op IN (?, ?)"
    clock: int = db.execute(query, (UNDO.op, REDO.op)).fetchone()[0]
    return clock


def is_undo_among(db: sqlite3.Connection, first_seq: int) -> bool:
    """Whether the rows from this one on hold an undo or a redo."""
    query = "SELECT 1 FROM learning_marks WHERE op IN (?, ?) AND seq >= ?"
    return db.execute(query, (UNDO.op, REDO.op, first_seq)).fetchone() is not None


def last_undone(db: sqlite3.Connection) -> list[str]:
    clocks = undone(db)
    latest = max(clocks.values(), default=0)
    return [subject for subject, clock in clocks.items() if clock == latest]


def add(store: Store, mark: Mark, wanted: Iterable[str], *, local: bool = False, by: str = "", space: str = "") -> None:
    """Mark those that this actor has not marked yet."""
    fresh = sorted(set(wanted) - subjects(store.db(), mark, by=by or store.actor))
    for start in range(0, len(fresh), _PER_ROW):
        payload = LearningMarkPayload(of=fresh[start : start + _PER_ROW])
        store.append(store.draft(mark, payload, local=local, by=by, space=space))
