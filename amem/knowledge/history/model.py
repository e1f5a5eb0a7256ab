"""Turns and import reports as programs see them."""

from dataclasses import dataclass, field
from typing import Literal

from amem.knowledge.notes.vocabulary import Scope


@dataclass
class Turn:
    """One message of a conversation. It has every key of a search hit, so that the same code can read both."""

    id: str
    text: str
    # The part of the text that best matches the query.
    snippet: str
    session: str
    at: str
    # `person`, or the agent that said it.
    by: str
    scope: Scope
    project: str | None
    score: float
    highlights: list[tuple[int, int]] = field(default_factory=list)
    explain: dict[str, float] = field(default_factory=dict)
    kind: Literal["turn"] = "turn"
    title: None = None
    tier: Literal["short"] = "short"
    status: Literal["active"] = "active"
    paths: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    ref: None = None
    topic: None = None
    route: None = None
    profile: None = None
    stale: bool = False
    space: None = None


@dataclass
class HistoryReport:
    turns: int = 0
    # Turns that were read and left out: already held, purged, past retention, or said where amem is off.
    skipped: int = 0
    # Files and lines that could not be read, each with its cause.
    problems: list[str] = field(default_factory=list)
