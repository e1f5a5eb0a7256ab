"""What the pipeline takes in, and what a judge says of it."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple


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


# Is given the event, and the texts of the notes that match it.
Judge = Callable[[Event, Sequence[str]], Verdict]
