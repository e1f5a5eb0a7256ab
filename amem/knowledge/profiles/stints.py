"""When each profile is active: a function of the rows and the time, so nothing has to be running."""

import json
import sqlite3
import time
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from amem.knowledge.profiles import definitions
from amem.knowledge.profiles.definitions import Definition
from amem.knowledge.profiles.tables import SwitchPayload


class Stint(NamedTuple):
    """One stretch of a profile being active."""

    profile: Definition
    since: float
    until: float = inf
    extended: bool = False
    # Of the switch that began it, if one did.
    clock: int = 0

    @property
    def id(self) -> str:
        return f"{self.profile.key}@{self.since:.3f}"


def latest_switch(db: sqlite3.Connection) -> tuple[SwitchPayload, int]:
    query = """SELECT line, p.clock FROM profile_rows p CROSS JOIN rows USING (seq)
        WHERE is_switch = 1 ORDER BY p.clock DESC LIMIT 1"""
    found = db.execute(query).fetchone()
    return (json.loads(found[0])["payload"], found[1]) if found else (SwitchPayload(since=-inf), 0)


def _daily_stints(profile: Definition, now: float) -> Iterator[Stint]:
    """Those that begin yesterday, today and tomorrow."""
    try:
        start, end = ((int(hour), int(minute)) for hour, minute in (t.split(":") for t in profile.daily.split("-")))
        year, month, today = time.localtime(now)[:3]
        for day in (today - 1, today, today + 1):
            since = time.mktime((year, month, day, *start, 0, 0, 0, -1))
            yield Stint(profile, since, time.mktime((year, month, day + (end <= start), *end, 0, 0, 0, -1)))
    except (ValueError, OverflowError):  # it has none, or one that only a later amem can read
        return


def near(db: sqlite3.Connection, now: float) -> list[Stint]:
    """Those near this time, with the one first that has its way where they overlap."""
    if not (known := definitions.every(db)):
        return []
    switch, clock = latest_switch(db)
    daily = [stint for profile in known.values() for stint in _daily_stints(profile, now)]
    daily.sort(key=lambda stint: (-stint.since, stint.profile.key))
    if "profile" not in switch:  # a stop also ends the daily stints that were on
        return [stint for stint in daily if not stint.since <= switch["since"] < stint.until]
    if switch["profile"] not in known:
        return daily
    until, extended = switch.get("until", inf), switch.get("extended", False)
    return [Stint(known[switch["profile"]], switch["since"], until, extended, clock), *daily]
