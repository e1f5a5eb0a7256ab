"""The built-in routing judge, which uses cue words and no model.

With the initial weights, an event's score is the mean of five numbers. An event with no cue, including any text that
this judge cannot read, scores in the digest's range. Only a cue moves it out of that range: the sender's claim of
urgency alone never does.

The word lists are plain strings separated by `|`, so that importing them costs nothing.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from amem.attention.routing.model import Event, Verdict
from amem.attention.routing.vocabulary import DIMENSIONS

NEGATIONS = frozenset(
    {"no", "not", "0", "zero", "without", "never", "isn't", "wasn't", "aren't", "kein", "keine", "nicht", "sin", "sans"}
)
# In these phrases, "down" does not mean an outage.
IDIOMS = "shut down|scaled down|scale down|cool down|wind down|winding down|slowing down|narrowed down|tracked down"
EMERGENCY = (
    "sev0|sev1|sev 0|sev 1|p0|emergency|breach|breached|compromised|ransomware|data loss|"
    "data corruption|ambulance|evacuate|smoke detected|fire alarm|water leak|gas leak|key leaked|"
    "secret leaked|credentials leaked|leaked credentials|leaked key|notfall|emergencia|emergência|"
    "авария"
)
OUTAGE = (
    "outage|unreachable|unresponsive|unavailable|offline|crashloop|crashloopbackoff|crash loop|"
    "not responding|no response|no heartbeat|stopped responding|disk full|out of disk|out of memory|"
    "cannot log|can't log|cannot connect|can't connect|returning 500|returning 500s|returning 502|"
    "returning 503|5xx|ausfall|ausgefallen|nicht erreichbar|panne|caído|caída|fora do ar|недоступен|"
    "недоступна|宕机|障害|장애"
)
# Down is an outage only if one of SYSTEMS is named: prices go down too.
DOWN = "down|dead|crashed|crashing"
SYSTEMS = (
    "prod|production|server|servers|service|services|site|website|api|database|db|postgres|mysql|redis|"
    "cluster|node|host|gateway|network|vpn|dns|app|checkout|login|payments|queue|worker|ops|infra|"
    "incident|monitor|monitoring|alert|alerts"
)
SEVERE = (
    "prod|production|critical|p1|all users|all customers|all requests|all regions|customers|checkout|"
    "payments|produktion|producción|produção|生产|本番"
)
REHEARSAL = "drill|staging|sandbox|simulated"
FAILURE = (
    "fail|fails|failed|failing|failure|failures|broken|broke|error|errors|exception|crash|crashed|"
    "crashes|panic|regression|timed out|timeouts|degraded|firing|is red|did not pass|didn't pass|"
    "not passing|not working|does not compile|vulnerability|overdue|declined|expired|suspicious|"
    "unauthorized|fehlgeschlagen|fehler|échec|échoué|falló|fallo|falhou|fallito|ошибка|сбой|失败|失敗|故障|실패"
)
RECOVERY = (
    "resolved|recovered|restored|fixed|fixes|mitigated|back up|back online|postmortem|post mortem|"
    "now passing|now passes|behoben|résolu|résolue|resuelto|resolvido|восстановлен|已恢复|已解决|復旧しました|복구됨"
)
ONGOING = "still|but|again|partially|partly|until|unless|must|needs|being|be fixed|be resolved|be restored"
PLANNED = "planned|scheduled|maintenance|will be|webinar|newsletter|article|blog|podcast|how to"
REQUEST = (
    "can you|could you|would you|will you|do you|are you|should i|shall i|please review|please approve|"
    "please confirm|please reply|please respond|please call|please sign|please check|call me|"
    "your approval|your review|your input|your decision|your signature|your answer|your reply|needs you|"
    "need you|need your|needs your|waiting for you|waiting on you|review requested|approval required|"
    "approval needed|needs approval|awaiting approval|action required|action needed|assigned to you|"
    "assigned you|kannst du|können sie|peux tu|pouvez vous|puedes|llámame"
)
PRESSING = (
    "urgent|urgently|asap|immediately|critical|right now|right away|due today|expires today|"
    "expires tomorrow|deadline today|starts in|starting now|boarding|hospital|accident|dringend|urgente|"
    "срочно|紧急|緊急|至急|긴급"
)
# One of these marks a promotion. It takes two of SALES_TALK.
PROMOTION = (
    "% off|percent off|flash sale|summer sale|winter sale|buy now|shop now|order now|limited time|"
    "special offer|exclusive offer|free shipping|you have won|claim your|upgrade now|% rabatt|"
    "% de descuento|% de réduction"
)
SALES_TALK = (
    "marketing|promo|promotion|promotions|sale|discount|coupon|deal|deals|offer|unsubscribe|sponsored|"
    "webinar|giveaway|airdrop|free trial|black friday|don't miss|last chance|exclusive|prize"
)
CHECKS = (
    "ci|build|builds|test|tests|lint|linter|mypy|pytest|ruff|eslint|tsc|typecheck|compile|compilation|pipeline|workflow"
)
NEEDS_A_PERSON = (
    "billing|payment method|quota|credentials|password|expired|permission|unauthorized|blood|medical|driving"
)
ANNOUNCEMENT = (
    "announces|announced|announcing|announcement|deprecated|deprecates|deprecation|end of life|eol|"
    "sunset|released|renamed|moved to|moves to|moving to|now available|now supports|now requires|"
    "new policy|maintenance window"
)
FUTURE = (
    "will|scheduled|planned|upcoming|next|due|starts|starting|begins|opens|closes|ends|expires|renews|"
    "effective|deadline"
)
DATES = (
    "january|february|march|april|in may|on may|june|july|august|september|october|november|december|"
    "jan|feb|apr|jun|jul|aug|sep|sept|oct|nov|dec|monday|tuesday|wednesday|thursday|friday|saturday|"
    "sunday|tomorrow|week|weeks|month|months|quarter|year|days|q1|q2|q3|q4"
)
SOON = "today|tonight|tomorrow|minutes|hours"
ASIDE = "fyi|no action|for reference|for your information"


NAME = "heuristic/1"
_DETAIL_CHARACTERS = 600
_URGENCY_ADJUSTMENTS = {"low": -0.05, "high": 0.1}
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
    """A text prepared for looking up cues. Negated words, as in "no errors or failures", are left out."""

    def __init__(self, text: str) -> None:
        self._raw = text.lower().replace("’", "'")
        every: list[str] = []
        affirmed: list[str] = []
        reach = 0
        for word in re.findall(r"\d+(?:[.,]\d+)+|\w+(?:'t)?|[.,;:!?%()\n]", self._raw.replace("_", " ")):
            every.append(word)
            if word in NEGATIONS:
                reach = 1 if word == "0" else _NEGATION_REACH
            elif not word[0].isalnum() or word in ("but", "and", "because", "after", "since"):
                reach = 0
            elif reach:
                reach -= 1
                word = "-"
            affirmed.append(word)
        self._words = set(affirmed)
        self._spaced = f" {' '.join(every)} "
        for idiom in IDIOMS.split("|"):
            if f" {idiom} " in self._spaced:
                self._words.discard(idiom.split()[-1])

    def count(self, listed: str) -> int:
        return sum(map(self._has, listed.split("|")))

    def _has(self, cue: str) -> bool:
        if " " in cue:
            return f" {cue} " in self._spaced
        return cue in self._raw if cue >= "\u3000" else cue in self._words

    def names_a_date(self) -> bool:
        return bool(self.count(DATES) or re.search(r"\d{4}-\d\d-\d\d", self._raw))


def _trouble(summary: _Text, whole_event: _Text) -> _Kind | None:
    is_out = summary.count(OUTAGE) or (summary.count(DOWN) and whole_event.count(SYSTEMS))
    is_grave = summary.count(EMERGENCY)
    if not (is_out or is_grave or summary.count(FAILURE)):
        return None
    if not summary.count(ONGOING):
        if summary.count(RECOVERY):
            return _RECOVERY
        if summary.count(PLANNED) and not summary.count(FAILURE):
            return None
    if is_grave or (is_out and whole_event.count(SEVERE)):
        return _OUTAGE if summary.count(REHEARSAL) else _EMERGENCY
    return _OUTAGE if is_out or whole_event.count(SEVERE) else _FAILURE


def _kind(event: Event, summary: _Text, whole_event: _Text, is_announcement: bool) -> _Kind:
    if event.question:
        return _QUESTION
    trouble = _trouble(summary, whole_event)
    # Promotions borrow the words of urgency, but a shop's own outage or bug also speaks of coupons.
    if trouble is None and (summary.count(PROMOTION) or whole_event.count(SALES_TALK) >= 2):
        return _PROMOTION
    if trouble in (_EMERGENCY, _OUTAGE):
        return trouble
    if summary.count(REQUEST):
        return _REQUEST
    if trouble is not _RECOVERY and summary.count(PRESSING):
        return _PRESSING
    if trouble:
        return trouble
    is_aside = event.urgency == "low" or summary.count(ASIDE)
    return _BACKGROUND if is_announcement and is_aside and not summary.count(SOON) else _ROUTINE


def judge(event: Event, notes: Sequence[str]) -> Verdict:
    """The notes are not read: the pipeline itself raises the relevance of an event that matches one."""
    summary = _Text(event.summary)
    # The detail is often a log, so it says what the event is about, and never that it is trouble.
    whole_event = _Text(f"{event.topic} {event.source}\n{event.summary}\n{event.detail[:_DETAIL_CHARACTERS]}")
    is_announcement = bool(summary.count(ANNOUNCEMENT) or (summary.count(FUTURE) and summary.names_a_date()))
    kind = _kind(event, summary, whole_event, is_announcement)
    scores = dict(zip(DIMENSIONS, kind.scores, strict=True))
    scores["urgency"] = round(min(1, max(0, scores["urgency"] + _URGENCY_ADJUSTMENTS.get(event.urgency, 0))), 2)
    is_fixable = kind is _FAILURE and whole_event.count(CHECKS) and not summary.count(NEEDS_A_PERSON)
    return Verdict(
        scores,
        kind.reason,
        goal=f"Find the cause of this failure and fix it: {event.summary}" if is_fixable else None,
        remember=event.summary if is_announcement and kind in (_ROUTINE, _BACKGROUND) else None,
        judge=NAME,
    )
