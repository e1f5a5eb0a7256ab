"""Which acceptance commands the person lets run on this machine."""

import os
import sqlite3

import orjson

from amem.base.hashing import sha256_hex
from amem.base.home import Home
from amem.storage import writer_id
from amem.work.tasks import rows
from amem.work.tasks.fold import State


def seal(home: Home, argv: list[str]) -> str:
    """Differs for any other argv, and in a copy of the home, even one at the same path on a host of the same name."""
    place = writer_id.host_name(), os.path.realpath(home.root), os.stat(home.root).st_ino
    return sha256_hex(ascii((place, argv)).encode())[:32]


def find(db: sqlite3.Connection, home: Home, state: State) -> rows.ApprovalPayload | None:
    """The latest approval that holds here, with its command in `accept`."""
    query = "SELECT payload FROM task_local WHERE task = ? AND op = ? ORDER BY clock DESC"
    for (payload,) in db.execute(query, (state["id"], rows.APPROVE.op)).fetchall():
        approval: rows.ApprovalPayload = orjson.loads(payload)
        argv = approval.setdefault("accept", state["accept"])
        if argv and approval["seal"] == seal(home, argv):
            return approval
    return None
