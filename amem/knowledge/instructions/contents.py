"""What each instruction file holds, as hashes, cached by the file's signature. The reader loads only on a miss."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from amem.base import files
from amem.errors import AmemError
from amem.knowledge.instructions.keys import INSTRUCTIONS, short_hash, words_key

if TYPE_CHECKING:
    from amem.base.home import Home

# Raise it when files are cut differently: they are then read again, and their notes brought up to date.
READER = 2
_LISTS = ("MEMORY.md", "memory_summary.md")
_MAX_BYTES = 2**20
_MAX_REMEMBERED = 4000


def signature(path: str) -> str:
    try:
        return files.signature(path)
    except (OSError, ValueError):  # a loop of links, or a name that no file can have
        return ""


class Contents:
    """One file's rules, by `words_key`."""

    def __init__(self, entry: dict[str, Any]) -> None:
        self.exists = bool(entry["signature"])
        # Nothing is known of a file that cannot be read.
        self.is_readable: bool = entry["is_readable"]
        self.texts = frozenset(entry["texts"])
        # The rules without their topics, each with the offset in bytes at which its first line ends.
        self.cores: dict[str, int] = entry["cores"]
        # The texts that start with a topic.
        self.with_topic = frozenset(entry["with_topic"])
        # Every text that this machine has seen in the file.
        self.ever: list[str] = entry["ever"]
        self.globs: list[str] = entry["globs"]
        self.imports: list[str] = entry["imports"]
        self.is_on_request: bool = entry["is_on_request"]


def _read(path: str, format: str) -> dict[str, Any]:
    from itertools import accumulate

    from amem.base.text import decode_document

    if not os.path.isfile(path) or os.path.getsize(path) > _MAX_BYTES:  # opening a pipe would block
        return {"is_readable": False}
    text = decode_document(files.read(path), path).replace("\N{NO-BREAK SPACE}", " ")
    if format != INSTRUCTIONS:
        from amem.knowledge.instructions import memories

        keys = [words_key(each) for each in memories.texts(text, is_list=os.path.basename(path) in _LISTS)]
        return {"texts": keys, "cores": dict.fromkeys(keys, 0)}
    from amem.knowledge.instructions.rules import InstructionFile

    file = InstructionFile(text)
    rules, ends = [*file.rules()], [*accumulate(len(line.encode()) + 1 for line in text.split("\n"))]
    return {
        "texts": [words_key(rule.text) for rule in rules],
        "cores": {words_key(rule.core): ends[rule.lines.start] for rule in reversed(rules)},
        "with_topic": [words_key(rule.text) for rule in rules if words_key(rule.text) != words_key(rule.core)],
        "globs": file.globs,
        "imports": file.imports,
        "is_on_request": file.is_on_request,
    }


class Reader:
    """Reads files for one operation, and notes the signature of every path that it was asked about."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._contents: dict[str, Contents] = {}
        self.watched: dict[str, str] = {}

    def signature(self, path: str) -> str:
        if path not in self.watched:
            self.watched[path] = signature(path)
        return self.watched[path]

    def cached(self, key: str) -> dict[str, Any]:
        entry = files.read_cache(self._cache_of(key))
        return entry if entry.get("reader") == READER else {}

    def save(self, key: str, entry: dict[str, Any]) -> None:
        if self._home.started:
            with suppress(OSError):  # a read-only home reads each time
                files.write_json(self._cache_of(key), {**entry, "reader": READER})

    def _cache_of(self, key: str) -> str:
        return os.path.join(self._home.verdicts, f"source-{short_hash(key)}.json")

    def contents(self, path: str, format: str = INSTRUCTIONS) -> Contents:
        if path not in self._contents:
            self._contents[path] = self._load(path, format)
        return self._contents[path]

    def _load(self, path: str, format: str) -> Contents:
        now = self.signature(path)  # before the file is read, so that a change meanwhile shows next time
        ever: list[str] = []
        with suppress(KeyError, TypeError):  # no cache, or a damaged one
            known = Contents(cached := self.cached(format + path))
            if cached["signature"] == now:
                return known
            ever = [*known.ever]
        entry: dict[str, Any] = {"signature": now, "is_readable": True, "is_on_request": False, "cores": {}}
        entry |= {"texts": [], "with_topic": [], "globs": [], "imports": []}
        try:
            entry |= _read(path, format) if now else {}
        except (AmemError, OSError, ValueError):
            entry["is_readable"] = False
        entry["ever"] = [*dict.fromkeys([*entry["texts"], *ever])][:_MAX_REMEMBERED]
        if now:
            self.save(format + path, entry)
        return Contents(entry)
