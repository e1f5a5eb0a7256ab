"""Notes that came from an instruction or auto-memory file follow that file. Hooks load this, so it imports little."""

from __future__ import annotations

import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

from amem.base.hashing import sha256_hex
from amem.knowledge.instructions.keys import source_in, text_hash
from amem.knowledge.notes.vocabulary import DIGESTED_FIELDS, KINDS
from amem.storage.log.rowtypes import TEXT_ORIGIN

if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Mapping, Sequence

    from amem.base.git.repository import Repository
    from amem.base.home import Home
    from amem.knowledge.instructions.checkout import CheckoutFiles, Imported
    from amem.knowledge.notes.staleness import Locate
    from amem.knowledge.notes.stored import StoredNote


def was_reworded_in_review(payload: Mapping[str, Any]) -> bool:
    """A candidate keeps its origin when it is accepted with other words, so only the hashes tell."""
    if not (payload.get("reviewed") and "origin" in payload):
        return False
    if payload["origin"].startswith(TEXT_ORIGIN):
        return not payload["origin"].endswith(text_hash(payload["text"]))
    contents = ([kind if name == "kind" else payload.get(name) for name in DIGESTED_FIELDS] for kind in KINDS)
    lines = (json.dumps(content, ensure_ascii=False, separators=(",", ":")) for content in contents)
    return not any(sha256_hex(line.encode())[:32] == payload.get("digest", "")[:32] for line in lines)


def source_of(note: StoredNote) -> str | None:
    """The instruction or auto-memory file that the note was imported from. None for the user's own words."""
    source = source_in(note.payload.get("origin", ""))
    return note.payload.get("ref", source) if source and not was_reworded_in_review(note.payload) else None


def imported_files(
    db: sqlite3.Connection,
    project_keys: Sequence[str],
    repository: Repository | None,
    env: Mapping[str, str],
    home: Home | None = None,
) -> list[str]:
    """The paths to watch: while neither they nor the log change, `refresh_sources` has nothing to do."""
    from amem.knowledge.notes import origins

    if not (sources := origins.followed(db, project_keys)):
        return []
    from amem.base.home import Home
    from amem.knowledge.instructions.checkout import CheckoutFiles

    checkout = CheckoutFiles(home or Home.locate(env), repository, project_keys, env)
    checkout.survey((each.source, each.is_shared) for each in sources)
    return [*checkout.reader.watched]


class LiveSources:
    """Decides which imported notes one host is not told, during one operation. An unknown host is ""."""

    def __init__(self, home: Home, locate: Locate, env: Mapping[str, str], host: str) -> None:
        self._home = home
        self._locate = locate
        self._env = env
        self._host = host

    @cached_property
    def _checkout(self) -> CheckoutFiles:
        from amem.knowledge.instructions.checkout import CheckoutFiles

        return CheckoutFiles(self._home, *self._locate(), self._env)

    @property
    def watched(self) -> dict[str, str]:
        """The signature of each file or folder, present or not, that the answers so far rest on."""
        return self._checkout.reader.watched if "_checkout" in vars(self) else {}

    def _imported(self, note: StoredNote) -> Imported | None:
        """None for the user's own note, and for another project's, whose files are not here."""
        if not source_of(note):
            return None
        from amem.knowledge.instructions.checkout import Imported

        payload = note.payload
        if "project" in payload and payload["project"] not in self._checkout.project_keys:
            return None
        return Imported(payload, None if "copy_of" in payload else note.row.get("writer"))

    def has_left(self, note: StoredNote) -> bool:
        """Whether the note's words are no longer in its file, nor in any other instruction file here."""
        imported = self._imported(note)
        return imported is not None and self._checkout.has_lost(imported)

    def is_repeated(self, note: StoredNote) -> bool:
        """Whether an instruction file other than the note's own holds its rule."""
        imported = self._imported(note)
        return imported is not None and self._checkout.is_repeated(imported)

    def withholds(self, note: StoredNote) -> bool:
        """Whether the host loads the note's words itself, or they have left their file."""
        imported = self._imported(note)
        if imported is None:
            return False
        return self._checkout.is_loaded(imported, self._host) or self._checkout.has_lost(imported)
