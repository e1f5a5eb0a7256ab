"""Times, scenes and thresholds as people type them."""

import re

from amem.attention.routing.vocabulary import THRESHOLDS
from amem.errors import invalid, one_of

_TIME = r"([0-9]{1,2})(?:[:.h]([0-5][0-9])(?::00)?)? ?(?:([ap])\.?m\.?)?"
_RANGE = re.compile(rf"(?:from )?{_TIME} ?(?:-+>?|[\u2010-\u2015\u2212~→]|to|until) ?{_TIME}")


def _clock(hour: str, minute: str | None, half: str | None) -> str:
    if half and not 1 <= int(hour) <= 12:
        return "99:99"
    return f"{int(hour) % 12 + 12 * (half == 'p') if half else int(hour):02}:{minute or '00'}"


def hours(typed: str) -> str:
    # With am or pm on one side only, the other side could be either.
    if (found := _RANGE.fullmatch(" ".join(typed.lower().split()))) and bool(found[3]) == bool(found[6]):
        start, end = _clock(*found.groups()[:3]), _clock(*found.groups()[3:])
        if start != end and start < "24:00" and end <= "24:00":
            return f"{start}-{end}"
    raise invalid(f"{typed[:40]!r} is not a range of hours.", "Write it as 23:00-08:00, or 00:00-24:00 for all day.")


def scene(typed: str) -> str:
    return one_of("scene", re.sub(r"[\s-]+", "_", typed.strip().lower()), tuple(THRESHOLDS))


def threshold(typed: str) -> float:
    if found := re.fullmatch(r"([0-9]+|[0-9]*[.,][0-9]+) ?(%?)", typed.strip()):
        value = float(found[1].replace(",", ".") + ("e-2" if found[2] else ""))
        if value <= 1:
            return round(value, 4)
    raise invalid(f"{typed[:40]!r} is not a threshold.", "Give a number from 0 to 1, such as 0.8.")
