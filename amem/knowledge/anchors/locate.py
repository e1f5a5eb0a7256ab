"""Locating anchored content in a checkout: at its path, in a renamed file, or after its own lines were edited."""

import os
import re
from collections import deque
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from amem.errors import invalid
from amem.knowledge.anchors import Anchor, content
from amem.knowledge.anchors.check import CHANGED, Place, Verdict
from amem.knowledge.anchors.content import Content

_NOT_SOURCES = frozenset({".git", "node_modules", "__pycache__", ".tox", ".mypy_cache", ".ruff_cache", ".gradle"})
# What marks a folder as another checkout, a virtual environment or a cache.
_SKIPPED_FOLDER_MARKERS = frozenset({".git", "pyvenv.cfg", "CACHEDIR.TAG"})
# A span with fewer visible characters, such as `return None`, says nothing about which file it is in.
_DISTINCTIVE_BYTES = 12


class Effort(NamedTuple):
    """Limits on the search for renamed files. `entries` and `bytes` are for all anchors together."""

    entries: int
    files_each: int
    bytes: int


QUICK = Effort(10_000, 100, 32 << 20)
THOROUGH = Effort(500_000, 5_000, 1 << 30)


class _File(NamedTuple):
    path: str
    name: str
    size: int
    changed: int


class Finder:
    def __init__(self, root: str, effort: Effort) -> None:
        self._root = root
        self._effort = effort
        self._bytes_left = effort.bytes
        self._read = lru_cache(maxsize=8)(partial(content.read, root))

    def verdict(self, anchor: Anchor) -> Verdict:
        was = Place.of(anchor)
        try:
            found = self._read(was.path)
        except OSError:
            return Verdict("unreadable", was)
        place = found.find(anchor, was.path) if found else self._renamed(anchor)
        if place:
            return Verdict("unchanged" if place == was else "moved", place)
        return Verdict("changed", was, CHANGED) if found else Verdict("gone", was, "is gone")

    @cached_property
    def _files(self) -> list[_File]:
        """The checkout's files, most recently changed first, since a rename counts as a change."""
        found: list[_File] = []
        folders, left = deque([""]), self._effort.entries
        while folders and left > 0:
            folder = folders.popleft()
            with suppress(OSError), os.scandir(os.path.join(self._root, folder)) as listing:
                entries = [entry for _, entry in zip(range(left), listing, strict=False)]
                left -= len(entries)
                if folder and any(entry.name in _SKIPPED_FOLDER_MARKERS for entry in entries):
                    continue
                for entry in entries:
                    if entry.is_file(follow_symlinks=False):
                        status = entry.stat()
                        changed = max(status.st_ctime_ns, status.st_mtime_ns)  # on Windows ctime is the creation
                        found.append(_File(folder + entry.name, entry.name, status.st_size, changed))
                    elif entry.is_dir(follow_symlinks=False) and entry.name not in _NOT_SOURCES:
                        folders.append(f"{folder}{entry.name}/")
        return sorted(found, key=lambda file: -file.changed)

    def _renamed(self, anchor: Anchor) -> Place | None:
        name, size = anchor["path"].rpartition("/")[2], anchor.get("size", 0)
        # Line ends and a BOM only add to the recorded size.
        max_size = content.WHOLE_BYTES if "start" in anchor else 2 * max(size, content.SHORT_BYTES) + 8
        # An empty file is like every other, so it is never taken for a renamed one.
        fitting = [file for file in self._files if max(size, 1) <= file.size <= max_size]
        fitting.sort(key=lambda file: (file.name != name, not 0 <= file.size - size <= 1))
        likely: list[Place] = []
        for file in fitting[: self._effort.files_each]:
            self._bytes_left -= min(file.size, content.WHOLE_BYTES)
            if self._bytes_left < 0:
                break
            with suppress(OSError):
                found = self._read(file.path)
                if not (found and (place := found.find(anchor, file.path))):
                    continue
                if size or file.name == name or found.is_file_of(anchor):
                    return place
                if len(b"".join(found.span(place.start, place.end).split())) >= _DISTINCTIVE_BYTES:
                    likely.append(place)
        # A few short lines may be in any file by chance, so they count only where one file alone has them.
        return likely[0] if len(likely) == 1 else None


MOST_LINES_COMPARED = 20_000


def parse_span(path: str, span: str, found: Content | None) -> Place:
    """Parse a span as the user typed it, such as `10-40`, and check that the file has those lines."""
    numbers = re.fullmatch(r"L?([0-9]{1,9})(?:-L?([0-9]{1,9}))?", span)
    start, end = (int(numbers[1]), int(numbers[2] or numbers[1])) if numbers else (0, 0)
    if not 1 <= start <= end:
        raise invalid(f"{path}:{span} is not a span of lines.", "Write it as FILE:10-40, counting from 1.")
    if not (found and found.has_lines):
        raise invalid(
            f"A span needs a text file of up to {content.WHOLE_BYTES >> 20} MiB in this checkout: {path} is not one.",
            "Check the path, or give it without the lines.",
        )
    if end > len(found.lines):
        raise invalid(f"{path} ends at line {len(found.lines)}, before line {end}.", "Give a span within the file.")
    return Place(path, start, end)


def find_edited_span(anchor: Anchor, old: Content, now: Content) -> Place | None:
    """Find the lines that replaced an edited span, by a diff with the old file. None if nothing replaced them."""
    from difflib import SequenceMatcher

    was = old.find(anchor, anchor["path"])
    if not was or max(len(old.lines), len(now.lines)) > MOST_LINES_COMPARED:
        return None
    taken: list[int] = []
    for change, first, last, new_first, new_last in SequenceMatcher(None, old.lines, now.lines).get_opcodes():
        low, high = max(first, was.start - 1), min(last, was.end)
        if change == "equal" or last - first == new_last - new_first:
            taken += range(low - first + new_first, high - first + new_first)
        elif low < high:
            taken += range(new_first, new_last)
    return Place(was.path, taken[0] + 1, taken[-1] + 1) if taken else None
