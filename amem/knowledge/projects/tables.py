"""The rows that link two project keys, and their table."""

import sqlite3
from typing import TYPE_CHECKING, NotRequired, TypedDict

from amem.storage.index.projection import Projection
from amem.storage.log.rowtypes import RowType

if TYPE_CHECKING:
    from amem.storage.index.projection import Entry


class LinkPayload(TypedDict):
    old: str
    new: str
    seen: NotRequired[list[str]]


LINK = RowType("project.link", LinkPayload)
UNLINK = RowType("project.unlink", LinkPayload)


def _insert(db: sqlite3.Connection, entries: "list[Entry]") -> None:
    for _, row, _ in entries:
        payload = row["payload"]
        db.execute(
            "INSERT INTO project_links VALUES (?, ?, ?, ?, ?, ?)",
            (
                row["id"],
                row["op"] == LINK.op,
                row["by"],
                payload["old"],
                payload["new"],
                " ".join(payload.get("seen", ())),
            ),
        )


PROJECTION = Projection(
    types=(LINK, UNLINK),
    tables=("CREATE TABLE project_links(id TEXT, joins INT, by TEXT, old TEXT, new TEXT, seen TEXT)",),
    indexes=(),
    insert=_insert,
)
