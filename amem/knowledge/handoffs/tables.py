"""The row of a handoff, and how it is indexed."""

import sqlite3
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

from amem.base import times
from amem.storage.index.projection import Projection
from amem.storage.log.rowtypes import RowType, ids_in

if TYPE_CHECKING:
    from amem.storage.index.projection import Entry

SHOWN_DAYS = 7


class HandoffPayload(TypedDict):
    """A handoff, which replaces the handoffs in `seen`. Without `text`, the row only clears them."""

    project: str
    # Left out on a detached HEAD.
    branch: NotRequired[str]
    text: NotRequired[str]
    seen: NotRequired[list[str]]
    allow_secret: NotRequired[bool]


HANDOFF = RowType("handoff", HandoffPayload)


def _record_seen(db: sqlite3.Connection, seq: int, row_id: str, payload: dict[str, Any]) -> None:
    db.executemany("INSERT INTO handoffs_seen VALUES (?, ?)", [(row_id, seen) for seen in ids_in(payload, "seen")])


def _insert(db: sqlite3.Connection, entries: "list[Entry]") -> None:
    for seq, row, at in entries:
        payload = row["payload"]
        place = (payload["project"], payload.get("branch", ""))
        db.execute("INSERT INTO handoffs VALUES (?, ?, ?, ?)", (seq, *place, at + SHOWN_DAYS * times.DAY))
        _record_seen(db, seq, row["id"], payload)


PROJECTION = Projection(
    types=(HANDOFF,),
    tables=(
        "CREATE TABLE handoffs(seq INTEGER PRIMARY KEY, project TEXT, branch TEXT, expires INT)",
        "CREATE TABLE handoffs_seen(src TEXT, dst TEXT)",
    ),
    indexes=("CREATE INDEX handoffs_seen_by_dst ON handoffs_seen(dst)",),
    insert=_insert,
    adopt=_record_seen,
)
