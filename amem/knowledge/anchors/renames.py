"""Finding anchored content whose file is no longer at its path. Files are listed and hashed once for all anchors."""

import os
import stat
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from amem.base.times import DAY
from amem.knowledge.anchors import Anchor, content
from amem.knowledge.anchors.check import Place, Subject, TimeLimit
from amem.knowledge.anchors.content import Content
from amem.knowledge.anchors.history import History

_NOT_SOURCES = frozenset({".git", "node_modules", "__pycache__", ".tox", ".mypy_cache", ".ruff_cache", ".gradle"})
# What marks a folder as another checkout, a virtual environment or a cache.
_SKIPPED_FOLDER_MARKERS = frozenset({".git", "pyvenv.cfg", "CACHEDIR.TAG"})
# A span with fewer visible characters, such as `return None`, says nothing about which file it is in.
_DISTINCTIVE_BYTES = 12
_MOST_ENTRIES = 500_000
# Trying every place of a file for a span costs a hash for each line, and the salt keeps anchors from sharing those.
_MOST_LINES_TRIED = 10_000
_LARGEST_KEPT = 256 << 10


class _File(NamedTuple):
    path: str
    name: str
    size: int
    changed: float


def _described(path: str, status: os.stat_result) -> _File:
    changed = max(status.st_ctime, status.st_mtime)  # a rename sets ctime, but on Windows that is the creation
    return _File(path, path.rpartition("/")[2], status.st_size, changed)


class Renames:
    """Once the time limit is reached it finds nothing more, so that an answer of None is then no verdict."""

    def __init__(self, root: str, history: History, time_limit: TimeLimit) -> None:
        self._root = root
        self._history = history
        self._time_limit = time_limit
        self._small = lru_cache(maxsize=256)(self._read)
        self._digest = cache(lambda file: (found := self._content(file)) and found.digest)
        self._file = cache(self._stat)
        self._is_skipped = cache(self._is_no_source)

    def _read(self, path: str) -> Content | None:
        with suppress(OSError):
            return content.read(self._root, path)
        return None

    def _content(self, file: _File) -> Content | None:
        return self._small(file.path) if file.size <= _LARGEST_KEPT else self._read(file.path)

    def _is_no_source(self, folder: str) -> bool:
        parent, _, name = folder.rpartition("/")
        markers = (os.path.join(self._root, folder, marker) for marker in _SKIPPED_FOLDER_MARKERS)
        return bool(folder) and (name in _NOT_SOURCES or self._is_skipped(parent) or any(map(os.path.lexists, markers)))

    def _stat(self, path: str) -> _File | None:
        with suppress(OSError):
            if not self._is_skipped(path.rpartition("/")[0]):
                status = os.lstat(os.path.join(self._root, path))
                return _described(path, status) if stat.S_ISREG(status.st_mode) else None
        return None

    @cached_property
    def _every_file(self) -> list[_File]:
        found: list[_File] = []
        folders = deque([""])
        while folders and len(found) < _MOST_ENTRIES and not self._time_limit.is_reached:
            folder = folders.popleft()
            with suppress(OSError), os.scandir(os.path.join(self._root, folder)) as entries:
                for entry in entries:
                    if entry.is_file(follow_symlinks=False):
                        found.append(_described(folder + entry.name, entry.stat()))
                    elif entry.is_dir(follow_symlinks=False) and not self._is_skipped(folder + entry.name):
                        folders.append(f"{folder}{entry.name}/")
        return found

    def _in_time(self, listed: list[_File]) -> Iterator[_File]:
        return (file for file in listed if not self._time_limit.is_reached)

    def _candidates(self, anchor: Anchor, note: Subject) -> list[_File]:
        """The files that may have gained the content since the note was written, the likeliest first."""
        name, size = anchor["path"].rpartition("/")[2], anchor.get("size", 0)
        if (before := self._history.changes(note)) is None:
            # Moving a folder leaves the times of its files alone. A day allows for another machine's clock.
            before = {}
            found = [file for file in self._every_file if file.name == name or file.changed > note.written - DAY]
        else:
            found = [file for path in before if not self._time_limit.is_reached and (file := self._file(path))]
        # Line ends and a BOM only add to the recorded size.
        max_size = content.WHOLE_BYTES if "start" in anchor else 2 * max(size, content.SHORT_BYTES) + 8
        # An empty file is like every other, so it is never taken for a renamed one.
        fitting = [file for file in found if max(size, 1) <= file.size <= max_size]
        fitting.sort(key=lambda file: (before.get(file.path) != anchor["path"], file.name != name, -file.changed))
        return fitting

    def find(self, anchor: Anchor, note: Subject) -> Place | None:
        candidates, was = self._candidates(anchor, note), Place.of(anchor)
        for file in self._in_time(candidates):
            if (digest := self._digest(file)) and content.is_file_of(digest, anchor):
                return was._replace(path=file.path)
        return self._span_in(candidates, anchor, self._history.renamed(was.path, note)) if was.start else None

    def _span_in(self, candidates: list[_File], anchor: Anchor, named_by_git: str | None) -> Place | None:
        name, likely, lines_left = anchor["path"].rpartition("/")[2], list[Place](), _MOST_LINES_TRIED
        for file in self._in_time(candidates):
            is_its_file = file.name == name or file.path == named_by_git
            if lines_left < 0 and not is_its_file:
                break
            if not (found := self._content(file)):
                continue
            # A longer span's size is recorded, which leaves about one place in a hundred to hash.
            lines_left -= len(found.lines) // (100 if "size" in anchor else 1) + 1
            if not (place := found.find(anchor, file.path)):
                continue
            if is_its_file or "size" in anchor:
                return place
            if len(b"".join(found.span(place.start, place.end).split())) >= _DISTINCTIVE_BYTES:
                likely.append(place)
        # A few short lines may be in any file by chance, so they count only where one file alone has them.
        return likely[0] if len(likely) == 1 and not self._time_limit.is_reached else None
