"""`memory.routing`: pushing events, and explaining how they were routed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

from amem.attention.routing import queries
from amem.attention.routing.judge.settings import JUDGE_KIND
from amem.attention.routing.model import Routed
from amem.attention.routing.queries import shown_id
from amem.errors import AmemError, InputError, RefusedError
from amem.knowledge.projects.service import Projects
from amem.storage.store import Capability, Store, operation

if TYPE_CHECKING:
    from amem.attention.routing.model import Judge
    from amem.attention.routing.reports import Why
    from amem.attention.routing.scene import Scene


class Routing(Capability):
    """Events stay on this machine. An id reads E-<prefix>."""

    def __init__(self, store: Store, projects: Projects) -> None:
        super().__init__(store)
        self._projects = projects

    @operation
    def push(
        self,
        summary: str,
        *,
        topic: str | None = None,
        source: str | None = None,
        urgency: str | None = None,
        detail: str | None = None,
        key: str | None = None,
        question: str | None = None,
        judge: Judge | None = None,
        scene: Scene | None = None,
    ) -> Routed:
        """Route an event. Secrets in it are blanked. `judge` and `scene` stand in for the configured ones."""
        from amem.attention.routing import push
        from amem.attention.routing.push import Pusher

        store = self._store
        given = {"topic": topic, "urgency": urgency, "detail": detail, "key": key, "question": question}
        event = push.event(store.screen, summary, source=source or store.actor, **given)
        row_id, payload = Pusher(store, self._projects).push(event, judge, scene)
        return Routed(shown_id(row_id), payload["route"], payload["stage"], payload.get("score"), payload["reason"])

    @operation
    def push_all(self, events: Sequence[Mapping[str, Any]]) -> list[Routed | AmemError]:
        """Route several events, faster than one by one. Each is the arguments of `push`; a bad one yields its error."""
        results: list[Routed | AmemError] = []
        # A remote judge takes seconds, for which other writers cannot be kept waiting.
        is_quick = self._store.settings_or_defaults(JUDGE_KIND)[0][JUDGE_KIND] == "heuristic"
        with self._store.batch() if is_quick else nullcontext():
            for event in events:
                try:
                    results.append(self._store.healing(partial(self.push, **event)))
                except (InputError, RefusedError) as error:
                    results.append(error)
        return results

    @operation
    def send_digest(self, title: str = "Digest") -> str | None:
        """Send the events held back since the last digest as one message, if there are any and a channel for it."""
        from amem.attention.delivery.service import Delivery
        from amem.attention.routing import digests

        return digests.send(self._store, Delivery(self._store), title)

    @operation
    def why(self, id: str) -> Why:
        """Each stage that the event went through, as it was at the time."""
        from amem.attention.routing import reports

        db = self._store.db()
        return reports.why(db, queries.get(db, id))

    @operation
    def task_events(self, task_ids: Sequence[str]) -> dict[str, Why]:
        """By task id, the event that proposed each of these tasks, if this machine still has it."""
        from amem.attention.routing import reports

        db = self._store.db()
        return {row["payload"]["task"]: reports.why(db, row) for row in queries.proposing(db, task_ids)}

    @operation
    def trouble(self) -> str | None:
        """A line for `amem status` if the judge was down when it was last asked."""
        last = queries.last_judged(self._store.db())
        error = last and last["payload"]["judging"].get("error")
        return f"The judge was down at {last['at']}, so events go to the digest: {error}" if last and error else None
