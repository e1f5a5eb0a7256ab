"""Judging one observation, and writing what follows from it."""

from collections.abc import Callable

from amem.delivery.service import Delivery
from amem.errors import invalid
from amem.focus import gates, lexicon, nudges, record, rows, rules, statements
from amem.focus.judges import builtin, choice
from amem.focus.judges.case import Case, FocusJudge, Ruling
from amem.focus.model import Observation
from amem.focus.moment import Moment
from amem.focus.rows import SightingPayload
from amem.focus.window import Window, app_name, cue, plain
from amem.home import times
from amem.home.actor import AUTOMATIC
from amem.notes import queries as notes
from amem.notes.model import LIVE
from amem.privacy.display import clip, one_line
from amem.recall import bearing
from amem.routing.event import JudgeDownError
from amem.sources import agenda
from amem.store import Store

# For how many seconds the judge is not asked about the same window again.
_GOOD_FOR = {"focused": 30 * 60, "tolerated": 30, "unclear": 60, "distracted": 0}
_LENIENT_SECONDS = 5 * 60
_GLANCE_SECONDS = 20
_HEARTBEAT_SECONDS = 30
_NOTES_READ = 3


class Monitor:
    def __init__(self, store: Store, delivery: Delivery) -> None:
        self._store = store
        self._delivery = delivery

    def _tidy(self, text: str, most: int) -> str:
        return clip(one_line(self._store.screen.redact(text[: 8 * most].encode(errors="replace").decode())), most)

    def observe(
        self, app: str, title: str, judge: FocusJudge | None, still_in_front: Callable[[], bool]
    ) -> Observation:
        store = self._store
        window = Window(self._tidy(app, 200), "" if cue(plain(title), lexicon.PRIVATE_CUES) else self._tidy(title, 600))
        if not app_name(window.app):
            raise invalid("An observation needs the name of an app.", "Give it with --app.")
        moment = Moment(store.db(), window, store.now())
        looked_at, judging = record.last(moment.db), None
        if not (result := gates.pass_through(moment)):
            result, judging = self._judged(moment, judge)
        is_fresh = result.verdict != "distracted" or still_in_front()
        with store.writing():
            # A judge may take seconds. The person may have moved on, spoken, or been nudged by another process.
            now = Moment(store.db(), window, store.now())
            latest = record.last(now.db)
            has_left = latest and latest != looked_at and record.window_of(latest.payload).context != window.context
            if (gated := gates.pass_through(now)) and (not judging or gated.gate not in ("unstable", "cooldown")):
                result, judging = gated, None
            if result.verdict == "distracted" and (
                has_left or not is_fresh or (now.stint_id, now.said) != (moment.stint_id, moment.said)
            ):
                result = Observation(
                    "tolerated", result.gate, "things had changed by the time that it was judged", None
                )
            self._follow_through(now, result, judging)
        return result

    def _case(self, moment: Moment) -> Case:
        db, now, window = moment.db, moment.now, moment.window
        live = notes.Where().with_status(LIVE, now).also(notes.FOR_AGENTS)
        place = statements.place(window) if window.is_broad else ""
        found = [
            seq
            for text in (" ".join(window.parts), place)
            for seq in bearing.clear_matches(db, text, live, now, _NOTES_READ)
        ]
        matching = [notes.at_seq(db, seq, now).payload for seq in dict.fromkeys(found)]
        meeting = agenda.meeting(self._store.home, now)
        return Case(
            said=moment.said["text"] if moment.said else "",
            profile=moment.stint and moment.stint.profile,
            notes=[note["text"] for note in matching if note.get("profile", moment.profile.key) == moment.profile.key],
            meeting=meeting.title if meeting else None,
            window=window,
        )

    def _judged(self, moment: Moment, judge: FocusJudge | None) -> tuple[Observation, SightingPayload | None]:
        store, case = self._store, self._case(moment)
        store.index.release()
        down = False
        try:
            ruling = _lenient(judge(case) if judge else choice.judge(case, store.settings, store.env), moment, case)
        except JudgeDownError as error:
            ruling, down = Ruling("unclear", f"the judge is down ({error})"), True
        result = Observation(ruling.verdict, None, self._tidy(ruling.reason, 400), None)
        meeting = agenda.meeting(store.home, moment.now) if case.meeting is not None else None
        # What rests on a statement or a meeting ends with it.
        ends = [moment.said["until"]] if moment.said else []
        ends += [times.seconds_of(meeting.until)] if meeting else []
        judging = _sighting(moment, result)
        judging.update({"judge": ruling.judge, "good_until": min([moment.now + _GOOD_FOR[ruling.verdict], *ends])})
        if down:
            judging["down"] = True
        return result, judging

    def _follow_through(self, moment: Moment, result: Observation, judging: SightingPayload | None) -> None:
        store, before = self._store, moment.before
        sighting: SightingPayload = {**(judging or {}), **_sighting(moment, result)}  # type: ignore[typeddict-item]
        nudge = None
        if result.verdict == "distracted":
            nudge = nudges.for_drift(moment)
        elif result.verdict == "unclear" and "down" not in sighting:
            nudge = nudges.for_doubt(moment)
        if nudge:
            result.nudge = sighting["nudge"] = nudge.text
        elif result.gate == "paused":
            sighting["app"] = sighting["title"] = ""
            before = record.recent(moment.db, moment.now)
        if before and not (nudge or judging) and moment.now - before["time"] < _HEARTBEAT_SECONDS:
            # A skip that follows a verdict on the same window adds nothing to it.
            adds_nothing = result.gate in ("unstable", "cooldown") or before.get("gate") == result.gate
            if before["stint"] == moment.stint_id and (adds_nothing or (result.gate == "cache" and "judge" in before)):
                return
        store.append(store.draft(rows.SIGHTING, sighting, by=AUTOMATIC))
        if nudge:
            topic = "amem.focus.nudge" if result.verdict == "distracted" else "amem.focus.question"
            lasts = gates.NUDGE_OPEN_SECONDS
            self._delivery.send(nudge.text, topic=topic, plan=nudges.HOW_TO_ANSWER, level=nudge.level, lasts=lasts)
        # What is focused only by a statement or a meeting earns nothing that would outlast it.
        if judging and result.verdict == "focused" and not (moment.said or agenda.meeting(store.home, moment.now)):
            rules.learn(store, moment.window, moment.profile.key, moment.stint_id)


def _sighting(moment: Moment, result: Observation) -> SightingPayload:
    sighting = SightingPayload(
        time=moment.now,
        app=moment.window.app,
        title=moment.window.title,
        profile=moment.profile.name,
        stint=moment.stint_id,
        since=moment.in_front_since,
        reason=result.reason,
    )
    if result.verdict:
        sighting["verdict"] = result.verdict
    if result.gate:
        sighting["gate"] = result.gate
    return sighting


def _lenient(ruling: Ruling, moment: Moment, case: Case) -> Ruling:
    """What holds whichever judge was asked."""
    excuse = ""
    if ruling.verdict == "distracted" and not builtin.by_statement(case):
        if not moment.stint:
            excuse = "no profile is active"
        elif moment.now - moment.stint.since < _LENIENT_SECONDS:
            excuse = "the profile has only just begun"
        elif moment.now - moment.in_front_since < _GLANCE_SECONDS:
            excuse = "so far it is only a glance"
    return (
        ruling._replace(verdict="tolerated", reason=f"{ruling.reason.rstrip('.')}, but {excuse}") if excuse else ruling
    )
