"""The stretch of time that an English question names, in this machine's time zone."""

import re
from collections.abc import Collection
from datetime import date, datetime, timedelta
from typing import NamedTuple

from amem.base.times import MONTH_NUMBERS

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNTS = {"a": 1, "one": 1, "two": 2, "couple": 2, "three": 3, "few": 3, "four": 4, "five": 5, "six": 6}
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_CUES = frozenset({"today", "yesterday", "ago", "last", "past", "this", *MONTH_NUMBERS})
# "may" and "march" are verbs too, so a month on its own needs one of these before it.
_BEFORE_A_MONTH = ("in", "of", "during", "since", "from", "last", "this", "early", "late", "mid", "around")
_YEARS_BACK = 30
_DAY = r"(?:(\d{1,2})(?:st|nd|rd|th)?\b)"
_YEAR = r"((?:19[7-9]|20\d)\d)\b"

Days = tuple[date, date]  # the first, and the one after the last


class Period(NamedTuple):
    # Unix seconds. There are several for a month that names no year.
    spans: list[tuple[float, float]]
    # The words that named it.
    words: list[str]


def _month(year: int, month: int) -> Days:
    return date(year, month, 1), date(year + month // 12, month % 12 + 1, 1)


def _one_day(day: date) -> Days:
    return day, day + timedelta(1)


def _start_of(unit: str, day: date) -> date:
    if unit == "week":
        return day - timedelta(day.weekday())
    return day.replace(month=day.month if unit == "month" else 1, day=1)


def _relative(text: str, today: date) -> tuple[str, list[Days]] | None:
    if found := re.search(r"\b(?:today|yesterday|last night|this morning)\b", text):
        return found[0], [_one_day(today - timedelta(found[0] in ("yesterday", "last night")))]
    counted = rf"(\d{{1,3}}|{'|'.join(_COUNTS)})(?: of)? (day|week|month|year)s?"
    if found := re.search(rf"\b(?:last|past) {counted}\b", text) or re.search(rf"\b{counted} ago\b", text):
        unit = _DAYS_IN[found[2]]
        then = today - timedelta(int(_COUNTS.get(found[1], found[1])) * unit)
        around = (then - timedelta(unit // 2), then + timedelta(unit // 2 + 1))
        return found[0], [around if found[0].endswith("ago") else (then, today + timedelta(1))]
    if found := re.search(rf"\blast ({'|'.join(_WEEKDAYS)})\b", text):
        return found[0], [_one_day(today - timedelta((today.weekday() - _WEEKDAYS.index(found[1]) - 1) % 7 + 1))]
    if found := re.search(r"\b(last|past|this) (week|month|year)\b", text):
        start = _start_of(found[2], today)
        if found[1] == "last":
            return found[0], [(_start_of(found[2], start - timedelta(1)), start)]
        if found[1] == "past":
            start = today - timedelta(_DAYS_IN[found[2]])
        return found[0], [(start, today + timedelta(1))]
    return None


def _named_month(text: str, today: date) -> tuple[str, list[Days]] | None:
    names = "|".join(sorted(MONTH_NUMBERS, key=len, reverse=True))
    for found in re.finditer(rf"\b(?:{_DAY} (?:of )?)?({names})\b\.?(?: {_DAY})?(?:,? ?(?:of )?{_YEAR})?", text):
        day, month, year = found[1] or found[3], MONTH_NUMBERS[found[2]], found[4]
        before = ["", *text[: found.start()].split()][-1]
        if day or year or before in _BEFORE_A_MONTH:
            latest = today.year - (month > today.month or (before == "last" and month == today.month))
            just_one = before in ("last", "this", "since")
            years = [int(year)] if year else range(latest, latest - (1 if just_one else _YEARS_BACK), -1)
            spans = [_one_day(date(y, month, 1) + timedelta(int(day) - 1)) if day else _month(y, month) for y in years]
            return found[0], [(spans[0][0], today + timedelta(1))] if before == "since" else spans
    return None


def _numeric(text: str, _: date) -> tuple[str, list[Days]] | None:
    if found := re.search(rf"\b{_YEAR}-(0[1-9]|1[0-2])(?:-([0-3]\d))?\b", text):
        days = _month(int(found[1]), int(found[2]))
        return found[0], [_one_day(days[0] + timedelta(int(found[3]) - 1)) if found[3] else days]
    if found := re.search(rf"\b(?:in|of|during|from|summer|winter|spring|autumn|fall) {_YEAR}", text):
        return found[1], [(date(int(found[1]), 1, 1), date(int(found[1]) + 1, 1, 1))]
    return None


def _midnight(day: date) -> float:
    return datetime(max(day.year, 1971), day.month, day.day if day.year > 1970 else 1).timestamp()


def named_in(text: str, words: Collection[str], now: float) -> Period | None:
    """`words` are the text's own. Most questions have no cue among them, and compile no pattern."""
    if _CUES.isdisjoint(words) and not any(len(word) == 4 and word.isdigit() for word in words):
        return None
    text, today = " ".join(text.lower().split()), date.fromtimestamp(now)
    for read in (_named_month, _numeric, _relative):
        if found := read(text, today):
            return Period([(_midnight(a), _midnight(b)) for a, b in found[1]], re.findall("[a-z0-9]+", found[0]))
    return None
