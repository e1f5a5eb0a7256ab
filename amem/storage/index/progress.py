"""How much of the log an index holds."""

import sqlite3
from typing import NamedTuple

from amem.base import files
from amem.storage.index.connection import segments_held
from amem.version import VERSION


class Progress(NamedTuple):
    signature: str
    offset: int
    crc: int  # of the bytes before the offset, to notice a segment that was rewritten
    damaged: int
    torn: int


NOT_STARTED = Progress("", 0, 0, 0, 0)


def of_segment(db: sqlite3.Connection, name: str) -> Progress:
    row = db.execute("SELECT * FROM segments WHERE name = ?", (name,)).fetchone()
    return Progress(*row[1:]) if row else NOT_STARTED


def is_usable(db: sqlite3.Connection, layout: str) -> bool:
    """Whether this amem would have folded the same rows into the same tables."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'meta'").fetchone():
        return False
    built = db.execute("SELECT layout, reader FROM meta").fetchone()
    if not built or built[0] != layout:
        return False
    # This version may understand rows that the version which built the index could not (inert rows).
    return built[1] == VERSION or not db.execute("SELECT 1 FROM rows WHERE inert").fetchone()


def backlog(db: sqlite3.Connection, layout: str, listed: dict[str, str]) -> int | None:
    """About how many bytes of the log the index lacks, or None if it is current."""
    if not is_usable(db, layout):
        return sum(map(files.size_from_signature, listed.values()))
    if (done := segments_held(db)) == listed:
        return None
    changed = (name for name, signature in listed.items() if done.get(name) != signature)
    return sum(max(files.size_from_signature(listed[name]) - of_segment(db, name).offset, 0) for name in changed)
