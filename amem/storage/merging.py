"""Merging conflict copies into the log, and keeping them from bringing back what was purged or moved."""

import os
from collections.abc import Iterable
from contextlib import suppress

from amem.base import files
from amem.storage import purge
from amem.storage.log import copies, listing, segments
from amem.storage.log.copies import Copy
from amem.storage.store import Store


def erase_returned(store: Store) -> None:
    """A copy may be older than a purge or a move, or be the only file that holds the record of one."""
    purge.finish(store)
    # A local row moves without a record, so the only sign is that another space has it too.
    for name in listing.copies_among(store.index.held):
        if listing.writer_of(name) or not listing.space_of(name):
            continue
        held_twice = {row_id for (row_id,) in store.db().execute("SELECT id FROM also_held")}
        if held_twice and not held_twice.isdisjoint(segments.read(store.home, name).lines):
            with store.writing():
                segments.drop(store.home, name, held_twice)
                store.changed(everywhere=True)


def _merge(store: Store, copy: Copy) -> int:
    home, path = store.home, store.home.path(copy.name)
    signature = files.signature(path)
    ours, theirs = segments.read(home, copy.original), segments.read(home, copy.name)
    # A row of which the segment has a stub may have been moved back. If not, it is erased again below.
    new = {
        row_id: line
        for row_id, line in theirs.lines.items()
        if row_id not in ours.lines or (row_id in ours.stubs and row_id not in theirs.stubs)
    }
    if new:
        segments.append(home, copy.original, list(new.values()))
    if theirs.damaged:
        segments.quarantine(home, copy.original, (line for _, line in theirs.damaged))
    if files.signature(path) == signature:  # the service takes no lock, and may have added to it
        files.remove(path)
    folder = os.path.dirname(copy.name)
    if folder != os.path.dirname(copy.original):
        with suppress(OSError):  # not empty yet
            os.removedirs(home.path(folder))
    return len(new.keys() - theirs.stubs)


def merge(store: Store, found: Iterable[Copy]) -> int:
    """Append each copy's rows to its segment and delete it. Returns how many rows the segments lacked.

    A kill leaves rows in both files, where they count once. Damaged lines go to quarantine.
    """
    if not (complete := [copy for copy in found if copy.original]):
        return 0
    with store.writing():
        erase_returned(store)
        purge.scrub(store, [copy.name for copy in complete])
        added = sum(_merge(store, copy) for copy in complete)
        store.changed(everywhere=True)
        purge.finish(store)  # a copied folder has not been read before, and may hold a purge
    return added


def merge_synced(store: Store, space_name: str) -> None:
    """Before a sync, which sends only segments. A copy of the whole log may be a backup, and waits for `doctor`."""
    found = copies.of_segments(store.home, store.space(space_name))
    merge(store, [copy for copy in found if listing.writer_of(copy.name)])
