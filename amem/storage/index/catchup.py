"""Adding the log's new rows to the index, in one transaction."""

import sqlite3
import zlib
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import orjson

from amem.base import files, times
from amem.base.home import PERSONAL, SPACES, Home
from amem.storage import floors
from amem.storage.index import connection, progress
from amem.storage.index.connection import segments_held
from amem.storage.index.projection import Catalog, Projection
from amem.storage.log import listing, payload_check, rows
from amem.storage.log.rowtypes import RowType, project_of
from amem.version import VERSION

if TYPE_CHECKING:
    from amem.storage.index.isolation import Isolation
    from amem.storage.index.projection import Entry

_TABLES = (
    "CREATE TABLE meta(layout TEXT, reader TEXT)",
    """CREATE TABLE segments(
        name TEXT PRIMARY KEY, signature TEXT, offset INT, crc INT, damaged INT, torn INT) WITHOUT ROWID""",
    # `space` is empty for an activity row.
    "CREATE TABLE rows(seq INTEGER PRIMARY KEY, id TEXT, clock INT, local INT, inert INT, space TEXT, line BLOB)",
    "CREATE INDEX rows_by_clock ON rows(clock)",
    # Counting the rows would take a pass over them.
    "CREATE TABLE row_count AS SELECT 0 AS number",
    "CREATE TRIGGER row_deleted AFTER DELETE ON rows BEGIN UPDATE row_count SET number = number - 1; END",
    "CREATE INDEX rows_inert ON rows(seq) WHERE inert",
    "CREATE TABLE stubs(id TEXT PRIMARY KEY, origin TEXT) WITHOUT ROWID",
    # Filled by amem.storage.index.isolation: a row's further spaces, the rows of other spaces that a row names,
    # and the ids that a space named before their rows had arrived.
    "CREATE TABLE also_held(id TEXT, space TEXT, PRIMARY KEY (id, space)) WITHOUT ROWID",
    "CREATE TABLE crossings(seq INT, target TEXT, PRIMARY KEY (seq, target)) WITHOUT ROWID",
    "CREATE TABLE awaited(target TEXT, space TEXT, PRIMARY KEY (target, space)) WITHOUT ROWID",
    # Likewise only in a home with several spaces: the projects that each one's rows are about.
    "CREATE TABLE space_projects(space TEXT, project TEXT, PRIMARY KEY (space, project)) WITHOUT ROWID",
)
_INDEXES = ("CREATE UNIQUE INDEX rows_by_id ON rows(id)",)
# Part of the layout. Raise the number when what is indexed changes and no table does.
SHAPE = (_TABLES, _INDEXES, 3)
_LARGEST_CLOCK = 2**63 - 1
_is_row = payload_check.checker(rows.Row)
# A quicker way to what `listing.segments` returns.
Relist = Callable[[], dict[str, str]]


class _RewrittenError(Exception):
    """The log is not an extension of what was indexed."""


def _needs_newer_reader(min_reader: str) -> bool:
    try:
        return floors.is_older(VERSION, min_reader)
    except ValueError:
        return True


def _has_added_spaces(segments: Iterable[str]) -> bool:
    return any(name.startswith(f"{SPACES}/") for name in segments)


class _IndexingRun:
    def __init__(
        self,
        db: sqlite3.Connection,
        home: Home,
        catalog: Catalog,
        *,
        is_rebuild: bool,
        only_grown: dict[str, str] | None = None,
        excerpt: dict[str, bytes] | None = None,
        relist: Relist | None = None,
    ) -> None:
        self._relist = relist or (lambda: listing.segments(home))
        self._only_grown = only_grown
        self._excerpt = excerpt
        self._db = db
        self._home = home
        self._catalog = catalog
        self._is_rebuild = is_rebuild
        self._first_seq: int = db.execute("SELECT coalesce(max(seq), 0) + 1 FROM rows").fetchone()[0]
        self._next_seq = self._first_seq
        self._ids: set[str] = set()
        self._readers: dict[str, tuple[Projection, payload_check.Check, RowType[Any]] | None] = {}
        self._isolation: Isolation | None = None
        self._used: dict[int, Projection] = {}

    def _listed(self) -> dict[str, str]:
        if self._excerpt is not None:
            return {name: str(len(data)) for name, data in self._excerpt.items()}
        return self._only_grown or self._relist()

    def _read(self, name: str, start: int = 0) -> bytes:
        return files.read(self._home.path(name), start) if self._excerpt is None else self._excerpt[name]

    def run(self) -> None:
        done, listed = segments_held(self._db), self._listed()
        if done.keys() - listed.keys():
            raise _RewrittenError
        if _has_added_spaces(listed):
            from amem.storage.index.isolation import Isolation

            self._isolation = Isolation(self._db)
            if self._is_rebuild:
                self._isolation.survey(listed, self._read)
            elif not _has_added_spaces(done):
                raise _RewrittenError  # what the rows so far name has not been recorded
        for name, signature in listed.items():
            if done.get(name) != signature:
                self._segment(name, signature, progress.of_segment(self._db, name))
        if self._isolation and self._isolation.was_named_from_elsewhere(self._first_seq):
            raise _RewrittenError
        if self._is_rebuild:
            for statement in [*_INDEXES, *(s for p in self._catalog.all() for s in p.indexes)]:
                self._db.execute(statement)
        reaches_all = any(op in self._readers for each in self._used.values() for op in each.reaching_others)
        for projection in self._catalog.all() if reaches_all else self._used.values():
            if projection.settle:
                projection.settle(self._db, self._first_seq)

    def _segment(self, name: str, signature: str, done: progress.Progress) -> None:
        # The signature was taken first, so whatever is appended meanwhile is at worst looked at again.
        skipped = max(done.offset - 1, 0) if self._only_grown else 0
        data, start = self._read(name, skipped), done.offset - skipped
        if self._isolation and self._is_rebuild:
            data = data[: files.size_from_signature(signature)]  # no more than was surveyed
        if len(data) < start or (not skipped and zlib.crc32(memoryview(data)[:start]) != done.crc):
            raise _RewrittenError
        lines = data[start:].split(b"\n")
        if start and data[start - 1] != ord("\n") and lines[0].strip(b"\r"):
            raise _RewrittenError  # a row that lacked its line end has been run into
        last = rows.bare(lines[-1])
        # An unfinished last line may still be being written, so it is read again next time.
        unread = b"" if rows.verified_id(last) or rows.is_stub(last) else lines.pop()
        end, damaged = len(data) - len(unread), done.damaged
        found: dict[str, bytes] = {}
        has_bom_or_cr = b"\r" in data or (rows.BOM[:1] in data and rows.BOM in data)  # one byte is found sooner
        for line in map(rows.bare, lines) if has_bom_or_cr else lines:
            if row_id := rows.verified_id(line):
                found[row_id] = line
            elif rows.is_stub(line):
                origin = rows.parse(line)["payload"].get("origin")
                stub = (rows.claimed_id(line), origin if isinstance(origin, str) else None)
                self._db.execute("INSERT OR IGNORE INTO stubs VALUES (?, ?)", stub)
            elif line.strip():
                damaged += 1
        self._insert(found, listing.space_of(name), local=listing.writer_of(name) is None)
        crc = zlib.crc32(memoryview(data)[start:end], done.crc)
        self._db.execute(
            "INSERT OR REPLACE INTO segments VALUES (?, ?, ?, ?, ?, ?)",
            (name, signature, skipped + end, crc, damaged, bool(rows.bare(unread).strip())),
        )

    def _insert(self, found: dict[str, bytes], space: str, *, local: bool) -> None:
        if not self._is_rebuild:
            held = "SELECT id FROM rows WHERE id IN (SELECT value FROM json_each(?))"
            self._ids.update(row_id for (row_id,) in self._db.execute(held, (orjson.dumps([*found]).decode(),)))
        stored, isolation, projects = [], self._isolation, set[str]()
        batches: dict[int, list[Entry]] = {}
        for row_id, line in found.items():
            if row_id in self._ids:
                if isolation and isolation.is_new_holder(row_id, space):
                    raise _RewrittenError
                continue
            row: Any = rows.parse(line)
            # Local rows are this machine's own, and may act on any other.
            confined = isolation.confine(self._next_seq, row_id, row, space) if isolation and not local else None
            clock = row.get("clock")
            if type(clock) is not int or not 0 <= clock <= _LARGEST_CLOCK:
                clock = -1
            understood = self._understand(row, space) if clock >= 0 and row.get("id") == row_id else None
            if understood:
                batches.setdefault(understood[0], []).append((self._next_seq, row, understood[1]))
                if isolation and space:
                    projects.add(project_of(row))
            elif isinstance(row.get("payload"), dict):
                self._offer_unreadable(row_id, row["payload"])
            # sqlite3 binds a bytearray directly, but looks for an adapter for bytes.
            inert = 0 if understood else 1
            stored.append((self._next_seq, row_id, clock, int(local), inert, space, bytearray(confined or line)))
            self._next_seq += 1
        self._ids.update(found)
        self._db.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?)", stored)
        self._db.execute("UPDATE row_count SET number = number + ?", (len(stored),))
        self._db.executemany("INSERT OR IGNORE INTO space_projects VALUES (?, ?)", [(space, p) for p in projects if p])
        for key, entries in batches.items():
            self._used[key].insert(self._db, entries)

    def _understand(self, row: Any, space: str) -> tuple[int, int] | None:
        """The key of the row's projection and the row's time, or None if this version cannot read it (it is inert)."""
        if not _is_row(row):
            return None
        op = row["op"]
        if op not in self._readers:
            declared = self._catalog.find(op)
            self._readers[op] = None
            if declared:
                shape: Any = declared[1].payload
                self._readers[op] = (declared[0], payload_check.checker(shape), declared[1])
                self._used[id(declared[0])] = declared[0]
        reader = self._readers[op]
        if not reader or not reader[1](row["payload"]):
            return None
        if space != PERSONAL and space and reader[2].is_personal(row["payload"]):
            return None
        if "min_reader" in row and _needs_newer_reader(row["min_reader"]):
            return None
        try:
            return id(reader[0]), times.seconds_of(row["at"])
        except (ValueError, OverflowError):
            return None

    def _offer_unreadable(self, row_id: str, payload: dict[str, Any]) -> None:
        for projection in self._catalog.all():
            if projection.adopt:
                self._used[id(projection)] = projection
                projection.adopt(self._db, self._next_seq, row_id, payload)


def is_sound(db: sqlite3.Connection) -> bool:
    """Whether SQLite's integrity check passes and each stored row still hashes to its id. Reads the whole index."""
    try:
        return db.execute("PRAGMA quick_check(1)").fetchone() == ("ok",) and all(
            type(line) is bytes and rows.verified_id(line) == row_id
            for row_id, line in db.execute("SELECT id, line FROM rows WHERE seq NOT IN (SELECT seq FROM crossings)")
        )
    except sqlite3.Error:
        return False


def _empty(db: sqlite3.Connection, catalog: Catalog) -> None:
    connection.check_sqlite()
    # Virtual tables first: each takes its own helper tables with it.
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rootpage"
    for (name,) in db.execute(tables).fetchall():
        db.execute('DROP TABLE IF EXISTS "{}"'.format(name.replace('"', '""')))
    for statement in [*_TABLES, *(s for projection in catalog.all() for s in projection.tables)]:
        db.execute(statement)
    db.execute("INSERT INTO meta VALUES (?, ?)", (catalog.layout, VERSION))


def extend(
    db: sqlite3.Connection,
    home: Home,
    catalog: Catalog,
    only_grown: dict[str, str] | None = None,
    relist: Relist | None = None,
) -> bool:
    """Index the new rows in the caller's transaction. Returns False, partly done, if the log has been rewritten.

    A caller who knows that the segments were only appended to passes their signatures as `only_grown`.
    """
    try:
        _IndexingRun(db, home, catalog, is_rebuild=False, only_grown=only_grown, relist=relist).run()
    except _RewrittenError:
        return False
    return True


def fill(db: sqlite3.Connection, home: Home, catalog: Catalog, excerpt: dict[str, bytes]) -> None:
    """Index only these lines of each segment, into an empty database."""
    _empty(db, catalog)
    _IndexingRun(db, home, catalog, is_rebuild=True, excerpt=excerpt).run()


def catch_up(
    db: sqlite3.Connection, home: Home, catalog: Catalog, *, may_rebuild: bool = True, relist: Relist | None = None
) -> bool:
    """Bring the index up to date. Returns False, with nothing changed, if that needs a rebuild and none is allowed."""
    db.execute("BEGIN IMMEDIATE")
    try:
        if not (progress.is_usable(db, catalog.layout) and extend(db, home, catalog, relist=relist)):
            if not may_rebuild:
                return False
            _empty(db, catalog)
            _IndexingRun(db, home, catalog, is_rebuild=True).run()
        db.execute("COMMIT")
        return True
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")
