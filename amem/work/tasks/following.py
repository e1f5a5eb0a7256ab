"""The tasks that followed from a checkpoint."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

import orjson

from amem.work.tasks import leases, queries


class Follower(NamedTuple):
    id: str
    title: str
    status: str
    holder: str | None
    commit: str | None
    # What a new row about the task puts in `seen`.
    latest: list[str]


def of(db: sqlite3.Connection, checkpoint_ids: Iterable[str], now: float) -> list[Follower]:
    """Oldest first, without the cancelled ones."""
    condition = "because IN (SELECT value FROM json_each(?)) AND status != 'cancelled'"
    found = []
    for state in queries.select(db, condition, orjson.dumps([*checkpoint_ids]).decode()):
        lease = leases.live(db, state["id"], now)
        status, holder = ("claimed", lease.row["holder"]) if lease else (state["status"], None)
        found.append(Follower(state["id"], state["title"], status, holder, state["commit"], state["latest"]))
    return found
