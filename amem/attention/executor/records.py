"""The executor's reads and writes. Each is an operation of its own, so nothing is held while a program runs."""

from typing import NamedTuple

from amem.attention.delivery import outbox
from amem.attention.routing import queries as events
from amem.base.actor import AUTOMATIC, EXECUTOR
from amem.errors import RefusedError
from amem.knowledge.projects.service import Projects
from amem.storage.index.query import row_by_id
from amem.storage.store import Capability, Draft, Store, operation
from amem.work.tasks import dispatches, leases, operations, programs, queries, rows
from amem.work.tasks.dispatches import Dispatch
from amem.work.tasks.fold import State
from amem.work.tasks.operations import TaskContext
from amem.work.tasks.rows import label

LEASE_SECONDS = 600


class DueTask(NamedTuple):
    state: State
    dispatch: Dispatch


class Result(NamedTuple):
    status: rows.AttemptStatus
    what: str
    output: str = ""


class ExecutorRecords(Capability):
    def __init__(self, store: Store, projects: Projects) -> None:
        super().__init__(store)
        self._context = TaskContext(store, projects)

    @operation
    def due(self) -> list[DueTask]:
        """The tasks that the executor has a step to take on, oldest first.

        This includes a task that is leased to its own unfinished attempt, whose process may have died, and a task that
        the executor reported as unchecked, until the user has been told.
        """
        db, found = self._store.db(), []
        if not (states := dispatches.unfinished_tasks(db)):
            return []
        board = self._context.board()
        for state in states:
            dispatch, lease = dispatches.find(db, self._store.home, state), board.live.get(state["id"])
            if not dispatch or dispatch.handover or state["owner"] != board.writer or board.waits_for(state):
                continue
            if state["status"] == "unverified" and state["verdicts"][0]["by"] != EXECUTOR:
                continue
            if not lease or lease.row["token"] == dispatch.unfinished:
                found.append(DueTask(state, dispatch))
        return found

    @operation
    def event(self, task_id: str) -> dict[str, str]:
        """The event that the task came from, which is the row written after its proposal. Empty once it expired."""
        db = self._store.db()
        proposal = row_by_id(db, task_id)
        later = (row["payload"] for row in events.kept_after(db, proposal["clock"])) if proposal else ()
        return next((event for event in later if event.get("task") == label(task_id)), {})

    @operation
    def begin(self, due: DueTask, folder: str) -> int | None:
        """Claim the task and count the attempt. Returns the lease's token, or None if the task is no longer free."""
        store, task_id = self._store, due.state["id"]
        with self._context.locked():
            if due not in self.due():
                return None
            token = operations.claim(self._context, task_id, EXECUTOR, LEASE_SECONDS, take=False).token or 0
            attempt = rows.AttemptPayload(task=task_id, lease=token, folder=programs.screened(store.screen, folder))
            store.append(store.draft(rows.ATTEMPT, attempt, by=AUTOMATIC))
        return token

    @operation
    def lease_end(self, task_id: str, token: int) -> float:
        """When the lease expires. Fails with `stale_lease` if the task is no longer ours."""
        db = self._store.db()
        return self._context.require_lease(db, queries.by_prefix(db, task_id), token).row["until"] / 1000

    @operation
    def was_overridden(self, task_id: str, token: int) -> bool:
        ending = leases.ending(self._store.db(), task_id, token)
        return ending is not None and ending[0] == rows.OVERRIDE.op

    @operation
    def finish(self, task_id: str, token: int, result: Result) -> None:
        """Record how the attempt ended, and report the task as done or release its lease."""
        store = self._store
        with self._context.locked() as db:
            state, drafts = queries.by_prefix(db, task_id), list[Draft]()
            reports = result.status in ("passed", "unchecked")
            try:
                self._context.require_lease(db, state, token)
            except RefusedError as stale:
                result = Result("failed", stale.message, result.output) if reports else result
                reports = False
            else:
                if reports:
                    done = operations.report_of(self._context, db, state, token, verified=result.status == "passed")
                    drafts.append(store.draft(rows.DONE, done, by=AUTOMATIC))
                else:
                    release = rows.LeaseEndPayload(task=task_id, token=token)
                    drafts.append(store.draft(rows.RELEASE, release, by=AUTOMATIC))
            row = rows.ResultPayload(
                task=task_id, lease=token, status=result.status, what=programs.screened(store.screen, result.what),
                output=result.output,
            )  # fmt: skip
            dispatch = dispatches.find(db, store.home, state)
            # Since the program began, its event may have been purged, or privacy.deny changed.
            if not (dispatch and token in dispatch.attempts) or store.screen.secret_kind(row):
                row["output"] = ""
            store.append(*drafts, store.draft(rows.RESULT, row, by=AUTOMATIC))

    @operation
    def was_notified(self, task_id: str, words: str) -> bool:
        """Whether a message with these words was queued after the task's last step."""
        db = self._store.db()
        last = dispatches.latest_clock(db, task_id)
        return any(outbox.row(db, row_id)["clock"] > last for row_id in outbox.quoting(db, [words]))

    @operation
    def hand_over(self, task_id: str, why: str) -> None:
        store = self._store
        row = rows.HandoverPayload(task=task_id, why=programs.screened(store.screen, why))
        store.append(store.draft(rows.HANDOVER, row, by=AUTOMATIC))
