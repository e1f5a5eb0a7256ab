"""One attempt at a task: the program, then the acceptance command, under a lease that is kept up."""

import threading
import time
from collections.abc import Mapping
from functools import partial

from amem.attention.executor.command import UnsafeCommandError, compose, fill
from amem.attention.executor.records import LEASE_SECONDS, Due, Ledger, Result
from amem.attention.executor.settings import COMMAND, TIMEOUT
from amem.base import actor
from amem.errors import RefusedError
from amem.knowledge.projects.service import Projects
from amem.storage.store import Store
from amem.work.tasks import programs
from amem.work.tasks.model import ACCEPT_SECONDS
from amem.work.tasks.service import Tasks

_LOOK_SECONDS = 1
_STOPPED = Result("stopped", "amem was stopped, so this attempt does not count.")
# They would point the program at another repository, or say that it runs inside whichever agent started amem.
_NOT_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", *actor.MARKERS)


class _StoppedError(Exception):
    pass


class Run:
    def __init__(self, store: Store, tasks: Tasks, due: Due, folder: str, stop: threading.Event) -> None:
        self._store = store
        self._tasks = tasks
        self._due = due
        self._id = due.state["id"]
        self._folder = folder
        self._stop = stop
        self._ledger = Ledger(store, Projects(store, folder))
        self._looked = time.monotonic()

    def attempt(self) -> None:
        """It does nothing if the task is not free after all."""
        prompt = compose(self._tasks.get(self._id), self._ledger.event(self._id))
        command, seconds = self._store.settings[COMMAND], self._store.settings[TIMEOUT]
        if not command.strip() or (token := self._ledger.begin(self._due, self._folder)) is None:
            return
        try:
            result = self._work(token, command, prompt, seconds)
        except _StoppedError:
            result = _STOPPED
        except RefusedError as lost:
            result = Result("failed", f"It was ended early. {lost.message}")
        except (KeyboardInterrupt, SystemExit):
            self._ledger.finish(self._id, token, _STOPPED)
            raise
        self._ledger.finish(self._id, token, result)

    def _environment(self) -> Mapping[str, str]:
        kept = {name: value for name, value in self._store.env.items() if name not in _NOT_INHERITED}
        return {**kept, "PWD": self._folder, "AMEM_HOME": self._store.home.root, actor.EXECUTOR_MARKER: "1"}

    def _work(self, token: int, command: str, prompt: str, seconds: int) -> Result:
        # The acceptance command counts as an agent too, since it runs what the agent wrote.
        env = self._environment()
        umask = -1 if self._due.state["project"] else 0o077  # a scratch folder is in the home, where all is private
        run = partial(programs.run, folder=self._folder, env=env, umask=umask, meanwhile=partial(self._keep_up, token))
        try:
            argv, stdin = fill(command, prompt, env)
        except UnsafeCommandError as error:
            return Result("failed", f"The executor was not started: {error}.")
        work = run(argv, seconds=seconds, screen=self._store.screen, stdin=stdin)
        what = f"The executor {work.what}."
        self._keep_up(token, now=True)
        task = self._tasks.get(self._id)
        if not (work.started and task.approved):
            return Result("unchecked" if work.passed else "failed", what, work.output)
        check = run(task.accept, seconds=ACCEPT_SECONDS, screen=self._store.screen)
        if not check.passed:
            self._keep_up(token, now=True)
        said = (("Executor", work.output), ("Acceptance command", check.output))
        output = "\n".join(f"{name}:\n{text}" for name, text in said if text)
        return Result("passed" if check.passed else "failed", f"{what} The acceptance command {check.what}.", output)

    def _keep_up(self, token: int, *, now: bool = False) -> None:
        """Raises if amem is stopping, or if the task was cancelled, overridden or taken."""
        if self._stop.is_set():
            raise _StoppedError
        if now or time.monotonic() - self._looked >= _LOOK_SECONDS:
            self._looked = time.monotonic()
            if self._ledger.lease_end(self._id, token) - self._store.now() < LEASE_SECONDS * 2 / 3:
                self._tasks.renew(self._id, token=token)
