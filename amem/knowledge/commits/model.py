"""A commit that search found, as programs see it."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass
class CommitHit:
    """It has every key of a note that search found, so that the same code can read both."""

    # Both are the commit's full hash.
    id: str
    ref: str
    # The message, without credentials and denied words.
    text: str
    # When it was authored, and by whom.
    at: str
    by: str
    project: str
    paths: list[str]
    score: float
    snippet: str
    highlights: list[tuple[int, int]]
    explain: dict[str, float]
    kind: Literal["commit"] = "commit"
    title: None = None
    scope: Literal["project"] = "project"
    tier: Literal["long"] = "long"
    status: Literal["active"] = "active"
    tags: list[str] = field(default_factory=list)
    topic: None = None
    route: None = None
    profile: None = None
    stale: bool = False
