"""How the outbox is indexed."""

import sqlite3
from collections.abc import Iterator
from typing import TYPE_CHECKING

from amem.attention.delivery import rows
from amem.base.core_settings import ROUTING_KEEP_DAYS
from amem.base.settings import Settings
from amem.base.times import DAY
from amem.storage.index.projection import Projection

if TYPE_CHECKING:
    from amem.storage.index.projection import Entry

_TABLES = (
    "CREATE TABLE outbox(seq INTEGER PRIMARY KEY, id TEXT UNIQUE)",
    # Rows of `delivery.message` and `delivery.end`. `message` is the row's own id, or the id that it ends.
    "CREATE TABLE deliveries(seq INTEGER PRIMARY KEY, at INT, message TEXT, ends INT)",
    # Made from the start, since `enqueue` looks here.
    "CREATE INDEX deliveries_ended ON deliveries(message) WHERE ends",
)
# For other capabilities, whose rows must not expire while they are in the outbox.
UNSENT = "SELECT seq FROM outbox"


def enqueue(db: sqlite3.Connection, seq: int, row_id: str) -> None:
    """Add a row to the outbox if it is local. Nothing from a remote may ring the user's phone."""
    # A row that comes back from the trash is indexed after the one that ended it.
    query = """INSERT INTO outbox SELECT seq, ?1 FROM rows WHERE seq = ?2 AND local
        AND NOT EXISTS (SELECT 1 FROM deliveries WHERE message = ?1 AND ends)"""
    db.execute(query, (row_id, seq))


def _insert(db: sqlite3.Connection, entries: "list[Entry]") -> None:
    for seq, row, at in entries:
        ends = row["op"] == rows.END.op
        message = row["payload"]["message"] if ends else row["id"]
        db.execute(
            "INSERT INTO deliveries SELECT seq, ?, ?, ? FROM rows WHERE seq = ? AND local", (at, message, ends, seq)
        )
        if not ends:
            enqueue(db, seq, row["id"])


def _settle(db: sqlite3.Connection, first_seq: int) -> None:
    db.execute("DELETE FROM outbox WHERE id IN (SELECT message FROM deliveries WHERE seq >= ? AND ends)", (first_seq,))


def _expired(db: sqlite3.Connection, now: float, settings: Settings) -> Iterator[str]:
    """Old delivery rows.

    An end row is kept while its message exists, even if the clock was set back between them. Otherwise the message
    would be sent again.
    """
    old = """SELECT r.id FROM deliveries d CROSS JOIN rows r USING (seq)
        WHERE d.at < ? AND d.message NOT IN (SELECT id FROM outbox)
        AND NOT (d.ends AND EXISTS (SELECT 1 FROM rows WHERE id = d.message))"""
    return (row_id for (row_id,) in db.execute(old, (now - settings[ROUTING_KEEP_DAYS] * DAY,)))


PROJECTION = Projection(
    types=(rows.MESSAGE, rows.END), tables=_TABLES, indexes=(), insert=_insert, settle=_settle, expired=_expired
)
