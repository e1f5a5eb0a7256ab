"""A task as callers see it."""

from dataclasses import dataclass

STATUSES = ("proposed", "open", "claimed", "unverified", "conflict", "done", "cancelled")
LEASE_SECONDS = 1800
ACCEPT_SECONDS = 600


@dataclass
class TaskOutcome:
    """One report of how a task ended."""

    id: str
    status: str
    by: str
    at: str
    result: str | None
    commit: str | None


@dataclass
class Attempt:
    """One run of the executor on this machine."""

    number: int
    at: str
    folder: str
    # running, passed, unchecked (it exited with 0, but there is no acceptance command), failed, interrupted, or
    # stopped (which does not use up an attempt).
    status: str
    what: str
    # The end of what the programs wrote, without secrets.
    output: str


@dataclass
class Task:
    """A task with its lease, approval and attempts on this machine."""

    id: str
    title: str
    status: str
    project: str | None
    at: str
    by: str
    after: list[str]
    paths: list[str]
    # The acceptance command, and whether it may run on this machine.
    accept: list[str]
    approved: bool
    because: str | None
    # Whether the task belongs to another machine, so a claim needs `take`.
    elsewhere: bool
    holder: str | None
    token: int | None
    expires: str | None
    # The unfinished tasks that it comes after, and the claimed ones whose paths overlap its own.
    waits_for: list[str]
    # The tasks of the wait cycle that it is in, each waiting for the next.
    cycle: list[str]
    commit: str | None
    # More than one outcome means a conflict.
    outcomes: list[TaskOutcome]
    # True if the task is proposed, unverified, in conflict or handed over, or its command awaits approval here.
    needs_person: bool
    # Whether the user gave the task to this machine's executor.
    dispatched: bool
    attempts: list[Attempt]
    # Why the executor left it to the user, who may retry, accept or cancel it.
    handover: str | None
