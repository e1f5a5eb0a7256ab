"""The stretch of time that an English question names, in local days.

Every search comes through here, so the names of months and weekdays stand in for dateutil's.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from amem.base import times
from amem.base.when.spans import COUNTS

_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_MONTH_NUMBERS = {name[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 4, 9)}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNTS = {**COUNTS, "couple": 2, "few": 3}
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_CUES = frozenset({"today", "yesterday", "ago", "last", "past", "this", *_MONTH_NUMBERS})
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


def _in_month(year: int, month: int, day: str | None) -> list[Days]:
    """That day, or with None the whole month. There is no 31 April."""
    try:
        return [_one_day(date(year, month, int(day))) if day else _month(year, month)]
    except ValueError:
        return []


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
    names = "|".join(sorted(_MONTH_NUMBERS, key=len, reverse=True))
    for found in re.finditer(rf"\b(?:{_DAY} (?:of )?)?({names})\b\.?(?: {_DAY})?(?:,? ?(?:of )?{_YEAR})?", text):
        day, month, year = found[1] or found[3], _MONTH_NUMBERS[found[2]], found[4]
        before = ["", *text[: found.start()].split()][-1]
        if day or year or before in _BEFORE_A_MONTH:
            latest = today.year - (month > today.month or (before == "last" and month == today.month))
            just_one = before in ("last", "this", "since")
            years = [int(year)] if year else range(latest, latest - (1 if just_one else _YEARS_BACK), -1)
            if not (spans := [days for each in years for days in _in_month(each, month, day)]):
                continue
            return found[0], [(spans[0][0], today + timedelta(1))] if before == "since" else spans
    return None


def _numeric(text: str, _: date) -> tuple[str, list[Days]] | None:
    if found := re.search(rf"\b{_YEAR}-(0[1-9]|1[0-2])(?:-([0-3]\d))?\b", text):
        spans = _in_month(int(found[1]), int(found[2]), found[3])
        return (found[0], spans) if spans else None
    if found := re.search(rf"\b(?:in|of|during|from|summer|winter|spring|autumn|fall) {_YEAR}", text):
        return found[1], [(date(int(found[1]), 1, 1), date(int(found[1]) + 1, 1, 1))]
    return None


def first_day(text: str, today: date) -> date | None:
    """Of the period that the whole text names. Without a year, it is the latest that has begun."""
    text = " ".join(text.lower().split())
    if text in _WEEKDAYS:
        return today - timedelta((today.weekday() - _WEEKDAYS.index(text)) % 7)
    if len(re.findall(r"(?<!\d)\d\d?(?!\d)", text)) > 1 and "-" not in text:  # 8 May 26 has two days, and no year
        return None
    for read in (_named_month, _numeric, _relative):
        with suppress(ValueError, OverflowError):  # further back than the calendar goes
            if (found := read(text, today)) and re.fullmatch(rf"((in|last|this) )?{re.escape(found[0])}", text):
                starts = [start for start, _ in found[1]]
                return next((start for start in starts if start <= today), starts[0])
    return None


def named_in(text: str, words: Collection[str], now: float) -> Period | None:
    """`words` are the text's own. Most questions have no cue among them, and compile no pattern."""
    if _CUES.isdisjoint(words) and not any(len(word) == 4 and word.isdigit() for word in words):
        return None
    text, today = " ".join(text.lower().split()), times.day_at(now)
    for read in (_named_month, _numeric, _relative):
        if found := read(text, today):
            spans = [(times.midnight(first), times.midnight(after)) for first, after in found[1]]
            return Period(spans, re.findall("[a-z0-9]+", found[0]))
    return None
