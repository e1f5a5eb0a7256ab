"""How the rows of routing are indexed."""

import sqlite3
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from amem.attention.delivery.tables import UNSENT, enqueue
from amem.attention.routing import rows
from amem.attention.routing.numerals import numbers_in
from amem.base.core_settings import ROUTING_KEEP_DAYS
from amem.base.settings import Settings
from amem.base.times import DAY
from amem.knowledge.notes.rows import number
from amem.storage.index.projection import Projection

if TYPE_CHECKING:
    from amem.storage.index.projection import Entry

_TABLES = (
    """CREATE TABLE events(
        seq INTEGER PRIMARY KEY, at INT, clock INT, topic TEXT, route TEXT, sameness INT, repeats TEXT, judged INT,
        numbers INT)""",
    # This machine's scene, digest and shadow rows, of which only the latest of each op matters.
    "CREATE TABLE event_states(seq INTEGER PRIMARY KEY, op TEXT, clock INT)",
    # Feedback and pins, which are folded together by topic. `what` is the signal or the action.
    """CREATE TABLE lessons(
        seq INTEGER PRIMARY KEY, at INT, clock INT, topic TEXT, what TEXT, event TEXT, route TEXT)""",
    # The ids of the feedback rows that were taken back.
    "CREATE TABLE withdrawn_lessons(seq INT, lesson TEXT)",
)
_INDEXES = (
    "CREATE INDEX events_by_sameness ON events(sameness, at) WHERE repeats IS NULL",
    "CREATE INDEX events_by_topic ON events(topic, numbers, at) WHERE route != 'drop'",
    "CREATE INDEX events_by_clock ON events(clock) WHERE route != 'drop'",
    "CREATE INDEX events_repeating ON events(repeats) WHERE repeats IS NOT NULL",
    "CREATE INDEX events_judged ON events(clock) WHERE judged",
    "CREATE INDEX event_states_by_op ON event_states(op, clock)",
    "CREATE INDEX lessons_by_topic ON lessons(topic, clock)",
    "CREATE INDEX lessons_by_kind ON lessons(what, at, route, event)",
    "CREATE INDEX lessons_by_event ON lessons(event) WHERE event IS NOT NULL",
)


def duplicate_key(key: str, source: str, summary: str, detail: str) -> int:
    """A hash that is equal for events with the same key or, without a key, with the same source and text."""
    return number(f"key {key}" if key else f"text {source!r} {summary!r} {detail}")


def numbers_key(text: str) -> int:
    return number(" ".join(numbers_in(text)))


def state_of(op: str, payload: Mapping[str, object]) -> str:
    """The key of a state row. Each setter of the scene has its own key, so setters do not replace each other's rows."""
    return f"{op} {payload['set_by']}" if op == rows.SCENE.op and "set_by" in payload else op


def _insert(db: sqlite3.Connection, entries: "list[Entry]") -> None:
    events = []
    for seq, row, at in entries:
        payload, clock = row["payload"], row["clock"]
        if row["op"] == rows.EVENT.op:
            same = duplicate_key(
                payload.get("key", ""), payload["source"], payload["summary"], payload.get("detail", "")
            )
            numbers = numbers_key(f"{payload['summary']}\n{payload.get('detail', '')}")
            facts = (payload["topic"], payload["route"], same, payload.get("repeats"), int("judging" in payload))
            events.append((seq, at, clock, *facts, numbers))
            if "level" in payload:
                enqueue(db, seq, row["id"])
        elif row["op"] == rows.FEEDBACK.op:
            feedback = (seq, at, clock, payload.get("topic"), payload["signal"], payload["event"], payload.get("route"))
            db.execute("INSERT INTO lessons VALUES (?, ?, ?, ?, ?, ?, ?)", feedback)
        elif row["op"] == rows.WITHDRAWAL.op:
            db.executemany("INSERT INTO withdrawn_lessons VALUES (?, ?)", [(seq, id) for id in payload["targets"]])
        elif row["op"] == rows.PIN.op:
            pin = (seq, at, clock, payload["topic"], payload["action"])
            db.execute("INSERT INTO lessons VALUES (?, ?, ?, ?, ?, NULL, NULL)", pin)
        else:
            db.execute("INSERT INTO event_states VALUES (?, ?, ?)", (seq, state_of(row["op"], payload), clock))
    db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", events)


def _expired(db: sqlite3.Connection, now: float, settings: Settings) -> Iterator[str]:
    """Old events, and along with them the state rows that have been replaced."""
    old = f"SELECT id FROM events e CROSS JOIN rows USING (seq) WHERE e.at < ? AND seq NOT IN ({UNSENT})"
    if events := db.execute(old, (now - settings[ROUTING_KEEP_DAYS] * DAY,)).fetchall():
        replaced = """SELECT id FROM event_states s CROSS JOIN rows USING (seq)
            WHERE s.clock < (SELECT max(clock) FROM event_states WHERE op = s.op)"""
        yield from (row_id for (row_id,) in (*events, *db.execute(replaced)))


PROJECTION = Projection(
    types=(
        rows.EVENT,
        rows.SCENE,
        rows.DIGEST,
        rows.DIGEST_SENT,
        rows.SHADOW,
        rows.FEEDBACK,
        rows.WITHDRAWAL,
        rows.PIN,
    ),
    tables=_TABLES,
    indexes=_INDEXES,
    insert=_insert,
    expired=_expired,
    revision=1,
)
