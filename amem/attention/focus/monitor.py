"""The focus monitor: judges one observation of the front window, records it, and nudges the user if needed.

Gates run first. A gate is a read-only check that settles or skips an observation without asking a judge. If none
applies, the judge is given the evidence, and `Leniency` may soften its verdict of `distracted`.
Where the user allows it, a window that stays `unclear` is judged once more, with a screenshot.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from amem.attention.delivery.service import Delivery
from amem.attention.focus import nudges, queries, rows, rules, screenshots, statements, wordlists
from amem.attention.focus.judge import builtin, choose
from amem.attention.focus.judge.model import Case, FocusJudge, Ruling
from amem.attention.focus.model import Observation
from amem.attention.focus.moment import Moment
from amem.attention.focus.rows import SightingPayload
from amem.attention.focus.screenshots import Capture
from amem.attention.focus.vocabulary import COOLDOWNS, HOW_TO_ANSWER
from amem.attention.focus.window import Window, app_name, cue, normalize
from amem.attention.routing.model import NoVerdictError
from amem.attention.sources import agenda
from amem.base import times
from amem.base.actor import AUTOMATIC
from amem.base.home import Home
from amem.base.privacy.display import clip, one_line
from amem.errors import invalid
from amem.knowledge.notes import queries as notes
from amem.knowledge.notes.vocabulary import LIVE
from amem.knowledge.search import relevance
from amem.storage.store import Store

_NOTES_READ = 3
_RECENT_SECONDS = 30 * 60


def _notes_on(moment: Moment) -> list[str]:
    db, now, window, profile = moment.db, moment.now, moment.window, moment.profile.key
    live = notes.NoteWhere().with_status(LIVE, now).for_agents()
    asked = (window.page, statements.place(window) if window.is_multipurpose or window.is_for_play else "")
    found = [seq for text in asked for seq in relevance.clear_matches(db, text, live, now, _NOTES_READ)]
    matching = [notes.at_seq(db, seq, now).payload for seq in dict.fromkeys(found)]
    return [note["text"] for note in matching if note.get("profile", profile) == profile]


def build_case(home: Home, moment: Moment) -> tuple[Case, list[float]]:
    """The evidence for the judge, and the times at which the statement and the meeting in it end."""
    said, meeting = moment.said, agenda.meeting(home, moment.now)
    case = Case(
        said=said["text"] if said else "",
        profile=moment.session and moment.session.profile,
        notes=_notes_on(moment),
        meeting=meeting.title if meeting else None,
        window=moment.window,
        lately=queries.focused_since(moment.db, moment.now - _RECENT_SECONDS),
    )
    return case, [*([said["until"]] if said else []), *([times.seconds_of(meeting.until)] if meeting else [])]


NUDGE_OPEN_SECONDS = 90
_STABLE_SECONDS = 3


def _own_window(moment: Moment) -> Observation | None:
    return Observation(None, "own_window", "it is amem's own window", None) if moment.window.is_own else None


def _pause(moment: Moment) -> Observation | None:
    is_paused = queries.paused_until(moment.db, moment.now)
    return Observation(None, "paused", "the monitor is paused", None) if is_paused else None


def _open_nudge(moment: Moment) -> Observation | None:
    answered = queries.latest_clock(moment.db, rows.FINE, rows.SAY)
    nudge = queries.last(moment.db, "nudged AND verdict = 'distracted' AND s.clock > ?", answered)
    if (
        nudge
        and nudge.payload["stint"] == moment.session_id
        and 0 <= moment.now - nudge.payload["time"] < NUDGE_OPEN_SECONDS
    ):
        return Observation(None, "nudge_open", "the last nudge is still open", None)
    return None


def _correction(moment: Moment) -> Observation | None:
    for each in queries.written(moment.db, rows.FINE, moment.now):
        if moment.is_covered_by(each.payload):
            why = f": {each.payload['text']}" if "text" in each.payload else ""
            return Observation("tolerated", "correction", f"you said that it is fine{why}", None)
    return None


def _rules(moment: Moment) -> Observation | None:
    if not (rule := rules.rule_for(moment.db, moment.window, moment.profile.key, moment.now)):
        return None
    # The user's statement overrides their rules. To lift a block, it must name the site or app, or a break.
    said = moment.said["text"] if moment.said else ""
    named = statements.stance(said, moment.window, by_place_alone=True)
    if rule.payload["effect"] == "allow":
        whose = "it has often been focused" if "until" in rule.payload else f"your rule {rule.id[:8]} allows it"
        return None if named == "against" else Observation("focused", "allow", whose, None)
    if named == "for" or statements.stance(said, moment.window) == "break":
        return None
    return _correction(moment) or Observation("distracted", "block", f"your rule {rule.id[:8]} blocks it", None)


def _cache(moment: Moment) -> Observation | None:
    judged = moment.judged
    if judged and judged.get("verdict") == "focused" and moment.now < judged.get("good_until", 0):
        return Observation("focused", "cache", judged["reason"], None)
    return None


def _stability(moment: Moment) -> Observation | None:
    is_new = moment.now - moment.in_front_since < _STABLE_SECONDS
    return Observation(None, "unstable", "it has only just come to the front", None) if is_new else None


def _cooldown(moment: Moment) -> Observation | None:
    judged = moment.judged
    if judged and judged.get("verdict") in ("tolerated", "unclear"):
        if moment.now >= judged.get("good_until", 0):
            return None
        return Observation(None, "cooldown", "its recheck is not due yet", None)
    last = queries.last(moment.db, "judged")
    if last and 0 <= moment.now - last.payload["time"] < COOLDOWNS.get(moment.profile.cadence, max(COOLDOWNS.values())):
        return Observation(None, "cooldown", "the judge was asked a moment ago", None)
    return None


def apply_gates(moment: Moment) -> Observation | None:
    """The result of the first gate that applies, or None if the judge has to be asked."""
    gates = (_own_window, _pause, _open_nudge, _rules, _correction, _cache, _stability, _cooldown)
    return next(filter(None, (gate(moment) for gate in gates)), None)


_START_GRACE_SECONDS = 5 * 60
_STATEMENT_GRACE_SECONDS = 15 * 60
_GLANCES_WITHIN = 10 * 60
# Glances are tolerated until their total is this many times the limit for one glance.
_GLANCES = 3


class Leniency(NamedTuple):
    """The grounds for tolerating a window that a judge, built-in or not, calls a distraction."""

    # A verdict that follows from the user's own statement is never softened.
    is_from_statement: bool
    excuse: str
    seconds_in_front: float
    seconds_glancing: float

    def soften(self, ruling: Ruling) -> Ruling:
        if ruling.verdict != "distracted" or self.is_from_statement:
            return ruling
        reason = ruling.reason.rstrip(".")
        if self.excuse:
            return ruling._replace(verdict="tolerated", reason=f"{reason}, but {self.excuse}")
        if self.seconds_in_front >= ruling.glance_seconds:
            return ruling
        if self.seconds_glancing >= _GLANCES * ruling.glance_seconds:
            return ruling._replace(reason=f"{reason}, and the glances add up")
        return ruling._replace(verdict="tolerated", reason=f"{reason}, but so far it is only a glance", is_glance=True)


def _seconds_glancing(moment: Moment) -> float:
    """Seconds spent in windows tolerated as a glance, in the last minutes and since the last nudge or reply."""
    nudge = queries.last(moment.db, "nudged AND verdict = 'distracted'")
    after = max(queries.latest_clock(moment.db, rows.FINE, rows.SAY), nudge.clock if nudge else 0)
    within = "time BETWEEN ? AND ? AND stint = ? AND s.clock > ?"
    found = queries.observations(moment.db, within, moment.now - _GLANCES_WITHIN, moment.now, moment.session_id, after)
    seen = [each.payload for each in reversed(found)]
    if not (glanced := {queries.window_of(each).context for each in seen if "glance" in each}):
        return 0
    spans = pairwise([*(each["time"] for each in seen), moment.now])
    return sum(
        end - start
        for each, (start, end) in zip(seen, spans, strict=True)
        if 0 < end - start <= queries.GAP_SECONDS and queries.window_of(each).context in glanced
    )


def _leniency(moment: Moment, case: Case) -> Leniency:
    excuse = ""
    if not moment.session:
        excuse = "no profile is active"
    elif moment.now - moment.session.since < _START_GRACE_SECONDS:
        excuse = "the profile has only just begun"
    elif (
        moment.said
        and moment.now - moment.said.get("since", 0) < _STATEMENT_GRACE_SECONDS
        and statements.explains(case.said)
    ):
        # The user's statement outranks the window, even where a judge cannot see how the two are related.
        excuse = "you have just said what you are doing"
    is_from_statement = builtin.by_statement(case) is not None
    return Leniency(is_from_statement, excuse, moment.now - moment.in_front_since, _seconds_glancing(moment))


# For how many seconds the judge is not asked about the same window again.
_GOOD_FOR = {"focused": 30 * 60, "tolerated": 30, "unclear": 60, "distracted": 0}
_HEARTBEAT_SECONDS = 30
# These gates only delay the judge, so they are ignored once it has answered.
_WAITING_GATES = ("unstable", "cooldown")


class _Judgement(NamedTuple):
    ruling: Ruling
    good_until: float
    is_down: bool
    # The verdict may depend on a statement or a meeting, so no rule is learned from it that would outlast them.
    is_temporary: bool
    # As in `SightingPayload`. Empty if none was sent.
    screenshot: str


class Monitor:
    def __init__(self, store: Store, delivery: Delivery) -> None:
        self._store = store
        self._delivery = delivery

    def observe(
        self,
        app: str,
        title: str,
        judge: FocusJudge | None,
        still_in_front: Callable[[], bool],
        capture: Capture | None,
    ) -> Observation:
        store, window = self._store, self._window(app, title)
        then, judgement = Moment(store.db(), window, store.now()), None
        if not (result := apply_gates(then)):
            judgement = self._judge(then, judge, capture if capture and self._may_show(Window(app, title)) else None)
            result = Observation(judgement.ruling.verdict, None, self._tidy(judgement.ruling.reason, 400), None)
        may_nudge = result.verdict == "distracted" and still_in_front()
        with store.writing():
            # A judge may take seconds. The user may have switched windows, replied, or been nudged by another process.
            now = Moment(store.db(), window, store.now())
            gated = apply_gates(now)
            if gated and not (judgement and gated.gate in _WAITING_GATES):
                result, judgement = gated, None
            elif not judgement or now.terms != then.terms:
                result, judgement = _outdated(result), None
            if result.verdict == "distracted" and (not may_nudge or now.has_moved_on_from(then)):
                result = _outdated(result)
            self._record_and_nudge(now, result, judgement)
        return result

    def _tidy(self, text: str, most: int) -> str:
        return clip(one_line(self._store.screen.redact(text[: 8 * most].encode(errors="replace").decode())), most)

    def _window(self, app: str, title: str) -> Window:
        is_private = cue(normalize(title), wordlists.PRIVATE_CUES)
        window = Window(self._tidy(app, 200), "" if is_private else self._tidy(title, 600))
        if not app_name(window.app):
            raise invalid("An observation needs the name of an app.", "Give it with --app.")
        return window

    def _may_show(self, window: Window) -> bool:
        """A credential or a denied word in the title cannot be blanked in a picture."""
        title = window.title.encode(errors="replace").decode()
        return screenshots.may_show(window) and self._store.screen.redact(title) == title

    def _screenshot(self, moment: Moment, capture: Capture) -> bytes | None:
        store = self._store
        # While the title was judged, the user may have paused the monitor or turned screenshots off.
        store.reload()
        if not screenshots.is_on(store.settings):
            return None
        gated = apply_gates(Moment(store.db(), moment.window, store.now()))
        is_unwanted = (gated and gated.gate not in _WAITING_GATES) or screenshots.is_paused(store.db(), store.now())
        store.index.release()
        return None if is_unwanted else capture()

    def _judge(self, moment: Moment, judge: FocusJudge | None, capture: Capture | None) -> _Judgement:
        store, is_down, screenshot = self._store, False, ""
        ask = judge or (lambda case: choose.judge(case, store.settings, store.env))
        case, ends = build_case(store.home, moment)
        leniency = _leniency(moment, case)
        store.index.release()
        try:
            ruling = ask(case)
        except NoVerdictError as error:
            ruling, is_down = Ruling("unclear", f"the judge is down ({error})"), True
        if ruling.verdict == "unclear" and not is_down and capture and (png := self._screenshot(moment, capture)):
            try:
                ruling, screenshot = ask(case._replace(screenshot=png)), "answered"
                reason = f"from a screenshot: {ruling.reason}"
            except NoVerdictError as error:
                reason, screenshot = f"its title is unclear, and a screenshot got no verdict ({error})", "failed"
            ruling = ruling._replace(reason=reason)
        ruling = leniency.soften(ruling)
        good_until = min([moment.now + _GOOD_FOR[ruling.verdict], *ends])
        return _Judgement(ruling, good_until, is_down, bool(ends), screenshot)

    def _may_learn(self, window: Window, judgement: _Judgement) -> bool:
        """A page chooses its own title. So where the judge can look, a title alone earns a browser no rule."""
        needs_screenshot = window.is_among(wordlists.BROWSERS) and screenshots.is_on(self._store.settings)
        return not judgement.is_temporary and (judgement.screenshot == "answered" or not needs_screenshot)

    def _record_and_nudge(self, moment: Moment, result: Observation, judgement: _Judgement | None) -> None:
        store, nudge = self._store, None
        if result.verdict == "distracted":
            nudge = nudges.for_distraction(moment)
        elif result.verdict == "unclear" and judgement and not judgement.is_down:
            nudge = nudges.for_unclear(moment)
        if not (nudge or judgement) and _repeats_the_last(moment, result):
            return
        result.nudge = nudge.text if nudge else None
        store.append(store.draft(rows.OBSERVATION, _observation_payload(moment, result, judgement), by=AUTOMATIC))
        if nudge:
            lasts = NUDGE_OPEN_SECONDS
            self._delivery.send(nudge.text, topic=nudge.topic, plan=HOW_TO_ANSWER, level=nudge.level, lasts=lasts)
        if result.verdict == "focused" and judgement and self._may_learn(moment.window, judgement):
            rules.learn(store, moment.window, moment.profile.key, moment.session_id)


def _outdated(result: Observation) -> Observation:
    if result.verdict is None:
        return result
    return Observation("tolerated", result.gate, "things had changed by the time that it was judged", None)


def _repeats_the_last(moment: Moment, result: Observation) -> bool:
    """Whether a gate's result adds nothing to an observation that was recorded in the last half minute."""
    last = queries.recent(moment.db, moment.now) if result.gate == "paused" else moment.before
    if not last or last["stint"] != moment.session_id or moment.now - last["time"] >= _HEARTBEAT_SECONDS:
        return False
    return result.gate in (*_WAITING_GATES, last.get("gate")) or (result.gate == "cache" and "judge" in last)


def _observation_payload(moment: Moment, result: Observation, judgement: _Judgement | None) -> SightingPayload:
    window = Window("") if result.gate == "paused" else moment.window
    payload = SightingPayload(
        time=moment.now,
        app=window.app,
        title=window.title,
        profile=moment.profile.name,
        stint=moment.session_id,
        since=moment.in_front_since,
        reason=result.reason,
    )
    if result.verdict:
        payload["verdict"] = result.verdict
    if result.gate:
        payload["gate"] = result.gate
    if result.nudge:
        payload["nudge"] = result.nudge
    if judgement:
        payload.update({"judge": judgement.ruling.judge, "good_until": judgement.good_until})
        if judgement.is_down:
            payload["down"] = True
        if judgement.screenshot:
            payload["screenshot"] = judgement.screenshot
        if judgement.ruling.is_glance:
            payload["glance"] = True
    return payload
