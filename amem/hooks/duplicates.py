"""Letting one hook answer an event that fires several, as when amem is both set up and installed as a plugin.

Each hook appends a line to its session's file, and then reads the lines before its own. Appends have an order, so hooks
that run at the same moment agree without a lock. Equal input alone proves nothing, since a second compaction sends what
the first did. A hook is a duplicate if that input has just reached another installation, or a hook that ran beside it.
"""

from __future__ import annotations

import os
import sys
import time

from amem.base import files
from amem.base.home import FIRED_SUFFIX
from amem.hooks.host import checksum, session_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from amem.base.home import Home
    from amem.hooks.host import Event

# Longer than any hook may run, for hosts that run them one after the other.
_SAME_EVENT_SECONDS = 15.0
# These hosts also load Claude Code's settings, where the same command may run right after that of their own.
_BORROWING_HOSTS = ("copilot", "cursor")
_NEXT_HOOK_SECONDS = 0.5
_TAIL_BYTES = 8192


def _process_age() -> float:
    """The seconds since this process started, never overstated."""
    age = time.process_time()
    if sys.platform == "linux":
        try:
            ticks = int(files.read("/proc/self/stat").rpartition(b")")[2].split()[19]) + 1
            age = max(age, time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK"))
        except (OSError, ValueError, IndexError):
            pass
    return age


class Firing:
    """One run of a hook. If the session's file cannot be written, it answers."""

    def __init__(self, home: Home, event: Event, name: str, arguments: list[str]) -> None:
        session = event.session or event.text("sessionId")  # the start of Copilot's subagent may name only its parent
        self._path = session and session_file(home, session) + FIRED_SUFFIX
        self._may_follow = name in ("session-start", "prompt") and event.host in _BORROWING_HOSTS
        about: object = event.fields
        if self._may_follow:  # each settings file gets the event in its own spelling
            source = event.text("source").replace("new", "startup")
            about = (event.name.lower().startswith("subagent"), event.text("agent_id"), source, event.text("prompt"))
        self._event = checksum((name, about))
        self._installation = checksum((arguments, os.environ.get("CLAUDE_PLUGIN_ROOT")))

    def _append(self) -> bytes:
        """Record this run, and return the end of what was recorded before it."""
        line = f"{self._event} {self._installation} {time.time():.4f}\n".encode()
        flags = os.O_RDWR | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
        try:
            descriptor = os.open(self._path, flags, 0o600)
        except FileNotFoundError:
            files.make_folder(os.path.dirname(self._path))
            descriptor = os.open(self._path, flags, 0o600)
        try:
            os.write(descriptor, line)
            end = os.lseek(descriptor, 0, os.SEEK_CUR) - len(line)
            start = os.lseek(descriptor, max(end - _TAIL_BYTES, 0), os.SEEK_SET)
            return os.read(descriptor, max(end - start, 0))
        finally:
            os.close(descriptor)

    def _earlier_runs(self) -> list[tuple[str, float]]:
        """The installation and time of each recent run for this input, latest first."""
        runs, later = [], time.time()
        for line in reversed(self._append().decode().splitlines()):
            if line.startswith(self._event):
                _, installation, at = line.split()
                if abs(later - float(at)) > _SAME_EVENT_SECONDS:
                    break
                runs.append((installation, later := float(at)))
        return runs

    def is_duplicate(self) -> bool:
        try:
            runs = self._earlier_runs() if self._path else []
        except (OSError, ValueError):
            return False
        if not runs:
            return False
        if runs[-1][0] != self._installation:  # the first to answer also answers the repeats
            return True
        now, last = time.time(), next(at for installation, at in runs if installation == self._installation)
        return 0 <= now - last < _process_age() + _NEXT_HOOK_SECONDS * self._may_follow

    def finish(self) -> None:
        """A duplicate that follows this hook starts when it ends, however long it took."""
        if self._path and self._may_follow:
            try:
                self._append()
            except OSError:
                pass
