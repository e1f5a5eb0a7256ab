"""The counts and news of questions that briefs and hooks read. They run often, so this loads none of the rest."""

import json
import sqlite3
from collections.abc import Sequence
from typing import TypedDict

from amem.storage.index.query import Where


class Settled(TypedDict):
    """A question whose choice stands, as the index keeps it. Long texts are cut."""

    id: str
    status: str
    question: str
    options: list[str]
    choice: str
    paths: list[str]
    key: str | None
    by: str
    at: int
    clock: int
    news_id: str | None


def in_projects(project_keys: Sequence[str] | None) -> Where:
    """A condition on `checkpoints n` for questions of these projects or of no project. None selects every question."""
    return Where() if project_keys is None else Where().among("n.project", ["", *project_keys])


def any_asked(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM checkpoints").fetchone() is not None


def counts(db: sqlite3.Connection, project_keys: Sequence[str] | None = None) -> tuple[int, int]:
    """How many questions were decided since the user last looked, and how many are waiting."""
    where = in_projects(project_keys)
    new, waiting = (
        db.execute(f"SELECT count(*) FROM checkpoints n WHERE {wanted} AND {where.sql}", where.values).fetchone()[0]
        for wanted in ("is_new", "status IN ('asked', 'disputed')")
    )
    return new, waiting


def news(db: sqlite3.Connection, project_keys: Sequence[str], since: float, limit: int) -> list[tuple[str, str, int]]:
    """The id, the line and the time of each answer or change, newest first."""
    where = in_projects(project_keys).also("news_at > ?", since)
    query = f"""SELECT news_id, news, news_at FROM checkpoints n INDEXED BY checkpoints_with_news
        WHERE {where.sql} ORDER BY news_at DESC, clock DESC LIMIT ?"""
    return db.execute(query, (*where.values, limit)).fetchall()


def recently_settled(db: sqlite3.Connection, project_keys: Sequence[str], since: float, limit: int) -> list[Settled]:
    """Newest first."""
    where = in_projects(project_keys).also("settled_at > ?", since)
    query = f"""SELECT settled FROM checkpoints n INDEXED BY checkpoints_settled
        WHERE {where.sql} ORDER BY settled_at DESC, clock DESC LIMIT ?"""
    return [json.loads(line) for (line,) in db.execute(query, (*where.values, limit))]


def settled(db: sqlite3.Connection, identity: int) -> Settled:
    found: Settled = json.loads(
        db.execute("SELECT settled FROM checkpoints WHERE identity = ?", (identity,)).fetchone()[0]
    )
    return found


def newest_settled_matches(
    db: sqlite3.Connection, project_keys: Sequence[str], match: str, limit: int
) -> list[tuple[int, int]]:
    """The newest rows that match an FTS5 expression, each with the identity of its question, if that is settled."""
    where = in_projects(project_keys).also("settled_at IS NOT NULL")
    query = f"""SELECT w.rowid, identity FROM checkpoint_words w CROSS JOIN checkpoint_asks a ON a.seq = coalesce(
            (SELECT r.seq FROM checkpoint_marks m CROSS JOIN rows r ON r.id = m.target
                WHERE m.seq = w.rowid AND m.is_own),
            w.rowid)
        CROSS JOIN checkpoints n USING (identity)
        WHERE checkpoint_words MATCH ? AND {where.sql} ORDER BY w.rowid DESC LIMIT ?"""
    return db.execute(query, (match, *where.values, limit)).fetchall()
