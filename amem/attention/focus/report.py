"""Turning a day's observations into a timeline."""

import sqlite3
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import groupby, zip_longest
from typing import Any

from amem.attention.focus import queries
from amem.attention.focus.model import DayReport, Stretch
from amem.attention.focus.rows import SightingPayload
from amem.attention.focus.vocabulary import KEEP_DAYS, VERDICTS
from amem.base import times

# These gates give no verdict, so their time counts toward the window's nearest verdict.
_WAITING = ("unstable", "cooldown", "nudge_open")


def _with_verdicts(run: list[SightingPayload]) -> Iterator[SightingPayload]:
    """For each observation of one uninterrupted visit to a window, the observation whose verdict applies to it."""
    ruling = next((each for each in run if "verdict" in each), None)
    for each in run:
        ruling = each if "verdict" in each else ruling
        yield ruling if ruling and each.get("gate") in _WAITING else each


def _stretches(seen: list[SightingPayload]) -> Iterator[Stretch]:
    ends = {
        id(each): after["time"] if after and 0 <= after["time"] - each["time"] <= queries.GAP_SECONDS else each["time"]
        for each, after in zip_longest(seen, seen[1:])
    }
    for _, grouped in groupby(
        seen, lambda each: (queries.window_of(each).context, each["stint"], each["since"] * bool(each["app"]))
    ):
        run = list(grouped)
        pairs = zip(run, _with_verdicts(run), strict=True)
        for _, same in groupby(
            pairs, lambda pair: (pair[1].get("verdict") or pair[1].get("gate"), pair[1]["time"] * ("nudge" in pair[1]))
        ):
            (first, ruling), *rest = same
            until, given = ends[id(rest[-1][0] if rest else first)], dict[str, Any](ruling)
            yield Stretch(
                since=times.stamp(first["time"]),
                until=times.stamp(until),
                seconds=round(until - first["time"]),
                **{name: given[name] for name in ("profile", "app", "title", "reason")},
                verdict=given.get("verdict"),
                gate=given.get("gate"),
                nudge=given.get("nudge"),
            )


def of_day(db: sqlite3.Connection, day: date, now: float) -> DayReport:
    since, until = max(times.midnight(day), now - KEEP_DAYS * times.DAY), times.midnight(day + timedelta(1))
    seen = [each.payload for each in reversed(queries.observations(db, "time >= ? AND time < ?", since, until))]
    timeline = list(_stretches(seen))
    seconds = {
        name: sum(s.seconds for s in timeline if (s.verdict or "skipped") == name) for name in (*VERDICTS, "skipped")
    }
    counted = seconds["focused"] + seconds["distracted"]
    nudges = sum("nudge" in each and each.get("verdict") == "distracted" for each in seen)
    return DayReport(
        day.isoformat(), seconds, round(seconds["focused"] / counted, 3) if counted else None, nudges, timeline
    )
