"""What settles or skips an observation before any judge is asked. The gates only read."""

from amem.attention.focus import record, rows, rules, statements
from amem.attention.focus.model import Observation
from amem.attention.focus.moment import Moment
from amem.attention.focus.vocabulary import COOLDOWNS

NUDGE_OPEN_SECONDS = 90
_STABLE_SECONDS = 3


def _own_window(moment: Moment) -> Observation | None:
    return Observation(None, "own_window", "it is amem's own window", None) if moment.window.is_own else None


def _pause(moment: Moment) -> Observation | None:
    is_paused = record.paused_until(moment.db, moment.now)
    return Observation(None, "paused", "the monitor is paused", None) if is_paused else None


def _open_nudge(moment: Moment) -> Observation | None:
    answered = record.spoke_at(moment.db, rows.FINE, rows.SAY)
    nudge = record.last(moment.db, "nudged AND verdict = 'distracted' AND s.clock > ?", answered)
    if (
        nudge
        and nudge.payload["stint"] == moment.stint_id
        and 0 <= moment.now - nudge.payload["time"] < NUDGE_OPEN_SECONDS
    ):
        return Observation(None, "nudge_open", "the last nudge is still open", None)
    return None


def _correction(moment: Moment) -> Observation | None:
    for each in record.written(moment.db, rows.FINE, moment.now):
        if moment.is_covered_by(each.payload):
            why = f": {each.payload['text']}" if "text" in each.payload else ""
            return Observation("tolerated", "correction", f"you said that it is fine{why}", None)
    return None


def _rules(moment: Moment) -> Observation | None:
    if not (rule := rules.rule_for(moment.db, moment.window, moment.profile.key, moment.now)):
        return None
    # The person's word on this activity comes before their rules. To lift a block, it has to name the place or a break.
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
    last = record.last(moment.db, "judged")
    if last and 0 <= moment.now - last.payload["time"] < COOLDOWNS.get(moment.profile.cadence, max(COOLDOWNS.values())):
        return Observation(None, "cooldown", "the judge was asked a moment ago", None)
    return None


def pass_through(moment: Moment) -> Observation | None:
    """None if it is for the judge."""
    gates = (_own_window, _pause, _open_nudge, _rules, _correction, _cache, _stability, _cooldown)
    return next(filter(None, (gate(moment) for gate in gates)), None)
