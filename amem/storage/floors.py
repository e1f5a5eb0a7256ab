"""formats.json, which holds this home's floors: the minimum amem versions that may open it. See docs/format.md."""

import json
import os
import re
from dataclasses import dataclass
from typing import Any

from amem.base import files, times
from amem.base.home import Home
from amem.errors import RefusedError, StorageError, invalid, one_of
from amem.version import VERSION

SCOPES = ("home", "curated")
# Where a new home's floors start. Spaces need the first: an older amem would write a work note into `personal`.
NEW_HOME_FLOOR = "0.2.0"
NEW_CURATED_FLOOR = "0.1.0"


@dataclass
class Floor:
    """The oldest amem that may open a scope, and the day that was set."""

    scope: str
    min_reader: str
    since: str


def is_older(version: str, other: str) -> bool:
    """Raises ValueError for text that is no version."""
    # Every command compares versions, and importing packaging would cost more than most commands do.
    if all(re.fullmatch(r"[0-9]+\.[0-9]+\.[0-9]+", each) for each in (version, other)):
        return [*map(int, version.split("."))] < [*map(int, other.split("."))]
    from packaging.version import Version

    return Version(version) < Version(other)


class Floors:
    def __init__(self, home: Home, today: str) -> None:
        self._home = home
        self._today = today
        self._document: dict[str, Any] = {"floors": []}
        self.highest: dict[str, Floor] = {}
        if os.path.lexists(home.formats):
            self._read()
        elif not home.started:
            self._record("home", NEW_HOME_FLOOR)
            self._record("curated", NEW_CURATED_FLOOR)

    def _read(self) -> None:
        try:
            self._document = json.loads(files.read(self._home.formats))
            if not isinstance(self._document["floors"], list):
                raise TypeError("floors is not a list")
            for record in self._document["floors"]:
                floor = Floor(record["scope"], record["min_reader"], str(record.get("since", "an unknown date")))
                is_older(floor.min_reader, VERSION)
                known = self.highest.get(floor.scope)
                if floor.scope in SCOPES and (not known or is_older(known.min_reader, floor.min_reader)):
                    self.highest[floor.scope] = floor
        except (OSError, ValueError, TypeError, KeyError, RecursionError) as error:
            raise StorageError(
                "format_floor",
                f"{self._home.formats} cannot be read ({type(error).__name__}: {error}), "
                f"so amem {VERSION} cannot tell whether it may open this home.",
                "Restore or correct the file. If no newer amem uses this home, you may instead delete it "
                f"and run `amem formats raise home {NEW_HOME_FLOOR}`.",
            ) from error

    def _record(self, scope: str, version: str) -> None:
        self.highest[scope] = Floor(scope, version, self._today)
        self._document["floors"].append(vars(self.highest[scope]))

    def save(self) -> None:
        files.write_json(self._home.formats, self._document, durable=True)

    def check_reader(self) -> None:
        for floor in self.highest.values():
            if is_older(VERSION, floor.min_reader):
                raise RefusedError(
                    "format_floor",
                    f"This is amem {VERSION}, but this home's minimum amem version ({floor.scope}) has been "
                    f"{floor.min_reader} since {floor.since} ({self._home.formats}).",
                    f"Upgrade amem to {floor.min_reader} or later.",
                )

    def is_at_least(self, version: str | None) -> bool:
        return version is None or any(not is_older(floor.min_reader, version) for floor in self.highest.values())

    def require(self, version: str | None, what: str) -> None:
        if not self.is_at_least(version):
            raise RefusedError(
                "floor_required",
                f"To store {what}, this home's minimum amem version must be at least {version} ({self._home.formats}).",
                f"Run `amem formats raise curated {version}`. An older amem then stops opening this home.",
            )

    def require_of_home(self, version: str, what: str) -> None:
        floor = self.highest.get("home")
        if not floor or is_older(floor.min_reader, version):
            raise RefusedError(
                "floor_required",
                f"To {what}, this home's minimum amem version must be at least {version} ({self._home.formats}).",
                f"Run `amem formats raise home {version}`. An older amem then stops opening this home. "
                "Your other machines are not affected.",
            )

    def raise_to(self, scope: str, version: str) -> bool:
        """Raise a floor, without saving the file. Returns False if it was at that version already."""
        one_of("scope", scope, SCOPES)
        try:
            beyond_this_amem = is_older(VERSION, version)
        except ValueError:
            raise invalid(f"{version[:40]!r} is not a version.", f"Write it like {VERSION}.") from None
        if beyond_this_amem:
            raise RefusedError(
                "floor_too_high",
                f"A minimum amem version of {version} would lock out this amem, which is {VERSION}.",
                f"Upgrade first, or use {VERSION}.",
            )
        known = self.highest.get(scope)
        # A script for 0.1.0 may ask a new home for the floor that it then started at. No floor was raised, or falls.
        recorded = sum(record["scope"] == scope for record in self._document["floors"])
        if known and is_older(version, known.min_reader) and not (version == NEW_CURATED_FLOOR and recorded == 1):
            raise RefusedError(
                "floor_lowered",
                f"The minimum amem version ({scope}) is {known.min_reader}, and it cannot be lowered.",
                "To use an older amem, give it a home of its own and sync the two.",
            )
        if known and not is_older(known.min_reader, version):
            return False
        self._record(scope, version)
        return True


def load(home: Home, now: float) -> Floors:
    """This home's floors, having checked that this amem may open it."""
    floors = Floors(home, times.day_at(now).isoformat())
    floors.check_reader()
    return floors
