"""Checking anchors against the checkout. A verdict is cached until a stat shows that its files have changed."""

from __future__ import annotations

import os
import zlib
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from amem.base import files
from amem.knowledge.anchors import Anchor
from amem.knowledge.projects.paths import signature

if TYPE_CHECKING:
    from collections.abc import Mapping

    from amem.base.git.repository import Repository
    from amem.base.home import Home
    from amem.knowledge.anchors.judge import Judge
    from amem.knowledge.anchors.locate import Finder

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

    @property
    def differs(self) -> bool:
        return self.state in ("changed", "gone")


CHANGED = "has changed"
# In the names of the cache files, which another version of amem may fill by other rules.
_RULES = 3
_MOST_CACHED = 1000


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

    With `thorough`, it ignores cached verdicts, searches further for renames, and gives git more time.
    """

    def __init__(self, home: Home, repository: Repository, env: Mapping[str, str], *, thorough: bool = False) -> None:
        self._home = home
        self._repository = repository
        self._env = env
        self._thorough = thorough
        name = os.path.join(home.verdicts, f"{zlib.crc32(os.fsencode(repository.root)):08x}-{_RULES}")
        self._verdicts, self._learned = Cache(f"{name}.json"), Cache(f"{name}-learned.json")
        # The signature of each file that the verdicts so far rest on.
        self.watched: dict[str, str] = {}

    @cached_property
    def _judge(self) -> Judge:
        from amem.knowledge.anchors.judge import Judge

        return Judge(self._repository.root, self._env, self._learned, thorough=self._thorough)

    @cached_property
    def _finder(self) -> Finder:
        from amem.knowledge.anchors import locate

        return locate.Finder(self._repository.root, locate.THOROUGH if self._thorough else locate.QUICK)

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
        verdict, is_settled = self._finder.verdict(anchor), True
        if verdict.differs and not verdict.place.start:
            verdict, is_settled = self._judge.verdict(key, anchor, note, verdict)
        entry = [self._stamp(anchor, verdict), verdict.state, [*verdict.place], verdict.objection]
        if is_settled:
            self._verdicts.put(key, entry)
        else:
            self.watched[os.curdir] = "unsettled"  # no signature, so a brief that rests on this is built again
        return verdict

    def save(self) -> None:
        if self._home.started:
            self._verdicts.save()
            self._learned.save()
