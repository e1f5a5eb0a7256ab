"""One model's vectors, by note id. An id is a hash of its note, so an entry is never out of date."""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress

from amem.base import files
from amem.storage.index import connection

_WAIT_MILLISECONDS = 2000
_TABLE = "CREATE TABLE IF NOT EXISTS vectors(id TEXT PRIMARY KEY, data BLOB, checksum INT)"


class VectorCache:
    """The file of vectors.

    Open it before reading the notes to embed: if a purge then deletes the file, later writes go nowhere.
    """

    def __init__(self, path: str) -> None:
        self._path = path
        self._db = self._open()

    def _open(self) -> sqlite3.Connection:
        with suppress(OSError):
            files.make_folder(os.path.dirname(self._path))
            os.close(os.open(self._path, os.O_CREAT | os.O_WRONLY, 0o600))
        try:
            db = connection.connect(self._path)
        except sqlite3.Error:  # a read-only home that has no vectors
            return connection.in_memory()
        db.execute(f"PRAGMA busy_timeout = {_WAIT_MILLISECONDS}")
        return db

    def close(self) -> None:
        self._db.close()

    def read(self) -> dict[str, bytes]:
        """The intact entries. A damaged file is replaced by an empty one."""
        try:
            self._db.execute(_TABLE)
            entries = self._db.execute("SELECT id, CAST(data AS BLOB), checksum FROM vectors")
            return {id: data for id, data, checksum in entries if data and zlib.crc32(data) == checksum}
        except sqlite3.Error as error:
            if connection.is_damage(error):
                self._start_again()
            return {}

    def _start_again(self) -> None:
        self._db.close()
        with suppress(OSError):
            connection.delete(self._path)
        self._db = self._open()

    def write(self, vectors: Mapping[str, bytes], drop: Iterable[str] = ()) -> bool:
        """Store and drop vectors, and return whether that worked: the home may be read-only, full or busy."""
        try:
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                self._db.execute(_TABLE)
                self._db.executemany("DELETE FROM vectors WHERE id = ?", [(id,) for id in drop])
                entries = [(id, data, zlib.crc32(data)) for id, data in vectors.items()]
                self._db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", entries)
        except sqlite3.Error as error:
            if connection.is_damage(error):
                with suppress(OSError):
                    connection.delete(self._path)
            return False
        return os.path.exists(self._path)
