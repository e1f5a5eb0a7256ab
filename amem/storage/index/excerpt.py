"""A small index in memory of a few rows and all that act on them, for a reader that cannot wait for the whole one."""

import re
import sqlite3
from collections.abc import Iterator, Sequence

from amem.base import files
from amem.base.home import Home
from amem.storage.index import catchup, connection
from amem.storage.index.projection import Catalog
from amem.storage.log import listing

_ID = re.compile(rb'"([0-9a-f]{32})"')
# Every row that changes the status of a note has one of these fields.
_ACTING = (b'"supersedes":', b'"targets":')


def _lines_with(data: bytes, needles: Sequence[bytes]) -> Iterator[bytes]:
    for needle in needles:
        end = 0
        while (at := data.find(needle, end)) >= 0:
            if (end := data.find(b"\n", at)) < 0:
                end = len(data)
            yield data[data.rfind(b"\n", 0, at) + 1 : end]


def index_of(home: Home, catalog: Catalog, wanted: Sequence[bytes], if_named: Sequence[bytes]) -> sqlite3.Connection:
    """It holds the lines that have any of `wanted`. Ids then draw in the acting rows, and those with any of `if_named`.

    The log is searched and not parsed, which is many times faster than indexing it.
    """
    pending: list[tuple[str, bytes]] = []
    linked: dict[bytes, list[tuple[str, bytes]]] = {}
    for name in listing.segments(home, with_activity=False):
        data = files.read(home.path(name))
        pending += [(name, line) for line in _lines_with(data, wanted)]
        for line in _lines_with(data, (*_ACTING, *if_named)):
            for row_id in _ID.findall(line):
                linked.setdefault(row_id, []).append((name, line))
    kept: dict[str, dict[bytes, None]] = {}
    while pending:
        name, line = pending.pop()
        if line not in kept.setdefault(name, {}):
            kept[name][line] = None
            pending += [each for row_id in _ID.findall(line) for each in linked.pop(row_id, ())]
    db = connection.in_memory()
    catchup.fill(db, home, catalog, {name: b"\n".join([*lines, b""]) for name, lines in sorted(kept.items())})
    return db
