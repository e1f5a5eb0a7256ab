"""A project's commits in a database of their own, which all its worktrees and clones share.

Commits are only ever added, oldest first, so a higher id is a later commit. A *view* says which of them one HEAD
reaches. A rebase or a switch of branch makes a new view, and reads only the commits that no checkout had before.
"""

import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from amem.base.home import Home
from amem.storage.index import connection
from amem.storage.index.terms import TOKENIZER

# Raise it when the tables change, or what is put in them.
_LAYOUT = 1
_MOST_VIEWS = 24
# Follows the hash of a commit at the edge of a shallow clone, whose files git cannot tell.
CUT = "^"
_TABLES = (
    "CREATE TABLE commit_recipe(recipe TEXT)",
    """CREATE TABLE commit_texts(id INTEGER PRIMARY KEY, name TEXT, at INT, is_merge INT, breadth INT,
        author TEXT, text TEXT, paths BLOB)""",
    "CREATE INDEX commit_texts_by_time ON commit_texts(at)",
    # `ids` is a path's commits as decimal numbers, each followed by a space. A row for each would be slow to fill.
    "CREATE TABLE commit_paths(path TEXT PRIMARY KEY, latest INT, ids TEXT) WITHOUT ROWID",
    "CREATE TABLE commit_views(head TEXT, edge TEXT, reached BLOB)",
    f"""CREATE VIRTUAL TABLE commit_words USING fts5(title, body, labels, content='', tokenize="{TOKENIZER}")""",
    "INSERT INTO commit_words(commit_words, rank) VALUES ('hashsize', 16000000)",
    "INSERT INTO commit_words(commit_words, rank) VALUES ('automerge', 8)",
)
_COLUMNS = "id, name, at, is_merge, breadth, author, text, paths"

# A byte for each id: 1 if HEAD reaches that commit. It may end before the last id.
View = bytes


class Outgrown(Exception):
    """The cache is better made anew than added to."""


class Tip(NamedTuple):
    """All that decides a checkout's history."""

    head: str
    # The commits at which a shallow clone ends.
    shallow: frozenset[str]

    @property
    def edge(self) -> str:
        return " ".join(sorted(self.shallow))

    def name_of(self, commit: str) -> str:
        return commit + CUT if commit in self.shallow else commit


class StoredCommit(NamedTuple):
    id: int
    hash: str
    at: int
    is_merge: bool
    # How many files it changed. Of very many, `paths` has only some.
    breadth: int
    author: str
    text: str
    paths: list[str]

    @property
    def subject(self) -> str:
        return self.text.partition("\n")[0]


def path_for(home: Home, project: str) -> str:
    readable = "".join(c if c.isascii() and c.isalnum() else "-" for c in project[-48:]).strip("-")
    return os.path.join(home.commits, f"{readable}-{zlib.crc32(ascii(project).encode()):08x}-v{_LAYOUT}.db")


def create(db: sqlite3.Connection, recipe: str) -> sqlite3.Connection:
    db.execute("PRAGMA page_size = 8192")
    db.execute("BEGIN")
    for statement in _TABLES:
        db.execute(statement)
    db.execute("INSERT INTO commit_recipe VALUES (?)", (recipe,))
    db.execute("COMMIT")
    return db


def open_file(path: str, recipe: str) -> sqlite3.Connection:
    """`recipe` stands for how texts are redacted and indexed. A cache that was made by another starts over."""
    if os.path.exists(path):
        db = connection.connect(path)
        try:
            if db.execute("SELECT recipe FROM commit_recipe").fetchall() == [(recipe,)]:
                os.utime(path)  # tells the sweep that it is in use
                return db
        except BaseException:
            db.close()
            raise
        db.close()
    connection.delete(path)
    os.close(os.open(path, os.O_CREAT, 0o600))
    return create(connection.connect(path), recipe)


def size(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM commit_texts").fetchone()[0])


def ids_by_name(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute("SELECT name, id FROM commit_texts"))


def commits(db: sqlite3.Connection, ids: Sequence[int]) -> Iterator[StoredCommit]:
    for key in ids:
        row = db.execute(f"SELECT {_COLUMNS} FROM commit_texts WHERE id = ?", (key,)).fetchone()
        _, name, at, is_merge, breadth, author, text, paths = row
        listed = paths.decode().split("\0") if paths else []
        yield StoredCommit(key, name.removesuffix(CUT), at, bool(is_merge), breadth, author, text, listed)


def view_at(db: sqlite3.Connection, tip: Tip) -> View | None:
    found = db.execute("SELECT reached FROM commit_views WHERE head = ? AND edge = ?", (tip.head, tip.edge)).fetchone()
    return zlib.decompress(found[0]) if found else None


def latest_view(db: sqlite3.Connection, edge: str) -> tuple[str, View] | None:
    """With its HEAD."""
    query = "SELECT head, reached FROM commit_views WHERE edge = ? ORDER BY rowid DESC LIMIT 1"
    found = db.execute(query, (edge,)).fetchone()
    return (found[0], zlib.decompress(found[1])) if found else None


def save_view(db: sqlite3.Connection, tip: Tip, view: View) -> None:
    saved = db.execute("INSERT INTO commit_views VALUES (?, ?, ?)", (tip.head, tip.edge, zlib.compress(view)))
    db.execute("DELETE FROM commit_views WHERE rowid <= ? - ?", (saved.lastrowid, _MOST_VIEWS))


def count_unreached(db: sqlite3.Connection) -> int:
    reached = 0
    for (view,) in db.execute("SELECT reached FROM commit_views").fetchall():
        reached |= int.from_bytes(zlib.decompress(view), "little")
    return size(db) - reached.bit_count()


def since(db: sqlite3.Connection, view: View, start: float) -> View:
    narrowed = bytearray(len(view))
    for (key,) in db.execute("SELECT id FROM commit_texts WHERE at >= ? AND +id < ?", (start, len(view))):
        narrowed[key] = view[key]
    return bytes(narrowed)
