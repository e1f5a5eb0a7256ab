"""`memory.tasks`: adding, claiming, completing and approving tasks."""

import builtins
from collections.abc import Sequence

from amem.base.actor import PERSON, require_person
from amem.base.arguments import several
from amem.errors import RefusedError, invalid, one_of
from amem.knowledge.notes.queries import question_id
from amem.knowledge.projects.service import Projects
from amem.storage.store import Capability, Store, operation
from amem.work.tasks import holders, inputs, leases, operations, queries, rows
from amem.work.tasks.model import ACCEPT_SECONDS, LEASE_SECONDS, STATUSES, Task
from amem.work.tasks.operations import TaskContext
from amem.work.tasks.rows import label


class Tasks(Capability):
    def __init__(self, store: Store, projects: Projects) -> None:
        super().__init__(store)
        self._projects = projects
        self._context = TaskContext(store, projects)

    def add(
        self,
        title: str,
        *,
        after: str | Sequence[str] = (),
        paths: str | Sequence[str] = (),
        accept: str | Sequence[str] | None = None,
        because: str | None = None,
        allow_secret: bool = False,
    ) -> Task:
        """Add a task.

        Its `accept` command is approved on this machine if the user adds it, and otherwise needs `approve`.
        """
        payload = rows.TaskPayload(title=inputs.text("title", title, required=True))
        if paths:
            payload["paths"] = sorted({inputs.path(self._projects, path) for path in several(paths)})
        if accept is not None:
            payload["accept"] = inputs.argv(accept)
        if allow_secret:
            payload["allow_secret"] = True
        # Two operations, since one that meets a damaged index is run again, and would add the task twice.
        return self.get(self._add(payload, several(after), because))

    @operation
    def _add(self, payload: rows.TaskPayload, after: Sequence[str], because: str | None) -> str:
        store = self._store
        if checkout := self._projects.checkout():
            payload["project"] = checkout.key
        if because is not None:
            payload["because"] = question_id(store.db(), because)
        if after:
            payload["after"] = sorted({queries.by_prefix(store.db(), typed)["id"] for typed in after})
        (task_id,) = store.append(store.draft(rows.ADD, payload))
        if argv := payload.get("accept"):
            operations.warn_of_shell_syntax(store, argv)
            if store.actor == PERSON:
                state = queries.by_prefix(store.db(), task_id)
                store.append(operations.approval(self._context, state, argv, own=True))
            else:
                store.notify(f"Its command runs only once the user approves it: amem task approve {label(task_id)}")
        return task_id

    @operation
    def get(self, id: str) -> Task:
        board = self._context.board()
        state = queries.by_prefix(board.db, id)
        return board.view(state, board.cycles().get(state["id"]))

    @operation
    def list(self, *, status: str | None = None, all_projects: bool = False) -> builtins.list[Task]:
        """List tasks, oldest first. `status` may be `all`. Without it, done and cancelled tasks are left out."""
        if status is not None:
            one_of("task status", status, (*STATUSES, "all"))
        keys, board = self._context.project_keys(), self._context.board()
        cycles = board.cycles()
        finished_too = status in ("all", "done", "cancelled")
        states = queries.select(
            board.db, "1" if finished_too else "status IN ('proposed', 'open', 'unverified', 'conflict')"
        )
        tasks = (board.view(s, cycles.get(s["id"])) for s in states if all_projects or s["project"] in keys)
        return [task for task in tasks if status in (None, "all", task.status)]

    @operation
    def claim(
        self,
        id: str | None = None,
        *,
        holder: str = "",
        ttl: int = LEASE_SECONDS,
        take: bool = False,
        session: str | None = None,
    ) -> Task:
        """Lease this task, or the oldest that is free, for `ttl` seconds. `take` moves it from another machine.

        `session` is the id that the holder's hooks get, which then do not warn it of its own paths. By default it is
        that of the agent's shell. If it is empty, the holder is known by its process.
        """
        holder = inputs.text("holder", holder) or self._store.actor
        return operations.claim(self._context, id, holder, inputs.seconds("lease", ttl), take=take, session=session)

    @operation
    def renew(self, id: str, *, token: int, ttl: int | None = None) -> Task:
        """Extend the lease to `ttl` seconds from now, by default its previous length. The token stays the same."""
        store, task_id = self._store, self._full_id(id)
        with self._context.locked() as db:
            row = self._context.require_lease(db, queries.by_prefix(db, task_id), inputs.token(token)).row
            row["seconds"] = row["seconds"] if ttl is None else inputs.seconds("lease", ttl)
            row["until"] = int((store.now() + row["seconds"]) * 1000)
            store.append(store.draft(rows.LEASE, row))
            return self.get(task_id)

    @operation
    def release(self, id: str, *, token: int) -> Task:
        """Give the task back. Repeating this is harmless."""
        store, task_id = self._store, self._full_id(id)
        ending = rows.LeaseEndPayload(task=task_id, token=inputs.token(token))
        with self._context.locked() as db:
            if leases.ending(db, task_id, token) != (rows.RELEASE.op, ending):
                self._context.require_lease(db, queries.by_prefix(db, task_id), token)
                store.append(store.draft(rows.RELEASE, ending))
                holders.forget(store.home, token)
            return self.get(task_id)

    @operation
    def override(self, id: str, *, why: str = "") -> Task:
        """End somebody's lease without their token. The log records who did, and why."""
        store, task_id = self._store, self._full_id(id)
        with self._context.locked() as db:
            if not (lease := leases.live(db, task_id, store.now())):
                raise RefusedError("not_claimed", f"Nobody holds {label(task_id)}.", "See `amem task list`.")
            ending = rows.LeaseEndPayload(task=task_id, token=lease.row["token"])
            if why := inputs.text("reason", why):
                ending["why"] = why
            store.append(store.draft(rows.OVERRIDE, ending))
            holders.forget(store.home, lease.row["token"])
            return self.get(task_id)

    @operation
    def done(
        self,
        id: str,
        *,
        token: int,
        result: str = "",
        commit: str | None = None,
        timeout: int = ACCEPT_SECONDS,
        allow_secret: bool = False,
    ) -> Task:
        """Report the work finished.

        The task becomes `done` if its approved command passes, `unverified` if it has none, and `conflict` if another
        outcome disagrees.
        """
        commit = None if commit is None else inputs.commit(commit)
        report = operations.Report(inputs.token(token), inputs.text("result", result), commit, allow_secret)
        task_id = operations.complete(self._context, id, report, inputs.seconds("time limit", timeout))
        holders.forget(self._store.home, token)
        return self.get(task_id)

    @operation
    def cancel(self, id: str) -> Task:
        """Cancel the task, which ends any lease on it. Only the user may cancel a proposed or reported task."""
        store, task_id = self._store, self._full_id(id)
        with store.writing():
            state = queries.by_prefix(store.db(), task_id)
            if state["status"] == "done":
                raise RefusedError("not_open", f"{label(task_id)} is done.", "Add a task that reverses it.")
            if state["status"] != "cancelled":
                if state["status"] != "open":
                    which = "is proposed" if state["status"] == "proposed" else "was reported done"
                    require_person(store.actor, f"cancel a task that {which}")
                lease = leases.live(store.db(), task_id, store.now())
                store.append(store.draft(rows.CANCEL, rows.TaskMarkPayload(task=task_id, seen=state["latest"])))
                if lease:
                    holders.forget(store.home, lease.row["token"])
        return self.get(task_id)

    @operation
    def approve(self, id: str, accept: str | Sequence[str] | None = None, *, allow_secret: bool = False) -> Task:
        """Open a proposed task, or let a task's acceptance command run on this machine.

        `accept` gives a proposed task its command. For any other task it replaces the command, on this machine alone.
        """
        require_person(self._store.actor, "approve a task")
        task_id = self._full_id(id)
        argv = None if accept is None else inputs.argv(accept)
        operations.approve(self._context, task_id, argv, allow_secret=allow_secret)
        return self.get(task_id)

    @operation
    def retry(self, id: str) -> Task:
        """Give the executor a fresh count of attempts at a task that it handed over."""
        require_person(self._store.actor, "have a task tried again")
        task_id = self._full_id(id)
        operations.retry(self._context, task_id)
        return self.get(task_id)

    @operation
    def accept(self, id: str, *, outcome: str | None = None) -> Task:
        """Make an unverified or handed-over task done, or settle a conflict for one `outcome`."""
        store = self._store
        require_person(store.actor, "accept a task")
        task_id = self._full_id(id)
        with store.writing():
            state = queries.by_prefix(store.db(), task_id)
            if outcome is None and self._context.board().handover(state):
                report = rows.DonePayload(task=task_id, seen=state["latest"], token=0, holder=PERSON, verified=False)
                store.append(store.draft(rows.DONE, report))
                state = queries.by_prefix(store.db(), task_id)
            if state["status"] in ("proposed", "open", "cancelled"):
                message = f"{label(task_id)} is {state['status']}, so there is nothing to accept."
                raise RefusedError("not_reported", message, "See `amem task list`.")
            reported = [verdict["id"] for verdict in state["verdicts"] if verdict["status"] != "cancelled"]
            chosen = [row_id for row_id in reported if row_id.startswith((outcome or "").lower())]
            if len(chosen) != 1:
                hint = f"Give --outcome with one of: {', '.join(row_id[:8] for row_id in reported)}."
                raise invalid(f"That does not say which outcome of {label(task_id)} stands.", hint)
            if state["status"] != "done":
                ruling = rows.AcceptPayload(task=task_id, seen=state["latest"], keep=chosen[0])
                store.append(store.draft(rows.ACCEPT, ruling))
        return self.get(task_id)

    def _full_id(self, typed: str) -> str:
        return queries.by_prefix(self._store.db(), typed)["id"]
