"""What feedback teaches: topic weights, pins and the daily threshold adjustment.

All three are computed from synced rows, so every machine learns the same.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from amem.attention.routing import queries, rows
from amem.attention.routing.patterns import covers
from amem.attention.routing.vocabulary import DIMENSIONS, RATES
from amem.base.times import DAY, day_at, midnight, seconds_of

INITIAL_WEIGHT = 0.2
_WEIGHT_RANGE = (0.02, 0.5)
_SIGNALS_TO_PIN = 2
PIN_LAPSES_AFTER = 30 * DAY
_THRESHOLD_RANGE = (0.35, 0.95)
_RAISE, _LOWER = 0.02, 0.01
_FEWEST_SIGNALS_A_DAY = 3
_NOTABLE_DRIFT = 0.05


def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def score_of(scores: Mapping[str, float], weights: Mapping[str, float]) -> float:
    # Rounded, so that five fifths of 0.4 reach a threshold of 0.4.
    return round(sum(weights[name] * scores.get(name, 0) for name in DIMENSIONS), 6)


class Topic:
    """What has been learned of one topic, from its rows in the order of (clock, id)."""

    def __init__(self, name: str, ordered_rows: Iterable[Mapping[str, Any]], now: float) -> None:
        self.name = name
        self.weights = dict.fromkeys(DIMENSIONS, INITIAL_WEIGHT)
        self.pin: str | None = None  # "person" or "learned"
        self.pinned_at = 0
        self.renewed_at = 0
        self.has_subtopics = False
        # When feedback removed the user's own pin, until the pin is changed again.
        self.unpinned_at: int | None = None
        # The ids of the rows that removed a pin. A row that adds it back counts only if it has seen all of them.
        self.removals: list[str] = []
        self._interrupt_requests = 0
        given, at = set(), 0
        for row in ordered_rows:
            payload, written = row["payload"], seconds_of(row["at"])
            # A date from a wrong clock must neither end a learned pin nor prolong it, so the row before lends its own.
            at = written if written <= now + DAY else at
            self._lapse(at)
            if row["op"] == rows.PIN.op:
                self._apply_pin(row["id"], payload, written if payload["action"] == "add" else at)
            elif (signal_key := (payload["event"], payload["signal"])) not in given:  # a repeat adds nothing
                given.add(signal_key)
                self._apply_feedback(payload, at)
        self._lapse(now)

    def matches(self, name: str) -> bool:
        """Whether this topic's pin is for `name`. A learned pin is no pattern, whatever characters its topic has."""
        if name == self.name or self.pin != "person":
            return name == self.name
        return covers(self.name, name) if self.has_subtopics else fnmatchcase(name, self.name)

    def _set_pin(self, pin: str | None, at: int = 0) -> None:
        self.pin, self.pinned_at, self.renewed_at, self._interrupt_requests = pin, at, at, 0

    def _lapse(self, now: float) -> None:
        if self.pin == "learned" and now - self.renewed_at > PIN_LAPSES_AFTER:
            self._set_pin(None)

    def _apply_pin(self, row_id: str, payload: Mapping[str, Any], at: int) -> None:
        if payload["action"] == "renew":
            self.renewed_at = max(self.renewed_at, at)
        elif payload["action"] == "remove":
            self._set_pin(None)
            self.unpinned_at = None
            self.removals = [*(i for i in self.removals if i not in payload.get("seen", ())), row_id]
        elif set(self.removals).issubset(payload.get("seen", ())):  # a concurrent removal beats an add
            self._set_pin("person", at)
            self.has_subtopics, self.unpinned_at = payload.get("subtopics", False), None

    def _apply_feedback(self, payload: Mapping[str, Any], at: int) -> None:
        signal, scores = payload["signal"], payload.get("scores")
        if signal == "should_not_interrupt":
            if self.pin == "person":
                self.unpinned_at = at
            self._set_pin(None)
        elif signal == "should_interrupt" and not self.pin and payload.get("route") != "interrupt":
            self._interrupt_requests += 1
            is_satisfied = scores and score_of(scores, self.weights) >= payload.get("threshold", 1)
            if self._interrupt_requests >= _SIGNALS_TO_PIN and not is_satisfied:
                self._set_pin("learned", at)
        rate = RATES.get(signal, 0)
        for name, weight in self.weights.items():
            target = 0 if rate < 0 else (scores or {}).get(name, weight)
            self.weights[name] = _clamp(weight + abs(rate) * (target - weight), *_WEIGHT_RANGE)


def topic(db: sqlite3.Connection, name: str, now: float) -> Topic:
    return Topic(name, queries.feedback_and_pins(db, name), now)


def every_topic(db: sqlite3.Connection, now: float) -> list[Topic]:
    names = db.execute("SELECT DISTINCT topic FROM lessons WHERE topic IS NOT NULL ORDER BY topic").fetchall()
    return [topic(db, name, now) for (name,) in names]


class PinException(NamedTuple):
    """A topic that `should_not_interrupt` on these events took out of a pin. If it is the pin's own, that is gone."""

    topic: str
    pin: str
    events: list[str]
    at: int


def _pins_over(db: sqlite3.Connection, name: str, now: float) -> Iterator[tuple[Topic, PinException | None]]:
    """The user's wider pins that match a topic, each with the exception that feedback has made since it was added."""
    added = "SELECT topic, max(clock) FROM lessons WHERE what = 'add' AND event IS NULL GROUP BY topic"
    refused = f"""SELECT event, min(at) FROM {queries.LESSONS}
        WHERE topic = ? AND what = 'should_not_interrupt' AND clock > ? GROUP BY event"""
    for glob, clock in db.execute(added).fetchall():
        if glob != name and covers(glob, name) and (wider := topic(db, glob, now)).matches(name):
            events = dict(db.execute(refused, (name, clock)))
            yield wider, PinException(name, glob, [*events], min(events.values())) if events else None


def pin_over(db: sqlite3.Connection, own: Topic, now: float) -> Topic | None:
    """The topic whose pin applies: `own`, or else a wider one to which this topic is no exception."""
    if own.pin:
        return own
    return next((wider for wider, exception in _pins_over(db, own.name, now) if not exception), None)


def exceptions_for(db: sqlite3.Connection, own: Topic, now: float) -> list[PinException]:
    """How feedback keeps the user's pins from a topic that none holds for. A removed pin counts for 30 days."""
    found = [exception for _, exception in _pins_over(db, own.name, now) if exception]
    if own.unpinned_at and now - own.unpinned_at <= PIN_LAPSES_AFTER:
        # Any later `should_not_interrupt` would remove the pin again, so all of them stand in its way.
        later = f"""SELECT DISTINCT event FROM {queries.LESSONS} WHERE topic = ?1 AND what = 'should_not_interrupt'
            AND clock > (SELECT max(clock) FROM lessons WHERE topic = ?1 AND what = 'add')"""
        events = [event for (event,) in db.execute(later, (own.name,))]
        found.append(PinException(own.name, own.name, events, own.unpinned_at))
    return found


def exceptions(db: sqlite3.Connection, now: float) -> list[PinException]:
    refused = f"SELECT DISTINCT topic FROM {queries.LESSONS} WHERE what = 'should_not_interrupt' AND topic IS NOT NULL"
    names = sorted(name for (name,) in db.execute(refused))
    unpinned = [own for name in names if not pin_over(db, own := topic(db, name, now), now)]
    return [exception for own in unpinned for exception in exceptions_for(db, own, now)]


def adjustment(db: sqlite3.Connection, now: float) -> float:
    """The amount that feedback from the local days before today adds to every threshold."""
    days = f"""SELECT count(DISTINCT event) FILTER (WHERE route = 'interrupt'),
            count(DISTINCT event) FILTER (WHERE route = 'interrupt' AND what IN ('dismissed_fast', 'timeout')),
            count(DISTINCT event) FILTER (WHERE route = 'digest'),
            count(DISTINCT event) FILTER (WHERE route = 'digest' AND what = 'acted')
        FROM {queries.LESSONS} WHERE what IN ('acted', 'read', 'dismissed_fast', 'timeout') AND at < ?
        GROUP BY date(at, 'unixepoch', 'localtime') ORDER BY min(at)"""
    total, reach = 0.0, _THRESHOLD_RANGE[1] - _THRESHOLD_RANGE[0]
    for interrupts, dismissed, digests, acted in db.execute(days, (midnight(day_at(now)),)):
        if interrupts >= _FEWEST_SIGNALS_A_DAY and dismissed * 2 > interrupts:
            total += _RAISE
        if digests >= _FEWEST_SIGNALS_A_DAY and acted * 2 > digests:
            total -= _LOWER
        total = _clamp(total, -reach, reach)
    return round(total, 2)


def adjusted(threshold: float, by: float) -> float:
    """The threshold plus `by`, kept in range. A threshold that the user set outside the range is not pulled into it."""
    low, high = _THRESHOLD_RANGE
    return round(_clamp(threshold + by, min(low, threshold), max(high, threshold)), 6)


def in_words(db: sqlite3.Connection, now: float) -> list[str]:
    sentences = []
    for topic in every_topic(db, now):
        factor = sum(topic.weights.values())
        if topic.pin:
            sentences.append(f"{topic.name} is pinned, {'from your feedback' if topic.pin == 'learned' else 'by you'}.")
        if abs(factor - 1) >= _NOTABLE_DRIFT:
            sentences.append(f"Events of {topic.name} score about {factor:.2f} times what they did at first.")
    for each in exceptions(db, now):
        sentences.append(
            f"Your feedback removed your pin of {each.pin}."
            if each.topic == each.pin
            else f"{each.topic} is an exception to the pin {each.pin}, from your feedback."
        )
    if by := adjustment(db, now):
        sentences.append(f"All thresholds have moved by {by:+.2f}.")
    return sentences
