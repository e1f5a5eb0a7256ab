"""Lengths of time, such as 50m, 1h30m or 30 seconds."""

import re

from amem.base.times import DAY, MONTH, YEAR
from amem.errors import invalid

_NAMES = {
    0.001: "ms msec msecs millisecond milliseconds",
    1: "s ss sec secs second seconds",
    60: "m min mins minute minutes",
    3600: "h hs hr hrs hour hours",
    DAY: "d ds day days",
    7 * DAY: "w ws wk wks week weeks",
    MONTH: "mo mos month months",
    YEAR: "y ys yr yrs year years",
}
_UNITS = {name: seconds for seconds, names in _NAMES.items() for name in names.split()}
COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_PART = rf"(\d{{1,9}}(?:\.\d+)?|\.\d+|(?:{'|'.join(COUNTS)})(?= )) ?([a-z]+)"


def read(text: str, bare: int | None = None) -> float | None:
    """Seconds, or None if it is no span. `bare` is the seconds in a number that has no unit, where one may."""
    text = " ".join(text.lower().split())
    if bare and re.fullmatch(r"\d{1,15}(\.\d*)?|\.\d+", text):
        parts = [float(text) * bare]
    elif re.fullmatch(rf"{_PART}(?:,? ?(?:and )?{_PART}){{0,7}}", text):
        found = re.findall(_PART, text)
        if any(unit not in _UNITS for _, unit in found):
            return None
        parts = [float(COUNTS.get(number, number)) * _UNITS[unit] for number, unit in found]
    else:
        return None
    seconds = round(sum(parts), 3)  # 1.1h is 3960.0000000000005
    return int(seconds) if seconds.is_integer() else seconds


def parse(text: str) -> float:
    """Seconds, more than none."""
    if (seconds := read(text)) is None:
        raise invalid(f"{text[:40]!r} is not a span of time.", "Write it with a unit, like 50m, 1h30m or 30 seconds.")
    if not 0 < seconds <= 100 * YEAR:
        raise invalid(f"{text[:40]!r} is not a span of time from 1ms to 100y.", "Write it like 50m, 1h30m or 2d.")
    return seconds
