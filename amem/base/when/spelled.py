"""Dates as letters, logs and other tools spell them: Fri, 8 May 2026 6:00 pm PST. This loads dateutil.

dateutil guesses at what is missing, passes over a zone that it does not know and reads GMT+2 as two hours behind.
So the time of day and the zone are taken out first, and it is given a day only when all three parts are there.
"""

import re
import time
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

from amem.base.when import hours
from amem.errors import InputError, invalid

_CLOCK = (
    r"(?i)(?<![\d:+])(\d{1,2})(?::([0-5]\d)(?::([0-5]\d|60)(?:[.,]\d+)?)?(?!\d)|(?= ?[ap]\.?m\b))"
    r" ?(?:([ap])\.?m\b\.?)?"
)
# Stands where the time of day was.
_MARK = "\0"
_OFFSET = (
    rf"(?i)(?:(?<={_MARK}) ?(?:z ?)?|(?<![a-z])(?:utc?|gmt) ?|(?=\+)| (?=-\d\d:?\d\d$))"
    r"([+\u2212-])(1[0-4]|0?\d)(?::?([0-5]\d))?(?![\d/-])"
)
_ZONE_KEY = r"(?i)\b(?:Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc|US)/[\w/+-]+"
_UNIVERSAL = ("Z", "UT", "UTC", "GMT", "ZULU", "UNIVERSAL", "GREENWICH")
# Each is in wide use for several zones.
_AMBIGUOUS = ("CST", "IST", "BST", "AST")
# Hours ahead of UTC.
_ABBREVIATIONS = {
    "HST": -10, "AKST": -9, "AKDT": -8, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CDT": -5, "EST": -5, "EDT": -4,
    "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8, "AWST": 8, "JST": 9,
    "KST": 9, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}  # fmt: skip
_ZONE_WORDS = ("time", "eastern", "central", "mountain")


class _Words(parser.parserinfo):
    # People also cut a month to four letters.
    MONTHS = [(*names, names[-1][:4]) for names in parser.parserinfo.MONTHS]  # type: ignore[misc]  # noqa: RUF012


_WORDS = _Words()


class Parts(NamedTuple):
    # The text that is left, which should name the day.
    day: str
    # Since midnight, if it has a time of day.
    seconds: int | None
    zone: tzinfo | None


def _unknown_zone(name: str) -> InputError:
    hint = "Give an offset or a full name, as in 2026-05-08 18:00 -08:00 or 2026-05-08 18:00 Asia/Kolkata."
    return invalid(f"{name[:40]!r} is not a time zone that amem can be sure of.", hint)


@cache
def _zone_keys() -> dict[str, str]:
    return {key.lower(): key for key in available_timezones()}


@cache
def _places() -> frozenset[str]:
    """The first word of each, such as the new of New York."""
    return frozenset(place.partition("_")[0] for key in _zone_keys() for place in key.split("/"))


def _abbreviated(name: str) -> tzinfo | None:
    if name in _UNIVERSAL:
        return UTC
    # Whatever else IST may be, in India it is the time there.
    here = {time.tzname[1]: -time.altzone / 3600, time.tzname[0]: -time.timezone / 3600}
    ahead = here.get(name, _ABBREVIATIONS.get(name))
    return None if ahead is None else timezone(timedelta(hours=ahead))


def _named_zone(text: str) -> tuple[str, tzinfo | None]:
    """Other words are remarks, as in `2026-05-08 (revised)`, unless they look like a zone."""
    for found in re.finditer(r"[A-Za-z]+", text):
        word, before = found[0], text[: found.start()]
        if _WORDS.jump(word) or _WORDS.month(word) or _WORDS.weekday(word) is not None:
            continue
        follows_time = before.rstrip(" ,([").removesuffix("in").rstrip().endswith(_MARK)
        may_be_zone = follows_time or word.isupper() or word.upper() in _UNIVERSAL
        if may_be_zone and (zone := _abbreviated(word.upper())):
            return before + " " + text[found.end() :], zone
        if (
            word in _AMBIGUOUS
            or (may_be_zone and _MARK in before and re.fullmatch(r"(?i)[a-z]{1,3}t", word))
            or (follows_time and ((word.isupper() and len(word) <= 5) or word.lower() in _places()))
            or (_MARK in before and word.lower() in _ZONE_WORDS)
        ):
            raise _unknown_zone(text[text.index(_MARK) + 1 :].strip() if _MARK in before else word)
    return text, None


def _zone(text: str) -> tuple[str, tzinfo | None]:
    """An offset counts before a name, which then only explains it."""
    zone: tzinfo | None = None
    if key := re.search(_ZONE_KEY, text):
        text = text.replace(key[0], " ")
    if found := re.search(_OFFSET, text):
        ahead = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        text, zone = f"{text[: found.start()]} {text[found.end() :]}", timezone(ahead if found[1] == "+" else -ahead)
    elif not key:
        text, zone = _named_zone(text)
    elif known := _zone_keys().get(key[0].lower()):
        zone = ZoneInfo(known)
    else:
        raise _unknown_zone(key[0])
    return text, zone


def split(text: str) -> Parts:
    """Raises ValueError for a time that no clock shows."""
    seconds = None
    if found := re.search(_CLOCK, text):
        given = hours.time_of_day(found[1], found[2], found[4] and found[4].lower())
        if not given:
            raise ValueError(text)
        seconds = given.minutes * 60 + int(found[3] or 0)
        text = text[: found.start()] + _MARK + text[found.end() :]
    text, zone = _zone(text)
    return Parts(text.replace(_MARK, " "), seconds, zone)


def day(text: str) -> date:
    """Raises ValueError unless it has a year of four digits, a month and a day."""
    parts = [part for part in re.findall(r"\d+|[a-z]+", text.lower()) if part.isdigit() or _WORDS.month(part)]
    years = [part for part in parts if part.isdigit() and len(part) == 4]
    if len(parts) != 3 or len(years) != 1:
        raise ValueError(text)
    first, second = (str(int(part)) if part.isdigit() else part for part in parts if part != years[0])
    if first.isdigit() and second.isdigit() and parts[0] != years[0]:
        if first != second and max(int(first), int(second)) <= 12:
            raise invalid(f"{text.strip()[:40]!r} could be day first or month first.", "Write it as YYYY-MM-DD.")
        first, second = sorted((first, second), key=int)
    if not first.isalpha() and second.isalpha():
        first, second = second, first
    # The default keeps dateutil from the real clock. What it made of the parts is checked against them.
    read = parser.parse(f"{years[0]} {first} {second}", _WORDS, default=datetime(1, 1, 1), yearfirst=True)
    if (read.year, read.day) != (int(years[0]), int(second)):
        raise ValueError(text)
    return read.date()
