"""What one format has already brought into one project."""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from difflib import SequenceMatcher
from typing import Any

from amem.knowledge.notes import chains, queries, rows, versions
from amem.knowledge.notes.model import Stored
from amem.knowledge.notes.queries import Where

# The share of words, in order, that an edited item must have in common with its earlier self.
_ALIKE = 0.6


def content_digest(stored: Stored) -> str:
    """Without the count that tells a text's return from its first time."""
    return str(stored.payload.get("digest", "")).partition(".")[0]


def wording(payload: Mapping[str, Any]) -> tuple[int, tuple[str, ...], tuple[str, ...]]:
    return rows.wording_key(payload["text"]), tuple(payload.get("paths", ())), rows.conditions_of(payload)


class Earlier:
    def __init__(self, db: sqlite3.Connection, format: str, project: str | None, now: float) -> None:
        self._db = db
        self._now = now
        # The text search only narrows what is parsed.
        where = Where("n.origin IS NOT NULL AND n.status NOT IN ('purged', 'duplicate')")
        where = where.also("instr(CAST(r.line AS TEXT), ?)", f"{format}:")
        self.by_origin: dict[str, list[Stored]] = defaultdict(list)
        self.wordings = set()
        for stored in queries.select(db, where.among("n.project", versions.project_family(db, project)), now):
            self.by_origin[stored.payload["origin"]].append(stored)
            self.wordings.add(wording(stored.payload))
        self._gone: dict[str, list[Stored]] = {}

    def head(self, stored: Stored) -> Stored:
        return (
            versions.current(self._db, stored.id, self._now) if stored.status in ("superseded", "accepted") else stored
        )

    def last_import(self, stored: Stored) -> Stored:
        """The newest version from here on that came from a source, and not from the person's own edit."""
        if stored.status not in ("superseded", "accepted"):
            return stored
        chain = chains.load(self._db, stored.id)
        descendants = chain.descendants(stored.id)
        later = queries.by_ids(self._db, [version for version in chain.versions if version in descendants], self._now)
        return [stored, *(v for v in later if "origin" in v.payload and v.status != "forgotten")][-1]

    def edited_into(self, text: str, group: str, present: set[str]) -> Stored | None:
        """The item that has left this group and is most like the text, if it is much like it."""
        if group not in self._gone:
            gone = (
                all[-1] for origin, all in self.by_origin.items() if origin.startswith(group) and origin not in present
            )
            self._gone[group] = [
                s for s in gone if s.status not in ("forgotten", "rejected") and self.last_import(s) is s
            ]
        words = text.casefold().split()

        def likeness(stored: Stored) -> float:
            return SequenceMatcher(None, stored.payload["text"].casefold().split(), words, autojunk=False).ratio()

        best = max(self._gone[group], key=likeness, default=None)
        if best is None or likeness(best) < _ALIKE:
            return None
        self._gone[group].remove(best)
        return best
