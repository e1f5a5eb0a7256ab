"""The rows that hold a space's patterns and record its moves, and what follows from them."""

import json
import sqlite3
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

from amem.storage.index.projection import Projection
from amem.storage.log.rowtypes import RowType

if TYPE_CHECKING:
    from amem.storage.index.projection import Entry


class PatternsPayload(TypedDict):
    """The globs over project keys of the space in whose log this row lies."""

    match: list[str]
    seen: NotRequired[list[str]]


class MovePayload(TypedDict):
    # Not `targets`: these rows lie in two spaces, and the row is no mark on them.
    rows: list[str]
    # In a withdrawal: the admissions that it ends.
    seen: NotRequired[list[str]]


SPACES_SINCE = "0.2.0"
PATTERNS = RowType("space", PatternsPayload)
ADMIT = RowType("space.admit", MovePayload)
WITHDRAW = RowType("space.withdraw", MovePayload)


def _insert(db: sqlite3.Connection, entries: "list[Entry]") -> None:
    db.executemany("INSERT INTO space_rows VALUES (?, ?)", [(seq, row["op"]) for seq, row, _ in entries])


PROJECTION = Projection(
    types=(PATTERNS, ADMIT, WITHDRAW),
    tables=("CREATE TABLE space_rows(seq INTEGER PRIMARY KEY, op TEXT)",),
    indexes=(),
    insert=_insert,
)


def rows_of(db: sqlite3.Connection, row_type: RowType[Any], space: str) -> Iterator[dict[str, Any]]:
    query = "SELECT line FROM space_rows CROSS JOIN rows USING (seq) WHERE op = ? AND space = ? ORDER BY clock, id"
    return (json.loads(line) for (line,) in db.execute(query, (row_type.op, space)).fetchall())


def pattern_rows(db: sqlite3.Connection, space: str) -> list[dict[str, Any]]:
    """The latest rows that set the space's patterns. There are several if machines changed them at the same time."""
    every = list(rows_of(db, PATTERNS, space))
    seen = {row_id for row in every for row_id in row["payload"].get("seen", ())}
    return [row for row in every if row["id"] not in seen]


def patterns(db: sqlite3.Connection, space: str) -> list[str]:
    """Concurrent changes add up, so that no project falls out of the space by a race."""
    return list(dict.fromkeys(pattern for row in pattern_rows(db, space) for pattern in row["payload"]["match"]))


def last_admission(db: sqlite3.Connection, space: str) -> int:
    """The clock of the latest move into the space, or 0."""
    query = "SELECT coalesce(max(clock), 0) FROM space_rows CROSS JOIN rows USING (seq) WHERE op = ? AND space = ?"
    clock: int = db.execute(query, (ADMIT.op, space)).fetchone()[0]
    return clock


def ever_withdrawn(db: sqlite3.Connection, space: str) -> set[str]:
    return {row_id for row in rows_of(db, WITHDRAW, space) for row_id in row["payload"]["rows"]}


def withdrawn(db: sqlite3.Connection, space: str) -> set[str]:
    """The ids that have left the space.

    An admission beats a withdrawal that had not seen it. So two opposite moves leave a row in both spaces, not in none.
    """
    ended: dict[str, set[str]] = {}
    gone: set[str] = set()
    for row in rows_of(db, WITHDRAW, space):
        gone.update(row["payload"]["rows"])
        for admission in row["payload"].get("seen", ()):
            ended.setdefault(admission, set()).update(row["payload"]["rows"])
    for row in rows_of(db, ADMIT, space) if gone else ():
        gone -= set(row["payload"]["rows"]).difference(ended.get(row["id"], ()))
    return gone


def projects(db: sqlite3.Connection) -> list[tuple[str, str]]:
    """Each space with each project that it holds rows about. Empty while only `personal` has rows."""
    return db.execute("SELECT space, project FROM space_projects").fetchall()


def crossings(db: sqlite3.Connection) -> list[tuple[str, str]]:
    """The space of each row that names a row of another space, with the id that it names."""
    return db.execute("SELECT r.space, target FROM crossings CROSS JOIN rows r USING (seq)").fetchall()


def crossing_rows(db: sqlite3.Connection) -> list[tuple[str, str]]:
    """The id of each row that names a row of another space, with the id that it names."""
    return db.execute("SELECT r.id, target FROM crossings CROSS JOIN rows r USING (seq)").fetchall()
