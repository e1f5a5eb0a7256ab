"""The sessions that wait for the model, and the calls of the last day. It holds paths and times, and no one's words."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

from amem.base import backoff, files, times
from amem.base.locks import Lock
from amem.learning.model.settings import CALLS_PER_DAY, MODEL
from amem.storage.store import Store

_FILE = "model-backlog.json"
_LOCK_SECONDS = 10
_FIRST_WAIT = 300
# After any failure all sessions wait, since the model may be down. The one that failed may come to wait longer.
_LONGEST_WAIT, _LONGEST_SESSION_WAIT = 6 * 3600, 7 * times.DAY


@dataclass
class Failures:
    count: int = 0
    last: float = 0

    def add(self, now: float) -> None:
        self.count, self.last = self.count + 1, now

    def wait(self, now: float, longest: float) -> float:
        delay = backoff.delay(self.count, first=_FIRST_WAIT, longest=longest, factor=3)
        return backoff.remaining(delay, since=self.last, now=now)


@dataclass
class Entry:
    # When it counts as finished, if it is not heard from again.
    finished_at: float
    has_ended: bool
    failures: Failures = field(default_factory=Failures)


@dataclass
class Backlog:
    # By the path of the transcript.
    sessions: dict[str, Entry] = field(default_factory=dict)
    calls: list[float] = field(default_factory=list)
    # The model that the failures were with, and the last one's message.
    model: str = ""
    failures: Failures = field(default_factory=Failures)
    problem: str = ""

    def finished(self, now: float) -> list[str]:
        """The newest first, so that old transcripts do not use up today's calls. One that failed holds up no other."""
        paths = [path for path, entry in self.sessions.items() if entry.has_ended or entry.finished_at < now]
        return sorted(paths, key=lambda path: (self.sessions[path].failures.count, -self.sessions[path].finished_at))

    def due(self, now: float) -> list[str]:
        if self.failures.wait(now, _LONGEST_WAIT):
            return []
        return [
            path for path in self.finished(now) if not self.sessions[path].failures.wait(now, _LONGEST_SESSION_WAIT)
        ]

    def retry_at_once(self) -> None:
        for failures in (self.failures, *(entry.failures for entry in self.sessions.values())):
            failures.last = 0


def _failures(saved: dict[str, float]) -> Failures:
    return Failures(int(saved["count"]), float(saved["last"]))


def load(store: Store) -> Backlog:
    saved, now = files.read_cache(store.home.path(_FILE)), store.now()
    try:
        sessions = {
            path: Entry(float(entry["finished_at"]), bool(entry["has_ended"]), _failures(entry["failures"]))
            for path, entry in saved["sessions"].items()
        }
        calls = [float(at) for at in saved["calls"] if abs(now - at) < times.DAY]
        backlog = Backlog(sessions, calls, str(saved["model"]), _failures(saved["failures"]), str(saved["problem"]))
    except (LookupError, TypeError, ValueError, AttributeError):
        backlog = Backlog()
    if backlog.model != store.settings[MODEL]:  # another model deserves a fresh start
        backlog.retry_at_once()
        backlog.model, backlog.failures, backlog.problem = store.settings[MODEL], Failures(), ""
    return backlog


@contextmanager
def changing(store: Store) -> Iterator[Backlog]:
    with Lock(store.home.lock("model-backlog"), wait=_LOCK_SECONDS):
        yield (backlog := load(store))
        files.replace(store.home.path(_FILE), json.dumps(asdict(backlog)).encode(), durable=True)


@dataclass
class ModelState:
    name: str
    # In the last 24 hours.
    calls: int
    calls_per_day: int
    # Finished sessions that it has yet to read.
    waiting: int
    # Why the last call failed, if it did and a session still waits.
    problem: str | None


def state(store: Store) -> ModelState | None:
    """None if the user has named no model."""
    if not (name := store.settings[MODEL]):
        return None
    backlog = load(store)
    waiting = len(backlog.finished(store.now()))
    problem = backlog.problem if backlog.problem and backlog.sessions else None
    return ModelState(name, len(backlog.calls), store.settings[CALLS_PER_DAY], waiting, problem)
