"""Notes that came from an instruction file follow that file. Hooks load this module, so it imports little."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Mapping, Sequence

    from amem.base.git.repository import Repository
    from amem.base.home import Home
    from amem.knowledge.notes.staleness import Locate
    from amem.knowledge.notes.stored import StoredNote

_FORMATS = ("instructions:", "claude-memory:", "codex-memory:")
_OWN_FILES = {"claude": ("CLAUDE.md", "claude-memory:"), "codex": ("AGENTS.md", "codex-memory:")}


def source_of(note: StoredNote) -> str | None:
    """The instruction or auto-memory file that the note was imported from. None for the user's own words."""
    is_imported = note.payload.get("origin", "").removeprefix("text:").startswith(_FORMATS)
    return note.payload.get("ref") if is_imported else None


def imported_files(
    db: sqlite3.Connection, project_keys: Sequence[str], repository: Repository | None, env: Mapping[str, str]
) -> list[str]:
    """The paths to watch: while none of them changes, `refresh_sources` has nothing to do."""
    return []


class LiveSources:
    """Decides which imported notes one host is not told, during one operation."""

    def __init__(self, home: Home, locate: Locate, env: Mapping[str, str], host: str) -> None:
        self._host = host
        # The signature of each path that the answers so far rest on.
        self.watched: dict[str, str] = {}

    def withholds(self, note: StoredNote) -> bool:
        """Whether the host loads the note's words itself, or they have left their file."""
        return (source_of(note) or "").startswith(_OWN_FILES.get(self._host, ()))
