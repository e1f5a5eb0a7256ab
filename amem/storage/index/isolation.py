"""Keeping a row from acting on the rows of another space.

Where a row names one that only other spaces hold, the index gets the row with that id replaced by one that names
nothing. So every fold sees what a machine without those spaces would, and none has to know of spaces.
"""

import sqlite3
from collections.abc import Callable, Collection
from typing import Any

import orjson

from amem.base import files
from amem.base.hashing import sha256_hex
from amem.storage.index.query import spaces_holding
from amem.storage.log import listing, rows, segments
from amem.storage.log.rowtypes import ACTING_FIELDS, ids_in
from amem.storage.tables import PURGE

_ACTING = frozenset(ACTING_FIELDS)
_PURGE_OP = orjson.dumps(PURGE.op)


class Isolation:
    """For one indexing run of a log that has several spaces."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        # In a rebuild, the spaces that hold each row, since a row may be read before those that it names.
        self._surveyed: dict[str, tuple[str, ...]] | None = None
        self._local: set[str] = set()
        self._purged_by: dict[str, set[str]] = {}

    def survey(self, listed: dict[str, str], read: Callable[[str], bytes]) -> None:
        holders: dict[str, tuple[str, ...]] = {}
        for name, signature in listed.items():
            if not (space := listing.space_of(name)):
                continue
            data, only_here = read(name)[: files.size_from_signature(signature)], (space,)
            contents = segments.parse_lines(data.split(b"\n"))
            for row_id in contents.lines.keys() - contents.stubs:
                if _PURGE_OP in contents.lines[row_id]:
                    self._survey_purge(rows.parse(contents.lines[row_id]), space)
                if row_id not in holders:
                    holders[row_id] = only_here
                    self._local.update([row_id] * (listing.writer_of(name) is None))
                elif space not in holders[row_id]:
                    holders[row_id] += only_here
                    self._db.execute("INSERT INTO also_held VALUES (?, ?)", (row_id, space))
        self._surveyed = holders

    def _holders(self, row_id: str) -> Collection[str]:
        return spaces_holding(self._db, row_id) if self._surveyed is None else self._surveyed.get(row_id, ())

    def _survey_purge(self, row: dict[str, Any], space: str) -> None:
        if row.get("op") == PURGE.op and isinstance(row.get("payload"), dict):
            for target in ids_in(row["payload"], "targets"):
                self._purged_by.setdefault(target, set()).add(space)

    def _purgers(self, row_id: str) -> Collection[str]:
        """The spaces that have purged a row. It stays theirs, or their purge would hide another space's edit of it."""
        if self._surveyed is not None:
            return self._purged_by.get(row_id, ())
        purges = self._db.execute("SELECT id FROM purged CROSS JOIN rows USING (seq) WHERE target = ?", (row_id,))
        return {space for (purge_id,) in purges.fetchall() for space in spaces_holding(self._db, purge_id)}

    def _is_local(self, row_id: str) -> bool:
        if self._surveyed is not None:
            return row_id in self._local
        return self._db.execute("SELECT 1 FROM rows WHERE id = ? AND local", (row_id,)).fetchone() is not None

    def is_new_holder(self, row_id: str, space: str) -> bool:
        """Whether a row that is indexed already has now turned up in one more space."""
        return self._surveyed is None and bool(space) and space not in (self._holders(row_id) or [space])

    def confine(self, seq: int, row_id: str, row: dict[str, Any], space: str) -> bytes | None:
        """Replace the ids that a synced row may not act on. Returns its new line, or None if there were none."""
        payload = row.get("payload")
        if not isinstance(payload, dict) or _ACTING.isdisjoint(payload):
            return None
        own = {space, *(self._surveyed or {}).get(row_id, ())}
        foreign: dict[str, str] = {}
        is_purge = row.get("op") == PURGE.op
        for field in _ACTING.intersection(payload):
            for target in ids_in(payload, field):
                holders = self._holders(target)
                if not holders or self._is_local(target):  # a local row may be swept, and later restored
                    self._db.execute("INSERT OR IGNORE INTO awaited VALUES (?, ?)", (target, space))
                if not holders and (is_purge or not (holders := self._purgers(target))):
                    continue
                # A purge hides a row everywhere, so it must come from every space that holds the row.
                may_act = own.issuperset(holders) if is_purge else not own.isdisjoint(holders)
                # A candidate that was queued before its project had a space is accepted into that space.
                if not (may_act or (field == "from" and self._is_local(target))):
                    foreign[target] = sha256_hex(f"{space} {target}".encode())[:32]
        if not foreign:
            return None
        for field in _ACTING.intersection(payload):
            value = payload[field]
            items = [foreign.get(item, item) if isinstance(item, str) else item for item in _as_list(value)]
            payload[field] = items if isinstance(value, list) else items[0]
        self._db.executemany("INSERT INTO crossings VALUES (?, ?)", [(seq, target) for target in foreign])
        return orjson.dumps(row)

    def was_named_from_elsewhere(self, first_seq: int) -> bool:
        """Whether a new row had been named by a row of another space, which was then indexed as acting on it.

        The same goes for the target of a new purge.
        """
        query = """SELECT 1 FROM rows r CROSS JOIN awaited a ON a.target = r.id
            WHERE r.seq >= ?1 AND r.space NOT IN ('', a.space)
            UNION ALL SELECT 1 FROM rows r CROSS JOIN purged p USING (seq) CROSS JOIN awaited a USING (target)
            WHERE r.seq >= ?1 AND (a.space != r.space OR p.target IN (SELECT target FROM crossings))"""
        return self._surveyed is None and self._db.execute(query, (first_seq,)).fetchone() is not None


def _as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
