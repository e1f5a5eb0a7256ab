"""What a check of an anchor finds."""

from typing import Literal, NamedTuple

from amem.knowledge.anchors import Anchor

State = Literal["unchanged", "moved", "changed", "gone", "unreadable"]


class Place(NamedTuple):
    path: str
    # Zero for a whole file.
    start: int = 0
    end: int = 0

    @classmethod
    def of(cls, anchor: Anchor) -> "Place":
        return cls(anchor["path"], anchor.get("start", 0), anchor.get("end", 0))

    def __str__(self) -> str:
        return f"{self.path}:{self.start}-{self.end}" if self.start else self.path


class Verdict(NamedTuple):
    state: State
    # Where the content is now, or else where it was last known to be.
    place: Place

    @property
    def is_stale(self) -> bool:
        return self.state in ("changed", "gone")
