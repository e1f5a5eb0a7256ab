"""Telling the user that a machine which has not joined a space sends that space's projects to the personal remote.

That machine cannot know: a space's patterns are never written to another's log.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from amem.base import notices
from amem.base.home import PERSONAL
from amem.base.privacy.display import count
from amem.storage.index.query import last_seq, synced_lines_after
from amem.storage.log import rows
from amem.storage.log.rowtypes import project_of
from amem.storage.spaces.placement import Placement
from amem.storage.store import Store


@contextmanager
def watching(store: Store) -> Iterator[None]:
    """Wrap the sync of `personal`, which may pull rows and then fail."""
    last = last_seq(store.db())
    try:
        yield
    finally:
        _announce(store, last)


def _announce(store: Store, last: int) -> None:
    placement, by_space = Placement(store), dict[str, int]()
    for line in synced_lines_after(store.db(), last, PERSONAL):
        if project := project_of(rows.parse(line)):
            name = placement.of_project(project)
            by_space[name] = by_space.get(name, 0) + 1
    for space in store.home.added_spaces():
        if number := by_space.get(space.name):
            message = (
                f"Your personal remote brought {count(number, 'row')} about projects of the space {space.name}, "
                "probably from a machine that has not joined it. There, join the space or run `amem project off` in "
                f"those checkouts. Here, run `amem space move {space.name}`."
            )
            notices.leave(space, "strays", message)
