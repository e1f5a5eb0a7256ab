"""Finding notes by the source that they were imported from."""

import json
import sqlite3
from collections.abc import Container, Sequence
from typing import Literal, NamedTuple

from amem.knowledge.notes import queries
from amem.knowledge.notes.queries import NoteWhere
from amem.knowledge.notes.stored import StoredNote


def present(db: sqlite3.Connection, column: Literal["key", "origin"], numbers: list[int]) -> set[int]:
    """Return the subset of these equality keys or origins that some note has."""
    query = f"SELECT {column} FROM notes WHERE {column} IN (SELECT value FROM json_each(?))"
    return {number for (number,) in db.execute(query, (json.dumps(numbers),))}


def undone(db: sqlite3.Connection) -> set[str]:
    """Return the ids of the rows that `import --undo` took back, and that nobody has marked since."""
    query = """WITH undos AS (SELECT seq, clock FROM rows
            WHERE seq IN (SELECT seq FROM note_marks) AND instr(CAST(line AS TEXT), '"undone":true'))
        SELECT m.target FROM undos u CROSS JOIN note_marks m USING (seq) WHERE NOT EXISTS (
            SELECT 1 FROM note_marks o CROSS JOIN rows r USING (seq) WHERE o.target = m.target AND r.clock > u.clock)"""
    return {target for (target,) in db.execute(query)}


def batches(db: sqlite3.Connection, writer: str | None) -> list[str]:
    """Return the names of a writer's imports, newest first."""
    query = """SELECT json_extract(CAST(r.line AS TEXT), '$.payload.batch') AS batch
        FROM notes n CROSS JOIN rows r USING (seq)
        WHERE n.origin IS NOT NULL AND batch IS NOT NULL AND json_extract(CAST(r.line AS TEXT), '$.writer') = ?
        GROUP BY batch ORDER BY min(n.clock) DESC"""
    return [name for (name,) in db.execute(query, (writer,))]


def in_batch(db: sqlite3.Connection, start: str, now: float) -> list[StoredNote]:
    """Return the rows of the imports whose names start like this, and the notes that their candidates became."""
    return queries.select(db, NoteWhere("n.origin IS NOT NULL").mentioning(f'"batch":"{start}'), now)


def with_source(db: sqlite3.Connection, origin: int, digest: int, now: float) -> list[StoredNote]:
    return queries.select(db, NoteWhere("n.origin = ? AND n.digest = ?", (origin, digest)), now)


def _projects(db: sqlite3.Connection, condition: str, values: Sequence[object], ignored: Container[str]) -> set[str]:
    query = f"SELECT project, (SELECT id FROM rows WHERE seq = n.seq) FROM notes n WHERE {condition}"
    return {project for project, row_id in db.execute(query, values) if row_id not in ignored}


def projects_with_source(db: sqlite3.Connection, origin: int, digest: int, ignored: Container[str] = ()) -> set[str]:
    """Return the projects into which exactly this version of a source has been imported."""
    return _projects(db, "origin = ? AND digest = ?", (origin, digest), ignored)


def projects_with_equal(
    db: sqlite3.Connection, key: int, ignored: Container[str] = (), *, unless_from: int | None = None
) -> set[str]:
    """Return the projects that have, or had, a note with this equality key.

    A note from the origin `unless_from` does not count while it is active, superseded or a duplicate.
    """
    condition = """key = ?1 AND seq NOT IN (SELECT seq FROM note_candidates)
        AND NOT (?2 IS NOT NULL AND origin IS ?2 AND status IN ('active', 'superseded', 'duplicate'))"""
    return _projects(db, condition, (key, unless_from), ignored)


def from_origin(db: sqlite3.Connection, origin: int, projects: Sequence[str], now: float) -> list[StoredNote]:
    return queries.select(db, NoteWhere().also("n.origin = ?", origin).in_projects(projects, by_index=False), now)


def from_format(db: sqlite3.Connection, format: str, projects: Sequence[str], now: float) -> list[StoredNote]:
    """Return every version and candidate imported from this format, and perhaps other notes that mention its name."""
    where = NoteWhere("n.origin IS NOT NULL AND n.status NOT IN ('purged', 'duplicate')")
    return queries.select(db, where.mentioning(f"{format}:").in_projects(projects), now)


def from_live_sources(db: sqlite3.Connection, where: NoteWhere, now: float) -> list[StoredNote]:
    """Return the notes from instruction and memory files."""
    # NOT INDEXED: start from those few, and not from all of the project's.
    query = f"""SELECT n.seq FROM note_following CROSS JOIN notes n NOT INDEXED USING (seq)
        WHERE {where.sql} ORDER BY n.clock"""
    return [queries.at_seq(db, seq, now) for (seq,) in db.execute(query, where.values).fetchall()]


def any_from_live_sources(db: sqlite3.Connection, project_keys: Sequence[str]) -> bool:
    return bool(followed(db, project_keys))


class Followed(NamedTuple):
    """An instruction or memory file that one writer has imported notes from."""

    source: str
    is_shared: bool
    writer: str
    # The clocks of its first note, and of the last one that replaced another.
    first: int
    revised: int


def followed(db: sqlite3.Connection, project_keys: Sequence[str]) -> list[Followed]:
    """Return the files that this project's notes and the shared ones came from."""
    query = """SELECT source, project = '', writer, first, revised FROM note_sources
        WHERE project IN (SELECT value FROM json_each(?)) ORDER BY project, source, writer"""
    found = db.execute(query, (json.dumps([queries.SHARED, *project_keys]),))
    return [Followed(source, bool(is_shared), *rest) for source, is_shared, *rest in found]
