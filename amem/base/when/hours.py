"""Times of day, such as 18:00 or 6 pm, and ranges of them."""

import re
from typing import NamedTuple

MINUTES_A_DAY = 24 * 60
_TIME = r"([0-9]{1,2})(?:[:.h]([0-5][0-9])(?::00)?)? ?(?:([ap])\.?m\.?)?"
_RANGE = rf"(?:from )?{_TIME} ?(?:-+>?|[\u2010-\u2015\u2212~→]|to|until) ?{_TIME}"


class TimeOfDay(NamedTuple):
    # Since midnight, up to 24:00.
    minutes: int
    # What was written, by which a caller tells whether 5 could mean 17:00.
    has_minutes: bool
    has_half: bool


def time_of_day(hour: str, minute: str | None, half: str | None) -> TimeOfDay | None:
    """From its parts. `half` is the a of am, or the p of pm."""
    if half and int(hour) > (23 if half == "p" else 12):
        return None
    minutes = (int(hour) % 12 + 12 * (half == "p") if half else int(hour)) * 60 + int(minute or 0)
    return TimeOfDay(minutes, bool(minute), bool(half)) if minutes <= MINUTES_A_DAY else None


def read(text: str) -> int | None:
    """Minutes since midnight. On its own, a bare number is no time of day, and nor is 24:00."""
    found = re.fullmatch(_TIME, " ".join(text.lower().split()))
    given = time_of_day(*found.groups()) if found else None
    return given.minutes if given and (given.has_minutes or given.has_half) and given.minutes < MINUTES_A_DAY else None


def read_range(text: str) -> tuple[TimeOfDay, TimeOfDay] | None:
    if not (found := re.fullmatch(_RANGE, " ".join(text.lower().split()))):
        return None
    start, end = time_of_day(*found.groups()[:3]), time_of_day(*found.groups()[3:])
    return (start, end) if start and end else None


def written(*minutes: int) -> str:
    """As HH:MM, or for a range HH:MM-HH:MM."""
    return "-".join(f"{each // 60:02}:{each % 60:02}" for each in minutes)
