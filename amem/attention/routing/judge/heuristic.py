"""The built-in judge: cue words, and no model.

Under the first weights a score is the mean of five numbers. An event with no cue, which includes any text that this
judge cannot read, sits in the digest band. Only a cue moves it out: the sender's claim of urgency alone never does.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from amem.attention.routing.event import Event, Verdict
from amem.attention.routing.judge import cues
from amem.attention.routing.vocabulary import DIMENSIONS

NAME = "heuristic/1"
_READ_OF_DETAIL = 600
_CLAIMS = {"low": -0.05, "high": 0.1}
_NEGATION_REACH = 3


class _Kind(NamedTuple):
    reason: str
    # In the order of DIMENSIONS.
    scores: tuple[float, float, float, float, float]


_QUESTION = _Kind("an agent waits for an answer", (0.8, 0.9, 1.0, 0.7, 0.9))
_EMERGENCY = _Kind("a severe failure or an emergency", (0.95, 0.9, 0.9, 0.85, 0.85))
_OUTAGE = _Kind("an outage", (0.8, 0.75, 0.75, 0.7, 0.75))
_REQUEST = _Kind("a request for you", (0.55, 0.7, 0.8, 0.55, 0.65))
_PRESSING = _Kind("it is pressing", (0.7, 0.55, 0.55, 0.55, 0.55))
_FAILURE = _Kind("a failure", (0.45, 0.55, 0.6, 0.55, 0.65))
_RECOVERY = _Kind("trouble that is over", (0.15, 0.5, 0.1, 0.65, 0.7))
_ROUTINE = _Kind("nothing in it calls for attention now", (0.2, 0.5, 0.25, 0.65, 0.5))
_BACKGROUND = _Kind("an announcement that asks for nothing", (0.05, 0.45, 0.1, 0.6, 0.6))
_PROMOTION = _Kind("a promotion", (0.1, 0.15, 0.1, 0.25, 0.7))


class _Text:
    """Words to look cues up in, less those that a negation governs, as in "no errors or failures"."""

    def __init__(self, text: str) -> None:
        self._raw = text.lower().replace("’", "'")
        every: list[str] = []
        affirmed: list[str] = []
        reach = 0
        for word in re.findall(r"\d+(?:[.,]\d+)+|\w+(?:'t)?|[.,;:!?%()\n]", self._raw.replace("_", " ")):
            every.append(word)
            if word in cues.NEGATIONS:
                reach = 1 if word == "0" else _NEGATION_REACH
            elif not word[0].isalnum() or word in ("but", "and", "because", "after", "since"):
                reach = 0
            elif reach:
                reach -= 1
                word = "-"
            affirmed.append(word)
        self._words = set(affirmed)
        self._spaced = f" {' '.join(every)} "
        for idiom in cues.IDIOMS.split("|"):
            if f" {idiom} " in self._spaced:
                self._words.discard(idiom.split()[-1])

    def count(self, listed: str) -> int:
        return sum(map(self._has, listed.split("|")))

    def _has(self, cue: str) -> bool:
        if " " in cue:
            return f" {cue} " in self._spaced
        return cue in self._raw if cue >= "\u3000" else cue in self._words

    def names_a_date(self) -> bool:
        return bool(self.count(cues.DATES) or re.search(r"\d{4}-\d\d-\d\d", self._raw))


def _trouble(said: _Text, about: _Text) -> _Kind | None:
    is_out = said.count(cues.OUTAGE) or (said.count(cues.DOWN) and about.count(cues.SYSTEMS))
    is_grave = said.count(cues.EMERGENCY)
    if not (is_out or is_grave or said.count(cues.FAILURE)):
        return None
    if not said.count(cues.ONGOING):
        if said.count(cues.RECOVERY):
            return _RECOVERY
        if said.count(cues.PLANNED) and not said.count(cues.FAILURE):
            return None
    if is_grave or (is_out and about.count(cues.SEVERE)):
        return _OUTAGE if said.count(cues.REHEARSAL) else _EMERGENCY
    return _OUTAGE if is_out or about.count(cues.SEVERE) else _FAILURE


def _kind(event: Event, said: _Text, about: _Text, is_announcement: bool) -> _Kind:
    if event.question:
        return _QUESTION
    trouble = _trouble(said, about)
    # Promotions borrow the words of urgency, but a shop's own outage or bug also speaks of coupons.
    if trouble is None and (said.count(cues.PROMOTION) or about.count(cues.SALES_TALK) >= 2):
        return _PROMOTION
    if trouble in (_EMERGENCY, _OUTAGE):
        return trouble
    if said.count(cues.REQUEST):
        return _REQUEST
    if trouble is not _RECOVERY and said.count(cues.PRESSING):
        return _PRESSING
    if trouble:
        return trouble
    is_aside = event.urgency == "low" or said.count(cues.ASIDE)
    return _BACKGROUND if is_announcement and is_aside and not said.count(cues.SOON) else _ROUTINE


def judge(event: Event, notes: Sequence[str]) -> Verdict:
    """The notes are not read: the pipeline itself raises the relevance of an event that matches one."""
    said = _Text(event.summary)
    # The detail is often a log, so it says what the event is about, and never that it is trouble.
    about = _Text(f"{event.topic} {event.source}\n{event.summary}\n{event.detail[:_READ_OF_DETAIL]}")
    is_announcement = bool(said.count(cues.ANNOUNCEMENT) or (said.count(cues.FUTURE) and said.names_a_date()))
    kind = _kind(event, said, about, is_announcement)
    scores = dict(zip(DIMENSIONS, kind.scores, strict=True))
    scores["urgency"] = round(min(1, max(0, scores["urgency"] + _CLAIMS.get(event.urgency, 0))), 2)
    is_fixable = kind is _FAILURE and about.count(cues.CHECKS) and not said.count(cues.NEEDS_A_PERSON)
    return Verdict(
        scores,
        kind.reason,
        goal=f"Find the cause of this failure and fix it: {event.summary}" if is_fixable else None,
        remember=event.summary if is_announcement and kind in (_ROUTINE, _BACKGROUND) else None,
        judge=NAME,
    )
