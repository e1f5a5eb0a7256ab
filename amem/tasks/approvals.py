"""Which acceptance commands the person lets run on this machine."""

import os
import sqlite3
from hashlib import sha256

import orjson

from amem.home import machine
from amem.home.layout import Home
from amem.tasks import rows
from amem.tasks.fold import State


def seal(home: Home, argv: list[str]) -> str:
    """Differs for any other argv, and in a copy of the home, even one at the same path on a host of the same name."""
    place = machine.host_name(), os.path.realpath(home.root), os.stat(home.root).st_ino
    return sha256(ascii((place, argv)).encode()).hexdigest()[:32]


def find(db: sqlite3.Connection, home: Home, state: State) -> rows.ApprovalPayload | None:
    if not state["accept"]:
        return None
    query = "SELECT payload FROM task_local WHERE task = ? AND op = ? ORDER BY clock DESC"
    given = (orjson.loads(payload) for (payload,) in db.execute(query, (state["id"], rows.APPROVE.op)).fetchall())
    return next((approval for approval in given if approval["seal"] == seal(home, state["accept"])), None)
