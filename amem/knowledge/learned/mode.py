"""Reading the user's choice about learning. Every write rebuilds a brief, which asks, so this imports little."""

import sqlite3
from typing import Any, Literal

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
