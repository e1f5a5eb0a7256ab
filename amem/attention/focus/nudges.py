"""The wording and level of nudges. A nudge names the app, never the title, since it may leave this machine."""

from typing import NamedTuple

from amem.attention.focus import queries, rows
from amem.attention.focus.moment import Moment

_REPEATS_WITHIN = 30 * 60
_UNCLEAR_BEFORE_ASKING = 3
# From the first nudge to the third and later: the level, and wordings that take turns.
_STEPS = (
    (
        "desktop",
        ("Is {app} part of {work}?", "{app} is in front. Back to {work}?", "Drifting? You set out for {work}."),
    ),
    ("silent", ("Still in {app}, and {work} is waiting.", "A second reminder: this time is for {work}.")),
    (
        "vibrate",
        ("{app} again. Close it, or take a proper break.", "That is {n} nudges now. Return to {work}, or stop it."),
    ),
)


class Nudge(NamedTuple):
    text: str
    level: str
    topic: str = "amem.attention.focus.nudge"


def for_distraction(moment: Moment) -> Nudge:
    """The nudge for a distraction. It escalates while earlier nudges go unanswered."""
    earlier = queries.observations(moment.db, "nudged AND verdict = 'distracted' AND stint = ?", moment.session_id)
    answered = queries.latest_clock(moment.db, rows.FINE, rows.SAY)
    repeats = sum(each.clock > answered and moment.now - each.payload["time"] < _REPEATS_WITHIN for each in earlier)
    level, wordings = _STEPS[min(repeats, len(_STEPS) - 1)]
    work = moment.profile.name if moment.session else "your work"
    return Nudge(wordings[len(earlier) % len(wordings)].format(app=moment.window.app, work=work, n=repeats + 1), level)


def for_unclear(moment: Moment) -> Nudge | None:
    """Ask what the user is doing, at the third `unclear` in a row from a judge that was reachable.

    This happens at most once in a focus session, and never under `everyday`.
    """
    db, session_id = moment.db, moment.session_id
    if not moment.session or queries.last(db, "nudged AND verdict = 'unclear' AND stint = ?", session_id):
        return None
    since = "verdict IS NOT NULL AND stint = ? AND s.clock > ?"
    before = queries.observations(
        db, since, session_id, queries.latest_clock(db, rows.FINE, rows.SAY), most=_UNCLEAR_BEFORE_ASKING - 1
    )
    if (
        sum(each.payload.get("verdict") == "unclear" and "down" not in each.payload for each in before)
        < _UNCLEAR_BEFORE_ASKING - 1
    ):
        return None
    question = f"I cannot tell whether this is part of {moment.profile.name}. What are you working on?"
    return Nudge(question, "terminal", "amem.attention.focus.question")
