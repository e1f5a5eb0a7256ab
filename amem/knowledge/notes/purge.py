"""Removing every version of a note from this home: the one exception to an append-only log."""

import os
import re
import sqlite3
from collections.abc import Collection

from amem.base import files
from amem.base.actor import AUTOMATIC
from amem.base.home import Home
from amem.knowledge.notes import chains
from amem.knowledge.notes.rows import LINK_FIELDS, PURGE, TEXT_ORIGIN, MarkPayload, ids_in
from amem.storage.index import connection
from amem.storage.log import listing, rows, segments
from amem.storage.store import Store


def named(db: sqlite3.Connection) -> set[str]:
    """Every id that a purge row names."""
    return {target for (target,) in db.execute("SELECT target FROM note_marks WHERE purges")}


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
    """Record a purge. From here on its notes are hidden, and `finish` can be run any number of times."""
    draft = store.draft(PURGE, MarkPayload(targets=sorted(targets)), by=by)
    with store.writing():
        files.replace(store.home.purge_pending, b"", durable=True)
        store.append(draft)


def _is_held(db: sqlite3.Connection, ids: Collection[str]) -> bool:
    return any(db.execute("SELECT 1 FROM rows WHERE id = ?", (row_id,)).fetchone() for row_id in ids)


def is_unfinished(store: Store) -> bool:
    db = store.db()
    return os.path.exists(store.home.purge_pending) or _is_held(db, chains.connected(db, named(db)))


def finish(store: Store) -> None:
    """Take the text of purged chains out of everything here but sync.git, which needs the sync lock."""
    if not is_unfinished(store):
        return
    home = store.home
    with store.writing():
        files.replace(home.purge_pending, b"", durable=True)
        files.replace(home.purge_unsynced, b"", durable=True)
        db = store.db()
        purged = chains.connected(db, named(db))
        if late := purged - named(db):  # versions that were written before their writer heard of the purge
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
    """Deleted rather than edited: FTS5 keeps a deleted word even through secure_delete and VACUUM."""
    home = store.home
    store.index.discard()
    for name in files.names_in(home.root):
        if match := re.match(r"index-v\d+\.db", name):
            connection.delete(home.path(match[0]))
    files.remove_tree(home.briefs)
    files.remove_tree(home.verdicts)
    files.remove_tree(home.vectors)
    for folder in (
        home.local,
        home.path(listing.ACTIVITY),
        *(os.path.join(home.log, writer) for writer in files.names_in(home.log)),
    ):
        for name in files.names_in(folder):
            if name.endswith(files.TEMPORARY_SUFFIX):  # left by a rewrite that was killed
                files.remove(os.path.join(folder, name))
