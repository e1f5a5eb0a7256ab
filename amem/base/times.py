"""Times in rows, as people type them, and as ages."""

import re
import time
from datetime import UTC, datetime

from amem.errors import invalid

DAY = 86_400
YEAR = 365 * DAY
_FOUR_CENTURIES = 146_097 * DAY
MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": DAY, "w": 7 * DAY, "mo": 30 * DAY, "y": YEAR}
MONTH_NUMBERS = {name[:length]: number for number, name in enumerate(MONTHS, 1) for length in (3, 4, 9)}
_TIME_OF_DAY = (
    r"(?<![\d:])(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*(?:([ap])\.?m\b\.?)?"
    r"\s*(?:z|utc|gmt)?\s*(?:([+-])(\d\d):?(\d\d)?(?![\d/-]))?"
)


def stamp(seconds: float) -> str:
    # Windows' gmtime refuses times before 1970 and after 3000, and the calendar repeats every 400 years.
    cycles, within = divmod(seconds, _FOUR_CENTURIES)
    year, *rest = time.gmtime(within)
    return "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z".format(year + 400 * int(cycles), *rest)


def local_clock(at: str) -> str:
    """For people: the time of day here, after the date unless that is today."""
    then = time.localtime(seconds_of(at))
    return time.strftime("%H:%M" if then[:3] == time.localtime()[:3] else "%Y-%m-%d %H:%M", then)


def local_date(at: str) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(seconds_of(at)))


def seconds_of(at: str) -> int:
    """An ISO 8601 time, taken as UTC where it names no zone. Raises ValueError."""
    moment = datetime.fromisoformat(at)
    return int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())


def age(seconds: float) -> str:
    for unit, least in (("y", 2 * YEAR), ("mo", 60 * DAY), ("d", DAY)):
        if seconds >= least:
            return f"{int(seconds // _UNITS[unit])}{unit} ago"
    return "today"


def _day(text: str) -> tuple[int, int, int]:
    numbers = re.findall(r"\d+", text)
    months = [MONTH_NUMBERS[word] for word in re.findall("[a-z]+", text) if word in MONTH_NUMBERS]
    years = [number for number in numbers if len(number) == 4]
    rest = [int(number) for number in numbers if len(number) != 4]
    if len(years) != 1 or len(months) + len(rest) != 2 or not rest:
        raise ValueError(text)
    first, second = *months, *rest
    if not months and numbers[0] != years[0]:
        if first <= 12 and second <= 12 and first != second:
            raise invalid(f"{text.strip()!r} could be day first or month first.", "Write it as YYYY-MM-DD.")
        first, second = sorted(rest)
    return int(years[0]), first, second


def _spelled(text: str) -> float:
    of_day = 0
    if found := re.search(_TIME_OF_DAY, text):
        hour, minute, second = (int(part or 0) for part in found.group(1, 2, 3))
        if hour > 23 or minute > 59 or second > 60:
            raise ValueError(text)
        if found[4]:
            hour = hour % 12 + (12 if found[4] == "p" else 0)
        of_day = hour * 3600 + minute * 60 + second
        if found[5]:
            of_day -= int(f"{found[5]}1") * (int(found[6]) * 3600 + int(found[7] or 0) * 60)
        text = text.replace(found[0], " ")
    return datetime(*_day(text), tzinfo=UTC).timestamp() + of_day


def parse_time(value: str | float) -> int:
    """ISO 8601, Unix seconds or milliseconds, or a spelled date that has only one reading."""
    text = str(value).strip()
    try:
        if re.fullmatch(r"\d{9,13}(\.\d+)?", text):
            seconds = float(text) / (1000 if float(text) > 1e11 else 1)
        else:
            try:
                seconds = seconds_of(text)
            except ValueError:
                seconds = _spelled(text.lower())
        if 0 <= seconds < 8000 * YEAR:
            return int(seconds)
    except (ValueError, OverflowError):
        pass
    raise invalid(f"{text[:40]!r} is not a date from 1970 on.", "Write it as 2026-05-08 or 2026-05-08T13:56:00Z.")


def _span(text: str) -> int | None:
    part = r"(\d{1,6}(?:\.\d+)?) ?(mo|[smhdwy])(?:in|inute|our|ay|eek|nth|ear)?s? ?"
    if not re.fullmatch(f"(?:{part}){{1,3}}", text := text.strip().lower()):
        return None
    return int(sum(float(number) * _UNITS[unit] for number, unit in re.findall(part, text)))


def parse_span(text: str) -> int:
    """Seconds, from a span such as 50m or 1h30m."""
    if not (seconds := _span(text)) or seconds > 100 * YEAR:
        raise invalid(f"{text[:40]!r} is not a span of time.", "Write it like 50m, 1h30m or 2d.")
    return seconds


def parse_since(text: str, now: float) -> int:
    """A date, or a span back from now such as 7d."""
    if (seconds := _span(text.strip().removesuffix("ago"))) is not None:
        return int(now - seconds)
    if not re.search(r"\d{4}", text):
        raise invalid(f"{text[:40]!r} is not a date or a span.", "Write a date (2026-05-08) or a span (12h, 7d, 3mo).")
    return parse_time(text)
