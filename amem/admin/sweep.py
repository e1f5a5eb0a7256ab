"""The daily sweep: removing expired local rows and unused files, and shrinking the index."""

import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field

from amem.admin import sweep_clock
from amem.admin.spaces import removing
from amem.base import files, times
from amem.base.home import SIGHTING_DAYS, SPACES, Home
from amem.learning import fading
from amem.recall.brief import cache
from amem.storage import trash
from amem.storage.index import connection
from amem.storage.log import listing, segments
from amem.storage.store import Store

_UNUSED_INDEX_DAYS = 90
_SESSION_DAYS = 30
_COMMITS_DAYS = 30
_USAGE_DAYS = 8
# Up to this size, rewriting the index file takes a fraction of a second.
_QUICKLY_VACUUMED_BYTES = 32 << 20
_ROW_ID = re.compile(rb'{"id":"([0-9a-f]{32})')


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
    # Rows that came back from the trash, on request or because the clock has gone back since they were swept.
    restored: int = 0
    # Set while the clock is doubted: only what had expired by this time was removed.
    as_of: str | None = None


def _expired_ids(store: Store, as_of: float) -> dict[str, bool]:
    """The expired rows, each with whether it goes to the trash."""
    db, now, expired = store.db(), store.now(), {}
    for projection in store.catalog.all():
        if projection.expired:
            ids = set(projection.expired(db, as_of, store.settings))
            if ids and now - as_of > times.DAY:  # seen from back then, today's rows are dated in the future
                ids.intersection_update(projection.expired(db, now, store.settings))
            expired.update(dict.fromkeys(ids, projection.recoverable))
    return expired


def _segments_holding(home: Home, ids: set[str]) -> list[str]:
    local = (name for name in listing.segments(home) if ids and not listing.writer_of(name))
    return [
        name for name in local if not ids.isdisjoint(map(bytes.decode, _ROW_ID.findall(files.read(home.path(name)))))
    ]


def _remove_expired_rows(store: Store, as_of: float) -> int:
    home = store.home
    with store.writing():
        expired = _expired_ids(store, as_of)
        if not (holding := _segments_holding(home, set(expired))):
            return 0
        for segment in holding:
            if lines := [line for row_id, line in segments.read(home, segment).lines.items() if expired.get(row_id)]:
                trash.keep(store, segment, lines, as_of)
        files.touch(home.vacuum_pending)
        before = listing.current_stamp(home)
        with store.index.removing(expired, holding):
            # Oldest first, so that a crash part-way cannot leave a note without the row that forgot it.
            removed = sum(segments.drop(home, segment, expired) for segment in holding)
        if (after := listing.current_stamp(home)) != before:
            store.changed(everywhere=True)
            with suppress(OSError):  # no brief shows an expired row, so sessions keep theirs until it is refreshed
                cache.carry_over(home, before, after)
    return removed


def _idle_days(path: str) -> float:
    try:
        return (time.time() - os.stat(path).st_mtime) / times.DAY
    except FileNotFoundError:
        return float("inf")


def _remove_unused_indexes(home: Home, doubted_days: float) -> Iterator[str]:
    for name in files.names_in(home.root):
        path = home.path(name)
        is_other = re.fullmatch(r"index-v\d+\.db", name) and path != home.index
        if is_other and min(_idle_days(path), _idle_days(f"{path}-wal")) > _UNUSED_INDEX_DAYS + doubted_days:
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


def _remove_idle_files(home: Home, doubted_days: float) -> Iterator[str]:
    for folder, days in (
        (home.sessions, _SESSION_DAYS),
        (home.sightings, SIGHTING_DAYS),
        (home.commits, _COMMITS_DAYS),
        (home.usage, _USAGE_DAYS),
    ):
        for name in files.names_in(folder):
            if _idle_days(path := os.path.join(folder, name)) > days + doubted_days:
                files.remove(path)
                yield os.path.relpath(path, home.root)


def _is_vacuum_due(home: Home) -> bool:
    """Writers wait for a vacuum, so a large index gets one only as often as the trash is emptied of the same text."""
    is_small = files.size_from_signature(files.signature(home.index)) <= _QUICKLY_VACUUMED_BYTES
    return os.path.exists(home.vacuum_pending) and (is_small or abs(_idle_days(home.vacuum_pending)) > trash.KEEP_DAYS)


def _shrink_index(store: Store) -> None:
    home = store.home
    store.db()
    store.index.release()
    # While another process holds the index this cannot be done, and tomorrow will do as well.
    with suppress(sqlite3.OperationalError), closing(connection.connect(home.index, "mode=rw")) as db:
        connection.merge_full_text(db)
        if _is_vacuum_due(home):
            db.execute("VACUUM")
            files.remove(home.vacuum_pending)
        db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")
        os.utime(home.index)  # tells other versions of amem that this one is in use


def _take_back(store: Store, clock: sweep_clock.SweepClock, *, after: float) -> int:
    """Undo the sweeps after this time. Returns how many rows came back from the trash."""
    fading.bring_back(store, {note_id for note_id, at in clock.archived.items() if at > after})
    clock.archived = {note_id: at for note_id, at in clock.archived.items() if at <= after}
    return trash.restore(store, after=after)


def restore(store: Store) -> SweepReport:
    if not store.home.started:
        return SweepReport(0, [])
    clock = sweep_clock.load(store)
    restored = _take_back(store, clock, after=float("-inf"))
    sweep_clock.save(store, clock)
    files.replace(store.home.swept, b"")  # leaves a day to promote a note that has expired
    return SweepReport(0, [], restored=restored)


def run(store: Store, *, trust_clock: bool) -> SweepReport:
    home, now = store.home, store.now()
    if not home.started:
        return SweepReport(0, [])
    try:
        clock = sweep_clock.load(store)
    finally:
        files.replace(home.swept, b"")  # early, so that a sweep that fails is not tried again by every command
    clock.advance(now, is_trusted=trust_clock)
    restored = _take_back(store, clock, after=now + times.CLOCK_TOLERANCE)
    oldest_kept = clock.believed - trash.KEEP_DAYS * times.DAY
    clock.archived = {note_id: at for note_id, at in clock.archived.items() if at >= oldest_kept}
    sweep_clock.save(store, clock)
    trash.discard(store, before=oldest_kept)

    doubted = (now - clock.believed) / times.DAY
    unused = [*_remove_unused_indexes(home, doubted), *_remove_leftovers(home), *_remove_idle_files(home, doubted)]
    report = SweepReport(_remove_expired_rows(store, clock.believed), unused, restored=restored)
    _shrink_index(store)
    report.as_of = times.stamp(clock.believed) if doubted else None
    report.archived = fading.archive_unused(store, clock.believed)
    if report.archived:
        clock.archived.update(dict.fromkeys(report.archived, clock.believed))
        sweep_clock.save(store, clock)
    return report
