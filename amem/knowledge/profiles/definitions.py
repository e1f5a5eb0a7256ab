"""The profiles that exist: a fold over synced rows."""

import sqlite3
from typing import Any, NamedTuple

from amem.errors import NotFoundError
from amem.knowledge.profiles.active import EVERYDAY
from amem.storage.index.projection import unseen

DEFAULT_SCENE = "deep_work"
DEFAULT_CADENCE = "balanced"


class Definition(NamedTuple):
    name: str
    about: str = ""
    scene: str = DEFAULT_SCENE
    daily: str = ""
    cadence: str = DEFAULT_CADENCE
    # Of the row that holds.
    clock: int = 0

    @property
    def key(self) -> str:
        return key_of(self.name)


def key_of(name: str) -> str:
    """What notes, rules and switches call a profile."""
    return " ".join(name.casefold().split())


def unreplaced(db: sqlite3.Connection) -> list[dict[str, Any]]:
    """The rows that no other has seen, oldest first."""
    query = "SELECT line FROM profile_rows p CROSS JOIN rows r USING (seq) WHERE is_switch = 0 ORDER BY p.clock, r.id"
    return unseen(db, query)


def every(db: sqlite3.Connection) -> dict[str, Definition]:
    """By key. Of definitions made apart the later holds, and any beats a removal that had not seen it."""
    found = {}
    for row in unreplaced(db):
        payload = row["payload"]
        if not payload.get("removed") and key_of(payload["name"]) != EVERYDAY:
            given = {field: payload[field] for field in Definition._fields[:-1] if field in payload}
            found[key_of(payload["name"])] = Definition(**given, clock=row["clock"])
    return found


def named(db: sqlite3.Connection, name: str) -> Definition:
    """`everyday` is one too, which holds while no other does."""
    known = {**every(db), EVERYDAY: Definition(EVERYDAY, scene="idle", cadence="gentle")}
    if key_of(name) not in known:
        names = ", ".join(each.name for each in known.values())
        raise NotFoundError(
            "unknown_profile",
            f"There is no profile {name[:60]!r}.",
            f"Use one of: {names}. `amem focus add` makes one.",
        )
    return known[key_of(name)]
