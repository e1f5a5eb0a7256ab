"""Checking anchors against the checkout. A verdict is cached until a stat shows that its files have changed."""

from __future__ import annotations

import os
import time
import zlib
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from amem.base import files
from amem.knowledge.anchors import Anchor
from amem.knowledge.projects.paths import signature

if TYPE_CHECKING:
    from collections.abc import Mapping

    from amem.base.git.repository import Repository
    from amem.base.home import Home
    from amem.knowledge.anchors.content import Content
    from amem.knowledge.anchors.history import History
    from amem.knowledge.anchors.judge import Judge
    from amem.knowledge.anchors.renames import Renames

State = Literal["unchanged", "moved", "changed", "gone", "unreadable"]


class Place(NamedTuple):
    """A file, or a span of its lines."""

    path: str
    # Zero for a whole file.
    start: int = 0
    end: int = 0

    @classmethod
    def of(cls, anchor: Anchor) -> Place:
        return cls(anchor["path"], anchor.get("start", 0), anchor.get("end", 0))

    def __str__(self) -> str:
        return f"{self.path}:{self.start}-{self.end}" if self.start else self.path


class Subject(NamedTuple):
    """The note that an anchor belongs to."""

    text: str
    # Of its evidence.
    commit: str | None
    written: float


class Verdict(NamedTuple):
    state: State
    # Where the content is now, or else where it was last known to be.
    place: Place
    # Why the note is stale, in words that follow the place. Empty if it is not, although the file may have changed.
    objection: str = ""
    # False if the time ran out. It is then the best guess, and is not cached.
    is_settled: bool = True

    @property
    def differs(self) -> bool:
        return self.state in ("changed", "gone")


CHANGED = "has changed"
# In the names of the cache files, which another version of amem may fill by other rules.
_RULES = 3
_MOST_CACHED = 1000
# Reading files where they are is quick, and is allowed this long even when there is no time for more.
_READING_SECONDS = 0.3


class TimeLimit:
    """Counts the time spent inside `with` blocks."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._spent = 0.0
        self._since: float | None = None

    def __enter__(self) -> None:
        self._since = time.monotonic()

    def __exit__(self, *_: object) -> None:
        self._spent, self._since = self.spent, None

    @property
    def spent(self) -> float:
        return self._spent + (0 if self._since is None else time.monotonic() - self._since)

    @property
    def is_reached(self) -> bool:
        return self.spent >= self.seconds


class Cache:
    """A file of the most recent entries, which is read on first use."""

    def __init__(self, path: str) -> None:
        self._path = path
        self.fresh: dict[str, Any] = {}

    @cached_property
    def _stored(self) -> dict[str, Any]:
        return files.read_cache(self._path)

    def get(self, key: str) -> Any:
        return self.fresh.get(key) or self._stored.get(key)

    def put(self, key: str, entry: Any) -> None:
        self.fresh[key] = entry

    def save(self) -> None:
        if any(self._stored.get(key) != entry for key, entry in self.fresh.items()):
            older = [item for item in self._stored.items() if item[0] not in self.fresh]
            with suppress(OSError):  # a read-only home checks each time
                files.write_json(self._path, dict([*older, *self.fresh.items()][-_MOST_CACHED:]))


class Checker:
    """Checks anchors during one operation, looking at each file once.

    Looking for renames and judging changed files share `seconds`. With `thorough`, it ignores cached verdicts.
    """

    def __init__(
        self, home: Home, repository: Repository, env: Mapping[str, str], seconds: float, *, thorough: bool = False
    ) -> None:
        self._home = home
        self._repository = repository
        self._env = env
        self._thorough = thorough
        self._time_limit = TimeLimit(seconds)
        self._reading_limit = TimeLimit(max(seconds, _READING_SECONDS))
        self._content = lru_cache(maxsize=8)(self._read)
        name = os.path.join(home.verdicts, f"{zlib.crc32(os.fsencode(repository.root)):08x}-{_RULES}")
        self._verdicts, self._learned = Cache(f"{name}.json"), Cache(f"{name}-learned.json")
        # The signature of each file that the verdicts so far rest on.
        self.watched: dict[str, str] = {}

    @cached_property
    def _history(self) -> History:
        from amem.knowledge.anchors.history import History

        return History(self._repository.root, self._env, self._time_limit.seconds)

    @cached_property
    def _judge(self) -> Judge:
        from amem.knowledge.anchors.judge import Judge

        return Judge(self._repository.root, self._history, self._time_limit, self._learned, thorough=self._thorough)

    @cached_property
    def _renames(self) -> Renames:
        from amem.knowledge.anchors.renames import Renames

        return Renames(self._repository.root, self._history, self._time_limit)

    def _read(self, path: str) -> Content | None:
        from amem.knowledge.anchors import content

        return content.read(self._repository.root, path)

    def _signature(self, path: str) -> str:
        if path not in self.watched:
            self.watched[path] = signature(self._repository.root, path)
        return self.watched[path]

    def _stamp(self, anchor: Anchor, verdict: Verdict) -> list[str]:
        # What is gone may come back under another name, most often by a git command that writes the index.
        also = os.path.join(self._repository.git_dir, "index") if verdict.state == "gone" else verdict.place.path
        return [self._signature(anchor["path"]), self._signature(also)]

    def verdict(self, anchor: Anchor, note: Subject) -> Verdict:
        path = anchor["path"]
        if os.path.isabs(path) or os.path.splitdrive(path)[0] or ".." in path.replace("\\", "/").split("/"):
            return Verdict("unreadable", Place.of(anchor))
        key = f"{anchor['hash']} {zlib.crc32(note.text.encode(errors='replace')):x} {Place.of(anchor)}"
        self._signature(path)  # before the file is read, so that a change meanwhile shows next time
        match self._verdicts.fresh.get(key) if self._thorough else self._verdicts.get(key):
            case [stamp, state, [str(now_at), int(start), int(end)], str(objection)] if state in get_args(State):
                known = Verdict(state, Place(now_at, start, end), objection)
                if stamp == self._stamp(anchor, known):
                    return known
        if self._reading_limit.is_reached:
            return Verdict("unreadable", Place.of(anchor), is_settled=False)
        with self._reading_limit:
            verdict = self._in_place(anchor)
        if verdict.state == "gone" or (verdict.differs and not verdict.place.start):
            with self._time_limit:
                verdict = self._looked_into(key, anchor, note, verdict)
        if verdict.is_settled:
            self._verdicts.put(key, [self._stamp(anchor, verdict), verdict.state, [*verdict.place], verdict.objection])
        return verdict

    def _in_place(self, anchor: Anchor) -> Verdict:
        was = Place.of(anchor)
        try:
            found = self._content(was.path) if self._signature(was.path) else None
        except OSError:
            return Verdict("unreadable", was)
        if not found:
            return Verdict("gone", was, "is gone")
        if found.has_in_place(anchor):
            return Verdict("unchanged", was)
        if not self._time_limit.seconds:  # looking for a span costs a hash for each line
            return Verdict("changed", was, CHANGED, is_settled=False)
        return Verdict("moved", place) if (place := found.find(anchor, was.path)) else Verdict("changed", was, CHANGED)

    def _looked_into(self, key: str, anchor: Anchor, note: Subject, found: Verdict) -> Verdict:
        if not self._time_limit.seconds:
            return found._replace(is_settled=False)
        if found.state == "gone":
            if not self._time_limit.is_reached and (place := self._renames.find(anchor, note)):
                return Verdict("moved", place)
            if self._time_limit.is_reached:
                return found._replace(is_settled=False)
        return found if found.place.start else self._judge.verdict(key, anchor, note, found)

    def save(self) -> None:
        if self._home.started:
            self._verdicts.save()
            self._learned.save()
