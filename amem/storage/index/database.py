"""An index that is always caught up with the log, whatever state its file is in."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from amem.base import files
from amem.base.home import Home
from amem.errors import BacklogError
from amem.storage.index import connection, progress
from amem.storage.index.projection import Catalog
from amem.storage.log import listing


def _inode(path: str) -> str:
    return files.signature(path).rpartition(":")[2]


class Index:
    def __init__(self, home: Home, catalog: Catalog, max_backlog: int | None = None) -> None:
        self._home = home
        self._catalog = catalog
        self._max_backlog = max_backlog
        self._file: sqlite3.Connection | None = None
        self._file_inode = ""
        self._file_at_rest = ""  # its signature when the last operation ended
        self._wrote = False
        # Serves when the file is locked, read-only or on a full disk.
        self._copy: sqlite3.Connection | None = None
        self._copy_anew = False
        # No longer current, but the operation under way may still hold them.
        self._retired: list[sqlite3.Connection] = []
        # The segments that the latest snapshot holds.
        self.held: dict[str, str] = {}
        # The connection whose read transaction is open.
        self._open_snapshot: sqlite3.Connection | None = None
        # During a batch: the connection whose write transaction is open, and the segments that it lags behind.
        self._growing: sqlite3.Connection | None = None
        self._grown: dict[str, str] = {}
        self._is_streaming = False

    @property
    def log_stamp(self) -> str:
        return listing.stamp(self.held)

    def current(self) -> sqlite3.Connection:
        """A snapshot holding at least the log as it is now, until `release` or the next call."""
        if db := self._extended():
            return db
        listed = listing.segments(self._home)
        if self._open_snapshot and self.held == listed and self._open_snapshot.in_transaction:
            return self._open_snapshot
        self.release()
        if self._copy and self._backlog(self._copy, listed) is None:
            return self._snapshot(self._copy)
        return self._caught_up(listed)

    @contextmanager
    def only_appending(self) -> Iterator[None]:
        """For the holder of the write lock, who reports each append: they are all indexed in one transaction.

        More is likely to follow, so the WAL is kept.
        """
        db, self._is_streaming = self.current(), True
        self.release()
        with suppress(sqlite3.OperationalError):  # locked or read-only: then it goes as it does outside a batch
            if db is self._file:
                connection.prepare_for_writing(db, 0)
            db.execute("BEGIN IMMEDIATE")
            self._growing, self._grown = db, {}
        try:
            yield
            with suppress(sqlite3.Error):
                if self._extended():
                    db.execute("COMMIT")
        finally:
            self._growing = None
            self.release()

    def appended_to(self, segments: list[str]) -> None:
        self._grown.update((name, files.signature(self._home.path(name))) for name in segments)

    def _extended(self) -> sqlite3.Connection | None:
        """The batch's connection with all that was appended, unless that fails, which ends its transaction."""
        if self._growing and self._grown:
            from amem.storage.index.catchup import extend

            db, self._growing = self._growing, None
            self.held, self._grown = self.held | self._grown, {}
            with suppress(sqlite3.Error):
                if extend(db, self._home, self._catalog, self.held):
                    self._growing, self._wrote = db, self._wrote or db is self._file
        return self._growing

    def _snapshot(self, db: sqlite3.Connection) -> sqlite3.Connection:
        db.execute("BEGIN")
        self.held, self._open_snapshot = connection.segments_held(db), db
        return db

    def release(self) -> None:
        self._open_snapshot = None
        for db in (self._file, self._copy):
            if db and db.in_transaction and db is not self._growing:
                db.rollback()

    def rest(self) -> None:
        """Between operations, hold no snapshot and leave the file whole by itself.

        SQLite would lay a WAL, or our cached pages, over any older file put in its place, and see no fault.
        """
        self.release()
        while self._retired:
            self._retired.pop().close()
        if self._is_streaming:
            self._is_streaming = False
            return
        if self._file and not self._file_at_rest:
            if self._wrote and _inode(self._home.index) == self._file_inode:
                connection.empty_wal(self._file)
            self._file_at_rest = files.signature(self._home.index)
        self._wrote = False

    def close(self) -> None:
        self._open_snapshot = self._growing = None
        for db in (self._file, self._copy, *self._retired):
            if db:
                db.close()
        self._file = self._copy = None
        self._retired = []

    def discard(self) -> None:
        """Forget the index, so that the next reader builds it from the log."""
        self.close()
        self._copy_anew = True
        try:
            connection.delete(self._home.index)
        except OSError:
            pass  # a read-only home, which is then served from memory

    def row_counts(self) -> tuple[int, int, int]:
        """How many rows there are, how many of them this amem cannot read, and how many lines are damaged."""
        query = """SELECT (SELECT count(*) FROM rows), (SELECT count(*) FROM rows WHERE inert),
            (SELECT coalesce(sum(damaged + torn), 0) FROM segments)"""
        counts: tuple[int, int, int] = self.current().execute(query).fetchone()
        return counts

    def is_garbled(self) -> bool:
        """SQLite notices damage to its own structures, but hands back damaged values. Slow: ask after a failure."""
        from amem.storage.index.catchup import is_sound

        db = self._copy or self._file
        return db is not None and not is_sound(db)

    def heal(self) -> None:
        """Discard a damaged index, but not one that another process has already put in its place."""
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
                if not connection.is_damage(error):
                    break
                self.heal()
            except OSError:
                break
            else:
                if self._copy:
                    self._retired.append(self._copy)
                self._copy, self._copy_anew = None, False
                return db
        self.release()
        if not self._copy:
            self._copy = connection.in_memory() if self._copy_anew else connection.private_copy(self._home.index)
        return self._snapshot(self._update(self._copy, listed))

    def _open_file(self) -> sqlite3.Connection:
        path = self._home.index
        if self._file and self._file_at_rest and files.signature(path) != self._file_at_rest:
            self._file.close()
            self._file = None
        self._file_at_rest = ""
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
        if not catch_up(db, self._home, self._catalog, may_rebuild=small_log):
            raise BacklogError
        if path:
            self._wrote = True
            connection.choose_journal(db, path)
        return db
