"""What an import or export needs of the package that holds questions, tasks and handoffs, which is above this one."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, get_args

from amem.base.arguments import several
from amem.errors import one_of

WorkKind = Literal["question", "task", "handoff"]
# In the order of an export, since the later ones may follow from a question.
WORK_KINDS: tuple[WorkKind, ...] = get_args(WorkKind)


class WorkItem(NamedTuple):
    """A line of one of those kinds, with its place, time and author settled as a note's would be."""

    kind: str
    text: str
    id: str
    project: str | None
    space: str
    at: float | None
    by: str
    paths: list[str]
    because: str
    details: Mapping[str, Any]
    ids_in_file: Container[str]


class Work(Protocol):
    def lines(self, kind: str) -> Iterator[tuple[dict[str, Any], str]]:
        """Yield each line of a kind, with the id of a row that tells its space."""

    def add(self, item: WorkItem, *, dry_run: bool) -> bool:
        """Store the item, and return whether it was new."""

    def question_id(self, exported_id: str) -> str | None:
        """The id that an exported question has here, if it is here."""


def kinds_named(include: str | Sequence[str]) -> list[WorkKind]:
    allowed = (*(f"{kind}s" for kind in WORK_KINDS), "all")
    words = (word.strip().lower() for each in several(include) for word in each.split(",") if word.strip())
    names = {one_of("kind to include", f"{word}s" if word in WORK_KINDS else word, allowed) for word in words}
    return [kind for kind in WORK_KINDS if not names.isdisjoint((f"{kind}s", "all"))]
