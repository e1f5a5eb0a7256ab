"""The server's timed jobs: sending the digest and requesting upkeep.

A job checks the wall clock to see whether it is due, and does not count missed runs. So after a sleep or a restart,
however long, it runs once.
"""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

from amem.base import files, times
from amem.base.home import Home
from amem.base.settings import Settings
from amem.base.when import hours
from amem.memory import Memory
from amem.server.settings import DIGEST_TIMES, SYNC_MINUTES


def latest_time(times_of_day: Sequence[str], now: float) -> float:
    """The last moment at which the local clock showed one of `times_of_day`, or 0 if the list is empty."""
    today = times.day_at(now)
    moments = (
        datetime.combine(today - timedelta(days=back), time(*divmod(minutes, 60))).timestamp()
        for back in (0, 1)
        for minutes in map(hours.read, times_of_day)
        if minutes is not None
    )
    return max((moment for moment in moments if moment <= now), default=0)


class Scheduler:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._state = home.path("schedule.json")
        self._synced_at = float("-inf")

    def send_digest(self, memory: Memory, now: float) -> None:
        last = files.read_cache(self._state).get("digest")
        if isinstance(last, int | float) and last <= now:
            if latest_time(Settings.load(self._home.config)[DIGEST_TIMES], now) <= last:
                return
            memory.routing.send_digest()
        files.write_json(self._state, {"digest": now})

    def request_upkeep(self, memory: Memory, now: float) -> None:
        if abs(now - self._synced_at) >= Settings.load(self._home.config)[SYNC_MINUTES] * 60:
            self._synced_at = now
            memory.request_upkeep()
