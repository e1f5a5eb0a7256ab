"""A queue that routes events from concurrent requests in order of arrival, with one flush to disk for each batch."""

import asyncio
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

from amem.attention.routing.model import Routed
from amem.errors import AmemError
from amem.memory import Memory
from amem.server.web import route_process
from amem.server.web.route_process import Event, Results, RouteProcess

_MAX_BATCH = 32
# From a batch of this size on, routing moves to a separate process.
_PROCESS_THRESHOLD = 4
# After this long without an event the home is closed, which leaves the index whole in its one file.
_IDLE_SECONDS = 1
Job = tuple[Event, Future[Routed]]


class Intake:
    def __init__(self, open_memory: Callable[[], Memory], start_process: Callable[[], RouteProcess]) -> None:
        self._open = open_memory
        self._start_process = start_process
        self._router: Memory | RouteProcess | None = None
        self._jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._thread: threading.Thread | None = None

    def _close_router(self) -> None:
        router, self._router = self._router, None
        if router:
            with suppress(OSError):
                router.close()

    def _results(self, events: list[Event]) -> Results:
        if len(events) >= _PROCESS_THRESHOLD and not isinstance(self._router, RouteProcess):
            self._close_router()
            self._router = self._start_process()
        router = self._router = self._router or self._open()
        return router.route(events) if isinstance(router, RouteProcess) else route_process.route(router, events)

    def _route(self, jobs: list[Job]) -> None:
        try:
            results = self._results([event for event, _ in jobs])
        except Exception as error:
            for _, answer in jobs:
                answer.set_exception(error)
            return self._close_router()
        for (_, answer), result in zip(jobs, results, strict=True):
            if isinstance(result, AmemError):
                answer.set_exception(result)
            else:
                answer.set_result(result)
        return None

    def _work(self) -> None:
        while True:
            jobs = []
            with suppress(queue.Empty):
                jobs.append(self._jobs.get(timeout=_IDLE_SECONDS if self._router else None))
                while len(jobs) < _MAX_BATCH:
                    jobs.append(self._jobs.get_nowait())
            if jobs:
                self._route([job for job in jobs if job[1].set_running_or_notify_cancel()])
            else:
                self._close_router()

    async def push(self, summary: str, **fields: str | None) -> Routed:
        """Queue an event, and return its route once it is on disk."""
        if not self._thread:
            self._thread = threading.Thread(target=self._work, name="intake", daemon=True)
            self._thread.start()
        answer: Future[Routed] = Future()
        self._jobs.put(({"summary": summary, **fields}, answer))
        return await asyncio.wrap_future(answer)
