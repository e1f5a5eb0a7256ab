"""The rows of focus. The person's rules sync. All that holds a window's title stays on this machine."""

from typing import Literal, NotRequired, TypedDict

from amem.knowledge.profiles.tables import SINCE
from amem.storage.log.rowtypes import RowType


class RulePayload(TypedDict):
    effect: Literal["allow", "block"]
    app: NotRequired[str]
    title: NotRequired[str]
    # Without one, it holds in every profile.
    profile: NotRequired[str]
    # Only a learned rule has this. It is local, and its `title` is a whole context.
    until: NotRequired[float]


class RemovalPayload(TypedDict):
    rules: list[str]


class SightingPayload(TypedDict):
    """One observation. Of those that repeat it, only one in each half minute is written. Times are Unix seconds."""

    time: float
    app: str
    title: str
    # The profile's name, its session, and since when this window has been in front.
    profile: str
    stint: str
    since: float
    reason: str
    verdict: NotRequired[str]
    gate: NotRequired[str]
    # Who judged it, until when that need not be asked again, and whether they could not be reached.
    judge: NotRequired[str]
    good_until: NotRequired[float]
    down: NotRequired[bool]
    # It would have been a distraction, had it been in front for longer.
    glance: NotRequired[bool]
    # A nudge's words, or with the verdict `unclear` the question's.
    nudge: NotRequired[str]


class RemarkPayload(TypedDict):
    """What the person said of their activity, which holds `until` a time."""

    until: float
    stint: str
    since: NotRequired[float]
    text: NotRequired[str]
    # What a correction covers: an app, or one title in it.
    app: NotRequired[str]
    title: NotRequired[str]


class PhasePayload(TypedDict):
    """How far the person has been told of a session."""

    stint: str
    profile: str
    since: float
    until: NotRequired[float]
    phase: Literal["began", "warned", "ended"]


RULE = RowType("focus.rule", RulePayload, floor=lambda _: SINCE)
REMOVAL = RowType("focus.unrule", RemovalPayload, floor=lambda _: SINCE)
SIGHTING = RowType("focus.seen", SightingPayload, activity=True)
SAY = RowType("focus.say", RemarkPayload, activity=True)
FINE = RowType("focus.fine", RemarkPayload, activity=True)
PAUSE = RowType("focus.pause", RemarkPayload, activity=True)
PHASE = RowType("focus.phase", PhasePayload, activity=True)
