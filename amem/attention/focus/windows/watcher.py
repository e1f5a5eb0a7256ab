"""The loop that feeds the monitor from the front window."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from amem.attention.focus.window import Window
from amem.attention.focus.windows import desktop
from amem.attention.focus.windows.model import Source
from amem.base.home import Home
from amem.base.locks import Lock
from amem.base.times import stamp
from amem.errors import AmemError, RefusedError

if TYPE_CHECKING:
    from amem.attention.focus.service import Focus

SAMPLE_SECONDS = 2


@dataclass(frozen=True)
class WatchUpdate:
    """A changed verdict, or a nudge. The title is left out, because a service's log may keep it longer than amem."""

    at: str
    app: str
    verdict: str | None
    gate: str | None
    reason: str
    nudge: str | None


@contextmanager
def sole_watcher(home: Home) -> Iterator[None]:
    lock = Lock(home.lock("focus-watch"), wait=0)
    if not lock.acquire():
        hint = "Leave the other `amem focus watch` running, or end it first."
        raise RefusedError("already_watching", "This home is being watched already.", hint)
    try:
        yield
    finally:
        lock.release()


class Watcher:
    def __init__(self, focus: Focus, source: Source, env: Mapping[str, str], notify: Callable[[str], None]) -> None:
        """`notify` is called once for each kind of error, and again when the error has cleared."""
        self._focus = focus
        self._source = source
        self._env = env
        self._notify = notify
        self._verdict: str | None = None
        self._reported: dict[str, set[str]] = {}

    def updates(self) -> Iterator[WatchUpdate]:
        """Sample the front window forever, yielding each changed verdict or nudge."""
        while True:
            due = time.monotonic() + SAMPLE_SECONDS
            if update := self.sample():
                yield update
            time.sleep(max(due - time.monotonic(), 0))

    def sample(self) -> WatchUpdate | None:
        window = self._front()
        with self._surviving_errors("The monitor"):
            if window is None:
                self._focus.tick()
                return None
            seen = self._focus.observe(
                *window, still_in_front=lambda: self._is_in_front(window), capture=self._screenshot
            )
            changed = seen.verdict not in (None, self._verdict)
            self._verdict = seen.verdict or self._verdict
            if changed or seen.nudge:
                return WatchUpdate(stamp(time.time()), window.app, seen.verdict, seen.gate, seen.reason, seen.nudge)
        return None

    def _front(self) -> Window | None:
        with self._surviving_errors(self._source.name):
            window = self._source.front()
            return None if window is None or desktop.is_locked(self._env) else window
        return None

    def _screenshot(self) -> bytes | None:
        with self._surviving_errors("Taking screenshots"):
            return None if desktop.is_locked(self._env) else self._source.screenshot()
        return None

    def _is_in_front(self, window: Window) -> bool:
        now = self._front()
        return now is not None and now.context == window.context

    @contextmanager
    def _surviving_errors(self, part: str) -> Iterator[None]:
        try:
            yield
        except AmemError as error:
            if error.code == "format_floor":  # only an upgrade ends that
                raise
            if error.code not in (reported := self._reported.setdefault(part, set())):
                reported.add(error.code)
                self._notify(f"{error} Still trying.")
        else:
            if self._reported.pop(part, None):
                self._notify(f"{part} works again.")
