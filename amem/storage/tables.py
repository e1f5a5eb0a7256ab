"""The row that records a purge, and the table of the ids that such rows name."""

import sqlite3
from typing import TYPE_CHECKING, NotRequired, TypedDict

from amem.storage.index.projection import Projection
from amem.storage.log.rowtypes import RowType

if TYPE_CHECKING:
    from amem.storage.index.projection import Entry


class PurgePayload(TypedDict):
    targets: list[str]
    seen: NotRequired[list[str]]


PURGE = RowType("purge", PurgePayload, divisible="targets")


def _insert(db: sqlite3.Connection, entries: "list[Entry]") -> None:
    named = [(seq, target) for seq, row, _ in entries for target in row["payload"]["targets"]]
    db.executemany("INSERT INTO purged VALUES (?, ?)", named)


PROJECTION = Projection(
    types=(PURGE,),
    # Any capability may read this table, as it may `rows`, to hide what a purge has not yet erased.
    tables=("CREATE TABLE purged(seq INT, target TEXT)",),
    indexes=("CREATE INDEX purged_by_target ON purged(target)", "CREATE INDEX purged_by_seq ON purged(seq)"),
    insert=_insert,
    reaching_others=(PURGE.op,),
)
