"""Which profile is active on this machine. Every brief and push asks, so without profiles only this is imported."""

from __future__ import annotations

import sqlite3
from typing import TYPE_CHECKING

from amem.knowledge.profiles import EVERYDAY

if TYPE_CHECKING:
    from amem.knowledge.profiles.sessions import FocusSession


def _sessions_around(db: sqlite3.Connection, now: float) -> list[FocusSession]:
    if not db.execute("SELECT 1 FROM profile_rows LIMIT 1").fetchone():
        return []
    from amem.knowledge.profiles import sessions

    return sessions.around(db, now)


def session(db: sqlite3.Connection, now: float) -> FocusSession | None:
    """The current focus session, or None under `everyday`."""
    # A session that the user started counts as begun, even if the clock has since been set back.
    return next(
        (each for each in _sessions_around(db, now) if (each.clock or each.since <= now) and now < each.until), None
    )


def key(db: sqlite3.Connection, now: float) -> str:
    return found.profile.key if (found := session(db, now)) else EVERYDAY


def next_change(db: sqlite3.Connection, now: float) -> float:
    """The next time at which the active profile may change without a row being written."""
    edges = (edge for each in _sessions_around(db, now) for edge in (each.since, each.until))
    return min((edge for edge in edges if edge > now), default=float("inf"))
