"""An index that is always caught up with the log, whatever state its file is in."""

import os
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from amem.base import files
from amem.base.home import Home
from amem.errors import BacklogError
from amem.storage.index import connection, progress
from amem.storage.index.projection import Catalog, NeedsRebuildError
from amem.storage.log import listing
from amem.storage.log.relisting import Relisting


def _inode(path: str) -> str:
    return files.signature(path).rpartition(":")[2]


def _version(db: sqlite3.Connection) -> tuple[sqlite3.Connection, int, int]:
    """What differs after any write to a database, by this connection or another."""
    return db, db.total_changes, db.execute("PRAGMA data_version").fetchone()[0]


class Index:
    def __init__(self, home: Home, catalog: Catalog, max_backlog: int | None = None) -> None:
        self._home = home
        self._catalog = catalog
        self._max_backlog = max_backlog
        self._listing = Relisting(home)
        self._file: sqlite3.Connection | None = None
        self._file_inode = ""
        self._idle_signature = ""  # the file's signature when the last operation ended
        self._wrote = False
        # An in-memory copy, used when the file is locked, read-only or on a full disk.
        self._copy: sqlite3.Connection | None = None
        self._copy_from_scratch = False
        # Replaced connections, left open because the current operation may still be using them.
        self._retired: list[sqlite3.Connection] = []
        # The segments that the latest snapshot holds.
        self.held: dict[str, str] = {}
        self._held_at: tuple[sqlite3.Connection, int, int] | None = None
        # The connection whose read transaction is open.
        self._open_snapshot: sqlite3.Connection | None = None
        # During a batch: the connection whose write transaction is open, and the segments that it lags behind.
        self._batch_db: sqlite3.Connection | None = None
        self._batch_segments: dict[str, str] = {}
        self._keep_wal = False
        # Whether its operations follow each other at once, so that one look at every segment does for all of them.
        self.is_for_one_command = False

    @property
    def log_stamp(self) -> str:
        return listing.stamp(self.held)

    def segments(self) -> dict[str, str]:
        """As `listing.segments`, and quicker after the first call in an operation."""
        return self._listing.segments()

    def current(self) -> sqlite3.Connection:
        """A snapshot holding at least the log as it is now, until `release` or the next call."""
        if db := self._extended():
            return db
        listed = self._listing.segments()
        if self._open_snapshot and self.held == listed and self._open_snapshot.in_transaction:
            return self._open_snapshot
        self.release()
        if self._copy and self._backlog(self._copy, listed) is None:
            return self._snapshot(self._copy)
        return self._still_current(listed) or self._caught_up(listed)

    def _still_current(self, listed: dict[str, str]) -> sqlite3.Connection | None:
        """A new snapshot, if neither the log nor the index file has changed since the last."""
        db, path = self._file, self._home.index
        if not db or self._copy or self.held != listed or _inode(path) != self._file_inode:
            return None
        if self._idle_signature and files.signature(path) != self._idle_signature:
            return None
        with suppress(sqlite3.Error):
            db.execute("BEGIN")
            if self._held_at == _version(db):
                self._open_snapshot, self._idle_signature = db, ""
                return db
        self.release()
        return None

    @contextmanager
    def only_appending(self) -> Iterator[None]:
        """Index a batch of appends in one transaction.

        The caller holds the write lock and reports each append with `appended_to`. More writes are likely to follow, so
        the WAL is not truncated afterwards.
        """
        db, self._keep_wal = self.current(), True
        self.release()
        with suppress(sqlite3.OperationalError):  # locked or read-only: then it goes as it does outside a batch
            if db is self._file:
                connection.prepare_for_writing(db, 0)
            db.execute("BEGIN IMMEDIATE")
            self._batch_db, self._batch_segments = db, {}
        try:
            yield
            with suppress(sqlite3.Error):
                if self._extended():
                    db.execute("COMMIT")
        finally:
            self._batch_db = None
            self.release()

    @contextmanager
    def removing(self, ids: Collection[str], segments: Collection[str]) -> Iterator[None]:
        """Take local rows out of the index, while the caller holds the write lock and drops them from these segments.

        It is committed after the block. If that never happens, the index no longer matches the log and is rebuilt.
        """
        from amem.storage.index import catchup, removal

        db, is_removed = self.current(), False
        self.release()
        try:
            with suppress(sqlite3.OperationalError, NeedsRebuildError):
                connection.prepare_for_writing(db, sum(files.size_from_signature(self.held[name]) for name in segments))
                db.execute("PRAGMA secure_delete = ON")
                db.execute("BEGIN IMMEDIATE")
                if self._backlog(db, self.held) is None:
                    removal.remove(db, self._catalog, ids, segments)
                    is_removed = True
            yield
            with suppress(sqlite3.OperationalError):
                if is_removed and catchup.extend(db, self._home, self._catalog):
                    db.execute("COMMIT")
                    self._wrote = self._wrote or db is self._file
        finally:
            self.release()

    def appended_to(self, segments: list[str]) -> None:
        self._batch_segments.update((name, files.signature(self._home.path(name))) for name in segments)

    def _extended(self) -> sqlite3.Connection | None:
        """The batch's connection, updated with all that was appended.

        None outside a batch, or if the update fails, which ends the batch's transaction.
        """
        if self._batch_db and self._batch_segments:
            from amem.storage.index.catchup import extend

            db, self._batch_db = self._batch_db, None
            self.held, self._batch_segments = self.held | self._batch_segments, {}
            with suppress(sqlite3.Error):
                if extend(db, self._home, self._catalog, self.held):
                    self._batch_db, self._wrote = db, self._wrote or db is self._file
        return self._batch_db

    def _snapshot(self, db: sqlite3.Connection) -> sqlite3.Connection:
        db.execute("BEGIN")
        self.held, self._held_at, self._open_snapshot = connection.segments_held(db), _version(db), db
        return db

    def release(self) -> None:
        self._open_snapshot = None
        for db in (self._file, self._copy):
            if db and db.in_transaction and db is not self._batch_db:
                db.rollback()

    def rest(self) -> None:
        """Between operations, release the snapshot and move the WAL into the index file.

        If an older file were put in the index's place, SQLite would apply the WAL or our cached pages to it without
        noticing.
        """
        self.release()
        if not self.is_for_one_command:
            self._listing.forget()
        while self._retired:
            self._retired.pop().close()
        if self._keep_wal:
            self._keep_wal = False
            return
        if self._file and not self._idle_signature:
            if self._wrote and _inode(self._home.index) == self._file_inode:
                connection.empty_wal(self._file)
            self._idle_signature = files.signature(self._home.index)
        self._wrote = False

    def close(self) -> None:
        self._open_snapshot = self._batch_db = None
        for db in (self._file, self._copy, *self._retired):
            if db:
                db.close()
        self._file = self._copy = None
        self._retired = []

    def discard(self) -> None:
        """Forget the index, so that the next reader builds it from the log."""
        self.close()
        self._copy_from_scratch = True
        try:
            connection.delete(self._home.index)
        except OSError:
            pass  # a read-only home, which is then served from memory

    def row_counts(self) -> tuple[int, int, int]:
        """How many rows there are, how many of them this amem cannot read, and how many lines are damaged."""
        query = """SELECT (SELECT number FROM row_count), (SELECT count(*) FROM rows WHERE inert),
            (SELECT coalesce(sum(damaged + torn), 0) FROM segments)"""
        counts: tuple[int, int, int] = self.current().execute(query).fetchone()
        return counts

    def is_garbled(self) -> bool:
        """Whether the index holds damaged values, which SQLite itself does not notice.

        Slow: call it after a failure.
        """
        from amem.storage.index.catchup import is_sound

        db = self._copy or self._file
        return db is not None and not is_sound(db)

    def heal(self) -> None:
        """Discard a damaged index, but not one that another process has already put in its place."""
        connection.check_sqlite()  # a missing extension looks like damage
        if self._file and _inode(self._home.index) != self._file_inode:
            self.close()
        else:
            self.discard()

    def _backlog(self, db: sqlite3.Connection, listed: dict[str, str]) -> int | None:
        return progress.backlog(db, self._catalog.layout, listed)

    def _caught_up(self, listed: dict[str, str]) -> sqlite3.Connection:
        for _ in range(2 if self._home.started else 0):
            try:
                db = self._snapshot(self._update(self._open_file(), listed, path=self._home.index))
            except sqlite3.Error as error:
                if self._max_backlog is not None and connection.is_locked_and_large(error, self._home.index):
                    raise BacklogError from error
                if not connection.is_damage(error):
                    break
                self.heal()
            except OSError:
                break
            else:
                if self._copy:
                    self._retired.append(self._copy)
                self._copy, self._copy_from_scratch = None, False
                return db
        self.release()
        if not self._copy:
            self._copy = (
                connection.in_memory() if self._copy_from_scratch else connection.private_copy(self._home.index)
            )
        return self._snapshot(self._update(self._copy, listed))

    def _open_file(self) -> sqlite3.Connection:
        path = self._home.index
        if self._file and self._idle_signature and files.signature(path) != self._idle_signature:
            self._file.close()
            self._file = None
        self._idle_signature = ""
        if self._file and _inode(path) != self._file_inode:  # deleted or replaced during this operation
            self._retired.append(self._file)
            self._file = None
        if not self._file:
            if not os.path.exists(path):
                connection.delete_side_files(path)
                files.touch(path)  # SQLite would make it readable by all
            self._file_inode = _inode(path)
            self._file = connection.connect(path, "mode=rw")
        return self._file

    def _update(self, db: sqlite3.Connection, listed: dict[str, str], path: str = "") -> sqlite3.Connection:
        backlog = self._backlog(db, listed)
        if backlog is None:
            return db
        limit = self._max_backlog
        if limit is not None and backlog > limit:
            raise BacklogError
        from amem.storage.index.catchup import catch_up  # with orjson, which most reads never need

        if path:
            connection.prepare_for_writing(db, backlog)
        small_log = limit is None or sum(map(files.size_from_signature, listed.values())) <= limit
        if not catch_up(db, self._home, self._catalog, may_rebuild=small_log, relist=self._listing.segments):
            raise BacklogError
        if path:
            self._wrote = True
            connection.choose_journal(db, path)
        return db
