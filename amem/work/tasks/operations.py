"""The steps behind approving, retrying, claiming and completing a task, shared by the service and the executor."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, cast

from amem.base import times
from amem.base.actor import AUTOMATIC, EXECUTOR
from amem.errors import NotFoundError, RefusedError, invalid
from amem.knowledge.projects.service import Projects
from amem.storage import writer_id
from amem.storage.store import Draft, Store
from amem.work.tasks import dispatches, holders, inputs, leases, queries, rows, tables
from amem.work.tasks.board import Board
from amem.work.tasks.fold import State
from amem.work.tasks.model import Task
from amem.work.tasks.rows import label


class TaskContext:
    """What every task operation needs: the store and its write lock, the current checkout, and lease checks."""

    def __init__(self, store: Store, projects: Projects) -> None:
        self.store = store
        self.projects = projects

    def board(self) -> Board:
        store = self.store
        return Board(store.db(), store.home, writer_id.writer_here(store.home), store.now())

    @contextmanager
    def locked(self) -> Iterator[sqlite3.Connection]:
        """Take the write lock, and yield the index after checking that every lease is readable."""
        with self.store.writing():
            db = self.store.db()
            leases.require_readable(db, self.store.home)
            yield db

    def project_keys(self) -> list[str]:
        """The projects whose tasks are worked on here. A task without one is worked on anywhere."""
        return ["", *self.projects.keys_here()]

    def head(self, state: State) -> str | None:
        repository = self.projects.repository if state["project"] else None
        if repository and repository.uses_reftable:
            from amem.base.git import command

            return command.ask(repository.root, self.store.env, "rev-parse", "--verify", "--quiet", "HEAD")
        return repository.commit() if repository else None

    def require_lease(self, db: sqlite3.Connection, state: State, token: int) -> leases.Lease:
        lease = leases.live(db, state["id"], self.store.now())
        if lease and lease.row["token"] == token:
            return lease
        if ended := leases.ending(db, state["id"], token):
            cause = "it was overridden" if ended[0] == rows.OVERRIDE.op else "it was released"
            cause += f" ({ended[1]['why']})" if "why" in ended[1] else ""
        elif state["status"] != "open":
            cause = f"its status is {state['status']}"
        else:
            cause = f"{lease.row['holder']} holds it with another" if lease else "the lease ran out, or the task moved"
        raise RefusedError(
            "stale_lease",
            f"Token {token} does not hold {label(state['id'])}: {cause}.",
            "Stop work on it. If it is still open, claim it again.",
        )


def require_project(state: State, keys: list[str]) -> None:
    if state["project"] not in keys:
        raise RefusedError(
            "wrong_project",
            f"{label(state['id'])} belongs to {state['project']}.",
            "Run this in a checkout of that project.",
        )


def warn_of_shell_syntax(store: Store, argv: list[str]) -> None:
    if word := inputs.shell_syntax(argv):
        store.notify(f"The command runs without a shell, so {word} is a plain argument. To use a shell: sh -c '...'")


def approval(context: TaskContext, state: State, argv: list[str], *, own: bool, allow_secret: bool = False) -> Draft:
    """Draft the row that approves `argv`. `own` says that the task's synced row already holds this argv."""
    payload = rows.ApprovalPayload(task=state["id"], seal=leases.approval_digest(context.store.home, argv))
    if not state["project"]:
        payload["folder"] = context.projects.cwd
    if not own:
        payload["accept"] = argv
        if allow_secret:
            payload["allow_secret"] = True
    return context.store.draft(rows.APPROVE, payload)


def _open_proposal(context: TaskContext, state: State, argv: list[str] | None, allow_secret: bool) -> None:
    store = context.store
    payload = rows.TaskPayload(title=state["title"], task=state["id"])
    if state["project"]:
        payload["project"] = state["project"]
    if argv:
        payload["accept"] = argv
    if allow_secret:
        payload["allow_secret"] = True
    # The local rows come first: should the last write be lost, the task is still a proposal.
    local = [approval(context, state, argv, own=True)] if argv else []
    if dispatches.was_proposed_here(store.db(), state):
        local.append(store.draft(rows.DISPATCH, dispatches.permission(store.home, state)))
    store.append(*local, store.draft(rows.ADD, payload))


def approve(context: TaskContext, task_id: str, argv: list[str] | None, *, allow_secret: bool = False) -> None:
    store, name = context.store, label(task_id)
    with store.writing():
        state = queries.by_prefix(store.db(), task_id)
        if state["status"] == "proposed":
            _open_proposal(context, state, argv, allow_secret)
        elif argv and state["status"] in ("done", "cancelled"):
            raise RefusedError("not_open", f"{name} is {state['status']}.", "Add a new task with that command.")
        else:
            standing = leases.find_approval(store.db(), store.home, state)
            if not (command := argv or (standing["accept"] if standing else state["accept"])):
                hint = "Give one with --accept. Or once it is reported done, `amem task accept` finishes it."
                raise invalid(f"{name} has no acceptance command.", hint)
            store.append(approval(context, state, command, own=command == state["accept"], allow_secret=allow_secret))
    if argv:
        warn_of_shell_syntax(store, argv)


def retry(context: TaskContext, task_id: str) -> None:
    store = context.store
    with store.writing():
        board = context.board()
        state = queries.by_prefix(board.db, task_id)
        if not board.handover(state):
            message = f"{label(task_id)} is not an open task that the executor gave up on."
            raise RefusedError("not_handed_over", message, f"See `amem task show {label(task_id)}`.")
        store.append(store.draft(rows.DISPATCH, dispatches.permission(store.home, state)))


_TRY_ANOTHER = "Claim another task, or try again later."


def _claim_refusal(board: Board, state: State, *, take: bool) -> RefusedError | None:
    name = label(state["id"])
    if state["status"] == "proposed":
        return RefusedError("not_open", f"{name} waits for approval.", f"The user can run `amem task approve {name}`.")
    if state["status"] != "open":
        return RefusedError("not_open", f"The status of {name} is {state['status']}.", "Claim another task.")
    if lease := board.live.get(state["id"]):
        message = (
            f"{lease.row['holder']} holds {name} until {times.local_clock(times.stamp(lease.row['until'] / 1000))}."
        )
        return RefusedError("already_claimed", message, f"{_TRY_ANOTHER} If they are gone: `amem task override`.")
    if state["owner"] != board.writer and not take:
        hint = "If no agent works on it there, claim it with --take."
        return RefusedError("other_machine", f"{name} belongs to another machine.", hint)
    if before := board.unfinished_before(state):
        other = queries.by_id(board.db, before[0])
        status = other["status"] if other else "not synced here yet"
        hint = "Cancel it too, or add it anew without that." if status == "cancelled" else _TRY_ANOTHER
        return RefusedError("blocked", f"{name} comes after {label(before[0])} ({status}).", hint)
    for lease in board.overlapping(state, board.live):
        message = f"The paths of {name} overlap those of {label(lease.state['id'])}, held by {lease.row['holder']}."
        return RefusedError("paths_leased", message, _TRY_ANOTHER)
    return None


def _nothing_free() -> NotFoundError:
    return NotFoundError("no_task", "No task here is free to claim.", "`amem task list` shows what each waits for.")


def _first_free(board: Board, keys: list[str], *, take: bool) -> State:
    """The oldest task that can be claimed, preferring this machine's own tasks."""
    for taking in (False, True) if take else (False,):
        for state in queries.select(board.db, "status = 'open'"):
            if state["project"] in keys and not (_claim_refusal(board, state, take=taking) or board.handover(state)):
                return state
    raise _nothing_free()


def _record_wait(context: TaskContext, board: Board, state: State, holder: str) -> None:
    """Record that `holder` was refused this task, so that wait cycles can be found.

    Only the holder of a lease can be part of a cycle. Repeated requests write one row for each renewal.
    """
    drafts = []
    for lease in board.live.values():
        wait = rows.WaitPayload(task=state["id"], token=lease.row["token"], until=lease.row["until"])
        if lease.row["holder"] == holder and wait not in leases.waits(board.db, lease):
            drafts.append(context.store.draft(rows.WAIT, wait))
    if drafts:
        context.store.append(*drafts)


def claim(
    context: TaskContext, typed: str | None, holder: str, seconds: int, *, take: bool, session: str | None = None
) -> Task:
    store, keys = context.store, context.project_keys()
    store.screen.check({"holder": holder})
    if typed is not None:
        require_project(queries.by_prefix(store.db(), typed), keys)
    elif not store.home.started:
        raise _nothing_free()
    with context.locked():
        board = context.board()
        state = _first_free(board, keys, take=take) if typed is None else queries.by_prefix(board.db, typed)
        if refusal := _claim_refusal(board, state, take=take):
            if refusal.code in ("already_claimed", "blocked", "paths_leased"):
                _record_wait(context, board, state, holder)
            raise refusal
        lease = rows.LeasePayload(
            task=state["id"],
            token=leases.next_token(board.db, board.now),
            holder=holder,
            until=int((board.now + seconds) * 1000),
            seconds=seconds,
            basis=state["latest"],
        )
        if head := context.head(state):
            lease["head"] = head
        # Expired leases on these paths are ended for good, or a clock set back would revive them.
        lapsed = [
            rows.LeaseEndPayload(task=old.row["task"], token=old.row["token"], why="expired")
            for old in board.overlapping(state, board.unended)
        ]
        board.live[state["id"]] = leases.Lease(state, lease)
        task = board.view(state)
        if task.elsewhere:
            moved = rows.TaskMarkPayload(task=state["id"], seen=state["latest"])
            store.append(store.draft(rows.TAKE, moved))
            lease["basis"] = queries.by_prefix(store.db(), state["id"])["latest"]
            task.elsewhere = False
        endings = [store.draft(rows.RELEASE, ending, by=AUTOMATIC) for ending in lapsed]
        store.append(*endings, store.draft(rows.LEASE, lease))
        by = EXECUTOR if holder == EXECUTOR else store.actor
        holders.record(store.home, lease["token"], by, session, store.env)
    return task


class Report(NamedTuple):
    token: int
    result: str
    commit: str | None
    allow_secret: bool

    def repeats(self, earlier: dict[str, Any]) -> bool:
        """Whether this report repeats an earlier one. A result or commit that it omits counts as the same."""
        commit = earlier.get("commit", "")
        same_commit = not self.commit or (commit and (commit.startswith(self.commit) or self.commit.startswith(commit)))
        return bool(same_commit) and self.result in ("", earlier.get("result"))


def report_of(
    context: TaskContext, db: sqlite3.Connection, state: State, token: int, *, verified: bool
) -> rows.DonePayload:
    """The `task.done` payload for the holder of a live lease. It records HEAD if that moved since the claim."""
    lease, head = context.require_lease(db, state, token).row, context.head(state)
    holder = lease["holder"]
    row = rows.DonePayload(task=state["id"], seen=state["latest"], token=token, holder=holder, verified=verified)
    if head and head != lease.get("head"):
        row["commit"] = head
    return row


def _require_pass(context: TaskContext, approval: rows.ApprovalPayload, seconds: int) -> None:
    from amem.work.tasks import programs

    store, repository = context.store, context.projects.repository
    store.index.release()
    folder = approval.get("folder") or (repository.root if repository else context.projects.cwd)
    ending = programs.run(approval["accept"], folder, store.env, seconds, store.screen)
    if not ending.passed:
        said = f" Its output ended:\n{ending.output}\n" if ending.output else ""
        raise RefusedError(
            "acceptance_timeout" if ending.timed_out else "acceptance_failed",
            f"The acceptance command {ending.what}.{said}",
            "The task is not done. Fix the work, renew the lease if need be, and report it done again.",
        )


def _row_for(
    context: TaskContext, db: sqlite3.Connection, state: State, report: Report
) -> tuple[rows.DonePayload, bool] | None:
    """The row that would record the report, and whether it is a repeat. None for a repeat that can change nothing."""
    ours = (rows.DONE.op, writer_id.writer_here(context.store.home), report.token)
    earlier = [e.payload for e in tables.events(db, state["id"]) if (e.op, e.writer, e.payload.get("token")) == ours]
    for payload in filter(report.repeats, earlier):
        again = cast(rows.DonePayload, {**payload, "seen": state["latest"]})
        return (again, True) if state["status"] == "unverified" else None
    commit = report.commit
    if earlier and state["status"] != "cancelled":
        holder = earlier[0]["holder"]
    else:
        plain = report_of(context, db, state, report.token, verified=False)
        holder, commit = plain["holder"], commit or plain.get("commit")
    row = rows.DonePayload(task=state["id"], seen=state["latest"], token=report.token, holder=holder, verified=False)
    if report.result:
        row["result"] = report.result
    if commit:
        row["commit"] = commit
    if report.allow_secret:
        row["allow_secret"] = True
    return row, False


def complete(context: TaskContext, typed: str, report: Report, seconds: int) -> str:
    """Report a task done, and return its full id.

    The acceptance command runs without the write lock, so the lease is checked both before and after it.
    """
    store = context.store
    state = queries.by_prefix(store.db(), typed)
    task_id = state["id"]
    require_project(state, context.project_keys())
    with context.locked() as db:
        state = queries.by_prefix(db, task_id)
        if not (planned := _row_for(context, db, state, report)):
            return task_id
        row, is_repeat = planned
        draft = store.draft(rows.DONE, row)  # a refusal comes before the command's time is spent
        if not (approval := leases.find_approval(db, store.home, state)):
            if not is_repeat:
                store.append(draft)
            if state["accept"]:
                store.notify(f"Its command was not run. The user can approve it: amem task approve {label(task_id)}")
            return task_id
    _require_pass(context, approval, seconds)
    with context.locked() as db:
        state = queries.by_prefix(db, task_id)
        if _row_for(context, db, state, report):
            # The commit is the one that was checked, even if HEAD has moved since.
            row["verified"], row["seen"] = True, state["latest"]
            store.append(store.draft(rows.DONE, row))
    return task_id
