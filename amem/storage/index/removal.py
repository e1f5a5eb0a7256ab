"""Taking local rows out of the index, so that it equals one rebuilt from a log without them."""

import sqlite3
from collections.abc import Collection
from contextlib import ExitStack

import orjson

from amem.storage.index.projection import LEAVING, Catalog, NeedsRebuildError
from amem.storage.log import rows
from amem.storage.log.rowtypes import project_of

# Such a row has shaped how others were indexed. Both are rare.
_ENTANGLED = """SELECT 1 FROM leaving l CROSS JOIN rows r USING (seq)
    WHERE r.inert OR l.id IN (SELECT id FROM also_held UNION ALL SELECT target FROM crossings)"""
_KEYED_BY_SEQ = """SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE t.type = 'table' AND c.name = 'seq'"""


def _projects_left(db: sqlite3.Connection) -> set[tuple[str, str]]:
    if not db.execute("SELECT 1 FROM space_projects").fetchone():
        return set()
    found = db.execute(f"SELECT space, line FROM rows WHERE {LEAVING} AND space != ''")
    return {(space, project) for space, line in found if (project := project_of(rows.parse(line)))}


def _forget_if_empty(db: sqlite3.Connection, space: str, project: str) -> None:
    query = "SELECT line FROM rows WHERE space = ? AND NOT inert ORDER BY seq DESC"
    # Parsing every line would be slow. A line with an escape may spell the key in another way.
    likely = (line for (line,) in db.execute(query, (space,)) if project.encode() in line or b"\\" in line)
    if not any(project_of(rows.parse(line)) == project for line in likely):
        db.execute("DELETE FROM space_projects WHERE space = ? AND project = ?", (space, project))


def remove(db: sqlite3.Connection, catalog: Catalog, ids: Collection[str], segments: Collection[str]) -> None:
    """Remove the rows in the caller's transaction, and have the next catch-up read the segments that held them anew.

    Raises NeedsRebuildError, partly done, for a row whose effects cannot be taken back.
    """
    db.execute("CREATE TEMP TABLE leaving(seq INTEGER PRIMARY KEY, id TEXT)")
    chosen = "INSERT INTO leaving SELECT seq, r.id FROM json_each(?) CROSS JOIN rows r ON r.id = value WHERE local"
    db.execute(chosen, (orjson.dumps(sorted(ids)).decode(),))
    if db.execute(_ENTANGLED).fetchone():
        raise NeedsRebuildError
    projects = _projects_left(db)
    with ExitStack() as projections:
        for projection in catalog.all():
            if projection.removing:
                projections.enter_context(projection.removing(db))
        # Deleting moves neighbouring rows between pages, which can leave copies that secure_delete misses.
        db.execute(f"UPDATE rows SET line = zeroblob(length(line)) WHERE {LEAVING}")
        for (table,) in db.execute(_KEYED_BY_SEQ).fetchall():
            db.execute(f"DELETE FROM {table} WHERE {LEAVING}")
    for space, project in projects:
        _forget_if_empty(db, space, project)
    db.executemany("DELETE FROM segments WHERE name = ?", [(name,) for name in segments])
    db.execute("DROP TABLE leaving")
