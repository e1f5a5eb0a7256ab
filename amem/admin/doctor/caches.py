"""Checks of the index and the sidecars."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing

from amem.admin.doctor.model import RUN_FIX, Symptom
from amem.base import files
from amem.recall.brief import cache
from amem.storage.index import connection
from amem.storage.index.catchup import catch_up
from amem.storage.store import Store

# These tables depend on the order in which rows arrived, which a rebuild need not share.
_BY_ARRIVAL = ("meta", "segments", "note_links", "awaited")
# So do the numbers in these columns, which are compared by the id of the row that they stand for.
_SEQS = ("seq", "confirmation")


def _queries(db: sqlite3.Connection) -> Iterator[tuple[str, str]]:
    """For each table, a query of its contents that does not depend on the order in which rows arrived."""
    tables = dict(db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"))
    full_text = tuple(name for name, sql in tables.items() if "USING fts5" in sql)
    for name in tables:
        if name in full_text:
            yield name, f"SELECT * FROM temp.{name}_terms"
        elif name not in _BY_ARRIVAL and not name.startswith(tuple(f"{table}_" for table in full_text)):
            columns = [column for _, column, *_ in db.execute(f"PRAGMA table_info({name})")]
            shown = ", ".join(f"(SELECT id FROM rows WHERE seq = t.{c})" if c in _SEQS else f't."{c}"' for c in columns)
            yield name, f"SELECT {shown} FROM {name} t" + (" WHERE number" if "number" in columns else "")


def _digest(db: sqlite3.Connection, table: str, query: str) -> int:
    if "temp." in query:
        db.execute(f"CREATE VIRTUAL TABLE IF NOT EXISTS temp.{table}_terms USING fts5vocab(main, {table}, row)")
    return sum(hash(row) for row in db.execute(query))


def differences(store: Store) -> list[str]:
    """The tables in which the index and a rebuild disagree."""
    with closing(connection.in_memory()) as rebuilt:
        catch_up(rebuilt, store.home, store.catalog)
        rebuilt_from = connection.segments_held(rebuilt)
        db = store.db()
        if store.index.held != rebuilt_from:  # written to meanwhile, so the two cannot be compared
            return []
        try:
            if db.execute("PRAGMA quick_check").fetchone() != ("ok",):
                return ["its pages"]
            return [t for t, query in _queries(rebuilt) if _digest(db, t, query) != _digest(rebuilt, t, query)]
        except sqlite3.DatabaseError:
            return ["its pages"]


def index(store: Store) -> Iterator[Symptom]:
    def fix() -> str:
        with store.writing():
            store.index.discard()
        store.changed(everywhere=True)
        return "It was rebuilt from the log."

    if tables := differences(store):
        yield Symptom(f"The index differs from a rebuild in {', '.join(tables)}.", RUN_FIX, fix)


def brief_sidecars(store: Store) -> Iterator[Symptom]:
    def fix() -> str:
        files.remove_tree(store.home.briefs)
        store.changed()
        return "The sidecars were removed, and are rebuilt when needed."

    paths = [
        os.path.join(store.home.briefs, project, name)
        for project in files.names_in(store.home.briefs)
        for name in (cache.CURATED, cache.PREFERENCES)
    ]
    for path in paths:
        if os.path.exists(path) and not cache.is_intact(files.read_cache(path)):
            yield Symptom(f"The sidecar {path} is damaged, so the hook will not serve it.", RUN_FIX, fix)
