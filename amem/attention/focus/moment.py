"""The front window at one point in time, with the recorded focus state that is needed to judge it."""

import sqlite3
from functools import cached_property

from amem.attention.focus import queries, rows
from amem.attention.focus.rows import SightingPayload
from amem.attention.focus.window import Window
from amem.knowledge.profiles import EVERYDAY, active, sessions


class Moment:
    def __init__(self, db: sqlite3.Connection, window: Window, now: float) -> None:
        self.db = db
        self.window = window
        self.now = now
        self.session = active.session(db, now)
        self.session_id = self.session.id if self.session else EVERYDAY
        self.profile = self.session.profile if self.session else sessions.profile_named(db, EVERYDAY)
        self.said = queries.said(db, self.session_id, now)
        # What the user has asked for. A verdict no longer applies once any of this changes.
        self.terms = (self.session_id, self.profile, self.said)
        self._latest = queries.last(db)
        recent = queries.recent(db, now)
        # The previous observation, if it was of the same window.
        self.before = recent if recent and queries.window_of(recent).context == window.context else None
        self.in_front_since = self.before["since"] if self.before else now

    @cached_property
    def judged(self) -> SightingPayload | None:
        """The judge's latest verdict on this window, unless a statement, correction or profile edit came later."""
        changed_at = max(queries.latest_clock(self.db, rows.SAY), self.profile.clock)
        corrections = [each.clock for each in queries.written(self.db, rows.FINE) if self.is_covered_by(each.payload)]
        same = "judged AND app = ? AND context = ? AND stint = ? AND s.clock > ?"
        found = queries.last(self.db, same, *self.window.context, self.session_id, max([changed_at, *corrections]))
        return found.payload if found and found.payload["time"] <= self.now else None

    def has_moved_on_from(self, earlier: "Moment") -> bool:
        """Whether another process has observed a different window since `earlier`."""
        if not self._latest or self._latest == earlier._latest:
            return False
        return queries.window_of(self._latest.payload).context != self.window.context

    def is_covered_by(self, correction: rows.RemarkPayload) -> bool:
        covered = Window(correction.get("app", ""), correction.get("title", self.window.title))
        return covered.context == self.window.context
