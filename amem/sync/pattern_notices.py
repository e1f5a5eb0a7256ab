"""Telling the user that patterns from another machine took one of this machine's projects to another space."""

import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager

from amem.base import notices
from amem.base.home import Space
from amem.base.privacy.display import clip, one_line
from amem.knowledge.projects.service import Projects
from amem.storage.spaces import tables
from amem.storage.spaces.placement import Placement
from amem.storage.store import Store

_PROJECTS_NAMED = 5


@contextmanager
def watching(store: Store, space: Space, cwd: str) -> Iterator[None]:
    """Wrap one space's sync, which may pull patterns and then fail."""
    patterns, before = tables.patterns(store.db(), space.name), Placement(store).frozen()
    try:
        yield
    finally:
        if tables.patterns(store.db(), space.name) != patterns:
            _announce(store, space, cwd, before, patterns)


def _announce(store: Store, space: Space, cwd: str, before: Placement, patterns: list[str]) -> None:
    after = Placement(store)
    moved = [
        f"{clip(one_line(key), 200)} from {before.of_project(key)} to {after.of_project(key)}"
        for key in sorted(Projects(store, cwd).folders())
        if before.of_project(key) != after.of_project(key)
    ]
    if not moved:
        return
    more = f", and {len(moved) - _PROJECTS_NAMED:,} more" * (len(moved) > _PROJECTS_NAMED)
    matches = " ".join(f"--match {shlex.quote(one_line(pattern))}" for pattern in patterns or [""])
    message = (
        f"Another machine changed the patterns of the space {space.name}, which takes "
        f"{', '.join(moved[:_PROJECTS_NAMED])}{more}. New notes go to that space's remote. "
        f"To put it back, run `amem space set {space.name} {matches}`."
    )
    notices.leave(space, f"patterns-{time.time_ns()}", message)
