"""Checking whether notes are stale in this checkout. The checker is loaded only for a note that has a file hash."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from amem.base.git.repository import Repository
    from amem.base.home import Home
    from amem.knowledge.anchors import Anchor
    from amem.knowledge.anchors.check import Checker, Subject, Verdict
    from amem.knowledge.notes.live_sources import LiveSources
    from amem.knowledge.notes.stored import StoredNote
    from amem.knowledge.projects.service import Projects

    # Returns the current checkout, if there is one, and its project's keys.
    Locate = Callable[[], tuple[Repository | None, Sequence[str]]]

# For looking for renames and judging changed files, in one operation.
QUICK_SECONDS = 0.5
THOROUGH_SECONDS = 60.0
_CHECKED_STATUSES = ("active", "disputed", "archived", "unreviewed")


def subject_of(stored: StoredNote) -> Subject:
    from amem.knowledge.anchors.check import Subject

    return Subject(wording(stored.payload), stored.evidence.get("commit"), stored.touched)


def wording(payload: Mapping[str, Any]) -> str:
    """All that a note says."""
    return f"{payload.get('title', '')}\n{payload['text']}"


class Freshness:
    """Checks notes for staleness during one operation. `save`, or leaving the `with` block, caches the verdicts."""

    def __init__(
        self,
        home: Home,
        locate: Locate,
        *,
        thorough: bool = False,
        env: Mapping[str, str] = os.environ,
        seconds: float | None = None,
    ) -> None:
        self._seconds = (THOROUGH_SECONDS if thorough else QUICK_SECONDS) if seconds is None else seconds
        self._env = env
        self._home = home
        self._locate = locate
        self._thorough = thorough
        self._checker: Checker | None = None
        # Whether any answer so far depends on which checkout is the current one.
        self.needed_checkout = False
        # The ids of the notes that there was no time to check in full.
        self.unsettled: set[str] = set()

    @classmethod
    def here(cls, home: Home, projects: Projects, *, thorough: bool = False) -> Self:
        def locate() -> tuple[Repository | None, Sequence[str]]:
            return projects.repository, projects.keys_here()

        return cls(home, locate, thorough=thorough, env=projects.env)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.save()

    def save(self) -> None:
        if self._checker:
            self._checker.save()

    @cached_property
    def _checkout(self) -> tuple[Repository | None, Sequence[str]]:
        return self._locate()

    @cached_property
    def _sources(self) -> LiveSources:
        from amem.knowledge.notes.live_sources import LiveSources

        return LiveSources(self._home, lambda: self._checkout, self._env, "")

    @property
    def watched(self) -> dict[str, str]:
        return self._checker.watched if self._checker else {}

    def verdicts(self, stored: StoredNote) -> list[tuple[Anchor, Verdict]]:
        """Check each hashed anchor. The list is empty if the note has none, or its files are another project's."""
        anchors = stored.evidence.get("hashes")
        if not anchors or stored.anchored_in not in self._checkout[1]:
            return []
        self.needed_checkout = True
        if not (repository := self._checkout[0]):
            return []
        if not self._checker:
            from amem.knowledge.anchors.check import Checker

            self._checker = Checker(self._home, repository, self._env, self._seconds, thorough=self._thorough)
        note = subject_of(stored)
        found = [(anchor, self._checker.verdict(anchor, note)) for anchor in anchors]
        if not all(verdict.is_settled for _, verdict in found):
            self.unsettled.add(stored.id)
        return found

    def has_changed(self, stored: StoredNote) -> bool:
        """Whether any anchored content has changed or gone, even in a way that leaves the note fresh."""
        return any(verdict.differs for _, verdict in self.verdicts(stored))

    def mark(self, stored: StoredNote) -> StoredNote:
        """Sets `stale` on the note, and returns it."""
        if stored.status in _CHECKED_STATUSES and "origin" in stored.payload and self._sources.has_left(stored):
            stored.stale = f"its words are no longer in {stored.payload.get('ref', 'its file')}"
            return stored
        if stored.status in _CHECKED_STATUSES and (verdicts := self.verdicts(stored)):
            # With no time at all, a verdict that is not settled is not even a guess.
            judged = [verdict for _, verdict in verdicts if verdict.is_settled or self._seconds]
            stored.stale = "; ".join(f"{v.place} {v.objection}" for v in judged if v.objection)
        return stored
