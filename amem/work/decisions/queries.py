"""Reading questions from the index."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from amem.knowledge.notes.queries import question_id
from amem.storage.index.query import Where, id_range
from amem.work.decisions.fold import State


def state_of(db: sqlite3.Connection, identity: int) -> State:
    asks = "SELECT r.id, r.line, r.local FROM checkpoint_asks a CROSS JOIN rows r USING (seq) WHERE a.identity = ?"
    marks = "SELECT r.id, r.line, r.local FROM checkpoint_marks m CROSS JOIN rows r USING (seq) WHERE m.target = ?"
    found = db.execute(asks, (identity,)).fetchall()
    found += [mark for ask_id, _, _ in found for mark in db.execute(marks, (ask_id,))]
    rows = [*map(json.loads, {row_id: line for row_id, line, _ in found}.values())]
    local = {row_id for row_id, _, is_local in found if is_local}
    standing = _not_undone(db, rows)
    # A question that is asked again after `learn undo` starts anew.
    return State(standing if any("question" in row["payload"] for row in standing) else rows, local)


def _not_undone(db: sqlite3.Connection, rows: Collection[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Without the learned rows that `learn undo` took back."""
    if not any("origin" in row["payload"] for row in rows):
        return [*rows]
    from amem.knowledge.learned import marks

    undone = marks.undone(db)
    return [row for row in rows if row["payload"].get("origin") not in undone]


def is_undone(db: sqlite3.Connection, state: State) -> bool:
    return not _not_undone(db, state.rows.values())


def by_prefix(db: sqlite3.Connection, typed: str) -> State:
    query = "SELECT identity FROM rows CROSS JOIN checkpoint_asks USING (seq) WHERE id = ?"
    return state_of(db, db.execute(query, (question_id(db, typed),)).fetchone()[0])


def select(db: sqlite3.Connection, where: Where, limit: int | None = None) -> list[State]:
    """The questions that meet `where`, a condition on `checkpoints n`, newest first."""
    query = f"SELECT identity FROM checkpoints n WHERE {where.sql} ORDER BY n.clock DESC, n.id LIMIT ?"
    return [state_of(db, identity) for (identity,) in db.execute(query, (*where.values, limit or -1)).fetchall()]


def count(db: sqlite3.Connection) -> int:
    number: int = db.execute("SELECT count(*) FROM checkpoints").fetchone()[0]
    return number


def with_local_rows(db: sqlite3.Connection) -> list[State]:
    """The questions that were asked or answered in a row that does not sync."""
    identities = """SELECT identity FROM checkpoint_asks CROSS JOIN rows USING (seq) WHERE local UNION
        SELECT a.identity FROM checkpoint_marks m CROSS JOIN rows own USING (seq)
        CROSS JOIN rows r ON r.id = m.target CROSS JOIN checkpoint_asks a ON a.seq = r.seq WHERE own.local"""
    return select(db, Where(f"n.identity IN ({identities})"))


def unanswered(db: sqlite3.Connection) -> list[State]:
    """The waiting questions of all projects, without disputes, newest first."""
    return select(db, Where("n.status = 'asked'"))


def asked(db: sqlite3.Connection, where: Where, projects: Sequence[str] | None = None) -> list[State]:
    """The questions that meet `where`, a condition on `checkpoint_asks`, oldest first."""
    where = where if projects is None else where.among("+project", projects)
    found = db.execute(f"SELECT DISTINCT identity FROM checkpoint_asks WHERE {where.sql}", where.values).fetchall()
    states = (state_of(db, identity) for (identity,) in found)
    return sorted((state for state in states if not is_undone(db, state)), key=lambda s: (s.asks[0]["clock"], s.id))


def _of_row(db: sqlite3.Connection, seq: int, where: Where) -> int | None:
    """The identity of the question that a row asks or answers, if it meets a condition on `checkpoints n`."""
    query = f"""SELECT identity FROM checkpoint_asks a CROSS JOIN checkpoints n USING (identity) WHERE a.seq = coalesce(
        (SELECT r.seq FROM checkpoint_marks m CROSS JOIN rows r ON r.id = m.target WHERE m.seq = ? AND m.is_own), ?
        ) AND {where.sql}"""
    found = db.execute(query, (seq, seq, *where.values)).fetchone()
    return found[0] if found else None


def by_row_prefix(db: sqlite3.Connection, prefix: str) -> State | None:
    """The question that owns the only row whose id has this prefix. Sync names a held row by such an id."""
    found = db.execute("SELECT seq FROM rows WHERE id >= ? AND id < ? LIMIT 2", id_range(prefix)).fetchall()
    identity = _of_row(db, found[0][0], Where()) if len(found) == 1 else None
    return None if identity is None else state_of(db, identity)


def matching(db: sqlite3.Connection, match: str, where: Where) -> Iterator[tuple[State, float]]:
    """Search questions, giving each with its score, best first.

    `match` is an FTS5 expression, and `where` is on `checkpoints n`.
    """
    given: set[int] = set()
    query = "SELECT rowid, -rank FROM checkpoint_words WHERE checkpoint_words MATCH ? ORDER BY rank"
    for seq, score in db.execute(query, (match,)).fetchall():
        if (identity := _of_row(db, seq, where)) is not None and identity not in given:
            given.add(identity)
            yield state_of(db, identity), score


def spent(db: sqlite3.Connection, since: float, projects: Sequence[str] | None = None) -> float:
    """The total cost of the questions that were decided automatically after `since`."""
    where = Where("cost > 0 AND spent_at > ?", (since,))
    where = where if projects is None else where.among("+project", projects)
    return float(db.execute(f"SELECT total(cost) FROM checkpoints WHERE {where.sql}", where.values).fetchone()[0])
