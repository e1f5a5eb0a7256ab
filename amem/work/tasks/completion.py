"""Reporting a task done: compare, run its acceptance command, compare again, and set."""

import sqlite3
from typing import Any, NamedTuple, cast

from amem.errors import RefusedError
from amem.storage import writer_id
from amem.work.tasks import approvals, queries, rows, tables
from amem.work.tasks.desk import Desk, require_project
from amem.work.tasks.fold import State
from amem.work.tasks.rows import label


class Report(NamedTuple):
    token: int
    result: str
    commit: str | None
    allow_secret: bool

    def repeats(self, earlier: dict[str, Any]) -> bool:
        """What is left out is not contradicted."""
        commit = earlier.get("commit", "")
        same_commit = not self.commit or (commit and (commit.startswith(self.commit) or self.commit.startswith(commit)))
        return bool(same_commit) and self.result in ("", earlier.get("result"))


def report_of(desk: Desk, db: sqlite3.Connection, state: State, token: int, *, verified: bool) -> rows.DonePayload:
    """The row by which the holder of a live lease reports, with HEAD if that moved since the claim."""
    lease, head = desk.held(db, state, token).row, desk.head(state)
    holder = lease["holder"]
    row = rows.DonePayload(task=state["id"], seen=state["latest"], token=token, holder=holder, verified=verified)
    if head and head != lease.get("head"):
        row["commit"] = head
    return row


def _require_pass(desk: Desk, approval: rows.ApprovalPayload, seconds: int) -> None:
    from amem.work.tasks import programs

    store, repository = desk.store, desk.projects.repository
    store.index.release()
    folder = approval.get("folder") or (repository.root if repository else desk.projects.cwd)
    ending = programs.run(approval["accept"], folder, store.env, seconds, store.screen)
    if not ending.passed:
        said = f" Its output ended:\n{ending.output}\n" if ending.output else ""
        raise RefusedError(
            "acceptance_timeout" if ending.timed_out else "acceptance_failed",
            f"The acceptance command {ending.what}.{said}",
            "The task is not done. Fix the work, renew the lease if need be, and report it done again.",
        )


def _row_for(desk: Desk, db: sqlite3.Connection, state: State, report: Report) -> tuple[rows.DonePayload, bool] | None:
    """The row that would record the report, and whether it is a repeat. None for a repeat that can change nothing."""
    ours = (rows.DONE.op, writer_id.writer_here(desk.store.home), report.token)
    earlier = [e.payload for e in tables.events(db, state["id"]) if (e.op, e.writer, e.payload.get("token")) == ours]
    for payload in filter(report.repeats, earlier):
        again = cast(rows.DonePayload, {**payload, "seen": state["latest"]})
        return (again, True) if state["status"] == "unverified" else None
    commit = report.commit
    if earlier and state["status"] != "cancelled":
        holder = earlier[0]["holder"]
    else:
        plain = report_of(desk, db, state, report.token, verified=False)
        holder, commit = plain["holder"], commit or plain.get("commit")
    row = rows.DonePayload(task=state["id"], seen=state["latest"], token=report.token, holder=holder, verified=False)
    if report.result:
        row["result"] = report.result
    if commit:
        row["commit"] = commit
    if report.allow_secret:
        row["allow_secret"] = True
    return row, False


def complete(desk: Desk, typed: str, report: Report, seconds: int) -> str:
    """Returns the task's full id."""
    store = desk.store
    state = queries.by_prefix(store.db(), typed)
    task_id = state["id"]
    require_project(state, desk.project_keys())
    with desk.locked() as db:
        state = queries.by_prefix(db, task_id)
        if not (planned := _row_for(desk, db, state, report)):
            return task_id
        row, is_repeat = planned
        draft = store.draft(rows.DONE, row)  # a refusal comes before the command's time is spent
        if not (approval := approvals.find(db, store.home, state)):
            if not is_repeat:
                store.append(draft)
            if state["accept"]:
                store.notify(f"Its command was not run. The person allows that: amem task approve {label(task_id)}")
            return task_id
    _require_pass(desk, approval, seconds)
    with desk.locked() as db:
        state = queries.by_prefix(db, task_id)
        if _row_for(desk, db, state, report):
            # The commit is the one that was checked, even if HEAD has moved since.
            row["verified"], row["seen"] = True, state["latest"]
            store.append(store.draft(rows.DONE, row))
    return task_id
