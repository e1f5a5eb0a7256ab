"""Showing a question to the judge model, and routing it as an event when it has to wait for the user."""

from typing import TYPE_CHECKING

from amem.attention.routing.judge.settings import JUDGE_KIND
from amem.errors import AmemError
from amem.work.decisions.model import Checkpoint
from amem.work.decisions.service import Decisions

if TYPE_CHECKING:
    from amem.work.decisions.ask import Judge
    from amem.work.decisions.rows import AskPayload


class RoutedDecisions(Decisions):
    def _judge(self) -> "Judge | None":
        settings, _ = self._store.settings_or_defaults(JUDGE_KIND)
        return None if settings[JUDGE_KIND] == "heuristic" else self._ask_model

    def _ask_model(self, question: "AskPayload") -> bool | None:
        from amem.attention.routing.judge import question_prompt
        from amem.attention.routing.judge.endpoint import endpoint_from
        from amem.base.llm.errors import ModelError

        try:
            return question_prompt.is_ordinary(endpoint_from(self._store.settings, self._store.env), question)
        except (AmemError, ModelError) as error:
            self._store.notify(f"The judge was not heard, so the question is judged by its words alone: {error}")
            return None

    def _began_waiting(self, question: Checkpoint) -> None:
        """Route the question. It is already stored, so a routing failure must not fail `amem ask`."""
        from amem.attention.routing.service import Routing

        routing = Routing(self._store, self._projects)
        try:
            routing.push(question.question, topic="amem.ask", urgency="high", key=question.id, question=question.id)
        except AmemError as error:
            self._store.notify(f"The question waits, but could not be routed: {error}")
