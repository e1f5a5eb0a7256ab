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
    from amem.base.git.repository import Repository
    from amem.base.home import Home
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


class Verdict(NamedTuple):
    state: State
    # Where the content is now, or else where it was last known to be.
    place: Place

    @property
    def is_stale(self) -> bool:
        return self.state in ("changed", "gone")


_MAX_CACHED = 1000


class Checker:
    """Checks anchors during one operation, looking at each file once.

    With `thorough`, it ignores cached verdicts and searches further for renames.
    """

    def __init__(self, home: Home, repository: Repository, *, thorough: bool = False) -> None:
        self._home = home
        self._repository = repository
        self._thorough = thorough
        self._path = os.path.join(home.verdicts, f"{zlib.crc32(os.fsencode(repository.root)):08x}.json")
        self._cached = files.read_cache(self._path)
        self._fresh: dict[str, Any] = {}
        # The signature of each file that the verdicts so far rest on.
        self.watched: dict[str, str] = {}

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

    def verdict(self, anchor: Anchor) -> Verdict:
        path = anchor["path"]
        if os.path.isabs(path) or os.path.splitdrive(path)[0] or ".." in path.replace("\\", "/").split("/"):
            return Verdict("unreadable", Place.of(anchor))
        key = f"{anchor['hash']} {Place.of(anchor)}"
        self._signature(path)  # before the file is read, so that a change meanwhile shows next time
        match self._fresh.get(key) or (None if self._thorough else self._cached.get(key)):
            case [stamp, state, [str(now_at), int(start), int(end)]] if state in get_args(State):
                known = Verdict(state, Place(now_at, start, end))
                if stamp == self._stamp(anchor, known):
                    return known
        verdict = self._finder.verdict(anchor)
        self._fresh[key] = [self._stamp(anchor, verdict), verdict.state, [*verdict.place]]
        return verdict

    def save(self) -> None:
        if self._home.started and any(self._cached.get(key) != entry for key, entry in self._fresh.items()):
            older = [item for item in self._cached.items() if item[0] not in self._fresh]
            with suppress(OSError):  # a read-only home checks each time
                files.write_json(self._path, dict([*older, *self._fresh.items()][-_MAX_CACHED:]))
