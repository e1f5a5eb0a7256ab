"""Finding a reminder in the index as it stands, or through `Memory` when the caches are out of date."""

from __future__ import annotations

from amem.recall import reminders
from amem.recall.brief import cache
from amem.storage.log import listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from amem.base.git.repository import Repository
    from amem.base.home import Home
    from amem.memory import Memory
    from amem.recall.brief.cache import SessionStart
    from amem.recall.reminders import Audience, Finder, Reminder


def remind(
    home: Home,
    cwd: str,
    repository: Repository | None,
    now: float,
    find: Finder,
    audience: Callable[[SessionStart], Audience],
) -> tuple[SessionStart, Reminder]:
    """The reminder is empty where amem is switched off."""

    def catch_up(memory: Memory) -> tuple[SessionStart, Reminder]:
        start = memory.recall.session_start(pace="hurried")
        return start, reminders.Reminder() if start.off else memory.recall.remind(find, audience(start))

    # If the sidecars are current, the floors, settings and project are unchanged, and need no slow check.
    log_stamp = listing.current_stamp(home)
    if start := cache.current(home, repository, log_stamp, now):
        if start.off:
            return start, reminders.Reminder()
        if (reminder := reminders.from_current_index(home, log_stamp, find, audience(start))) is not None:
            return start, reminder
    from amem.hooks.cold import with_memory

    return with_memory(home, cwd, catch_up)
