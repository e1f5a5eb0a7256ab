"""Purging a message, by its id or because it names what is being purged."""

import sqlite3

from amem.attention.delivery import outbox, rows
from amem.base.privacy.display import SHORT_ID, count
from amem.storage.index.query import row_named
from amem.storage.purge import Purge, PurgeRule
from amem.storage.store import Store

_PREFIX = "M-"


def _of_messages(ids: set[str]) -> Purge | None:
    return Purge(ids, f"{count(len(ids), 'message')} on this machine") if ids else None


def _find(store: Store, typed: str) -> Purge | None:
    message = row_named(store.db(), (rows.MESSAGE.op,), typed, _PREFIX)
    return _of_messages({message["id"]}) if message else None


def _copies(db: sqlite3.Connection, purge: Purge) -> Purge | None:
    """The messages that mention a purged row, such as digests, since they quote its text."""
    return _of_messages(outbox.quoting(db, (row_id[:SHORT_ID] for row_id in purge.rows)) - purge.rows)


RULE = PurgeRule((rows.MESSAGE,), _find, _PREFIX, copies=_copies)
