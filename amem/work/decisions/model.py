"""Checkpoints as programs see them. The attributes are the keys of `--json`."""

from dataclasses import dataclass

from amem.work.decisions.vocabulary import Status


@dataclass
class Outcome:
    """One thing that was decided or said about a checkpoint."""

    action: str  # decided, answered, changed, undone or taken_back
    choice: str | None
    say: str | None
    by: str
    at: str


@dataclass
class Checkpoint:
    id: str
    status: Status
    question: str
    options: list[str]
    # None while it waits or is disputed. An answer in the person's own words is the choice too.
    choice: str | None
    why: str | None
    # Who made the choice that stands, or else who asked.
    by: str
    classes: list[str]
    # Why it waits.
    holds: list[str]
    recommend: str | None
    # The person's direction, in their own words.
    say: str | None
    project: str | None
    paths: list[str]
    key: str | None
    because: str | None
    at: str
    # The choices that disagree, if it is disputed.
    sides: list[Outcome]
    # Oldest first.
    history: list[Outcome]
