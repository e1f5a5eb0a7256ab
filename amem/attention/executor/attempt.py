"""One attempt at a task: run the program and then the acceptance command, renewing the lease meanwhile."""

import threading
import time
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from amem.attention.executor.command import UnsafeCommandError, build_argv, build_prompt
from amem.attention.executor.records import LEASE_SECONDS, DueTask, ExecutorRecords, Result
from amem.attention.executor.settings import COMMAND, TIMEOUT
from amem.base import actor
from amem.errors import RefusedError
from amem.knowledge.projects.service import Projects
from amem.storage.store import Store
from amem.work.tasks import programs
from amem.work.tasks.model import ACCEPT_SECONDS
from amem.work.tasks.service import Tasks

if TYPE_CHECKING:
    from amem.attention.executor.openclaw import OpenClaw

_CHECK_SECONDS = 1
_STOPPED = Result("stopped", "amem was stopped, so this attempt does not count.")
# These variables would point the program at another repository, or make it seem to run inside the agent that started
# amem.
_NOT_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", *actor.MARKERS)


class _StoppedError(Exception):
    pass


class Attempt:
    def __init__(
        self, store: Store, tasks: Tasks, due: DueTask, folder: str, stop: threading.Event, openclaw: "OpenClaw | None"
    ) -> None:
        """With `openclaw`, that does the work in place of the configured program."""
        self._openclaw = openclaw
        self._store = store
        self._tasks = tasks
        self._due = due
        self._id = due.state["id"]
        self._folder = folder
        self._stop = stop
        self._records = ExecutorRecords(store, Projects(store, folder))
        self._checked_at = time.monotonic()

    def run(self) -> None:
        """Claim the task, work on it and record the result. Does nothing if the task is no longer free."""
        prompt = build_prompt(self._tasks.get(self._id), self._records.event(self._id))
        command, seconds = self._store.settings[COMMAND], self._store.settings[TIMEOUT]
        if not (self._openclaw or command.strip()) or (token := self._records.begin(self._due, self._folder)) is None:
            return
        try:
            result = self._work(token, command, prompt, seconds)
        except _StoppedError:
            result = _STOPPED
        except RefusedError as lost:
            result = Result("failed", f"It was ended early. {lost.message}")
        except (KeyboardInterrupt, SystemExit):
            self._records.finish(self._id, token, _STOPPED)
            raise
        self._records.finish(self._id, token, result)

    def _environment(self) -> Mapping[str, str]:
        kept = {name: value for name, value in self._store.env.items() if name not in _NOT_INHERITED}
        return {**kept, "PWD": self._folder, "AMEM_HOME": self._store.home.root, actor.EXECUTOR_MARKER: "1"}

    def _work(self, token: int, command: str, prompt: str, seconds: int) -> Result:
        # The acceptance command counts as an agent too, since it runs what the agent wrote.
        env = self._environment()
        umask = -1 if self._due.state["project"] else 0o077  # a scratch folder is in the home, where all is private
        run = partial(
            programs.run, folder=self._folder, env=env, umask=umask, meanwhile=partial(self._keep_lease, token)
        )
        if self._openclaw:
            work = self._openclaw.run(self._due, prompt, self._folder, seconds, partial(self._keep_lease, token))
        else:
            try:
                argv, stdin = build_argv(command, prompt, env)
            except UnsafeCommandError as error:
                return Result("failed", f"The executor was not started: {error}.")
            work = run(argv, seconds=seconds, screen=self._store.screen, stdin=stdin)
        what = f"The executor {work.what}."
        self._keep_lease(token, now=True)
        task = self._tasks.get(self._id)
        if not (work.started and task.approved):
            return Result("unchecked" if work.passed else "failed", what, work.output)
        check = run(task.accept, seconds=ACCEPT_SECONDS, screen=self._store.screen)
        if not check.passed:
            self._keep_lease(token, now=True)
        outputs = (("Executor", work.output), ("Acceptance command", check.output))
        output = "\n".join(f"{name}:\n{text}" for name, text in outputs if text)
        return Result("passed" if check.passed else "failed", f"{what} The acceptance command {check.what}.", output)

    def _keep_lease(self, token: int, *, now: bool = False) -> None:
        """Renew the lease when due. Raises if amem is stopping, or if the task was cancelled, overridden or taken."""
        if self._stop.is_set():
            raise _StoppedError
        if now or time.monotonic() - self._checked_at >= _CHECK_SECONDS:
            self._checked_at = time.monotonic()
            if self._records.lease_end(self._id, token) - self._store.now() < LEASE_SECONDS * 2 / 3:
                self._tasks.renew(self._id, token=token)
