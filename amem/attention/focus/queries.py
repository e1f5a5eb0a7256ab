"""Reading focus rows from the index: observations, and the user's statements, corrections and pauses."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any, Generic, NamedTuple

from amem.attention.focus import rows
from amem.attention.focus.rows import SightingPayload
from amem.attention.focus.window import Window
from amem.base.times import CLOCK_TOLERANCE, is_ahead
from amem.storage.log.rowtypes import P, RowType

# A longer gap between observations means that the monitor was not running.
GAP_SECONDS = 120


class Entry(NamedTuple, Generic[P]):
    id: str
    clock: int
    payload: P


ObservationEntry = Entry[SightingPayload]


def _entries(db: sqlite3.Connection, query: str, *values: object) -> Iterator[Entry[Any]]:
    found = (json.loads(line) for (line,) in db.execute(query, values))
    return (Entry(row["id"], row["clock"], row["payload"]) for row in found)


def observations(db: sqlite3.Connection, where: str = "1", *values: object, most: int = -1) -> list[ObservationEntry]:
    """The recorded observations, newest first. `where` is an SQL condition on the table `sightings s`."""
    query = f"SELECT line FROM sightings s CROSS JOIN rows USING (seq) WHERE {where} ORDER BY s.clock DESC LIMIT ?"
    return list(_entries(db, query, *values, most))


def last(db: sqlite3.Connection, where: str = "1", *values: object) -> ObservationEntry | None:
    return next(iter(observations(db, where, *values, most=1)), None)


def focused_since(db: sqlite3.Connection, since: float) -> list[Window]:
    query = "SELECT DISTINCT app, context FROM sightings WHERE time > ? AND verdict = 'focused'"
    return [Window(*each) for each in db.execute(query, (since,))]


def recent(db: sqlite3.Connection, now: float) -> SightingPayload | None:
    found = last(db)
    return found.payload if found and 0 <= now - found.payload["time"] <= GAP_SECONDS else None


def window_of(observation: SightingPayload) -> Window:
    return Window(observation["app"], observation["title"])


def written(db: sqlite3.Connection, row_type: RowType[P], now: float | None = None, most: int = -1) -> list[Entry[P]]:
    """The rows of one type, newest first. With `now`, only the rows that have not expired."""
    query = """SELECT line FROM focus_rows f CROSS JOIN rows USING (seq)
        WHERE op = ?1 AND (?2 IS NULL OR until IS NULL OR until > ?2 AND f.at <= ?2 + ?4)
        ORDER BY f.clock DESC LIMIT ?3"""
    return list(_entries(db, query, row_type.op, now, most, CLOCK_TOLERANCE))


def latest(db: sqlite3.Connection, row_type: RowType[P]) -> Entry[P] | None:
    return next(iter(written(db, row_type, most=1)), None)


def _is_in_force(remark: rows.RemarkPayload, now: float) -> bool:
    return remark["until"] > now and not is_ahead(remark["since"], now)


def paused_until(db: sqlite3.Connection, now: float) -> float | None:
    pause = latest(db, rows.PAUSE)
    return pause.payload["until"] if pause and _is_in_force(pause.payload, now) else None


def said(db: sqlite3.Connection, session_id: str, now: float) -> rows.RemarkPayload | None:
    statement = latest(db, rows.SAY)
    holds = statement and statement.payload["stint"] == session_id and _is_in_force(statement.payload, now)
    return statement.payload if statement and holds and statement.payload.get("text") else None


def latest_clock(db: sqlite3.Connection, *row_types: RowType[Any]) -> int:
    """The clock of the latest row of these types."""
    return max((entry.clock for each in row_types if (entry := latest(db, each))), default=0)
