"""The row that turns learning on or off, and its table."""

import sqlite3
from typing import TYPE_CHECKING, Literal, NotRequired, TypedDict

from amem.storage.index.projection import Projection
from amem.storage.log.rowtypes import RowType

if TYPE_CHECKING:
    from amem.storage.index.projection import Entry


class LearningPayload(TypedDict):
    """With `on`, what is learned is a candidate. With `auto`, it is a note."""

    mode: Literal["off", "on", "auto"]
    seen: NotRequired[list[str]]


LEARNING = RowType("learning", LearningPayload)


def _insert(db: sqlite3.Connection, entries: "list[Entry]") -> None:
    # Only the user's choice counts, whatever wrote the row.
    db.executemany(
        "INSERT INTO learning_modes VALUES (?)", [(seq,) for seq, row, _ in entries if row["by"] == "person"]
    )


PROJECTION = Projection(
    types=(LEARNING,), tables=("CREATE TABLE learning_modes(seq INTEGER PRIMARY KEY)",), indexes=(), insert=_insert
)
