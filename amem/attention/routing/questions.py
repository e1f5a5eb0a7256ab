"""Routing a question as an event when it has to wait for the user."""

from amem.errors import AmemError
from amem.work.decisions.model import Checkpoint
from amem.work.decisions.service import Decisions


class RoutedDecisions(Decisions):
    def _began_waiting(self, question: Checkpoint) -> None:
        """Route the question. It is already stored, so a routing failure must not fail `amem ask`."""
        from amem.attention.routing.service import Routing

        routing = Routing(self._store, self._projects)
        try:
            routing.push(question.question, topic="amem.ask", urgency="high", key=question.id, question=question.id)
        except AmemError as error:
            self._store.notify(f"The question waits, but could not be routed: {error}")
