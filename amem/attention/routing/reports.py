"""Reports on routed events: explanations, digests, pins and counts. The attributes are the keys of `--json`."""

import sqlite3
from dataclasses import dataclass, field
from datetime import date, timedelta

from amem.attention.routing import queries
from amem.attention.routing.model import Routed
from amem.attention.routing.policy.model import Override
from amem.attention.routing.queries import Row, shown_id
from amem.base.times import DAY
from amem.knowledge.notes.vocabulary import ROUTES, Route
from amem.work.decisions.model import Checkpoint


@dataclass
class Step:
    stage: int
    check: str
    result: str


@dataclass
class Why(Routed):
    summary: str
    detail: str | None
    topic: str
    source: str
    at: str
    steps: list[Step]
    scene: str
    threshold: float
    scores: dict[str, float] | None
    weights: dict[str, float] | None
    # The rule that fired, the notes that raised its relevance, and the note or task that was made of it.
    rule: str | None
    cites: list[str]
    note: str | None
    task: str | None
    # It would have interrupted, but for shadow mode.
    shadow: bool
    judge: str | None
    tokens_in: int
    tokens_out: int
    cost: float
    feedback: list[str]


@dataclass
class ListedEvent(Why):
    # The words of the question that it announces, which the event's own row never holds.
    question: str | None
    # A rule drops its topic now.
    muted: bool = False


@dataclass
class Feedback:
    id: str
    signal: str
    # None for an event that this machine does not know.
    topic: str | None
    pinned: bool
    # What it did to pins and rules, in sentences.
    effects: list[str] = field(default_factory=list)
    taken_back: bool = False


@dataclass
class DigestItem:
    id: str
    summary: str
    source: str
    route: Route
    at: str
    # How many later events repeated it.
    repeats: int
    shadow: bool
    task: str | None


@dataclass
class DigestTopic:
    topic: str
    events: list[DigestItem]


@dataclass
class Digest:
    topics: list[DigestTopic]
    questions: list[Checkpoint]
    decisions: list[Checkpoint]


@dataclass
class SceneReport:
    scene: str
    until: str | None
    # With the daily adjustment in it.
    threshold: float
    adjustment: float
    # While shadow mode is on: when it ends, or after how many more signals.
    shadow_until: str | None
    shadow_signals: int | None


@dataclass
class Pin:
    topic: str
    learned: bool
    since: str
    # When a learned pin lapses, unless it fires first.
    lapses: str | None
    # False for a learned pin, and for one that amem 0.1.0 added.
    subtopics: bool = False
    # The topics that feedback has taken out of it.
    exceptions: list[str] = field(default_factory=list)
    overridden_by: list[Override] = field(default_factory=list)


@dataclass
class PinException:
    topic: str
    # The same as `topic` if the feedback removed the pin itself.
    pin: str
    since: str
    # Taking back `should_not_interrupt` on these events ends it.
    events: list[str]


@dataclass
class DayOfRoutes:
    day: str
    counts: dict[Route, int]


def routes_by_day(db: sqlite3.Connection, now: float, days: int) -> list[DayOfRoutes]:
    counts = queries.count_routes(db, now - (days + 1) * DAY)
    dates = [str(date.fromtimestamp(now) - timedelta(back)) for back in reversed(range(days))]
    return [DayOfRoutes(day, {route: counts.get((day, route), 0) for route in ROUTES}) for day in dates]


def why(db: sqlite3.Connection, row: Row) -> Why:
    payload = row["payload"]
    judging = payload.get("judging", {})
    copied = ("route", "stage", "score", "reason", "summary", "detail", "topic", "source", "scene", "threshold")
    return Why(
        id=shown_id(row["id"]),
        at=row["at"],
        **{name: payload.get(name) for name in (*copied, "scores", "weights", "rule", "note", "task")},
        steps=[Step(step["stage"], step["check"], step["result"]) for step in payload["steps"]],
        cites=payload.get("cites", []),
        shadow=payload.get("shadow", False),
        judge=judging.get("judge") or None,
        **{name: judging.get(name, 0) for name in ("tokens_in", "tokens_out", "cost")},
        feedback=queries.signals_on(db, row["id"]),
    )


def by_topic(db: sqlite3.Connection, events: list[Row]) -> list[DigestTopic]:
    """Group events by topic. Topics with an interrupt come first, then those with the highest score."""
    grouped: dict[str, list[DigestItem]] = {}
    rank: dict[str, tuple[bool, float]] = {}
    for row in events:
        event = row["payload"]
        item = DigestItem(
            id=shown_id(row["id"]),
            summary=event["summary"],
            source=event["source"],
            route=event["route"],
            at=row["at"],
            repeats=len(queries.repeats_of(db, row["id"])),
            shadow=event.get("shadow", False),
            task=event.get("task"),
        )
        grouped.setdefault(event["topic"], []).append(item)
        own = (event["route"] == "interrupt", event.get("score", 0))
        rank[event["topic"]] = max(rank.get(event["topic"], own), own)
    return [DigestTopic(topic, grouped[topic]) for topic in sorted(grouped, key=rank.__getitem__, reverse=True)]
