"""What routing reports. The attributes are the keys of `--json`.

What the pipeline takes in, and what a judge says of it.
"""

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
    # The checkpoint, if this is a question that waits for the person.
    question: str = ""


class Verdict(NamedTuple):
    # One for each of DIMENSIONS, from 0 to 1.
    scores: Mapping[str, float]
    reason: str = ""
    # What an agent could be set to do about it, and what is worth remembering of it.
    goal: str | None = None
    remember: str | None = None
    # The judge, with its model and the version of its prompt.
    judge: str = ""
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float = 0


class NoVerdictError(Exception):
    """A judge gave no valid verdict in time. The message says why, and holds no credential."""


# Is given the event, and the texts of the notes that match it. Raises NoVerdictError.
Judge = Callable[[Event, Sequence[str]], Verdict]


@dataclass
class Routed:
    id: str
    route: Route
    # 1 hard rules, 2 pins, 3 likeness, 4 the judge being down, 5 its score against the threshold.
    stage: int
    # None unless it was judged.
    score: float | None
    reason: str
