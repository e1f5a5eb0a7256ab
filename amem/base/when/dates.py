"""Moments and days: 2026-05-08, 8 May 2026 6:00 pm PST, yesterday, 7d."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta, tzinfo

from amem.base import times
from amem.base.when import spans
from amem.errors import invalid

_EXAMPLES = "2026-05-08, 8 May 2026 or 2026-05-08T13:56:00Z"
_LONGEST = 500


def _iso(text: str, zone: tzinfo | None) -> float | None:
    with suppress(ValueError):
        return times.midnight(date.fromisoformat(text))
    # fromisoformat lets any character part the day from the time, so it would take this offset for a time.
    if text[10:11] != "+":
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            return times.seconds_at(moment.replace(tzinfo=moment.tzinfo or zone))
    return None


def _period_start(text: str, now: float | None) -> date | None:
    from amem.base.when import periods

    return None if now is None else periods.first_day(text, times.day_at(now))


def _span_back(text: str) -> float | None:
    return spans.read(re.sub(r"(?i)^(?:the )?(?:last|past) |ago$", "", text))


def _moment(text: str, now: float | None, zone: tzinfo | None) -> float:
    """The quickest readings come first, and only the last loads dateutil. Raises ValueError."""
    if re.fullmatch(r"\d{9,13}(\.\d+)?", text):
        return float(text) / (1000 if float(text) > 1e11 else 1)
    if (seconds := _iso(text, zone)) is not None:
        return seconds
    if now is not None:
        if text.lower() == "now":
            return now
        # "last 7 days" is whole days, as in a search.
        if not text.lower().startswith(("last", "past")) and (back := _span_back(text)) is not None:
            return max(now - back, 0)
        if day := _period_start(text, now):
            return times.midnight(day)
        if (back := _span_back(text)) is not None:
            return max(now - back, 0)
    if len(text) > _LONGEST:
        raise ValueError(text)
    from amem.base.when import spelled

    parts = spelled.split(text)
    day = _period_start(parts.day.strip(" ,").removesuffix(" at"), now) or spelled.day(parts.day)
    moment = datetime(day.year, day.month, day.day) + timedelta(seconds=parts.seconds or 0)
    return times.seconds_at(moment.replace(tzinfo=parts.zone or (None if parts.seconds is None else zone)))


def parse(value: str | float, now: float | None = None, *, zone: tzinfo | None = None) -> int:
    """Unix seconds. A day, or a longer period, stands for its first moment here.

    Without `now`, as for a file of unknown age, what counts back from it is refused. `zone` is for a time of day that
    names none, where that is not local time.
    """
    text = " ".join(str(value).split())
    with suppress(ValueError, OverflowError):
        # East of Greenwich, 1970 began before second 0.
        if min(times.midnight(date(1970, 1, 1)), 0) <= (seconds := _moment(text, now, zone)) < 8000 * times.YEAR:
            return max(int(seconds), 0)
    if now is None:
        raise invalid(f"{text[:40]!r} is not a date from 1970 on.", f"Write it as {_EXAMPLES}.")
    raise invalid(
        f"{text[:40]!r} is not a date from 1970 on, or a span.",
        f"Write a date ({_EXAMPLES}), yesterday, last week, or a span back from now (12h, 7d, 3mo).",
    )


def parse_day(text: str, now: float) -> date:
    """The local day that it names, or in which it begins."""
    moment, back = parse(text, now), _span_back(text.strip())
    if moment and back and back % times.DAY == 0:  # by the calendar, on which a day may have 23 or 25 hours
        return times.day_at(now) - timedelta(seconds=back)
    return times.day_at(moment)
