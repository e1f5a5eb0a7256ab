"""Judging one observation, and writing what follows from it."""

from collections.abc import Callable
from typing import NamedTuple

from amem.attention.delivery.service import Delivery
from amem.attention.focus import evidence, gates, leniency, lexicon, nudges, record, rows, rules
from amem.attention.focus.judge import choice
from amem.attention.focus.judge.case import FocusJudge, Ruling
from amem.attention.focus.model import Observation
from amem.attention.focus.moment import Moment
from amem.attention.focus.rows import SightingPayload
from amem.attention.focus.vocabulary import HOW_TO_ANSWER
from amem.attention.focus.window import Window, app_name, cue, plain
from amem.base.actor import AUTOMATIC
from amem.base.privacy.display import clip, one_line
from amem.errors import JudgeDownError, invalid
from amem.storage.store import Store

# For how many seconds the judge is not asked about the same window again.
_GOOD_FOR = {"focused": 30 * 60, "tolerated": 30, "unclear": 60, "distracted": 0}
_HEARTBEAT_SECONDS = 30
# These only put off the judge, so they have nothing to say once it has answered.
_WAITING_GATES = ("unstable", "cooldown")


class _Judgement(NamedTuple):
    ruling: Ruling
    good_until: float
    is_down: bool
    # It may rest on a statement or a meeting, and so earns no rule that would outlast them.
    is_passing: bool


class Monitor:
    def __init__(self, store: Store, delivery: Delivery) -> None:
        self._store = store
        self._delivery = delivery

    def observe(
        self, app: str, title: str, judge: FocusJudge | None, still_in_front: Callable[[], bool]
    ) -> Observation:
        store, window = self._store, self._window(app, title)
        then, judgement = Moment(store.db(), window, store.now()), None
        if not (result := gates.pass_through(then)):
            judgement = self._judge(then, judge)
            result = Observation(judgement.ruling.verdict, None, self._tidy(judgement.ruling.reason, 400), None)
        may_nudge = result.verdict == "distracted" and still_in_front()
        with store.writing():
            # A judge may take seconds. The person may have moved on, spoken, or been nudged by another process.
            now = Moment(store.db(), window, store.now())
            gated = gates.pass_through(now)
            if gated and not (judgement and gated.gate in _WAITING_GATES):
                result, judgement = gated, None
            elif not judgement or now.terms != then.terms:
                result, judgement = _outdated(result), None
            if result.verdict == "distracted" and (not may_nudge or now.has_moved_on_from(then)):
                result = _outdated(result)
            self._follow_through(now, result, judgement)
        return result

    def _tidy(self, text: str, most: int) -> str:
        return clip(one_line(self._store.screen.redact(text[: 8 * most].encode(errors="replace").decode())), most)

    def _window(self, app: str, title: str) -> Window:
        is_private = cue(plain(title), lexicon.PRIVATE_CUES)
        window = Window(self._tidy(app, 200), "" if is_private else self._tidy(title, 600))
        if not app_name(window.app):
            raise invalid("An observation needs the name of an app.", "Give it with --app.")
        return window

    def _judge(self, moment: Moment, judge: FocusJudge | None) -> _Judgement:
        store, is_down = self._store, False
        case, ends = evidence.gather(store.home, moment)
        allowed = leniency.of(moment, case)
        store.index.release()
        try:
            ruling = allowed.soften(judge(case) if judge else choice.judge(case, store.settings, store.env))
        except JudgeDownError as error:
            ruling, is_down = Ruling("unclear", f"the judge is down ({error})"), True
        return _Judgement(ruling, min([moment.now + _GOOD_FOR[ruling.verdict], *ends]), is_down, bool(ends))

    def _follow_through(self, moment: Moment, result: Observation, judgement: _Judgement | None) -> None:
        store, nudge = self._store, None
        if result.verdict == "distracted":
            nudge = nudges.for_drift(moment)
        elif result.verdict == "unclear" and judgement and not judgement.is_down:
            nudge = nudges.for_doubt(moment)
        if not (nudge or judgement) and _repeats_the_last(moment, result):
            return
        result.nudge = nudge.text if nudge else None
        store.append(store.draft(rows.SIGHTING, _sighting(moment, result, judgement), by=AUTOMATIC))
        if nudge:
            lasts = gates.NUDGE_OPEN_SECONDS
            self._delivery.send(nudge.text, topic=nudge.topic, plan=HOW_TO_ANSWER, level=nudge.level, lasts=lasts)
        if result.verdict == "focused" and judgement and not judgement.is_passing:
            rules.learn(store, moment.window, moment.profile.key, moment.stint_id)


def _outdated(result: Observation) -> Observation:
    if result.verdict is None:
        return result
    return Observation("tolerated", result.gate, "things had changed by the time that it was judged", None)


def _repeats_the_last(moment: Moment, result: Observation) -> bool:
    """Whether what a gate said adds nothing to a sighting of the last half minute."""
    last = record.recent(moment.db, moment.now) if result.gate == "paused" else moment.before
    if not last or last["stint"] != moment.stint_id or moment.now - last["time"] >= _HEARTBEAT_SECONDS:
        return False
    return result.gate in (*_WAITING_GATES, last.get("gate")) or (result.gate == "cache" and "judge" in last)


def _sighting(moment: Moment, result: Observation, judgement: _Judgement | None) -> SightingPayload:
    window = Window("") if result.gate == "paused" else moment.window
    sighting = SightingPayload(
        time=moment.now,
        app=window.app,
        title=window.title,
        profile=moment.profile.name,
        stint=moment.stint_id,
        since=moment.in_front_since,
        reason=result.reason,
    )
    if result.verdict:
        sighting["verdict"] = result.verdict
    if result.gate:
        sighting["gate"] = result.gate
    if result.nudge:
        sighting["nudge"] = result.nudge
    if judgement:
        sighting.update({"judge": judgement.ruling.judge, "good_until": judgement.good_until})
        if judgement.is_down:
            sighting["down"] = True
        if judgement.ruling.is_glance:
            sighting["glance"] = True
    return sighting
