"""Urgencies, scenes, scores and signals. The routes are in amem.knowledge.notes.vocabulary, since a rule is a note."""

from typing import Literal, get_args

SINCE = "0.1.0"
PREFIX = "E-"

Urgency = Literal["low", "medium", "high"]
URGENCIES: tuple[Urgency, ...] = get_args(Urgency)

DIMENSIONS = ("urgency", "relevance", "actionability", "novelty", "confidence")
# The score at which each scene may be interrupted, unless the user's policy says otherwise.
THRESHOLDS = {
    "sleeping": 0.95,
    "meeting": 0.90,
    "deep_work": 0.85,
    "social": 0.70,
    "commuting": 0.60,
    "leisure": 0.50,
    "idle": 0.45,
}
# How far a signal moves a topic's weights: toward the event's scores, or if negative toward zero.
RATES = {
    "acted": 0.2,
    "read": 0.1,
    "should_interrupt": 0.35,
    "dismissed_fast": -0.2,
    "timeout": -0.05,
    "should_not_interrupt": -0.35,
}
SIGNALS = (*RATES, "muted")


def level_for(scene: str, urgency: str) -> str:
    """How strongly an interrupt is delivered: enough to reach the user where they are, and no more."""
    when_at_computer = "vibrate" if urgency == "high" else "desktop"
    return {"idle": when_at_computer, "deep_work": when_at_computer, "meeting": "silent", "sleeping": "ring"}.get(
        scene, "vibrate"
    )


def is_event_id(typed: str) -> bool:
    return typed.strip().upper().startswith(PREFIX)
