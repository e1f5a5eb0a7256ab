"""`memory.executor`: running approved tasks, and handing them to the user when that fails."""

import threading
from typing import TYPE_CHECKING

from amem.attention.delivery.service import Delivery
from amem.attention.executor.attempt import Attempt
from amem.attention.executor.records import DueTask, ExecutorRecords, Result
from amem.attention.executor.settings import ATTEMPTS, COMMAND, KIND
from amem.base import files
from amem.base.locks import Lock
from amem.base.privacy.display import clip, count, one_line
from amem.errors import InputError, RefusedError
from amem.knowledge.projects.service import Projects
from amem.storage.store import Capability, Store, operation
from amem.work.tasks import dispatches
from amem.work.tasks.model import Task
from amem.work.tasks.service import Tasks

if TYPE_CHECKING:
    from amem.attention.executor.openclaw import OpenClaw

_TOPIC = "amem.task"
_TITLE_BYTES = 200
_REPORTED_ATTEMPTS = 5
_REPORTED_OUTPUT = 400


def _what_was_tried(task: Task) -> str:
    lines = [f"Attempt {attempt.number}: {attempt.what}" for attempt in task.attempts[-_REPORTED_ATTEMPTS:]]
    if task.attempts and (output := task.attempts[-1].output):
        lines.append(f"The last output ended:\n{output[-_REPORTED_OUTPUT:]}")
    return "\n".join([*lines, f"See `amem task show {task.id}`."])


def _why_not_due(task: Task) -> RefusedError:
    if task.status == "proposed":
        cause, hint = "waits for approval", f"You can run `amem task approve {task.id}`."
    elif not task.dispatched:
        cause, hint = "is not a dispatch task that was approved on this machine", "Claim it with `amem task claim`."
    elif task.handover:
        cause, hint = "has been handed over to you", f"You can run `amem task retry {task.id}`."
    else:
        cause, hint = "belongs to another machine" if task.elsewhere else f"is {task.status}", "See `amem task list`."
    return RefusedError("not_due", f"{task.id} {cause}.", hint)


class Executor(Capability):
    def __init__(self, store: Store, projects: Projects, tasks: Tasks, delivery: Delivery) -> None:
        super().__init__(store)
        self._projects = projects
        self._tasks = tasks
        self._delivery = delivery
        self._records = ExecutorRecords(store, projects)

    def run_due(self, stop: threading.Event | None = None) -> list[Task]:
        """Work on each due task in turn, until it is done or handed over to the user. Returns those tasks.

        Does nothing if no executor is configured, or while another process runs tasks in this home. Setting `stop` ends
        the running program within a second, and that attempt is not counted.
        """
        has_work = self._due("") or ((openclaw := self._openclaw()) and openclaw.has_files())
        return (self._run_locked("", stop or threading.Event()) or []) if has_work else []

    def run(self, id: str | None = None) -> list[Task]:
        """Like `run_due`, for all tasks or for one, but it fails with the reason where nothing can run."""
        if not self._is_configured():
            hint = 'You can set one: amem config set executor.command "claude -p {prompt}"'
            raise RefusedError("no_executor", "No executor is configured, so nothing runs.", hint)
        task = None if id is None else self._tasks.get(id)
        prefix = task.id.removeprefix("T-") if task else ""
        if not self._due(prefix):
            if task:
                raise _why_not_due(task)
            return self.run_due()  # OpenClaw's files may still need tidying
        if (worked := self._run_locked(prefix, threading.Event())) is None:
            hint = "It takes each task that is due in turn. Follow it with `amem task list`."
            raise RefusedError("executor_busy", "Another amem is running tasks in this home.", hint)
        return worked

    @operation
    def _is_configured(self) -> bool:
        return self._store.settings[KIND] == "openclaw" or bool(self._store.settings[COMMAND].strip())

    @operation
    def _openclaw(self) -> "OpenClaw | None":
        if self._store.settings[KIND] != "openclaw":
            return None
        from amem.attention.executor.openclaw import OpenClaw  # it loads pydantic

        return OpenClaw(self._store)

    def _tidy(self) -> None:
        if openclaw := self._openclaw():
            openclaw.tidy(self._due(""))

    def _due(self, prefix: str) -> list[DueTask]:
        due = self._records.due() if self._is_configured() else []
        return [one for one in due if one.state["id"].startswith(prefix)]

    def _run_locked(self, prefix: str, stop: threading.Event) -> list[Task] | None:
        """Run the due tasks under the executor's lock. Returns None if another process holds it."""
        lock = Lock(self._store.home.lock("executor"), wait=0)
        if not lock.acquire():
            return None
        worked: dict[str, None] = {}
        try:
            self._tidy()
            while not stop.is_set() and (due := self._due(prefix)):
                worked[due[0].state["id"]] = None
                self._advance(due[0], stop)
                self._tidy()
        finally:
            lock.release()
        return [*map(self._tasks.get, worked)]

    def _advance(self, due: DueTask, stop: threading.Event) -> None:
        """Take the task's next step. Each step is chosen from the log, so a crash between steps is harmless."""
        (state, dispatch), openclaw = due, self._openclaw()
        task_id, last = state["id"], next(reversed(dispatch.attempts), None)
        if state["status"] == "unverified":
            self._hand_over(task_id, "the executor has finished, and no command checks its work")
        elif dispatch.unfinished is not None:  # we have the lock, so its runner is dead
            result = Result("interrupted", "amem ended while it ran.")
            if openclaw and openclaw.is_awaited(due):
                result = Result("stopped", "amem ended while OpenClaw had the task, so this attempt does not count.")
            self._records.finish(task_id, dispatch.unfinished, result)
        elif dispatch.used and last and self._records.was_overridden(task_id, last):
            self._hand_over(task_id, "its lease was overridden")
        elif dispatch.used >= self._store.settings[ATTEMPTS]:
            self._hand_over(task_id, f"it is not done after {count(dispatch.used, 'attempt')}")
        elif not (folder := self._folder(due)):
            self._hand_over(task_id, "amem knows no checkout of its project on this machine; run `amem brief` in one")
        else:
            self._store.notify(f"Working on {self._tasks.get(task_id).id} in {one_line(folder)}")
            Attempt(self._store, self._tasks, due, folder, stop, openclaw).run()

    @operation
    def _folder(self, due: DueTask) -> str | None:
        if project := due.state["project"]:
            return self._projects.folders().get(project)
        files.make_folder(scratch := dispatches.scratch(self._store.home, due.state["id"]))
        return scratch

    def _hand_over(self, task_id: str, why: str) -> None:
        """Notify the user, then record the handover. The task stays due until then, so a crash loses neither."""
        task = self._tasks.get(task_id)
        opening = f"{task.id} needs you"
        if not self._records.was_notified(task_id, opening):
            summary = f"{opening}: {why}. {clip(one_line(task.title), _TITLE_BYTES)}"
            try:
                self._delivery.send(summary, topic=_TOPIC, plan=_what_was_tried(task))
            except (InputError, RefusedError) as error:
                self._store.notify(f"{opening}, but the message could not be queued: {error}")
        self._records.hand_over(task_id, why)
