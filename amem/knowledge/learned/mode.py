"""Reading the user's choice about learning. Every write rebuilds a brief, which asks, so this imports little."""

import json
import sqlite3
from itertools import pairwise
from typing import Any, Literal

from amem.base import times
from amem.storage.index.query import unseen

Mode = Literal["off", "on", "auto"]
_MOST_CAUTIOUS_FIRST: tuple[Mode, ...] = ("off", "on", "auto")


def choices(db: sqlite3.Connection) -> list[dict[str, Any]]:
    """The rows that no later choice has replaced. There are none if the user was never asked."""
    return unseen(db, "SELECT line FROM learning_modes CROSS JOIN rows USING (seq)")


def current(db: sqlite3.Connection) -> Mode:
    """If two machines chose at the same time, the more cautious choice holds."""
    chosen = {row["payload"]["mode"] for row in choices(db) if not row["payload"].get("declined")}
    return next((mode for mode in _MOST_CAUTIOUS_FIRST if mode in chosen), "off")


def _pause(start: int, end: int, now: float) -> range:
    """If a wrong clock dated one end in the future, its true time is unknown, and the pause counts as a day."""
    if times.is_ahead(end, now):
        return range(start, min(end, start + times.DAY))
    return range(end - times.DAY if times.is_ahead(start, now) else start, end)


def pauses(db: sqlite3.Connection, now: float) -> list[range]:
    """The seconds from each `learn off` to the choice that followed it."""
    query = "SELECT line FROM learning_modes CROSS JOIN rows USING (seq) ORDER BY clock, id"
    rows = [row for (line,) in db.execute(query) if not (row := json.loads(line))["payload"].get("declined")]
    return [
        _pause(times.seconds_of(row["at"]), times.seconds_of(following["at"]), now)
        for row, following in pairwise(rows)
        if row["payload"]["mode"] == "off"
    ]
