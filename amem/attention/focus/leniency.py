"""What is let go although a judge, whichever it is, calls it a distraction."""

from itertools import pairwise
from typing import NamedTuple

from amem.attention.focus import record, rows, statements
from amem.attention.focus.judge import builtin
from amem.attention.focus.judge.case import Case, Ruling
from amem.attention.focus.moment import Moment

_FIRST_SECONDS = 5 * 60
_AFTER_SPEAKING = 15 * 60
_GLANCES_WITHIN = 10 * 60
# Glances are let go until together they are this many times as long as one may be.
_GLANCES = 3


class Leniency(NamedTuple):
    # The person's own statement decides, and is never softened.
    is_said: bool
    excuse: str
    seconds_in_front: float
    seconds_glancing: float

    def soften(self, ruling: Ruling) -> Ruling:
        if ruling.verdict != "distracted" or self.is_said:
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
    """In the last minutes, and since the last nudge or answer, at windows that were let go as a glance."""
    nudge = record.last(moment.db, "nudged AND verdict = 'distracted'")
    after = max(record.spoke_at(moment.db, rows.FINE, rows.SAY), nudge.clock if nudge else 0)
    within = "time BETWEEN ? AND ? AND stint = ? AND s.clock > ?"
    found = record.sightings(moment.db, within, moment.now - _GLANCES_WITHIN, moment.now, moment.stint_id, after)
    seen = [each.payload for each in reversed(found)]
    if not (glanced := {record.window_of(each).context for each in seen if "glance" in each}):
        return 0
    spans = pairwise([*(each["time"] for each in seen), moment.now])
    return sum(
        end - start
        for each, (start, end) in zip(seen, spans, strict=True)
        if 0 < end - start <= record.GAP_SECONDS and record.window_of(each).context in glanced
    )


def of(moment: Moment, case: Case) -> Leniency:
    excuse = ""
    if not moment.stint:
        excuse = "no profile is active"
    elif moment.now - moment.stint.since < _FIRST_SECONDS:
        excuse = "the profile has only just begun"
    elif moment.said and moment.now - moment.said.get("since", 0) < _AFTER_SPEAKING and statements.explains(case.said):
        # Their word counts before the window, also where a judge cannot see how the two go together.
        excuse = "you have just said what you are doing"
    is_said = builtin.by_statement(case) is not None
    return Leniency(is_said, excuse, moment.now - moment.in_front_since, _seconds_glancing(moment))
