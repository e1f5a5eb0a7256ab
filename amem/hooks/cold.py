"""The slow path of a hook: opening the whole `Memory`, under a deadline, when the caches are out of date."""

import os
import time
from collections.abc import Callable
from typing import TypeVar

from amem.base import jobs
from amem.base.deadline import BackgroundCall
from amem.base.git.repository import Repository
from amem.base.home import Home
from amem.catalog import CATALOG
from amem.errors import BacklogError, StorageError
from amem.memory import Memory
from amem.recall.brief.cache import SessionStart
from amem.recall.brief.prebuild import Pace

T = TypeVar("T")

_DEADLINE_SECONDS = 1.3
# About what a slow machine indexes in half of that.
_MAX_BACKLOG_BYTES = 4_000_000


def with_memory(
    home: Home,
    cwd: str,
    work: Callable[[Memory], T],
    improve: Callable[[Memory, T], T] | None = None,
    *,
    actor: str | None = None,
    seconds: float = _DEADLINE_SECONDS,
) -> T:
    """Raises an error of code `indexing`, and leaves the index to a detached job, if it would take too long.

    `improve` is given the result, and its own counts if it comes in time.
    """
    results: list[T] = []

    def attempt() -> None:
        with Memory.open(home.root, cwd, actor=actor, max_backlog=_MAX_BACKLOG_BYTES) as memory:
            results.append(work(memory))  # kept even if closing is slow, or fails
            if improve:
                results.append(improve(memory, results[0]))

    # Nothing else interrupts a wait inside SQLite or the kernel.
    call = BackgroundCall(attempt)
    has_ended = call.wait(seconds)
    if results:
        return results[-1]
    if has_ended:
        try:
            call.result()
        except BacklogError:
            pass
    if not os.access(home.root, os.W_OK):
        raise StorageError("read_only", "The index is far behind and cannot be written.", f"Allow writing {home.root}.")
    jobs.request(home, os.environ, "index")
    raise BacklogError


def build_brief(home: Home, cwd: str, host: str, pace: Pace) -> SessionStart:
    """Instruction files are read for new rules only once a brief is in hand, so that a slow one cannot cost it."""

    def with_new_rules(memory: Memory, start: SessionStart) -> SessionStart:
        return memory.recall.read_sources(host) if start.has_unread_sources and not start.off else start

    return with_memory(home, cwd, lambda memory: memory.recall.session_start(host, pace=pace), with_new_rules)


def brief_or_preferences(home: Home, cwd: str, host: str) -> SessionStart:
    try:
        return build_brief(home, cwd, host, "hurried")
    except StorageError as error:
        from amem.recall.brief import without_index

        start = without_index.build(home, CATALOG, Repository.find(cwd), os.environ, host, time.time())
        start.messages += [] if isinstance(error, BacklogError) else [str(error)]
        return start
