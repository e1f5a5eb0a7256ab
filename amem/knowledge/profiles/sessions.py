"""The profiles that exist, and their focus sessions: the periods in which each is active.

Both are computed from the rows and the time, so no process has to be running.
"""

import json
import sqlite3
import time
from collections.abc import Iterator
from math import inf
from typing import Any, NamedTuple

from amem.errors import NotFoundError
from amem.knowledge.profiles import EVERYDAY
from amem.knowledge.profiles.tables import SwitchPayload
from amem.storage.index.query import unseen

DEFAULT_SCENE = "deep_work"
DEFAULT_CADENCE = "balanced"


class Definition(NamedTuple):
    name: str
    about: str = ""
    scene: str = DEFAULT_SCENE
    daily: str = ""
    cadence: str = DEFAULT_CADENCE
    # The clock of the row that defines the profile.
    clock: int = 0

    @property
    def key(self) -> str:
        return key_of(self.name)


def key_of(name: str) -> str:
    """A profile's normalized name, by which notes, rules and switches refer to it."""
    return " ".join(name.casefold().split())


def current_definition_rows(db: sqlite3.Connection) -> list[dict[str, Any]]:
    """The definition rows that no later row has replaced, oldest first."""
    query = "SELECT line FROM profile_rows p CROSS JOIN rows r USING (seq) WHERE is_switch = 0 ORDER BY p.clock, r.id"
    return unseen(db, query)


def all_profiles(db: sqlite3.Connection) -> dict[str, Definition]:
    """The profiles by key. If two machines define one concurrently, the later wins; a concurrent removal loses."""
    found = {}
    for row in current_definition_rows(db):
        payload = row["payload"]
        if not payload.get("removed") and key_of(payload["name"]) != EVERYDAY:
            given = {field: payload[field] for field in Definition._fields[:-1] if field in payload}
            found[key_of(payload["name"])] = Definition(**given, clock=row["clock"])
    return found


def profile_named(db: sqlite3.Connection, name: str) -> Definition:
    """The profile with this name, which may be the built-in `everyday`."""
    known = {**all_profiles(db), EVERYDAY: Definition(EVERYDAY, scene="idle", cadence="gentle")}
    if key_of(name) not in known:
        names = ", ".join(each.name for each in known.values())
        raise NotFoundError(
            "unknown_profile",
            f"There is no profile {name[:60]!r}.",
            f"Use one of: {names}. `amem focus add` makes one.",
        )
    return known[key_of(name)]


class FocusSession(NamedTuple):
    """One period in which a profile is active."""

    profile: Definition
    since: float
    until: float = inf
    extended: bool = False
    # The clock of the switch row that began the session, or 0 for daily hours.
    clock: int = 0

    @property
    def id(self) -> str:
        return f"{self.profile.key}@{self.since:.3f}"


def latest_switch(db: sqlite3.Connection) -> tuple[SwitchPayload, int]:
    query = """SELECT line, p.clock FROM profile_rows p CROSS JOIN rows USING (seq)
        WHERE is_switch = 1 ORDER BY p.clock DESC LIMIT 1"""
    found = db.execute(query).fetchone()
    return (json.loads(found[0])["payload"], found[1]) if found else (SwitchPayload(since=-inf), 0)


def _daily_sessions(profile: Definition, now: float) -> Iterator[FocusSession]:
    """A profile's daily sessions that begin yesterday, today and tomorrow."""
    try:
        start, end = ((int(hour), int(minute)) for hour, minute in (t.split(":") for t in profile.daily.split("-")))
        year, month, today = time.localtime(now)[:3]
        for day in (today - 1, today, today + 1):
            since = time.mktime((year, month, day, *start, 0, 0, 0, -1))
            yield FocusSession(profile, since, time.mktime((year, month, day + (end <= start), *end, 0, 0, 0, -1)))
    except (ValueError, OverflowError):  # no daily hours, or a format that only a later amem can read
        return


def around(db: sqlite3.Connection, now: float) -> list[FocusSession]:
    """The sessions around `now`, in order of precedence where they overlap."""
    if not (known := all_profiles(db)):
        return []
    switch, clock = latest_switch(db)
    daily = [session for profile in known.values() for session in _daily_sessions(profile, now)]
    daily.sort(key=lambda session: (-session.since, session.profile.key))
    if "profile" not in switch:  # a stop also ends the daily sessions that were on
        return [session for session in daily if not session.since <= switch["since"] < session.until]
    if switch["profile"] not in known:
        return daily
    until, extended = switch.get("until", inf), switch.get("extended", False)
    return [FocusSession(known[switch["profile"]], switch["since"], until, extended, clock), *daily]
