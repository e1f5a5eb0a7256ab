"""Waiting a limited time for a call that cannot be interrupted, such as a name lookup or a wait inside SQLite.

The call runs in a daemon thread. When the time is up it is abandoned, not stopped: it runs on until it ends by itself
or the process exits. Hooks use this, so it avoids `concurrent.futures`, which imports `logging`.
"""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class DeadlineError(TimeoutError):
    """The call was still running when the time was up."""


class BackgroundCall(Generic[T]):
    """Starts `work` at once, for a caller that has other things to check while it waits."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._value: T
        self._error: BaseException | None = None
        self._finished = threading.Event()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[[], T]) -> None:
        try:
            self._value = work()
        except BaseException as error:
            self._error = error
        self._finished.set()

    def done(self) -> bool:
        return self._finished.is_set()

    def wait(self, seconds: float) -> bool:
        """Wait up to `seconds`, and say whether the call has finished."""
        return self._finished.wait(seconds)

    def result(self) -> T:
        """Return what the call returned, or raise what it raised. Raises DeadlineError if it is still running."""
        if not self._finished.is_set():
            raise DeadlineError
        if self._error is not None:
            raise self._error
        return self._value


def run_within(seconds: float, work: Callable[[], T]) -> T:
    """Return `work()`, or raise DeadlineError after `seconds`."""
    call = BackgroundCall(work)
    call.wait(seconds)
    return call.result()
