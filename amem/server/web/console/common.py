"""What the console's routes share: validated input types, and opening the home in a given project."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Query
from pydantic import AfterValidator, BaseModel

from amem.memory import Memory
from amem.server.web.site import Site

T = TypeVar("T")


def _storable(text: str) -> str:
    if "\0" in text or text.encode(errors="ignore").decode() != text:
        raise ValueError("it must be valid Unicode, without NUL")
    return text


Text = Annotated[str, AfterValidator(_storable)]
Limit = Annotated[int, Query(ge=1, le=10_000)]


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
