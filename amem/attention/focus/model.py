"""What focus reports. The attributes are the keys of `--json`."""

from dataclasses import dataclass

from amem.attention.focus.vocabulary import Effect, Gate, Verdict
from amem.attention.routing.reports import DigestTopic


@dataclass
class Profile:
    name: str
    about: str | None
    scene: str
    daily: str | None
    cadence: str
    active: bool


@dataclass
class Observation:
    # None if a gate (a check that runs before the judge) skipped the observation.
    verdict: Verdict | None
    # None if the judge was asked.
    gate: Gate | None
    reason: str
    # The message to the user: a nudge or, with the verdict `unclear`, a request to say what they are doing.
    nudge: str | None


@dataclass
class FocusState:
    profile: str
    about: str | None
    scene: str
    since: str | None
    until: str | None
    extended: bool
    paused_until: str | None
    # What the user has said that they are doing.
    said: str | None
    # The latest observation, if there was one in the last few minutes.
    observation: Observation | None


@dataclass
class Stopped:
    # None if no profile was active.
    profile: str | None
    minutes: int
    # The events that went to the digest meanwhile.
    held: list[DigestTopic]


@dataclass
class Rule:
    id: str
    effect: Effect
    app: str | None
    title: str | None
    # None for every profile.
    profile: str | None
    # When it lapses, if it was learned.
    until: str | None
    # Its `*` or `?` is no wildcard, since amem 0.1.0 added it.
    literal: bool = False
    # The id of a block rule that takes every window of this allow rule. Only a list of rules has it.
    overridden_by: str | None = None


@dataclass
class Allowable:
    """The window that `fine` would allow."""

    # Given to `fine`, it allows this window, whatever has been seen since.
    id: str
    app: str
    # None for the whole app.
    title: str | None
    # The nudge about it, until the user has answered.
    nudge: str | None
    at: str


@dataclass
class Allowance:
    app: str
    # None for the whole app.
    title: str | None
    until: str


@dataclass
class Stretch:
    since: str
    until: str
    seconds: int
    profile: str
    app: str
    title: str
    verdict: Verdict | None
    gate: Gate | None
    reason: str
    nudge: str | None


@dataclass
class DayReport:
    day: str
    # Seconds for each verdict, and for `skipped`.
    seconds: dict[str, int]
    # focused / (focused + distracted), or None if both are zero.
    focused_share: float | None
    nudges: int
    timeline: list[Stretch]
