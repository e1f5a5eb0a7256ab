"""A source's private folder in the home: its definition, how its polls went, and the items it has seen."""

import hashlib
import os
import re
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, get_args

from amem.attention.sources.model import Kind, Progress, Source
from amem.base import files
from amem.base.home import Home
from amem.base.locks import Lock

NAME = re.compile(files.NOT_A_DEVICE + r"[a-z0-9][a-z0-9_-]{0,39}")


def _fields_like(example: Source | Progress, saved: dict[str, Any]) -> dict[str, Any]:
    """The saved fields that `example` also has, and that have the right type."""
    kinds = {name: (int, float) if type(value) is int else type(value) for name, value in vars(example).items()}
    return {name: value for name, value in saved.items() if isinstance(value, kinds.get(name, ()))}


class Folder:
    def __init__(self, home: Home, name: str) -> None:
        self.name = name
        self._root = home.path("sources", name)
        self._lock = home.lock(f"source-{name}")
        self._source, self._progress, self._memo, self._copy = (
            os.path.join(self._root, file) for file in ("source.json", "progress.json", "memo.json", "calendar.ics")
        )

    def exists(self) -> bool:
        return os.path.exists(self._source)

    def lock(self, wait: float) -> Lock:
        return Lock(self._lock, wait=wait)

    def source(self) -> Source | None:
        """The source's definition, or None if its file is missing or damaged."""
        saved = _fields_like(Source("", "feed", "", 0), files.read_cache(self._source))
        if saved.get("kind") not in get_args(Kind) or not {"address", "every"} <= saved.keys():
            return None
        return Source(**{**saved, "name": self.name})

    def save_source(self, source: Source) -> None:
        files.write_json(self._source, asdict(source), durable=True)

    def progress(self) -> Progress:
        return Progress(**_fields_like(Progress(), files.read_cache(self._progress)))

    def save_progress(self, progress: Progress) -> None:
        files.write_json(self._progress, asdict(progress), durable=progress.unfinished)

    def memo(self) -> dict[str, Any]:
        """The state that the last poll saved, such as the items seen.

        It is empty before the first poll or if damaged. A damaged memo therefore loses the new items, but causes no
        flood of old ones.
        """
        return files.read_cache(self._memo)

    def save_memo(self, memo: dict[str, object]) -> None:
        files.write_json(self._memo, memo, durable=True)

    def has_copy(self) -> bool:
        return os.path.exists(self._copy)

    def copy(self) -> bytes:
        return files.read(self._copy)

    def save_copy(self, data: bytes) -> None:
        files.replace(self._copy, data, durable=True)

    def remove(self) -> None:
        files.remove(self._source)
        files.remove_tree(self._root)


def every_folder(home: Home) -> list[Folder]:
    folders = (Folder(home, name) for name in files.names_in(home.path("sources")) if NAME.fullmatch(name))
    return [folder for folder in folders if folder.exists()]


_KEPT_BEYOND_CURRENT = 5000


def mark(*parts: object) -> str:
    """A short hash by which an item is recognized in later polls."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def remembered(current: Iterable[str], earlier: Iterable[str]) -> list[str]:
    """The hashes to save. Those of vanished items are kept for a while, since an outdated cache may bring them back."""
    present = list(dict.fromkeys(current))
    return list(dict.fromkeys([*present, *earlier]))[: len(present) + _KEPT_BEYOND_CURRENT]
