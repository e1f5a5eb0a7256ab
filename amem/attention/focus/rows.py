"""The row types of focus. The user's rules sync. Every row with an observed window title stays on this machine.

The field `stint` holds the id of a focus session (`FocusSession.id`), or `everyday`.
"""

from typing import Literal, NotRequired, TypedDict

from amem.knowledge.profiles.tables import SINCE
from amem.storage.log.rowtypes import RowType


class RulePayload(TypedDict):
    effect: Literal["allow", "block"]
    app: NotRequired[str]
    title: NotRequired[str]
    # `*` and `?` in them are wildcards. In the rules that amem 0.1.0 added they stand for themselves.
    wildcards: NotRequired[bool]
    # Without a profile, the rule applies in every profile.
    profile: NotRequired[str]
    # Only a learned rule expires. Such a rule is local, and its `title` is a whole normalized title.
    until: NotRequired[float]


class RemovalPayload(TypedDict):
    rules: list[str]


class SightingPayload(TypedDict):
    """One observation of the front window. Repeats are written once in each half minute. Times are Unix seconds."""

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
    # Which judge was asked, until when its verdict is reused, and whether it was unreachable.
    judge: NotRequired[str]
    good_until: NotRequired[float]
    down: NotRequired[bool]
    # The judge was sent a screenshot, and `answered` or `failed`. The picture itself is never kept.
    screenshot: NotRequired[str]
    # It would have been a distraction, had it been in front for longer.
    glance: NotRequired[bool]
    # The text of the nudge or, with the verdict `unclear`, of the request to say what the user is doing.
    nudge: NotRequired[str]


class RemarkPayload(TypedDict):
    """The user's statement, correction or pause, which applies until the time `until`."""

    until: float
    stint: str
    since: NotRequired[float]
    text: NotRequired[str]
    # What a correction covers: an app, or one title in it.
    app: NotRequired[str]
    title: NotRequired[str]


class PhasePayload(TypedDict):
    """How far the timer has got with a focus session: it began, the user was warned of its end, or it ended."""

    stint: str
    profile: str
    since: float
    until: NotRequired[float]
    phase: Literal["began", "warned", "ended"]


RULE = RowType("focus.rule", RulePayload, floor=lambda _: SINCE, personal=True)
REMOVAL = RowType("focus.unrule", RemovalPayload, floor=lambda _: SINCE, personal=True)
OBSERVATION = RowType("focus.seen", SightingPayload, activity=True)
SAY = RowType("focus.say", RemarkPayload, activity=True)
FINE = RowType("focus.fine", RemarkPayload, activity=True)
PAUSE = RowType("focus.pause", RemarkPayload, activity=True)
PHASE = RowType("focus.phase", PhasePayload, activity=True)
