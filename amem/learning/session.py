"""A session as learning sees it: what was said and done, in order, in the same shape for every host."""

from dataclasses import dataclass, field

# A session that was killed never says that it ended.
IDLE_SECONDS = 3600


@dataclass
class Step:
    # The same however often, and from whichever copy of the transcript, it is read. A resumed session repeats steps.
    identity: str
    at: int
    cwd: str
    # Empty if the transcript does not say.
    branch: str
    # The part of a second after `at`.
    fraction: float = field(default=0, kw_only=True, compare=False)


@dataclass
class Prompt(Step):
    """The user's own words. Nothing that a tool, a web page or a program wrote is ever one."""

    text: str


@dataclass
class Reply(Step):
    text: str


@dataclass
class Plan(Reply):
    """The agent's own plan, which the user approved as the work to do."""


@dataclass
class Summary(Step):
    """The host's own summary, from a compaction."""

    text: str


@dataclass
class Command(Step):
    line: str
    output: str = ""
    # None if it never ran to its end: it was refused or interrupted, or is still running.
    failed: bool | None = None


@dataclass
class Edit(Step):
    # As the host gave it: absolute, or from `cwd`.
    path: str


@dataclass
class Answer(Step):
    """What the user answered to the host's own question tool."""

    question: str
    options: list[str]
    answer: str


@dataclass
class Session:
    id: str
    host: str
    transcript: str
    steps: list[Step] = field(default_factory=list)
    # Whether the host has said that it ended, or it has long been idle.
    has_ended: bool = False
    # The key of the project that it started in, and the root of that checkout if it is on this machine.
    project: str | None = None
    root: str | None = None
