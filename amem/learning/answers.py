"""The learner that keeps what the user answered to a host's own question tool, so that no agent asks it again."""

import re
from typing import TYPE_CHECKING

from amem.errors import InputError, RefusedError
from amem.knowledge.learned import mode
from amem.learning import lessons
from amem.learning.session import Answer, Session
from amem.work.decisions import answered
from amem.work.decisions.answered import Answered

if TYPE_CHECKING:
    from amem.learning.run import Run

# Both hosts have the agent put this after the label that it recommends.
_RECOMMENDED = " (Recommended)"
# The question steers the conversation, or asks for leave. Its answer would be wrong the next time.
_STEERS = re.compile(
    r"(?i)\b(?:next(?![.\w])|now\b|ready\b|proceed|continue|go ahead|anything else|any other|are there other|clarify"
    r"|looks? (?:good|right|ok)|(?:the|this|that|my) plan\b|(?:ok|okay|safe) to\b|(?:shall|may|can) I\b)"
)
# It points at something that only that conversation has.
_POINTS = re.compile(r"(?i)\b(?:this|these|those|above)\b|\b(?:that|it|them|one)\W{0,3}$")
# It offers to act once, where "Should I use…" would be about how things are done.
_OFFERS = re.compile(
    r"(?i)(?:^|\b(?:should|do) (?:I|we) |\bme to )(?:also )?"
    r"(?:commit|push|force|merge|rebase|revert|deploy|run|start|restart|apply|fix|open|create|delete|remove|drop)\b"
)
_YES_OR_NO = re.compile(r"(?i)(?:yes|no|ok|okay|sure|continue|skip|cancel)\b")
_FEWEST_WORDS = 3
# Beyond this a question says what it is about, even if it has a "this".
_SELF_CONTAINED_WORDS = 14


def _is_momentary(question: str, options: list[str], choice: str) -> bool:
    words = len(question.split()) if question.isascii() else len(question) // 2
    is_vague = words < _FEWEST_WORDS or (
        bool(_POINTS.search(question)) and (words < _SELF_CONTAINED_WORDS or choice not in options)
    )
    picks_an_item = bool(options) and all(option.startswith("#") for option in options)
    gives_leave = _OFFERS.search(question) and _YES_OR_NO.match(choice)
    asks_back = choice not in options and "?" in choice
    return bool(is_vague or picks_an_item or gives_leave or asks_back or _STEERS.search(question))


def lasting(step: Answer) -> Answered | None:
    """None for an answer that made sense only at that moment."""
    options = [option.replace(_RECOMMENDED, "") for option in step.options]
    said = step.answer.replace(_RECOMMENDED, "")
    label, _, added = said.partition("\n")
    choice, say = (label, added.strip()) if label in options else (said, said)
    recommended = next((plain for plain, given in zip(options, step.options, strict=True) if plain != given), "")
    if _is_momentary(step.question, options, choice):
        return None
    return Answered(step.question, options, recommended, choice, say, step.at, lessons.origin("answer", step.identity))


class AnswerKeeper:
    def __init__(self, run: "Run") -> None:
        self._run = run

    def read(self, session: Session) -> None:
        store = self._run.store
        for step in session.steps:
            # In a folder that is gone the project is unknown, and an answer without one would hold in all.
            if isinstance(step, Answer) and session.project and (given := lasting(step)):
                try:
                    is_local = mode.current(store.db()) != "auto"
                    self._run.report.answers += answered.keep(
                        store, given, session.project, session.host, local=is_local
                    )
                except (InputError, RefusedError):  # a secret or a floor, and nobody is there to reword it
                    continue

    def finish(self) -> None:
        pass
