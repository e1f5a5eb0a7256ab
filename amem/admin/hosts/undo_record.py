"""The record that lets `amem setup --undo` restore files exactly: what setup created, and the spacing it changed.

No copy of a host's file is kept, since those hold credentials.
"""

import hashlib
import os
import re
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import accumulate

from pydantic import BaseModel, ValidationError

from amem.base import files
from amem.base.home import Home

_EMPTY = ("", "{}", '{"version":1}')

Splice = tuple[int, int, str]


class _FileRecord(BaseModel):
    created: bool
    # The hash of the file with amem's entries taken out again. The splices turn that text into the original.
    digest: str
    splices: list[Splice]


class _Contents(BaseModel):
    files: dict[str, _FileRecord] = {}
    folders: set[str] = set()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _common_length(one: str, other: str) -> int:
    differing = (position for position, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _splices(source: str, goal: str) -> list[Splice]:
    # Trim the common start and end first, which leaves a few tokens to diff even in a file of megabytes.
    head = _common_length(source, goal)
    tail = _common_length(source[head:][::-1], goal[head:][::-1])
    old, new = (re.findall(r"\w+|\W", text[head : len(text) - tail]) for text in (source, goal))
    offsets = list(accumulate(map(len, old), initial=head))
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(offsets[a], offsets[b], "".join(new[c:d])) for step, a, b, c, d in steps if step != "equal"]


class UndoRecord:
    def __init__(self, home: Home) -> None:
        self._path = home.path("setup.json")
        try:
            self._contents = _Contents.model_validate(files.read_cache(self._path))
        except ValidationError:
            self._contents = _Contents()

    def record(self, path: str, original: str | None, stripped: str, new_folders: list[str]) -> None:
        splices = [] if original is None else _splices(stripped, original)
        self._contents.files[path] = _FileRecord(created=original is None, digest=_digest(stripped), splices=splices)
        self._contents.folders.update(new_folders)

    def restored(self, path: str, stripped: str) -> str | None:
        """The file as it was before setup, as far as it has not changed since. None if there was none."""
        record = self._contents.files.get(path)
        if record and record.created and "".join(stripped.split()) in _EMPTY:
            return None
        if not record:
            return stripped or None
        if record.digest == _digest(stripped):
            for start, end, text in reversed(record.splices):
                stripped = stripped[:start] + text + stripped[end:]
        return stripped

    def forget(self, path: str) -> None:
        """Forget a file, and remove the folders above it that setup made, once they are empty."""
        self._contents.files.pop(path, None)
        while (path := os.path.dirname(path)) in self._contents.folders:
            with suppress(OSError):
                os.rmdir(path)
                self._contents.folders.remove(path)

    def save(self) -> None:
        if self._contents.files:
            files.write_json(self._path, self._contents.model_dump(mode="json"), durable=True)
        else:
            files.remove(self._path)
