"""Loading a note's versions, and the marks on them, from the index into a `fold.Chain`."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any

from amem.base import times
from amem.knowledge.notes.fold import Chain, Effect, Mark, Version, reach
from amem.knowledge.notes.rows import (
    ARCHIVE,
    ATTACHED,
    CANDIDATE,
    CONFIRM,
    DISPUTE,
    FORGET,
    RESOLVE,
    RESTORE,
    equality_key,
)
from amem.knowledge.notes.stored import labels_of
from amem.storage.log import rows
from amem.storage.log.rowtypes import ids_in
from amem.storage.tables import PURGE

_EFFECTS: dict[str, Effect] = {
    FORGET.op: "forget",
    RESOLVE.op: "forget",
    RESTORE.op: "keep",
    ARCHIVE.op: "archive",
    CONFIRM.op: "confirm",
    DISPUTE.op: "dispute",
    PURGE.op: "purge",
    # A change of direction and its undoing name the notes that followed from a question.
    "checkpoint.change": "forget",
    "checkpoint.undo": "keep",
}
_MARKS = "SELECT seq FROM note_marks WHERE target = ?1 UNION ALL SELECT seq FROM purged WHERE target = ?1"


def connected(db: sqlite3.Connection, ids: Iterable[str]) -> set[str]:
    """Return these ids and every id linked to them, whether or not its row has arrived."""
    linked = "SELECT dst FROM note_links WHERE src = ?1 UNION ALL SELECT src FROM note_links WHERE dst = ?1"
    ids = set(ids)
    return ids | reach(ids, lambda row_id: [other for (other,) in db.execute(linked, (row_id,))])


def _version(row_id: str, clock: int, row: dict[str, Any], *, is_note: bool) -> Version:
    payload = row["payload"] if isinstance(row.get("payload"), dict) else {}
    parents, seen = ids_in(payload, "supersedes", "earlier"), ids_in(payload, "seen")
    if not is_note:
        return Version(row_id, clock, 0, parents, seen, ids_in(payload, "from"))
    lesson = payload.get("origin") if "learned" in payload else None
    if row["op"] == CANDIDATE.op:
        return Version(row_id, clock, times.seconds_of(row["at"]), is_candidate=True, lesson=lesson)
    project = payload.get("project")
    return Version(
        row_id,
        clock,
        times.seconds_of(row["at"]),
        parents,
        seen,
        retires=payload.get("from", ()),
        copy_of=payload.get("copy_of"),
        source=(payload["origin"], payload.get("digest", ""), project) if "origin" in payload else None,
        content=(equality_key(payload), project, labels_of(payload)),
        lesson=lesson,
    )


class Loader:
    """Loads chains. One mark may name a thousand chains, so each mark is parsed only once."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._marks: dict[int, Mark] = {}
        self.local: set[str] = set()

    def chain(self, ids: set[str]) -> Chain:
        """Load the chain of these ids, which must include every id linked to them: see `connected`."""
        versions = []
        effects: dict[int, dict[str, Effect | None]] = {}
        for row_id in ids:
            found = self._db.execute(
                "SELECT r.clock, r.local, n.seq, r.line FROM rows r LEFT JOIN notes n USING (seq) WHERE r.id = ?",
                (row_id,),
            ).fetchone()
            if found and (row := rows.parse(found[3])).get("op") not in ATTACHED:
                versions.append(_version(row_id, found[0], row, is_note=found[2] is not None))
                if found[1]:
                    self.local.add(row_id)
            for (seq,) in self._db.execute(_MARKS, (row_id,)).fetchall():
                effects.setdefault(seq, {})[row_id] = self._mark(seq).effects[row_id]
        return Chain(versions, [self._marks[seq]._replace(effects=here) for seq, here in effects.items()])

    def each(self, ids: Iterable[str]) -> Iterator[Chain]:
        """Load the chain of each id, and a chain that several of them share only once."""
        done: set[str] = set()
        for row_id in ids:
            if row_id not in done:
                done |= (linked := connected(self._db, [row_id]))
                yield self.chain(linked)

    def _mark(self, seq: int) -> Mark:
        if seq not in self._marks:
            query = "SELECT id, local, inert, line FROM rows WHERE seq = ?"
            mark_id, local, inert, line = self._db.execute(query, (seq,)).fetchone()
            row = rows.parse(line)
            payload = row["payload"]
            effects = dict.fromkeys(ids_in(payload, "targets"), None if inert else _EFFECTS[row["op"]])
            if not inert and row["op"] == RESOLVE.op:
                effects.update(dict.fromkeys(payload["keep"], "keep"))
            at = 0 if inert else times.seconds_of(row["at"])
            settles = not inert and row["op"] == RESOLVE.op
            self._marks[seq] = Mark(mark_id, at, effects, ids_in(payload, "seen"), settles)
            if local:
                self.local.add(mark_id)
        return self._marks[seq]


def load(db: sqlite3.Connection, *ids: str) -> Chain:
    return Loader(db).chain(connected(db, ids))


def old_forgotten(db: sqlite3.Connection) -> list[int]:
    """The `seq` of each forgotten version for which another version stands."""
    query = """SELECT r.id, n.seq FROM notes n CROSS JOIN rows r USING (seq) WHERE n.status = 'forgotten'
        AND (EXISTS (SELECT 1 FROM note_links WHERE src = r.id)
            OR EXISTS (SELECT 1 FROM note_links WHERE dst = r.id))"""
    seqs: dict[str, int] = dict(db.execute(query))
    return [
        seqs[version]
        for chain in Loader(db).each(seqs)
        for version in chain.versions
        if version in seqs and not chain.is_last_forgotten(version)
    ]


def seen(db: sqlite3.Connection, targets: list[str], *, local: bool) -> list[str]:
    """Return the `seen` field for a new row about these targets. A synced row never names a local row."""
    loader = Loader(db)
    chain = loader.chain(connected(db, targets))
    latest = chain.latest(lambda row_id: local or row_id not in loader.local)
    return sorted(set(latest).difference(targets))


def seen_in_batches(db: sqlite3.Connection, batches: list[list[str]], *, local: bool) -> Iterator[list[str]]:
    """Yield `seen` for each of several rows that are written together. A long chain spans many, and is loaded once."""
    loader = Loader(db)
    latest: dict[str, tuple[str, ...]] = {}
    for chain in loader.each(target for batch in batches for target in batch):
        tips = tuple(chain.latest(lambda row_id: local or row_id not in loader.local))
        latest.update(dict.fromkeys(chain.versions, tips))
    for batch in batches:
        yield sorted({row_id for target in batch for row_id in latest[target]}.difference(batch))


def marked_apart_after(db: sqlite3.Connection, row_id: str) -> list[str]:
    """The targets of the marks that name this row and are local, or are in another space."""
    query = """SELECT m.target FROM note_marks m CROSS JOIN rows r USING (seq)
        WHERE r.local AND instr(r.line, ?) OR (seq, ?) IN crossings"""
    return [target for (target,) in db.execute(query, (row_id.encode(), row_id))]
