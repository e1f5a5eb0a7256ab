"""The rows about tasks."""

import sqlite3
from collections.abc import Mapping
from typing import Any, Literal, NotRequired, TypedDict

from amem.storage.log.rowtypes import RowType

PREFIX = "T-"
TASKS_SINCE = "0.1.0"
AttemptStatus = Literal["passed", "unchecked", "failed", "stopped", "interrupted"]


class TaskPayload(TypedDict):
    """A new task, whose id is the row's. It is claimed on its writer's machine."""

    title: str
    project: NotRequired[str]
    after: NotRequired[list[str]]
    paths: NotRequired[list[str]]
    # An argv. It is only a proposal until a local row approves it.
    accept: NotRequired[list[str]]
    because: NotRequired[str]
    # A proposal is a local row. Approving it writes a synced one, which names it in `task` and keeps its id.
    proposed: NotRequired[bool]
    task: NotRequired[str]
    allow_secret: NotRequired[bool]


class TaskMarkPayload(TypedDict):
    task: str
    seen: list[str]


class DonePayload(TaskMarkPayload):
    token: int
    holder: str
    # The acceptance command ran and passed.
    verified: bool
    result: NotRequired[str]
    commit: NotRequired[str]
    allow_secret: NotRequired[bool]


class AcceptPayload(TaskMarkPayload):
    """The user accepts the `task.done` row that `keep` names."""

    keep: str


class LeasePayload(TypedDict):
    """A claim of a task or, if the token is already known, a renewal."""

    task: str
    token: int
    holder: str
    # In Unix milliseconds.
    until: int
    seconds: int
    # The task's latest rows at the claim. Any later one ends the lease.
    basis: list[str]
    head: NotRequired[str]


class LeaseEndPayload(TypedDict):
    task: str
    token: int
    why: NotRequired[str]


class WaitPayload(TypedDict):
    """The holder of the lease `token` was refused `task`."""

    task: str
    token: int
    # When that lease was due to end.
    until: int


class ApprovalPayload(TypedDict):
    task: str
    # A digest of the argv and of where this home is.
    seal: str
    # Where the command of a task without a project runs.
    folder: NotRequired[str]
    # The command, where the user gave one that is not the task's own. It holds on this machine alone.
    accept: NotRequired[list[str]]
    allow_secret: NotRequired[bool]


class DispatchPayload(TypedDict):
    """The user lets the executor run the task, with a fresh count of attempts."""

    task: str
    # A digest of its title and project, and of where this home is.
    seal: str


class AttemptPayload(TypedDict):
    """Written before the executor starts."""

    task: str
    # The token of the lease that it runs under.
    lease: int
    folder: str


class ResultPayload(TypedDict):
    task: str
    lease: int
    status: AttemptStatus
    what: str
    output: str


class HandoverPayload(TypedDict):
    """The executor leaves the task to the user."""

    task: str
    why: str


def _floor(_: object) -> str:
    return TASKS_SINCE


def _defining_rows(db: sqlite3.Connection, payload: Mapping[str, Any]) -> list[str]:
    """A task that was approved, or that a change of direction added, has an id that no synced row has."""
    query = "SELECT id FROM task_events WHERE task = ? AND op = ? ORDER BY clock DESC"
    return [row_id for (row_id,) in db.execute(query, (payload["task"], ADD.op))]


ADD = RowType("task", TaskPayload, floor=_floor)
TAKE = RowType("task.take", TaskMarkPayload, floor=_floor, subjects=_defining_rows)
DONE = RowType("task.done", DonePayload, floor=_floor, subjects=_defining_rows)
ACCEPT = RowType("task.accept", AcceptPayload, floor=_floor, subjects=_defining_rows)
CANCEL = RowType("task.cancel", TaskMarkPayload, floor=_floor, subjects=_defining_rows)
# Leases are not stored with activity rows: a damaged line in their folder stops all claims, and activity is frequent.
LEASE = RowType("task.lease", LeasePayload, floor=_floor, subjects=_defining_rows, quiet=True)
RELEASE = RowType("task.release", LeaseEndPayload, floor=_floor, subjects=_defining_rows, quiet=True)
OVERRIDE = RowType("task.override", LeaseEndPayload, floor=_floor, subjects=_defining_rows, quiet=True)
WAIT = RowType("task.wait", WaitPayload, floor=_floor, subjects=_defining_rows, quiet=True)
APPROVE = RowType("task.approve", ApprovalPayload, floor=_floor, subjects=_defining_rows, quiet=True)
# Not under "task.", since an amem that meets an unknown local row there stops granting leases.
DISPATCH = RowType("dispatch", DispatchPayload, floor=_floor, subjects=_defining_rows, quiet=True)
ATTEMPT = RowType("dispatch.attempt", AttemptPayload, floor=_floor, subjects=_defining_rows, quiet=True)
RESULT = RowType("dispatch.result", ResultPayload, floor=_floor, subjects=_defining_rows, quiet=True)
HANDOVER = RowType("dispatch.handover", HandoverPayload, floor=_floor, subjects=_defining_rows, quiet=True)


def label(task_id: str) -> str:
    return PREFIX + task_id[:8]
