"""Opening the index file, wherever it lives."""

import os
import sqlite3
import time
from contextlib import closing, suppress

from amem.base import files
from amem.errors import OLDEST_SQLITE, unsupported_sqlite

# Readers would rather work on a private copy than wait longer than this for another process.
BUSY_SECONDS = 0.4
_NETWORK_FILESYSTEMS = ("nfs", "cifs", "smb", "afs", "9p", "ceph", "lustre", "gpfs", "vboxsf", "virtiofs", "fuse.")
_QUICKLY_COPIED_BYTES = 64 << 20
_PAGES_MERGED_AT_ONCE = 500
_PAUSE_SECONDS = 0.03
_SIDE_FILES = ("-wal", "-shm", "-journal")
# Either can be left out of a build.
_PROBES = {"FTS5": "CREATE VIRTUAL TABLE probe USING fts5(text)", "JSON": "SELECT * FROM json_each('[]')"}


def check_sqlite() -> None:
    """Raise unless this Python's SQLite will do. Call it only before a rebuild or after a failure."""
    with closing(in_memory()) as db:
        for extension, probe in _PROBES.items():
            try:
                db.execute(probe)
            except sqlite3.OperationalError as error:
                raise unsupported_sqlite(f"SQLite {sqlite3.sqlite_version} without {extension}") from error


def connect(path: str, options: str = "") -> sqlite3.Connection:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise unsupported_sqlite(f"SQLite {sqlite3.sqlite_version}")
    escaped = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    if escaped.startswith("//"):  # what follows would be taken for a host
        escaped = "/%2f" + escaped[2:]
    return sqlite3.connect(
        f"file:{escaped}?{options}", uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )


def in_memory() -> sqlite3.Connection:
    return connect(":memory:")


def is_on_network(path: str, mounts: str) -> bool:
    """Whether `path` is on a network file system. `mounts` is the text of /proc/mounts, or "" without one."""
    if path.startswith("\\\\"):
        return True
    filesystem, longest = "", -1
    for fields in map(str.split, mounts.splitlines()):
        point = fields[1].replace("\\040", " ").rstrip("/")
        if path.startswith(point + "/") and len(point) >= longest:
            filesystem, longest = fields[2], len(point)
    return filesystem.startswith(_NETWORK_FILESYSTEMS)


def prepare_for_writing(db: sqlite3.Connection, log_bytes: int) -> None:
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA secure_delete = FAST")  # or a page split leaves copies of rows that a sweep later removes
    db.execute("PRAGMA journal_size_limit = 1048576")
    # A server that only ever adds a few rows would fill a large cache too, in time.
    db.execute(f"PRAGMA cache_size = -{64000 if log_bytes > 100_000 else 2000}")
    if not db.execute("PRAGMA page_count").fetchone()[0]:
        db.execute("PRAGMA page_size = 8192")
        db.execute("PRAGMA auto_vacuum = INCREMENTAL")


def choose_journal(db: sqlite3.Connection, path: str) -> None:
    """Set the journal mode. Call it after a write, so that a new index is not written twice, through the WAL."""
    try:
        mounts = os.fsdecode(files.read("/proc/mounts"))
    except OSError:
        mounts = ""
    # WAL needs memory shared between processes, which hosts that share a folder do not have.
    wanted = "delete" if is_on_network(os.path.realpath(path), mounts) else "wal"
    if db.execute("PRAGMA journal_mode").fetchone()[0] != wanted:
        with suppress(sqlite3.OperationalError):  # someone is reading, and the next write will try again
            db.execute(f"PRAGMA journal_mode = {wanted}")


def empty_wal(db: sqlite3.Connection) -> None:
    """Truncate the WAL without waiting. If someone is reading, the next write or the last to close does it."""
    with suppress(sqlite3.Error):
        db.execute("PRAGMA busy_timeout = 0")
        try:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        finally:
            db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000:.0f}")


def merge_full_text(db: sqlite3.Connection) -> None:
    """Merge each full-text table's parts into one. A look-up searches every part, and in a large home that adds up.

    It goes in short transactions, with pauses in which a command can write.
    """
    for (table,) in db.execute(
        "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%fts5(%'"
    ).fetchall():
        pages = -_PAGES_MERGED_AT_ONCE  # a negative number starts a merge of all parts
        while True:
            before = db.total_changes
            db.execute(f"INSERT INTO {table}({table}, rank) VALUES ('merge', ?)", (pages,))
            if db.total_changes - before < 2:
                break
            time.sleep(_PAUSE_SECONDS * (pages > 0))
            pages = _PAGES_MERGED_AT_ONCE


def is_damage(error: sqlite3.Error) -> bool:
    """Whether the file is at fault, rather than a lock, a permission or the disk."""
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)


def is_locked_and_large(error: sqlite3.Error, path: str) -> bool:
    """Whether another process is writing an index that would take too long to copy."""
    is_locked = getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
    return is_locked and files.size_from_signature(files.signature(path)) > _QUICKLY_COPIED_BYTES


def delete_side_files(path: str) -> None:
    """Delete the WAL and journal files, which SQLite would otherwise apply to the next database at this path."""
    for suffix in _SIDE_FILES:
        files.remove(path + suffix)


def delete(path: str) -> None:
    delete_side_files(path)
    files.remove(path)


def private_copy(path: str) -> sqlite3.Connection:
    """The index as last committed, in memory; an empty one if it cannot be read."""
    # `immutable` reads past locks and needs no side files, at the price of missing the newest commits.
    for options in ("mode=ro", "immutable=1"):
        copy = in_memory()
        try:
            source = connect(path, options)
            try:
                source.execute("PRAGMA busy_timeout = 0")
                source.execute("BEGIN")
                # Holding the read lock first keeps backup() from waiting for it without end.
                source.execute("SELECT * FROM meta").fetchall()
                source.backup(copy)
                return copy
            finally:
                source.close()
        except sqlite3.Error:
            copy.close()
    return in_memory()


def segments_held(db: sqlite3.Connection) -> dict[str, str]:
    """The signature that each segment had when it was indexed."""
    return dict(db.execute("SELECT name, signature FROM segments"))
