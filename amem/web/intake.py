"""Events from many requests, routed by one thread."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from amem.memory import Memory
from amem.routing.model import Routed


class Intake:
    def __init__(self, open_memory: Callable[[], Memory]) -> None:
        self._open = open_memory
        self._thread = ThreadPoolExecutor(1)

    def _push(self, summary: str, fields: dict[str, str | None]) -> Routed:
        with self._open() as memory:
            return memory.routing.push(summary, **fields)  # type: ignore[arg-type]

    def close(self) -> None:
        self._thread.shutdown()

    async def push(self, summary: str, **fields: str | None) -> Routed:
        """Returns once the event is on disk."""
        return await asyncio.wrap_future(self._thread.submit(self._push, summary, fields))
