"""Reading this machine's leases on tasks, and the user's approvals of acceptance commands.

Both count only as local rows of the log, so nothing that arrives by sync can grant either.
"""

import os
import sqlite3
from typing import NamedTuple

import orjson

from amem.base.hashing import sha256_hex
from amem.base.home import Home
from amem.base.times import DAY
from amem.errors import StorageError
from amem.storage import writer_id
from amem.storage.log.listing import LOCAL
from amem.work.tasks import queries, rows
from amem.work.tasks.fold import State


def approval_digest(home: Home, argv: list[str]) -> str:
    """A digest that ties an approval to this argv and this home.

    It differs in a copy of the home, even one at the same path on a host of the same name.
    """
    place = writer_id.host_name(), os.path.realpath(home.root), os.stat(home.root).st_ino
    return sha256_hex(ascii((place, argv)).encode())[:32]


def find_approval(db: sqlite3.Connection, home: Home, state: State) -> rows.ApprovalPayload | None:
    """The task's latest approval that is valid in this home, with its command in `accept`."""
    query = "SELECT payload FROM task_local WHERE task = ? AND op = ? ORDER BY clock DESC"
    for (payload,) in db.execute(query, (state["id"], rows.APPROVE.op)).fetchall():
        approval: rows.ApprovalPayload = orjson.loads(payload)
        argv = approval.setdefault("accept", state["accept"])
        if argv and approval["seal"] == approval_digest(home, argv):
            return approval
    return None


class Lease(NamedTuple):
    state: State
    row: rows.LeasePayload

    def is_live(self, now: float) -> bool:
        """One that a wrong clock dated days ahead would hold the task for as long, so it counts as expired."""
        return 0 < self.row["until"] / 1000 - now <= self.row["seconds"] + DAY


def _unended(db: sqlite3.Connection, condition: str, *values: object) -> dict[str, Lease]:
    """Each task's last lease, unless it was released or overridden, or the task has changed since.

    It may have expired.
    """
    query = f"""SELECT payload FROM task_local l WHERE op = ?1 AND {condition}
        AND (SELECT status FROM tasks WHERE id = l.task) = 'open'
        AND NOT EXISTS (SELECT 1 FROM task_local WHERE token = l.token AND op IN (?2, ?3))
        AND NOT EXISTS (
            SELECT 1 FROM task_local WHERE task = l.task AND op = ?1 AND (token, clock) > (l.token, l.clock))"""
    found = {}
    for (payload,) in db.execute(query, (rows.LEASE.op, rows.RELEASE.op, rows.OVERRIDE.op, *values)).fetchall():
        row: rows.LeasePayload = orjson.loads(payload)
        if (state := queries.by_id(db, row["task"])) and state["latest"] == row["basis"]:
            found[row["task"]] = Lease(state, row)
    return found


def unended(db: sqlite3.Connection) -> dict[str, Lease]:
    return _unended(db, "task IN (SELECT id FROM tasks WHERE status = 'open')")


def live(db: sqlite3.Connection, task_id: str, now: float) -> Lease | None:
    lease = _unended(db, "task = ?4", task_id).get(task_id)
    return lease if lease and lease.is_live(now) else None


def next_token(db: sqlite3.Connection, now: float) -> int:
    """A token above all earlier ones. It is at least the time in ms, so tokens rise even if local rows were lost."""
    highest: int = db.execute("SELECT coalesce(max(token), 0) FROM task_local").fetchone()[0]
    return max(highest + 1, int(now * 1000))


def ending(db: sqlite3.Connection, task_id: str, token: int) -> tuple[str, rows.LeaseEndPayload] | None:
    """The op and payload of the row that ended this lease, if one did."""
    query = "SELECT op, payload FROM task_local WHERE token = ? AND task = ? AND op IN (?, ?)"
    found = db.execute(query, (token, task_id, rows.RELEASE.op, rows.OVERRIDE.op)).fetchone()
    return (found[0], orjson.loads(found[1])) if found else None


def waits(db: sqlite3.Connection, lease: Lease) -> list[rows.WaitPayload]:
    """The tasks that the lease's holder was refused while holding it, and has not claimed since."""
    query = """SELECT payload FROM task_local w WHERE token = ? AND op = ? AND NOT EXISTS (
        SELECT 1 FROM task_local WHERE task = w.task AND op = ? AND clock > w.clock
            AND json_extract(CAST(payload AS TEXT), '$.holder') = ?)"""
    values = (lease.row["token"], rows.WAIT.op, rows.LEASE.op, lease.row["holder"])
    return [orjson.loads(payload) for (payload,) in db.execute(query, values)]


def require_readable(db: sqlite3.Connection, home: Home) -> None:
    """Raise if a local line cannot be read, since it may be somebody's lease. Call with the write lock held."""
    if os.path.lexists(home.path(LOCAL)):
        os.listdir(home.path(LOCAL))  # a folder that cannot be listed must not pass for an empty one
    damaged = db.execute("SELECT name FROM segments WHERE name GLOB ? AND (damaged OR torn)", (f"{LOCAL}/[0-9]*",))
    if found := damaged.fetchone():
        raise StorageError(
            "leases_unreadable",
            f"{found[0]} has a damaged line, so amem cannot tell who holds which task.",
            "Stop the agents that hold tasks, then run `amem doctor --fix`.",
        )
    for (line,) in db.execute("SELECT line FROM rows WHERE inert AND local"):
        if b'"op":"task.' in line:
            raise StorageError(
                "leases_unreadable",
                "This amem cannot read a local row about tasks, so it cannot tell who holds which.",
                "Upgrade amem.",
            )
