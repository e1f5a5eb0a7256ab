"""The ordinary code, opened under a hook's deadline."""

import os
import threading
from collections.abc import Callable
from typing import TypeVar

from amem.base import jobs
from amem.base.home import Home
from amem.errors import BacklogError, StorageError
from amem.memory import Memory

T = TypeVar("T")

_DEADLINE_SECONDS = 1.3
# About what a slow machine indexes in half of that.
_MAX_BACKLOG_BYTES = 4_000_000


def with_memory(home: Home, cwd: str, work: Callable[[Memory], T]) -> T:
    """Raises an error of code `indexing`, and leaves the index to a detached job, if it would take too long."""
    results: list[T] = []
    errors: list[Exception] = []

    def attempt() -> None:
        try:
            with Memory.open(home.root, cwd, max_backlog=_MAX_BACKLOG_BYTES) as memory:
                results.append(work(memory))
        except Exception as error:
            errors.append(error)

    # A thread, because nothing else interrupts a wait inside SQLite or the kernel. It dies with the process.
    worker = threading.Thread(target=attempt, daemon=True)
    worker.start()
    worker.join(_DEADLINE_SECONDS)
    if results:
        return results[0]
    if errors and not isinstance(errors[0], BacklogError):
        raise errors[0]
    if not os.access(home.root, os.W_OK):
        raise StorageError("read_only", "The index is far behind and cannot be written.", f"Allow writing {home.root}.")
    jobs.request(home, os.environ, "index")
    raise BacklogError
