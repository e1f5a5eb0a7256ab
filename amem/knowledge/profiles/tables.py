"""The rows that define a profile and that switch to one, and their table."""

import sqlite3
from typing import TYPE_CHECKING, NotRequired, TypedDict

from amem.storage.index.projection import Projection
from amem.storage.log.rowtypes import RowType

if TYPE_CHECKING:
    from amem.storage.index.projection import Entry

SINCE = "0.1.0"


class ProfilePayload(TypedDict):
    """A whole definition, which replaces those in `seen`."""

    name: str
    about: NotRequired[str]
    scene: NotRequired[str]
    # Such as 09:00-12:00, on each machine's own clock.
    daily: NotRequired[str]
    cadence: NotRequired[str]
    removed: NotRequired[bool]
    seen: NotRequired[list[str]]


class SwitchPayload(TypedDict):
    """A switch to a profile or, without `profile`, back to `everyday`. Times are Unix seconds."""

    since: float
    profile: NotRequired[str]
    until: NotRequired[float]
    extended: NotRequired[bool]


PROFILE = RowType("profile", ProfilePayload, floor=lambda _: SINCE, personal=True)
SWITCH = RowType("profile.switch", SwitchPayload, local=True, personal=True)


def _insert(db: sqlite3.Connection, entries: "list[Entry]") -> None:
    counted = "INSERT INTO profile_rows SELECT seq, ?1, clock FROM rows WHERE seq = ?2 AND (local OR NOT ?1)"
    db.executemany(counted, [(row["op"] == SWITCH.op, seq) for seq, row, _ in entries])


PROJECTION = Projection(
    types=(PROFILE, SWITCH),
    tables=("CREATE TABLE profile_rows(seq INTEGER PRIMARY KEY, is_switch INT, clock INT)",),
    indexes=("CREATE INDEX profile_rows_by_clock ON profile_rows(is_switch, clock)",),
    insert=_insert,
)
