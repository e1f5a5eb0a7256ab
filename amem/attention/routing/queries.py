"""Reading the rows of routing from the index."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from amem.attention.routing.patterns import covers
from amem.attention.routing.vocabulary import PREFIX
from amem.base.times import DAY
from amem.errors import NotFoundError
from amem.storage.index.query import id_range

Row = dict[str, Any]
_RECENT_COMPARED = 50
# Stands for the table `lessons`, without the feedback that was taken back.
LESSONS = """(SELECT * FROM lessons WHERE event IS NULL
    OR seq NOT IN (SELECT rows.seq FROM withdrawn_lessons CROSS JOIN rows ON rows.id = lesson))"""


def shown_id(row_id: str) -> str:
    return PREFIX + row_id[:12]


def bare_id(typed: str) -> str:
    return typed.strip().lower().removeprefix(PREFIX.lower())


def _rows(db: sqlite3.Connection, query: str, *values: object) -> Iterator[Row]:
    return (json.loads(line) for (line,) in db.execute(query, values))


def find(db: sqlite3.Connection, typed: str) -> Row | None:
    query = "SELECT line FROM rows r CROSS JOIN events USING (seq) WHERE r.id >= ? AND r.id < ? LIMIT 2"
    found = list(_rows(db, query, *id_range(typed, PREFIX)))
    if len(found) > 1:
        raise NotFoundError("ambiguous_id", f"{typed!r} starts the ids of several events.", "Type more of it.")
    return found[0] if found else None


def get(db: sqlite3.Connection, typed: str) -> Row:
    if not (row := find(db, typed)):
        raise NotFoundError(
            "not_found",
            f"No event on this machine has an id that starts with {typed[:40]!r}.",
            "Events stay where they were pushed, for the days of the setting routing.keep_days."
            if typed.strip().upper().startswith("E-")
            else "An event's id reads E-…. For a note use `amem explain ID`, and for anything else `amem show ID`.",
        )
    return row


def proposing(db: sqlite3.Connection, task_ids: Sequence[str]) -> list[Row]:
    """The events that proposed these tasks."""
    query = """SELECT line FROM events e CROSS JOIN rows USING (seq) WHERE e.route != 'drop' AND e.route = 'dispatch'"""
    return [row for row in _rows(db, query) if row["payload"].get("task") in task_ids] if task_ids else []


def same_within_a_day(db: sqlite3.Connection, duplicate_key: int, now: float) -> Row | None:
    """An event with this duplicate key within a day of `now`.

    Repeats are not counted, or a steady stream of them would silence the event for ever.
    """
    query = """SELECT line FROM events e CROSS JOIN rows USING (seq)
        WHERE sameness = ? AND repeats IS NULL AND e.at > ? AND e.at < ? LIMIT 1"""
    return next(_rows(db, query, duplicate_key, now - DAY, now + DAY), None)


def recent(db: sqlite3.Connection, topic: str, numbers: int, now: float, seconds: float) -> list[tuple[str, str]]:
    """The id and text of each recent, undropped event with this topic and these numbers, newest first."""
    query = """SELECT id, json_extract(CAST(line AS TEXT), '$.payload.summary', '$.payload.detail')
        FROM events e CROSS JOIN rows USING (seq) WHERE topic = ? AND numbers = ? AND route != 'drop'
        AND e.at BETWEEN ? AND ? ORDER BY e.at DESC, e.seq DESC LIMIT ?"""
    found = db.execute(query, (topic, numbers, now - seconds, now + seconds, _RECENT_COMPARED))
    return [(row_id, "\n".join(filter(None, orjson.loads(texts))).strip()) for row_id, texts in found]


def with_feedback(db: sqlite3.Connection, topic: str) -> Iterator[tuple[str, Row]]:
    """The latest signals on this machine's events of the topic, each with its event, newest first."""
    query = f"""SELECT l.what, r.line FROM {LESSONS} l CROSS JOIN rows r ON r.id = l.event CROSS JOIN events e
        WHERE l.topic = ? AND e.seq = r.seq ORDER BY l.clock DESC LIMIT ?"""
    return ((signal, json.loads(line)) for signal, line in db.execute(query, (topic, _RECENT_COMPARED)))


def feedback_and_pins(db: sqlite3.Connection, topic: str) -> Iterator[Row]:
    query = f"SELECT line FROM {LESSONS} l CROSS JOIN rows r USING (seq) WHERE topic = ? ORDER BY l.clock, r.id"
    return _rows(db, query, topic)


def last_lesson_clock(db: sqlite3.Connection, topic: str) -> int:
    """The clock of the latest feedback or pin that bears on a topic. A pin of a glob may."""
    query = "SELECT topic, max(clock) FROM lessons WHERE topic IS NOT NULL GROUP BY topic"
    latest: dict[str, int] = dict(db.execute(query))
    related = (name for name in latest if name == topic or covers(name, topic) or covers(topic, name))
    return max(map(latest.__getitem__, related), default=0)


def signals_on(db: sqlite3.Connection, event_id: str) -> list[str]:
    query = f"SELECT what FROM {LESSONS} WHERE event = ? ORDER BY clock"
    return [what for (what,) in db.execute(query, (event_id,))]


def feedback_rows(db: sqlite3.Connection, typed: str, signal: str) -> list[Row]:
    """The rows that give a signal on the events whose id starts so, even events of another machine or long gone."""
    query = f"SELECT line FROM {LESSONS} CROSS JOIN rows USING (seq) WHERE what = ? AND instr(event, ?) = 1"
    return list(_rows(db, query, signal, bare_id(typed))) if bare_id(typed) else []


def kept_after(db: sqlite3.Connection, clock: int, *, newest_first: bool = False) -> Iterator[Row]:
    """The events that were not dropped, by default oldest first."""
    query = (
        "SELECT line FROM events e CROSS JOIN rows USING (seq) WHERE route != 'drop' AND e.clock > ? ORDER BY e.clock"
    )
    return _rows(db, query + " DESC" * newest_first, clock)


def in_period(
    db: sqlite3.Connection, routes: Sequence[str], period: tuple[float, float], limit: int | None, *, oldest_first: bool
) -> tuple[list[Row], int]:
    """The first events from the period's start until before its end, and how many it has in all."""
    events = "FROM events WHERE route IN (SELECT value FROM json_each(?)) AND at >= ? AND at < ?"
    order, values = "ASC" if oldest_first else "DESC", (json.dumps(routes), *period)
    query = f"""SELECT line FROM (SELECT seq, clock {events} ORDER BY clock {order} LIMIT ?) e
        CROSS JOIN rows USING (seq) ORDER BY e.clock {order}"""
    return list(_rows(db, query, *values, limit or -1)), db.execute(f"SELECT count(*) {events}", values).fetchone()[0]


def count_routes(db: sqlite3.Connection, since: float) -> dict[tuple[str, str], int]:
    """The number of events since a time, by local date and route."""
    query = "SELECT date(at, 'unixepoch', 'localtime'), route, count(*) FROM events WHERE at >= ? GROUP BY 1, 2"
    return {(day, route): number for day, route, number in db.execute(query, (since,))}


def repeats_of(db: sqlite3.Connection, event_id: str) -> list[str]:
    query = "SELECT id FROM events CROSS JOIN rows USING (seq) WHERE repeats = ?"
    return [row_id for (row_id,) in db.execute(query, (event_id,))]


def ever_pushed(db: sqlite3.Connection, duplicate_key: int) -> bool:
    """Whether any event, even a repeat, has this duplicate key. This scans all events, so it is for crash recovery."""
    return db.execute("SELECT 1 FROM events WHERE sameness = ?", (duplicate_key,)).fetchone() is not None


def last_judged(db: sqlite3.Connection) -> Row | None:
    query = "SELECT line FROM events e CROSS JOIN rows USING (seq) WHERE judged ORDER BY e.clock DESC LIMIT 1"
    return next(_rows(db, query), None)


def latest_state(db: sqlite3.Connection, op: str) -> Row | None:
    query = "SELECT line FROM event_states s CROSS JOIN rows USING (seq) WHERE op = ? ORDER BY s.clock DESC LIMIT 1"
    return next(_rows(db, query, op), None)
