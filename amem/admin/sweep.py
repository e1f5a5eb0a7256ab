"""The daily sweep: removing expired local rows and unused files, and shrinking the index."""

import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field

from amem.admin.spaces import removing
from amem.base import files, times
from amem.base.home import SIGHTING_DAYS, SPACES, Home
from amem.recall.brief import cache
from amem.storage.index import connection
from amem.storage.log import listing, segments
from amem.storage.store import Store

_UNUSED_INDEX_DAYS = 90
_SESSION_DAYS = 30
_COMMITS_DAYS = 30


@dataclass
class SweepReport:
    # Local rows that had expired.
    rows: int
    # Indexes of other versions, and what killed processes left behind.
    files: list[str]
    # Questions that waited because of the autonomy level or a reservation, and that the sweep decided.
    decided: list[str] = field(default_factory=list)
    # Learned notes that were never repeated, opened or confirmed.
    archived: list[str] = field(default_factory=list)


def _expired_ids(store: Store) -> set[str]:
    db, now = store.db(), store.now()
    return {row_id for p in store.catalog.all() if p.expired for row_id in p.expired(db, now, store.settings)}


def _compact_local_rows(store: Store) -> int:
    home, removed = store.home, 0
    with store.writing():
        expired, stamp = _expired_ids(store), listing.current_stamp(home)
        # Oldest first, so that a crash part-way cannot leave a note without the row that forgot it.
        for segment in (name for name in listing.segments(home) if expired and not listing.writer_of(name)):
            if not (dropped := segments.drop(home, segment, expired)):
                continue
            removed += dropped
            store.changed(everywhere=True)
            # The index must now be rebuilt, which takes seconds in a large home. Sessions keep their brief meanwhile.
            before, stamp = stamp, listing.current_stamp(home)
            with suppress(OSError):
                cache.carry_over(home, before, stamp)
    return removed


def _idle_days(path: str) -> float:
    try:
        return (time.time() - os.stat(path).st_mtime) / times.DAY
    except FileNotFoundError:
        return float("inf")


def _remove_unused_indexes(home: Home) -> Iterator[str]:
    for name in files.names_in(home.root):
        path = home.path(name)
        is_other = re.fullmatch(r"index-v\d+\.db", name) and path != home.index
        if is_other and min(_idle_days(path), _idle_days(f"{path}-wal")) > _UNUSED_INDEX_DAYS:
            connection.delete(path)
            yield name


def _remove_leftovers(home: Home) -> Iterator[str]:
    yield from removing.delete_removed(home)
    for folder, subfolders, names in os.walk(home.root):
        if folder == home.root:
            subfolders[:] = [name for name in subfolders if name in ("log", "local", "briefs", "checkouts", SPACES)]
        for name in names:
            path = os.path.join(folder, name)
            if re.search(rf"\.[0-9a-f]{{8}}{re.escape(files.TEMPORARY_SUFFIX)}$", name) and _idle_days(path) > 1:
                files.remove(path)
                yield os.path.relpath(path, home.root)


def _remove_idle_files(home: Home) -> Iterator[str]:
    for folder, days in (
        (home.sessions, _SESSION_DAYS),
        (home.sightings, SIGHTING_DAYS),
        (home.commits, _COMMITS_DAYS),
    ):
        for name in files.names_in(folder):
            if _idle_days(path := os.path.join(folder, name)) > days:
                files.remove(path)
                yield os.path.relpath(path, home.root)


def _shrink_index(store: Store) -> None:
    store.db()
    store.index.release()
    # While another process holds the index this cannot be done, and tomorrow will do as well.
    with suppress(sqlite3.OperationalError), closing(connection.connect(store.home.index, "mode=rw")) as db:
        connection.merge_full_text(db)
        db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")
        os.utime(store.home.index)  # tells other versions of amem that this one is in use


def run(store: Store) -> SweepReport:
    home = store.home
    if not home.started:
        return SweepReport(0, [])
    files.replace(home.swept, b"")  # first, so that a sweep that fails is not tried again by every command
    unused = [*_remove_unused_indexes(home), *_remove_leftovers(home), *_remove_idle_files(home)]
    report = SweepReport(_compact_local_rows(store), unused)
    _shrink_index(store)
    return report
