"""When each project was off on this machine, so that what was said then stays unread once it is on again."""

from collections.abc import Collection

from amem.base import files
from amem.base.hashing import sha256_hex
from amem.base.home import Home

_FILE = "off-periods.json"


def _name(key: str) -> str:
    return sha256_hex(key.encode(errors="replace"))[:16]


def _load(home: Home) -> dict[str, list[float]]:
    """By the hash of a key, the times at which it went off and on, in turn."""
    saved = files.read_cache(home.path(_FILE))
    return {
        name: times
        for name, times in saved.items()
        if isinstance(times, list) and all(isinstance(each, int | float) for each in times)
    }


def record(home: Home, before: Collection[str], after: Collection[str], now: float) -> None:
    """Note a change of `projects.off`. Call it with the write lock, before the setting changes."""
    saved = _load(home)
    for key in {*before} ^ {*after}:
        times = saved.setdefault(_name(key), [])
        is_open = len(times) % 2 == 1
        if key in before:
            # If 0.1.0 or an editor switched it off, that may have been at any time since it was last known to be on.
            times += [now] if is_open else [times[-1] if times else 0, now]
        elif not is_open:
            times.append(now)
    if saved:
        files.write_json(home.path(_FILE), saved, durable=True)


class OffPeriods:
    """Those of one project. `time in periods` tells whether it was off then."""

    def __init__(self, periods: Collection[tuple[float, float]] = ()) -> None:
        self._periods = periods

    @classmethod
    def of(cls, home: Home, keys: Collection[str], edited: float) -> "OffPeriods":
        """A period that is still open ends at `edited`, for a project that was switched on in an editor."""
        saved = _load(home)
        histories = [saved.get(_name(key), []) for key in keys]
        return cls([pair for times in histories for pair in zip(times[::2], [*times[1::2], edited], strict=False)])

    def __contains__(self, time: float) -> bool:
        return any(start <= time < end for start, end in self._periods)
