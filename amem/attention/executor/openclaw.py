"""OpenClaw as the executor: a request is a file in its inbox, and the result is one in its outbox.

OpenClaw works on while amem is down. So a request outlives an attempt that was stopped or killed, and the next attempt
waits for the same result. Use all of this under the executor's lock.
"""

import os
import time
from collections.abc import Callable, Iterable

from amem.attention.delivery.openclaw_files import (
    RESULT,
    TASK,
    ResultFile,
    SharedFolder,
    TaskFile,
    UnusableFileError,
    location,
    parse,
)
from amem.attention.executor.records import DueTask
from amem.base import files, times
from amem.errors import AmemError
from amem.storage.store import Store
from amem.work.tasks.programs import RunResult, screened
from amem.work.tasks.rows import label

_POLL_SECONDS = 0.2
_DIRECTIONS = """
The current folder for this task is {folder}
When you have finished, write {{"id": "{id}", "status": "done", "output": "a short account"}} to {result}.tmp
and rename that file to end in .json. If you could not do the task, the status is "failed".
"""


def _request_id(due: DueTask) -> str:
    """It follows from the log, and changes only when an attempt has been judged."""
    judged = [each for each in due.dispatch.attempts.values() if each.status not in ("stopped", "interrupted")]
    return f"{label(due.state['id'])}-{len(judged) + 1}"


def _request_of(name: str) -> str:
    return name.partition("-")[2].partition(".json")[0]


class OpenClaw:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._folder = SharedFolder(location(store.settings, store.env), store.notify)

    def is_awaited(self, due: DueTask) -> bool:
        """Whether the task's request is out, and its result has not been taken."""
        id = _request_id(due)
        is_out = self._folder.published_ago(f"{TASK}{id}.json") is not None
        return is_out and not os.path.exists(self._folder.own(f"{RESULT}{id}.json"))

    def run(self, due: DueTask, prompt: str, folder: str, seconds: int, meanwhile: Callable[[], None]) -> RunResult:
        """Hand the task over and wait for its result. `meanwhile` is called often, and may raise to stop waiting."""
        shared, id = self._folder, _request_id(due)
        name, result_file = f"{TASK}{id}.json", os.path.join(shared.outbox, f"{RESULT}{id}.json")
        request = TaskFile(
            id=id, task=label(due.state["id"]), folder=folder, result_file=result_file,
            prompt=prompt + _DIRECTIONS.format(folder=folder, id=id, result=result_file),
            expires_at=times.stamp(self._store.now() + seconds),
        )  # fmt: skip
        try:
            shared.publish(shared.inbox, name, request)
            deadline = time.monotonic() + seconds - (shared.published_ago(name) or 0)
            while not (result := self._result(id)):
                if time.monotonic() >= deadline:
                    # Nothing was done if the file is still there, so there is nothing to check.
                    was_taken = not os.path.exists(os.path.join(shared.inbox, name))
                    what = "gave no result" if was_taken else f"did not take the task from {shared.inbox}"
                    return RunResult(f"{what} in {seconds} s", started=was_taken, timed_out=True)
                meanwhile()
                time.sleep(_POLL_SECONDS)
        except UnusableFileError as error:
            return RunResult(f"gave a result that was set aside, because {error}")
        except OSError as error:
            return RunResult(f"could not be reached through {shared.root}: {error.strerror}", started=False)
        except AmemError as error:
            if error.code != "no_openclaw":
                raise
            return RunResult(f"could not start: {error.message.rstrip('.')}", started=False)
        output = screened(self._store.screen, result.output or "")
        return RunResult(f"reported the status {result.status}", output, passed=result.status == "done")

    def _result(self, id: str) -> ResultFile | None:
        shared, name = self._folder, f"{RESULT}{id}.json"
        taken = shared.own(name)
        result = parse(taken, ResultFile) if os.path.exists(taken) else shared.take(name, ResultFile, name)
        if result and result.id != id:
            shared.set_aside(taken, why := "its `id` is not the one in its name")
            raise UnusableFileError(why)
        return result

    def has_files(self) -> bool:
        return bool(self._folder.waiting(RESULT) or self._folder.own_names(TASK) or self._folder.own_names(RESULT))

    def tidy(self, due: Iterable[DueTask]) -> None:
        """Withdraw the requests that no due task waits for, and set aside results that answer none."""
        shared, wanted = self._folder, {_request_id(each) for each in due}
        # Results go first: one that was left without its request could pass for the answer to a later one.
        for name in (*shared.own_names(RESULT), *shared.own_names(TASK)):
            if (id := _request_of(name)) not in wanted:
                files.remove(os.path.join(shared.inbox, f"{TASK}{id}.json"))
                files.remove(shared.own(name))
        for name in shared.waiting(RESULT):
            if shared.published_ago(f"{TASK}{_request_of(name)}.json") is None:
                shared.set_aside(os.path.join(shared.outbox, name), "no task is waiting for it")
        shared.sweep()
