"""The counts and news of questions that briefs and hooks read. They run often, so this loads none of the rest."""

import sqlite3
from collections.abc import Sequence

from amem.storage.index.query import Where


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
