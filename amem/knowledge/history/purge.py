"""Purging a captured turn, by its id or because it quotes what is being purged."""

import sqlite3

from amem.base.privacy.display import count
from amem.knowledge.history import queries
from amem.knowledge.history.tables import TURN
from amem.storage.purge import Purge, PurgeRule
from amem.storage.store import Store


def _of_turns(ids: set[str]) -> Purge | None:
    return Purge(ids, f"{count(len(ids), 'captured turn')} on this machine") if ids else None


def _find(store: Store, typed: str) -> Purge | None:
    turn = queries.by_prefix(store.db(), typed)
    return _of_turns({turn.id}) if turn else None


def _copies(db: sqlite3.Connection, purge: Purge) -> Purge | None:
    return _of_turns(queries.quoting(db, purge.texts))


RULE = PurgeRule((TURN,), _find, copies=_copies)
