"""How the rows of focus are indexed."""

import sqlite3
from collections.abc import Iterator
from typing import TYPE_CHECKING

from amem.attention.focus import rows
from amem.attention.focus.vocabulary import KEEP_DAYS
from amem.attention.focus.window import Window
from amem.base.times import DAY
from amem.storage.index.projection import Projection

if TYPE_CHECKING:
    from amem.storage.index.projection import Entry

_TABLES = (
    """CREATE TABLE sightings(
        seq INTEGER PRIMARY KEY, clock INT, time REAL, stint TEXT, app TEXT, context TEXT, verdict TEXT,
        judged INT, nudged INT)""",
    # Every other row of focus.
    "CREATE TABLE focus_rows(seq INTEGER PRIMARY KEY, clock INT, at INT, op TEXT, local INT, until REAL)",
)
_INDEXES = (
    "CREATE INDEX sightings_by_clock ON sightings(clock)",
    "CREATE INDEX sightings_by_time ON sightings(time)",
    "CREATE INDEX sightings_judged ON sightings(clock) WHERE judged",
    "CREATE INDEX sightings_by_context ON sightings(app, context, clock) WHERE judged",
    "CREATE INDEX sightings_nudged ON sightings(clock) WHERE nudged",
    "CREATE INDEX focus_rows_by_op ON focus_rows(op, clock)",
)
_SYNCED = (rows.RULE.op, rows.REMOVAL.op)


def _insert(db: sqlite3.Connection, entries: "list[Entry]") -> None:
    for seq, row, at in entries:
        payload, op = row["payload"], row["op"]
        if op == rows.OBSERVATION.op:
            where = Window(payload["app"], payload["title"]).context
            known = (payload["time"], payload["stint"], *where, payload.get("verdict"), "judge" in payload)
            query = "INSERT INTO sightings SELECT seq, clock, ?, ?, ?, ?, ?, ?, ? FROM rows WHERE seq = ? AND local"
            db.execute(query, (*known, "nudge" in payload, seq))
        else:
            query = "INSERT INTO focus_rows SELECT seq, clock, ?, ?, local, ? FROM rows WHERE seq = ? AND (local OR ?)"
            db.execute(query, (at, op, payload.get("until"), seq, op in _SYNCED))


def _expired(db: sqlite3.Connection, now: float, _: object) -> Iterator[str]:
    """Local rows over a week old, and observations dated in the future. Rows in force and the latest phase stay."""
    old = """SELECT id FROM sightings CROSS JOIN rows USING (seq) WHERE time < ?1 OR time > ?4
        UNION ALL SELECT id FROM focus_rows f CROSS JOIN rows USING (seq)
        WHERE f.local AND f.at < ?1 AND coalesce(until, 0) < ?2
        AND NOT (op = ?3 AND f.clock = (SELECT max(clock) FROM focus_rows WHERE op = ?3))"""
    return (row_id for (row_id,) in db.execute(old, (now - KEEP_DAYS * DAY, now, rows.PHASE.op, now + DAY)))


PROJECTION = Projection(
    types=(rows.RULE, rows.REMOVAL, rows.OBSERVATION, rows.SAY, rows.FINE, rows.PAUSE, rows.PHASE),
    tables=_TABLES,
    indexes=_INDEXES,
    insert=_insert,
    expired=_expired,
    recoverable=False,  # window titles are promised to be gone after a week
)
