"""Reporting a task done: compare, run its acceptance command, compare again, and set."""

import sqlite3
from typing import Any, NamedTuple, cast

from amem.home import machine
from amem.tasks import approvals, queries, rows, tables
from amem.tasks.desk import Desk, require_project
from amem.tasks.fold import State
from amem.tasks.rows import label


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


def _row_for(desk: Desk, db: sqlite3.Connection, state: State, report: Report) -> tuple[rows.DonePayload, bool] | None:
    """The row that would record the report, and whether it is a repeat. None for a repeat that can change nothing."""
    ours = (rows.DONE.op, machine.writer_here(desk.store.home), report.token)
    earlier = [e.payload for e in tables.events(db, state["id"]) if (e.op, e.writer, e.payload.get("token")) == ours]
    for payload in filter(report.repeats, earlier):
        again = cast(rows.DonePayload, {**payload, "seen": state["latest"]})
        return (again, True) if state["status"] == "unverified" else None
    commit = report.commit
    if earlier and state["status"] != "cancelled":
        holder = earlier[0]["holder"]
    else:
        lease = desk.held(db, state, report.token).row
        holder, head = lease["holder"], desk.head(state)
        commit = commit or (head if head != lease.get("head") else None)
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

    from amem.tasks import acceptance

    store.index.release()
    repository = desk.projects.repository
    folder = approval.get("folder") or (repository.root if repository else desk.projects.cwd)
    acceptance.require_pass(approval["accept"], folder, store.env, seconds, store.screen.redact)
    with desk.locked() as db:
        state = queries.by_prefix(db, task_id)
        if _row_for(desk, db, state, report):
            # The commit is the one that was checked, even if HEAD has moved since.
            row["verified"], row["seen"] = True, state["latest"]
            store.append(store.draft(rows.DONE, row))
    return task_id
