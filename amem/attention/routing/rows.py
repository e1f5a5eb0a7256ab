"""The rows of routing. Events and scenes stay on this machine; feedback and pins sync."""

from typing import Literal, NotRequired, TypedDict

from amem.attention.routing.vocabulary import SINCE
from amem.knowledge.notes.vocabulary import Route
from amem.storage.log.rowtypes import RowType


class StepPayload(TypedDict):
    stage: int
    check: str
    result: str


class JudgingPayload(TypedDict):
    judge: str
    tokens_in: int
    tokens_out: int
    cost: float
    # Why there was no verdict.
    error: NotRequired[str]


class EventPayload(TypedDict):
    """An event, with how it was routed and why."""

    summary: str
    topic: str
    source: str
    route: Route
    stage: int
    reason: str
    scene: str
    threshold: float
    steps: list[StepPayload]
    detail: NotRequired[str]
    urgency: NotRequired[str]
    key: NotRequired[str]
    question: NotRequired[str]
    project: NotRequired[str]
    score: NotRequired[float]
    scores: NotRequired[dict[str, float]]
    weights: NotRequired[dict[str, float]]
    judging: NotRequired[JudgingPayload]
    # The earlier event that it repeats.
    repeats: NotRequired[str]
    # It would have interrupted, but for shadow mode.
    shadow: NotRequired[bool]
    # The rule that fired, the notes that raised its relevance, and the note or task that was made of it.
    rule: NotRequired[str]
    cites: NotRequired[list[str]]
    note: NotRequired[str]
    task: NotRequired[str]
    # The delivery level. An event with a level is in the outbox until a `delivery.end` row names it.
    level: NotRequired[str]


class ScenePayload(TypedDict):
    scene: str
    confidence: float
    until: NotRequired[float]
    # "calendar", or absent if the scene was set by hand.
    set_by: NotRequired[str]
    # The periods in which the scene applies, each as [start, end]. If given, `until` is ignored.
    during: NotRequired[list[list[float]]]


class DigestPayload(TypedDict):
    """Events up to this clock have been in a digest."""

    through: int


class ShadowPayload(TypedDict):
    on: bool


class FeedbackPayload(TypedDict):
    """Feedback on an event, without the event's text. For an unknown event it has only the id and the signal."""

    event: str
    signal: str
    topic: NotRequired[str]
    route: NotRequired[str]
    scores: NotRequired[dict[str, float]]
    threshold: NotRequired[float]


class WithdrawalPayload(TypedDict):
    """The feedback rows that the user took back."""

    targets: list[str]


class PinPayload(TypedDict):
    topic: str
    action: Literal["add", "remove", "renew"]
    seen: NotRequired[list[str]]
    # It covers subtopics, as a rule does. The pins that amem 0.1.0 added do not.
    subtopics: NotRequired[bool]


EVENT = RowType("event", EventPayload, activity=True)
SCENE = RowType("event.scene", ScenePayload, activity=True)
DIGEST = RowType("event.digest", DigestPayload, activity=True)
DIGEST_SENT = RowType("event.sent", DigestPayload, activity=True)
SHADOW = RowType("event.shadow", ShadowPayload, activity=True)
FEEDBACK = RowType("feedback", FeedbackPayload, floor=lambda _: SINCE)
WITHDRAWAL = RowType("feedback.undo", WithdrawalPayload, floor=lambda _: SINCE, divisible="targets")
PIN = RowType("pin", PinPayload, floor=lambda _: SINCE, personal=True)
