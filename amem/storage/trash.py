"""The rows that sweeps removed, kept for a while in case the clock was wrong.

`trash/<time>-<purges>/` holds what one sweep removed, in files named as the segments were. Nothing here is indexed, so
a purge cannot tell which of it quotes the purged text. It deletes all of it.
"""

import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from amem.base import files
from amem.base.home import Home
from amem.storage.index.query import has_row
from amem.storage.log import listing, segments
from amem.storage.store import Store

KEEP_DAYS = 14


class _Batch(NamedTuple):
    swept_at: int
    # How many ids had been purged by then. An older amem purges without knowing of the trash, and this shows it.
    purges: int
    folder: str


def _count_purges(db: sqlite3.Connection) -> int:
    number: int = db.execute("SELECT count(*) FROM purged").fetchone()[0]
    return number


def _batches(home: Home) -> list[_Batch]:
    """Newest first."""
    named = (re.fullmatch(r"(-?\d+)-(\d+)", name) for name in files.names_in(home.trash))
    return sorted((_Batch(int(m[1]), int(m[2]), os.path.join(home.trash, m[0])) for m in named if m), reverse=True)


def _contents(home: Home, batch: _Batch) -> Iterator[tuple[str, dict[str, bytes]]]:
    """Each file's rows by id, with the folder that they came from."""
    for folder in (listing.ACTIVITY, *map(listing.local_folder, home.spaces())):
        names = files.names_in(os.path.join(batch.folder, folder))
        for name in (name for name in reversed(names) if ".jsonl" in name):  # a segment, or a conflict copy of one
            data = files.read(os.path.join(batch.folder, folder, name))
            yield folder, segments.parse_lines(data.split(b"\n")).lines


def keep(store: Store, segment: str, lines: Sequence[bytes], swept_at: float) -> None:
    """On return the lines are on disk, so their segment may lose them."""
    path = os.path.join(store.home.trash, f"{int(swept_at)}-{_count_purges(store.db())}", segment)
    files.replace(path, files.read(path) + segments.joined(lines), durable=True)


def discard(store: Store, *, before: float = float("-inf")) -> None:
    """Delete what was swept before this time, or before a purge."""
    for batch in _batches(store.home):
        if batch.swept_at < before or batch.purges != _count_purges(store.db()):
            files.remove_tree(batch.folder)


def holds(home: Home, id_prefix: str) -> bool:
    found = (row_id for batch in _batches(home) for _, lines in _contents(home, batch) for row_id in lines)
    return any(row_id.startswith(id_prefix) for row_id in found)


def restore(store: Store, *, after: float = float("-inf")) -> int:
    """Put back what was swept after this time, and return how many rows that was.

    The newest go first, so that a kill cannot leave a message without the row that says that it was delivered.
    """
    home, restored = store.home, 0
    if not any(batch.swept_at > after for batch in _batches(home)):
        return 0
    with store.writing():
        discard(store)
        for batch in (batch for batch in _batches(home) if batch.swept_at > after):
            for folder, lines in _contents(home, batch):
                db = store.db()
                if missing := [line for row_id, line in lines.items() if not has_row(db, row_id)]:
                    segments.append_to_folder(home, folder, missing)
                    store.changed(everywhere=True)
                    restored += len(missing)
            files.remove_tree(batch.folder)
    return restored
