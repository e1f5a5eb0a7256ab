"""Building SQL conditions, and the queries on `rows` that every capability may use."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

from amem.base.privacy.display import SHORT_ID


def placeholders(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


class Where:
    """An SQL condition with the values of its placeholders. Each method returns a narrower copy."""

    def __init__(self, sql: str = "1", values: tuple[object, ...] = ()) -> None:
        self.sql = sql
        self.values = values

    def also(self, sql: str, *values: object) -> Self:
        return type(self)(f"{self.sql} AND ({sql})", (*self.values, *values))

    def among(self, column: str, values: Sequence[object]) -> Self:
        return self.also(f"{column} IN ({placeholders(values)})", *values)


def id_range(typed: str, letter: str = "") -> tuple[str, str]:
    """The bounds for `id >= ? AND id < ?` that select the ids starting with `typed`, or nothing if none can.

    Case does not matter. `typed` may include the brackets that a brief prints, and a prefix such as "K-" (`letter`).
    """
    prefix = typed.strip().strip("[]").lower().removeprefix(letter.lower())
    return (prefix, prefix + "g") if prefix.isascii() and prefix.isalnum() else ("", "")


def unseen(db: sqlite3.Connection, query: str) -> list[dict[str, Any]]:
    """The latest of the rows whose lines `query` selects: each row that no other of them lists in `seen`."""
    rows = [json.loads(line) for (line,) in db.execute(query)]
    seen = {row_id for row in rows for row_id in row["payload"].get("seen", ())}
    return [row for row in rows if row["id"] not in seen]


def row_by_id(db: sqlite3.Connection, row_id: str) -> dict[str, Any] | None:
    found = db.execute("SELECT line FROM rows WHERE id = ? AND NOT inert", (row_id,)).fetchone()
    return json.loads(found[0]) if found else None


def rows_by_prefix(db: sqlite3.Connection, ops: Sequence[str], typed: str, letter: str = "") -> list[dict[str, Any]]:
    """The rows of these ops whose id starts with what was typed. Two are enough to tell that it is ambiguous."""
    query = f"""SELECT line FROM rows WHERE id >= ? AND id < ?
        AND CASE WHEN NOT inert THEN json_extract(CAST(line AS TEXT), '$.op') IN ({placeholders(ops)}) END LIMIT 2"""
    return [json.loads(line) for (line,) in db.execute(query, (*id_range(typed, letter), *ops))]


def row_named(db: sqlite3.Connection, ops: Sequence[str], typed: str, letter: str = "") -> dict[str, Any] | None:
    """The only row of these ops whose id starts with `typed`, which must be at least as long as a printed id."""
    found = rows_by_prefix(db, ops, typed, letter) if len(id_range(typed, letter)[0]) >= SHORT_ID else []
    return found[0] if len(found) == 1 else None


def has_row(db: sqlite3.Connection, row_id: str) -> bool:
    """Whether the log holds this row, readable or not."""
    return db.execute("SELECT 1 FROM rows WHERE id = ?", (row_id,)).fetchone() is not None


def spaces_holding(db: sqlite3.Connection, row_id: str) -> list[str]:
    """Usually one. A row is in two while it moves, and an activity row is in none."""
    query = "SELECT space FROM rows WHERE id = ?1 AND space != '' UNION ALL SELECT space FROM also_held WHERE id = ?1"
    return [space for (space,) in db.execute(query, (row_id,))]


def ids_held_in(db: sqlite3.Connection, space: str, ids: Iterable[str]) -> set[str]:
    """Those of the ids whose rows are in the space, or are activity rows."""
    query = """SELECT value FROM json_each(?1) CROSS JOIN rows r ON r.id = value
        WHERE r.space IN ('', ?2) OR EXISTS (SELECT 1 FROM also_held h WHERE h.id = value AND h.space = ?2)"""
    return {row_id for (row_id,) in db.execute(query, (json.dumps([*ids]), space))}


def last_seq(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(seq), 0) FROM rows").fetchone()[0])


def synced_lines_after(db: sqlite3.Connection, seq: int, space: str) -> Iterator[bytes]:
    """The readable rows of a space that were indexed after `seq`."""
    query = "SELECT line FROM rows WHERE seq > ? AND space = ? AND NOT local AND NOT inert"
    return (line for (line,) in db.execute(query, (seq, space)))
