"""Erasing rows from this home, which is the one exception to an append-only log.

Which rows go together is for each package to say, in the `RULE` of its own `purge.py`.
"""

import os
import re
import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from amem.base import files, times
from amem.base.actor import AUTOMATIC
from amem.base.home import RECAPS_PREFIX, Home
from amem.storage.index import connection
from amem.storage.index.query import has_row, ids_held_in
from amem.storage.log import copies, listing, rows, segments
from amem.storage.log.rowtypes import LINK_FIELDS, TEXT_ORIGIN, RowType, ids_in
from amem.storage.spaces import tables as moves
from amem.storage.store import Store
from amem.storage.tables import PURGE, PurgePayload


class Purge(NamedTuple):
    """Everything that must be deleted to erase one note, task, question or other item."""

    rows: set[str]
    # Completes "This erases ...".
    what: str
    # A sentence that suggests a less destructive command.
    instead: str = ""
    # The item's texts, by which other packages find their copies.
    texts: Sequence[str] = ()
    # Runs under the write lock, just before the purge is recorded.
    prepare: Callable[[], None] = lambda: None


class PurgeRule(NamedTuple):
    """What a package's purge covers."""

    # The row types that this rule can erase. Every type that holds the user's words must be in some rule.
    covers: Sequence[RowType[Any]]
    # The purge for what the user typed, or None if it names nothing in this package.
    find: Callable[[Store, str], Purge | None]
    # How this package's ids start, such as "T-". An id with this prefix is offered to no other rule.
    prefix: str = ""
    # This package's rows that quote what another purge erases.
    copies: Callable[[sqlite3.Connection, Purge], Purge | None] | None = None
    # Given every purged id, this package's rows that must go too. They may arrive at any later sync.
    late_rows: Callable[[sqlite3.Connection, set[str]], set[str]] | None = None


def purged_ids(db: sqlite3.Connection) -> set[str]:
    """Every id that a purge row names."""
    return {target for (target,) in db.execute("SELECT target FROM purged")}


def is_purged(db: sqlite3.Connection, row_id: str) -> bool:
    return db.execute("SELECT 1 FROM purged WHERE target = ?", (row_id,)).fetchone() is not None


def origins(db: sqlite3.Connection, among: Collection[str] | None = None) -> set[str]:
    """Where the purged rows were imported from, so that an import does not bring them back."""
    found = db.execute("SELECT id, origin FROM stubs JOIN purged ON target = id")
    return {origin for row_id, origin in found if among is None or row_id in among}


_PURGE_IN_SPACE = "CROSS JOIN rows r USING (seq) WHERE (r.space = ?1 OR (r.id, ?1) IN also_held)"


def _purged_in(db: sqlite3.Connection, space: str) -> set[str]:
    return {target for (target,) in db.execute(f"SELECT target FROM purged {_PURGE_IN_SPACE}", (space,))}


class Erased:
    """The rows that a space must no longer hold, here or on its remote: those purged, and those moved out of it."""

    def __init__(self, db: sqlite3.Connection, space: str) -> None:
        # A purge does not reach a copy of the row in another space, but it still erases this space's.
        elsewhere = f"SELECT target FROM crossings {_PURGE_IN_SPACE} AND seq IN (SELECT seq FROM purged)"
        self._purged = _purged_in(db, space).union(target for (target,) in db.execute(elsewhere, (space,)))
        self.ids = self._purged | moves.withdrawn(db, space)
        # Stubs that are no cause for alarm. The row of one that is not in `ids` has been moved back.
        self.explained = self.ids | moves.ever_withdrawn(db, space)

    def stub_for(self, line: bytes) -> bytes:
        """The stub of a moved row keeps nothing, since even its origin may name a project."""
        return stub_for(line) if rows.claimed_id(line) in self._purged else rows.stub(line, {})


def last_clock(db: sqlite3.Connection) -> int:
    """The clock of the latest purge, or 0."""
    clock: int | None = db.execute("SELECT max(clock) FROM purged CROSS JOIN rows USING (seq)").fetchone()[0]
    return clock or 0


def last_time(db: sqlite3.Connection) -> float:
    """When the latest purge was made, or 0. Its clock has the milliseconds, but may run far ahead of its date."""
    found = db.execute("SELECT clock, line FROM rows WHERE seq IN (SELECT seq FROM purged)")
    return float(
        max((min(clock / 1000, times.seconds_of(rows.parse(line)["at"]) + 1) for clock, line in found), default=0)
    )


def count_unexplained_stubs(store: Store) -> int:
    db = store.db()
    stubs = {row_id for (row_id,) in db.execute("SELECT id FROM stubs")}
    return len(stubs.difference(*(Erased(db, space.name).explained for space in store.home.spaces())))


def stub_for(line: bytes) -> bytes:
    if rows.is_stub(line):
        return line
    payload = rows.parse(line).get("payload")
    payload = payload if isinstance(payload, dict) else {}
    keep: dict[str, object] = {field: ids_in(payload, field) for field in (*LINK_FIELDS, "seen") if field in payload}
    origin = payload.get("origin")
    if isinstance(origin, str) and not origin.startswith(TEXT_ORIGIN):
        keep["origin"] = origin
    return rows.stub(line, keep)


def is_remnant(line: bytes, purged: Collection[str]) -> bool:
    """Whether a damaged line is what is left of a purged row."""
    return any(found.decode() in purged for found in re.findall(rb'"id": ?"([0-9a-f]{32})', line))


def begin(store: Store, targets: Collection[str], by: str = "", space: str = "") -> None:
    """Record a purge, in each space that holds a target. From here on, `finish` can be run any number of times."""
    draft = store.draft(PURGE, PurgePayload(targets=sorted(targets)), by=by, space=space)
    with store.writing():
        mark_pending(store.home)
        store.append(draft)


def mark_pending(home: Home) -> None:
    files.replace(home.purge_pending, b"", durable=True)


def _late_rows(store: Store, space: str) -> set[str]:
    """Rows about the space's purged ones that were written on machines that did not know of the purge."""
    db = store.db()
    if not (purged := _purged_in(db, space)):
        return purged
    found = purged.union(*(rule.late_rows(db, purged) for rule in store.catalog.purge_rules() if rule.late_rows))
    elsewhere = "SELECT 1 FROM rows WHERE id = ?1 AND NOT local AND space != ?2 AND (id, ?2) NOT IN also_held"
    return {
        row_id
        for row_id in found - Erased(db, space).ids - purged_ids(db)
        if not db.execute(elsewhere, (row_id, space)).fetchone()
    }


def is_unfinished(store: Store) -> bool:
    db = store.db()
    return os.path.exists(store.home.purge_pending) or any(
        ids_held_in(db, space.name, Erased(db, space.name).ids)
        or any(has_row(db, row_id) for row_id in _late_rows(store, space.name))
        for space in store.home.spaces()
    )


def finish(store: Store) -> None:
    """Remove purged and moved rows from everything in this home except sync.git, which needs the sync lock."""
    home = store.home
    if not is_unfinished(store):
        if copies.of_caches(home) and has_erased(store):  # one from before a purge may turn up after it
            copies.delete_of_caches(home)
        return
    with store.writing():
        mark_pending(home)
        for space in home.spaces():
            files.replace(space.purge_unsynced, b"", durable=True)
            if late := _late_rows(store, space.name):
                begin(store, late, by=AUTOMATIC, space=space.name)
        copied = [copy.name for space in home.spaces() for copy in copies.of_segments(home, space)]
        purged = purged_ids(store.db())
        scrub(store, dict.fromkeys([*listing.segments(home), *copied]))
        for folder in (home.quarantine, *copies.of_folder(home.quarantine)):
            _scrub_quarantine(folder, purged)
        delete_caches(store)
        files.remove(home.purge_pending)
        store.changed()


def has_erased(store: Store) -> bool:
    """Whether anything was ever purged, or moved out of a space."""
    return any(Erased(store.db(), space.name).explained for space in store.home.spaces())


def scrub(store: Store, names: Iterable[str]) -> None:
    """Put stubs in the place of erased rows in these segments or copies. Hold the write lock."""
    db, home = store.db(), store.home
    erased = {space.name: Erased(db, space.name) for space in home.spaces()}
    for segment in names:
        holder = listing.space_of(segment)
        for each in [erased[holder]] if holder else erased.values():
            _scrub_segment(home, segment, each)


def _scrub_segment(home: Home, segment: str, erased: Erased) -> None:
    if not erased.ids:
        return
    before = [line for line in map(rows.bare, files.read(home.path(segment)).split(b"\n")) if line]
    after = []
    for line in before:
        if row_id := rows.verified_id(line):
            after.append(erased.stub_for(line) if row_id in erased.ids else line)
        elif rows.is_stub(line) or not is_remnant(line, erased.ids):
            after.append(line)
    if after != before:
        segments.rewrite(home, segment, after)


def _scrub_quarantine(folder: str, purged: Collection[str]) -> None:
    for name in files.names_in(folder):
        lines = files.read(path := os.path.join(folder, name)).split(b"\n")
        kept = [line for line in lines if not is_remnant(line, purged)]
        if kept != lines:
            files.replace(path, b"\n".join(kept), durable=True)


def delete_caches(store: Store) -> None:
    """Caches are deleted rather than edited: FTS5 keeps a deleted word even through secure_delete and VACUUM."""
    home = store.home
    store.index.discard()
    for name in files.names_in(home.root):
        if match := re.match(r"index-v\d+\.db", name):
            connection.delete(home.path(match[0]))
    copies.delete_of_caches(home)
    for cache in home.caches:
        files.remove_tree(cache)
    files.remove_tree(home.trash)
    for name in files.names_in(home.sessions):
        if name.startswith(RECAPS_PREFIX):
            files.remove(os.path.join(home.sessions, name))
    for folder in map(home.path, listing.folders(home)):
        for name in files.names_in(folder):
            if name.endswith(files.TEMPORARY_SUFFIX):  # left by a rewrite that was killed
                files.remove(os.path.join(folder, name))
