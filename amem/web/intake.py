"""Events from many requests, routed by one thread. Those that arrive together share one flush to disk."""

import asyncio
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

from amem.errors import AmemError
from amem.memory import Memory
from amem.routing.model import Routed

_MOST_AT_ONCE = 32
# After this long without an event the home is closed, which leaves the index whole in its one file.
_IDLE_SECONDS = 1
Job = tuple[dict[str, str | None], Future[Routed]]


class Intake:
    def __init__(self, open_memory: Callable[[], Memory]) -> None:
        self._open = open_memory
        self._memory: Memory | None = None
        self._jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._thread: threading.Thread | None = None

    def _route(self, jobs: list[Job]) -> None:
        try:
            self._memory = self._memory or self._open()
            results = self._memory.routing.push_all([event for event, _ in jobs])
        except Exception as error:
            for _, answer in jobs:
                answer.set_exception(error)
            return
        for (_, answer), result in zip(jobs, results, strict=True):
            if isinstance(result, AmemError):
                answer.set_exception(result)
            else:
                answer.set_result(result)

    def _work(self) -> None:
        while True:
            jobs = []
            with suppress(queue.Empty):
                jobs.append(self._jobs.get(timeout=_IDLE_SECONDS if self._memory else None))
                while len(jobs) < _MOST_AT_ONCE:
                    jobs.append(self._jobs.get_nowait())
            if jobs:
                self._route([job for job in jobs if job[1].set_running_or_notify_cancel()])
            elif self._memory:
                self._memory.close()
                self._memory = None

    async def push(self, summary: str, **fields: str | None) -> Routed:
        """Returns once the event is on disk."""
        if not self._thread:
            self._thread = threading.Thread(target=self._work, name="intake", daemon=True)
            self._thread.start()
        answer: Future[Routed] = Future()
        self._jobs.put(({"summary": summary, **fields}, answer))
        return await asyncio.wrap_future(answer)
