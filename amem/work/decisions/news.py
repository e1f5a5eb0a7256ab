"""The one line that tells agents about a question's answer, change or dispute."""

from typing import NamedTuple

from amem.base import times
from amem.base.privacy.display import clip, one_line
from amem.knowledge.notes.rows import number
from amem.work.decisions.fold import State
from amem.work.decisions.rows import DECIDE, UNDO
from amem.work.decisions.vocabulary import shown_id

_QUESTION_BYTES = 160
_CHOICE_BYTES = 300
_SIDES = 3
_DIRECTIONS = 3


class News(NamedTuple):
    line: str
    # Changes whenever there is something new to tell.
    id: str
    at: int


def _quote(text: str, limit: int = _CHOICE_BYTES) -> str:
    return f'"{clip(one_line(text), limit)}"'


def _directions(directions: list[str]) -> str:
    """The newest is new to the agent, so it gets the most room."""
    if not directions:
        return ""
    *earlier, newest = directions[-_DIRECTIONS:]
    quoted = [*(_quote(each, _CHOICE_BYTES // len(earlier)) for each in earlier), _quote(newest)]
    left_out = len(directions) - len(quoted)
    return f", adding {' and '.join(quoted)}" + f" to {left_out} earlier (see `amem show`)" * bool(left_out)


def _verdict(state: State, *, was_undone: bool) -> str:
    if state.status == "disputed":
        choices = list(dict.fromkeys(row["payload"]["choice"] for row in state.standing))[:_SIDES]
        sides = " or ".join(_quote(choice, _CHOICE_BYTES // len(choices)) for choice in choices)
        return f"is disputed, and waits for the user: {sides}"
    if state.choice is None:
        return "was taken back, and waits for the user" if "taken_back" in state.holds else "waits for the user"
    verb = "stands again as" if was_undone else state.status.replace("changed", "changed to")
    return f"{verb} {_quote(state.choice)}{_directions(state.directions)}"


def of(state: State) -> News | None:
    """The question's current outcome as news, or None if every agent that asked was already given that outcome."""
    latest = [state.rows[row_id] for row_id in state.latest]
    if not latest and all(row["payload"].get("choice") == state.choice for row in state.asks):
        return None
    # The agent that asked in its host's own tool has the answer, and any other gets it by asking.
    if state.status == "answered" and all("origin" in row["payload"] for row in state.rows.values()):
        return None
    verdict = _verdict(state, was_undone=any(row["op"] == UNDO.op for row in latest))
    # A second machine's sweep, or one that the user's answer overrides, is not news.
    causes = [row["id"] for row in latest if row["op"] != DECIDE.op]
    return News(
        # The question comes last, so that it is the first to go where room is short.
        f"[{shown_id(state.id)}] {verdict}. The question: {_quote(state.inputs['question'], _QUESTION_BYTES)}",
        f"news{number(f'{state.id} {verdict} {causes}'):x}",
        max(times.seconds_of(row["at"]) for row in [*state.standing, *latest] or state.asks),
    )
