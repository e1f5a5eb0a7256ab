"""This machine's scene, and whether it is in shadow mode."""

import sqlite3
from math import inf
from typing import Literal, NamedTuple

from amem.attention.routing import queries, rows
from amem.attention.routing.tables import state_of
from amem.base.times import DAY, is_ahead, seconds_of
from amem.knowledge.profiles import active

SHADOW_DAYS = 7
SHADOW_SIGNALS = 50


# What can set the scene, in order of precedence.
Setter = Literal["hand", "calendar", "profile"]
_BY_ROW: tuple[Setter, ...] = ("hand", "calendar")
Span = tuple[float, float]


class Scene(NamedTuple):
    name: str = "idle"
    confidence: float = 1
    until: float | None = None
    set_by: Setter | None = None


def latest(db: sqlite3.Connection, setter: Setter) -> queries.Row | None:
    return queries.latest_state(db, state_of(rows.SCENE.op, {} if setter == "hand" else {"set_by": setter}))


def spans_left(row: queries.Row | None, now: float) -> list[Span]:
    """The current and future periods in which a row's scene applies."""
    if not row:
        return []
    if "until" in row["payload"] and "during" not in row["payload"] and is_ahead(seconds_of(row["at"]), now):
        return []
    spans = row["payload"].get("during", [[-inf, row["payload"].get("until", inf)]])
    return [(span[0], span[1]) for span in spans if len(span) == 2 and span[1] > now]


def _set_at(row: queries.Row, now: float) -> float:
    """A row dated in the future was written at some unknown time in the past."""
    at = seconds_of(row["at"])
    return -inf if is_ahead(at, now) else at


def _was_set_before(row: queries.Row, since: float, switch_clock: int, now: float) -> bool:
    """Whether a scene is older than a profile's session. One by daily hours has no switch row, and so no clock."""
    at = _set_at(row, now)
    if switch_clock:  # extending a session writes another switch, so the clocks alone do not tell
        return at <= since and row["clock"] <= max(since * 1000, switch_clock)
    return at + 1 <= since or bool(row["clock"] <= since * 1000)


def current(db: sqlite3.Connection, now: float) -> Scene:
    cleared_at, session = -inf, active.session(db, now)
    for setter in _BY_ROW:
        row = latest(db, setter)
        span = next((span for span in spans_left(row, now) if span[0] <= now), None)
        if not (row and span):
            continue
        name, (start, end) = row["payload"]["scene"], span
        if setter == "hand" and session and _was_set_before(row, session.since, session.clock, now):
            continue  # the user started the profile after setting this scene
        if setter == "hand" and name == "idle" and end == inf:
            # This is how a scene is cleared. It ends the meeting that was on, and must not shut out all later ones.
            cleared_at = _set_at(row, now)
        elif not (setter == "calendar" and start <= cleared_at):
            return Scene(name, row["payload"]["confidence"], None if end == inf else end, setter)
    return (
        Scene(session.profile.scene, 1, None if session.until == inf else session.until, "profile")
        if session
        else Scene()
    )


def shadow_left(db: sqlite3.Connection, now: float) -> tuple[float, int] | None:
    """When shadow mode ends, and after how many more signals; None if it is not on."""
    row = queries.latest_state(db, rows.SHADOW.op)
    if not (row and row["payload"]["on"]) or is_ahead(seconds_of(row["at"]), now):
        return None
    ends = seconds_of(row["at"]) + SHADOW_DAYS * DAY
    given = f"SELECT count(*) FROM {queries.LESSONS} WHERE event IS NOT NULL AND (clock > ? OR at BETWEEN ? AND ?)"
    since = (row["clock"], seconds_of(row["at"]) + 1, now)  # feedback syncs, so it follows no clock that is far ahead
    signals = SHADOW_SIGNALS - db.execute(given, since).fetchone()[0] if now < ends else 0
    return (ends, signals) if signals > 0 else None
