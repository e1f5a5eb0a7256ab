"""A commit that search found, as programs see it."""

from dataclasses import dataclass, field
from typing import Literal

from amem.knowledge.notes.vocabulary import Kind, Scope, Status, Tier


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
    # These never vary. They have a note's types, so that a commit is a form of hit that programs already know.
    kind: Kind | Literal["commit"] = "commit"
    title: None = None
    scope: Scope = "project"
    tier: Tier = "long"
    status: Status = "active"
    tags: list[str] = field(default_factory=list)
    topic: None = None
    route: None = None
    profile: None = None
    stale: bool = False
    space: None = None
