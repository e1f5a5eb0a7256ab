"""What the console's routes share: validated input types, and opening the home in a given project."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Query
from pydantic import AfterValidator, BaseModel

from amem.base import times
from amem.base.when import dates
from amem.memory import Memory
from amem.server.web.site import CurrentSite, Site

T = TypeVar("T")


def _storable(text: str) -> str:
    if "\0" in text or text.encode(errors="ignore").decode() != text:
        raise ValueError("it must be valid Unicode, without NUL")
    return text


Text = Annotated[str, AfterValidator(_storable)]
Limit = Annotated[int, Query(ge=1, le=10_000)]
# A route that returns a bare list gives its length before the limit in this header.
TOTAL_HEADER = "X-Total-Count"


@dataclass
class Listing:
    """Which part of a long list is wanted, and in what order."""

    since: str | None
    before: str | None
    oldest_first: bool
    limit: int
    now: float

    def period(self) -> tuple[float, float]:
        start = dates.parse(self.since, self.now) if self.since else -math.inf
        return start, dates.parse(self.before, self.now) if self.before else math.inf

    def arrange(self, items: Iterable[T], at: Callable[[T], str]) -> list[T]:
        """Of items that come newest first, all those in the period, in the wanted order."""
        start, end = self.period()
        found = [item for item in items if start <= times.seconds_of(at(item)) < end]
        found.sort(key=at, reverse=True)
        return found[::-1] if self.oldest_first else found


def _listing(
    site: CurrentSite, since: Text = "", before: Text = "", oldest_first: bool = False, limit: Limit = 50
) -> Listing:
    return Listing(since or None, before or None, oldest_first, limit, site.now())


CurrentListing = Annotated[Listing, Depends(_listing)]


class Ids(BaseModel):
    ids: list[Text]


@dataclass
class Done(Generic[T]):
    result: T
    # The messages that the command line would have printed to stderr.
    notices: list[str]


@contextmanager
def open_in_project(site: Site, project: str | None = None, notices: list[str] | None = None) -> Iterator[Memory]:
    with site.open(notify=([] if notices is None else notices).append) as memory:
        memory.projects.visit(project)
        yield memory


def run_action(
    site: Site, action: Callable[[Memory], T], where: Callable[[Memory], str | None] = lambda _: None
) -> Done[T]:
    """Run `action` in the project that `where` returns, so that it sees the files and commits of that checkout."""
    notices: list[str] = []
    with open_in_project(site, notices=notices) as memory:
        memory.projects.visit(where(memory))
        return Done(action(memory), notices)
