"""Erasing rows from this home, which is the one exception to an append-only log.

Which rows go together is for each package to say, in the `RULE` of its own `purge.py`.
"""

import os
import re
import sqlite3
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from amem.base import files
from amem.base.actor import AUTOMATIC
from amem.base.home import RECAPS_PREFIX, Home
from amem.storage.index import connection
from amem.storage.index.query import has_row
from amem.storage.log import listing, rows, segments
from amem.storage.log.rowtypes import LINK_FIELDS, TEXT_ORIGIN, RowType, ids_in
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


def origins(db: sqlite3.Connection) -> set[str]:
    """Where the purged rows were imported from, so that an import does not bring them back."""
    return {origin for (origin,) in db.execute("SELECT origin FROM stubs JOIN purged ON target = id")}


def last_clock(db: sqlite3.Connection) -> int:
    """The clock of the latest purge, or 0."""
    clock: int | None = db.execute("SELECT max(clock) FROM purged CROSS JOIN rows USING (seq)").fetchone()[0]
    return clock or 0


def count_unexplained_stubs(db: sqlite3.Connection) -> int:
    number: int = db.execute("SELECT count(*) FROM stubs WHERE id NOT IN (SELECT target FROM purged)").fetchone()[0]
    return number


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


def begin(store: Store, targets: Collection[str], by: str = "") -> None:
    """Record a purge. From here on, `finish` can be run any number of times."""
    draft = store.draft(PURGE, PurgePayload(targets=sorted(targets)), by=by)
    with store.writing():
        files.replace(store.home.purge_pending, b"", durable=True)
        store.append(draft)


def _all_to_erase(store: Store) -> set[str]:
    """The ids that purges name, plus rows about them that were written on machines that did not know of the purge."""
    db = store.db()
    if not (purged := purged_ids(db)):
        return purged
    return purged.union(*(rule.late_rows(db, purged) for rule in store.catalog.purge_rules() if rule.late_rows))


def is_unfinished(store: Store) -> bool:
    db = store.db()
    return os.path.exists(store.home.purge_pending) or any(has_row(db, row_id) for row_id in _all_to_erase(store))


def finish(store: Store) -> None:
    """Remove the text of purged rows from everything in this home except sync.git, which needs the sync lock."""
    if not is_unfinished(store):
        return
    home = store.home
    with store.writing():
        files.replace(home.purge_pending, b"", durable=True)
        files.replace(home.purge_unsynced, b"", durable=True)
        purged = _all_to_erase(store)
        if late := purged - purged_ids(store.db()):
            begin(store, late, by=AUTOMATIC)
        for segment in listing.segments(home):
            _scrub_segment(home, segment, purged)
        _scrub_quarantine(home, purged)
        _delete_caches(store)
        files.remove(home.purge_pending)
        store.changed()


def _scrub_segment(home: Home, segment: str, purged: Collection[str]) -> None:
    before = [line for line in map(rows.bare, files.read(home.path(segment)).split(b"\n")) if line]
    after = []
    for line in before:
        if row_id := rows.verified_id(line):
            after.append(stub_for(line) if row_id in purged else line)
        elif rows.is_stub(line) or not is_remnant(line, purged):
            after.append(line)
    if after != before:
        segments.rewrite(home, segment, after)


def _scrub_quarantine(home: Home, purged: Collection[str]) -> None:
    for name in files.names_in(home.quarantine):
        lines = files.read(path := os.path.join(home.quarantine, name)).split(b"\n")
        kept = [line for line in lines if not is_remnant(line, purged)]
        if kept != lines:
            files.replace(path, b"\n".join(kept), durable=True)


def _delete_caches(store: Store) -> None:
    """Caches are deleted rather than edited: FTS5 keeps a deleted word even through secure_delete and VACUUM."""
    home = store.home
    store.index.discard()
    for name in files.names_in(home.root):
        if match := re.match(r"index-v\d+\.db", name):
            connection.delete(home.path(match[0]))
    files.remove_tree(home.briefs)
    files.remove_tree(home.verdicts)
    files.remove_tree(home.vectors)
    files.remove_tree(home.sightings)
    for name in files.names_in(home.sessions):
        if name.startswith(RECAPS_PREFIX):
            files.remove(os.path.join(home.sessions, name))
    files.remove_tree(home.commits)
    for folder in (
        home.local,
        home.path(listing.ACTIVITY),
        *(os.path.join(home.log, writer) for writer in files.names_in(home.log)),
    ):
        for name in files.names_in(folder):
            if name.endswith(files.TEMPORARY_SUFFIX):  # left by a rewrite that was killed
                files.remove(os.path.join(folder, name))
