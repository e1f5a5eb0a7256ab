"""The rows that set quiet hours and thresholds, and their table. Rules are notes."""

import sqlite3
from typing import TYPE_CHECKING, Literal, NotRequired, TypedDict

from amem.attention.routing.vocabulary import SINCE
from amem.storage.index.projection import Projection
from amem.storage.log.rowtypes import RowType

if TYPE_CHECKING:
    from amem.storage.index.projection import Entry


class PolicyPayload(TypedDict):
    """The quiet hours with their whitelist, or one scene's threshold. A value that is absent is the default."""

    setting: Literal["quiet_hours", "threshold"]
    # Each as 23:00-08:00, in local time.
    hours: NotRequired[list[str]]
    whitelist: NotRequired[list[str]]
    scene: NotRequired[str]
    threshold: NotRequired[float]
    seen: NotRequired[list[str]]


POLICY = RowType("policy", PolicyPayload, floor=lambda _: SINCE, personal=True)


def _insert(db: sqlite3.Connection, entries: "list[Entry]") -> None:
    db.executemany("INSERT INTO policy VALUES (?)", [(seq,) for seq, _, _ in entries])


PROJECTION = Projection(
    types=(POLICY,), tables=("CREATE TABLE policy(seq INTEGER PRIMARY KEY)",), indexes=(), insert=_insert
)
