"""Which profile is active on this machine. Every brief and push asks, so without profiles only this is imported."""

from __future__ import annotations

import sqlite3
from typing import TYPE_CHECKING

from amem.base.times import DAY
from amem.knowledge.profiles import EVERYDAY

if TYPE_CHECKING:
    from amem.knowledge.profiles.sessions import FocusSession


def _sessions_around(db: sqlite3.Connection, now: float) -> list[FocusSession]:
    if not db.execute("SELECT 1 FROM profile_rows LIMIT 1").fetchone():
        return []
    from amem.knowledge.profiles import sessions

    return sessions.around(db, now)


def _has_begun(session: FocusSession, now: float) -> bool:
    """One that the user started has, even if the clock was set back since. But a timer must not run for days."""
    if not session.clock:
        return session.since <= now
    return session.until == float("inf") or session.since <= now + DAY


def session(db: sqlite3.Connection, now: float) -> FocusSession | None:
    """The current focus session, or None under `everyday`."""
    return next((each for each in _sessions_around(db, now) if _has_begun(each, now) and now < each.until), None)


def key(db: sqlite3.Connection, now: float) -> str:
    return found.profile.key if (found := session(db, now)) else EVERYDAY


def next_change(db: sqlite3.Connection, now: float) -> float:
    """The next time at which the active profile may change without a row being written."""
    edges = (edge for each in _sessions_around(db, now) for edge in (each.since, each.until))
    return min((edge for edge in edges if edge > now), default=float("inf"))
