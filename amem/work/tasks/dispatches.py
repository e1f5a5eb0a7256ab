"""This machine's record of a task that the user gave to the executor: the permission, attempts and handover."""

import sqlite3
from typing import NamedTuple

import orjson

from amem.base import times
from amem.base.home import Home
from amem.work.tasks import leases, queries, rows
from amem.work.tasks.fold import State
from amem.work.tasks.model import Attempt


class Dispatch(NamedTuple):
    # Keyed by lease token, oldest first. An attempt whose result was never written is `interrupted`.
    attempts: dict[int, Attempt]
    # How many attempts count against the limit since the user last approved or retried the task.
    used: int
    # The token of the latest attempt, if it has no result.
    unfinished: int | None
    # Why the executor handed the task over to the user.
    handover: str | None


def permission(home: Home, state: State) -> rows.DispatchPayload:
    """The payload that lets the executor run a task.

    It is tied to this home and to the title and project that the user read, so no synced row can change what runs.
    """
    return rows.DispatchPayload(task=state["id"], seal=leases.approval_digest(home, [state["title"], state["project"]]))


def was_proposed_here(db: sqlite3.Connection, state: State) -> bool:
    """Whether the task was proposed by this machine's routing, and not by a synced row that imitates a proposal."""
    query = """SELECT count(*), min(r.local) FROM task_events e CROSS JOIN rows r ON r.id = e.id
        WHERE e.task = ? AND e.op = ?"""
    return tuple(db.execute(query, (state["id"], rows.ADD.op)).fetchone()) == (1, 1)


def scratch(home: Home, task_id: str) -> str:
    """Where a task without a project is worked on."""
    return home.path("scratch", task_id[:12])


def attempt_rows(db: sqlite3.Connection, task_id: str) -> set[str]:
    query = "SELECT id FROM task_local WHERE task = ? AND op IN (?, ?)"
    return {row_id for (row_id,) in db.execute(query, (task_id, rows.ATTEMPT.op, rows.RESULT.op))}


def unfinished_tasks(db: sqlite3.Connection) -> list[State]:
    """The open or unverified tasks that were ever given to this machine's executor, oldest first."""
    given = "status IN ('open', 'unverified') AND EXISTS (SELECT 1 FROM task_local WHERE task = tasks.id AND op = ?)"
    return list(queries.select(db, given, rows.DISPATCH.op))


def latest_clock(db: sqlite3.Connection, task_id: str) -> int:
    """The clock of the latest local row about the task."""
    clock: int = db.execute("SELECT max(clock) FROM task_local WHERE task = ?", (task_id,)).fetchone()[0]
    return clock


def find(db: sqlite3.Connection, home: Home, state: State) -> Dispatch | None:
    """The task's dispatch record, or None unless the user gave the task to this machine's executor."""
    query = "SELECT op, at, payload FROM task_local WHERE task = ? AND op GLOB 'dispatch*' ORDER BY clock"
    attempts: dict[int, Attempt] = {}
    counted: set[int] = set()
    allowed, unfinished, handover = False, None, None
    for op, at, line in db.execute(query, (state["id"],)).fetchall():
        row = orjson.loads(line)
        if op == rows.DISPATCH.op:
            allowed, counted, handover = row["seal"] == permission(home, state)["seal"], set(), None
        elif op == rows.ATTEMPT.op:
            unfinished = row["lease"]
            attempts[unfinished] = Attempt(len(attempts) + 1, times.stamp(at), row["folder"], "interrupted", "", "")
            counted.add(unfinished)
        elif op == rows.HANDOVER.op:
            handover = row["why"]
        elif attempt := attempts.get(row["lease"]):
            attempt.status, attempt.what, attempt.output = row["status"], row["what"], row["output"]
            unfinished = None
            if attempt.status == "stopped":
                counted.discard(row["lease"])
    return Dispatch(attempts, len(counted), unfinished, handover) if allowed else None
