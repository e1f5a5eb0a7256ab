"""Questions as programs see them. The attributes are the keys of `--json`."""

from dataclasses import dataclass, field

from amem.work.decisions.vocabulary import Status


@dataclass
class Outcome:
    """One step in a question's history: a choice, an answer, a change or an undo."""

    action: str  # decided, answered, changed, undone or taken_back
    choice: str | None
    say: str | None
    by: str
    at: str


@dataclass
class Checkpoint:
    """A question, and how it stands."""

    id: str
    status: Status
    question: str
    options: list[str]
    # None while it waits or is disputed. An answer in the user's own words is the choice too.
    choice: str | None
    why: str | None
    # Who made the choice that stands, or else who asked.
    by: str
    classes: list[str]
    # The reasons why the question waits: keys of vocabulary.HOLDS.
    holds: list[str]
    recommend: str | None
    # The user's own words: their `directions`, each starting a line, or else an answer that was no option.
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
    # What the user has added to the choice that stands, oldest first.
    directions: list[str] = field(default_factory=list, kw_only=True)
