"""imported.json: what this machine knows of imported files, and the log must not or cannot hold.

That is where a file outside the checkout is, and a short hash of each rule that has been offered from a file. A purge
leaves nothing by which its words could be recognised, so without the hashes a refresh would bring them back.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from amem.base import files
from amem.knowledge.instructions.keys import words_key

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from amem.base.home import Home


def offer_key(text: str) -> str:
    return words_key(text)[:8]


class Record:
    """A project is given as its keys, and the key of shared notes is empty."""

    def __init__(self, home: Home) -> None:
        self._path = home.imported
        self._entries = files.read_cache(self._path)
        self._is_changed = False

    def _of(self, projects: Sequence[str], source: str) -> list[dict[str, Any]]:
        found = (self._entries.get(f"{project} {source}") for project in projects)
        return [entry for entry in found if isinstance(entry, dict)]

    def path(self, projects: Sequence[str], source: str) -> str | None:
        return next((path for entry in self._of(projects, source) if isinstance(path := entry.get("path"), str)), None)

    def offered(self, projects: Sequence[str], source: str) -> set[str] | None:
        """None if this machine has never imported the file."""
        entries = self._of(projects, source)
        return {key for entry in entries for key in str(entry.get("offered", "")).split()} if entries else None

    def add(self, project: str, source: str, path: str | None, offered: Iterable[str]) -> None:
        keys = " ".join(sorted({*(self.offered([project], source) or ()), *offered}))
        entry = {"path": path, "offered": keys}
        self._is_changed |= self._entries.get(f"{project} {source}") != entry
        self._entries[f"{project} {source}"] = entry

    def forget(self, is_unwanted: Callable[[str], bool]) -> None:
        """Drop the entries of these projects."""
        for name in [*self._entries]:
            if (project := name.partition(" ")[0]) and is_unwanted(project):
                del self._entries[name]
                self._is_changed = True

    def save(self) -> None:
        """Call with the write lock held."""
        if self._is_changed:
            files.write_json(self._path, self._entries, durable=True)
