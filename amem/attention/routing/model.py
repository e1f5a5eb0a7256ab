"""An event, a judge's verdict on it, and the result of routing. The attributes of `Routed` are `--json` keys."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from amem.knowledge.notes.vocabulary import Route


class Event(NamedTuple):
    summary: str
    # Lower case, with dots between its parts.
    topic: str
    source: str
    detail: str = ""
    # As the sender claims it: low, medium, high, or empty.
    urgency: str = ""
    key: str = ""
    # The question's id, if this event announces a waiting question.
    question: str = ""


class Verdict(NamedTuple):
    # One for each of DIMENSIONS, from 0 to 1.
    scores: Mapping[str, float]
    reason: str = ""
    # A task that an agent could do about the event, and a fact from it that is worth remembering.
    goal: str | None = None
    remember: str | None = None
    # The judge, with its model and the version of its prompt.
    judge: str = ""
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float = 0


class NoVerdictError(Exception):
    """A judge gave no valid verdict in time. The message says why, and holds no credential."""


# A judge takes the event and the texts of the notes that match it. It may raise NoVerdictError.
Judge = Callable[[Event, Sequence[str]], Verdict]


@dataclass
class Routed:
    id: str
    route: Route
    # The stage that chose the route: 1 hard rules, 2 pins, 3 likeness, 4 the judge was down, 5 the threshold.
    stage: int
    # None unless it was judged.
    score: float | None
    reason: str
