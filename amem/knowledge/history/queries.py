"""Reading turns from the index."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Sequence

from amem.knowledge.history.model import Turn
from amem.knowledge.search import hits
from amem.knowledge.search.query_terms import Term
from amem.storage.index.query import Where, id_range


def known_origins(db: sqlite3.Connection, origins: Sequence[str]) -> set[str]:
    """Return the subset of these origins whose turn is stored, or was purged."""
    among = "origin IN (SELECT value FROM json_each(?1))"
    query = f"SELECT origin FROM turns WHERE {among} UNION SELECT origin FROM stubs WHERE {among}"
    return {origin for (origin,) in db.execute(query, (json.dumps(origins),))}


def _turn(line: bytes, terms: Sequence[Term] = (), score: float = 0) -> Turn:
    row = json.loads(line)
    payload = row["payload"]
    snippet, highlights = hits.make_snippet(payload["text"], [term.word for term in terms], terms)
    return Turn(
        id=row["id"],
        text=payload["text"],
        snippet=snippet,
        highlights=highlights,
        session=payload["session"],
        at=row["at"],
        by=row["by"],
        scope="project" if "project" in payload else "shared",
        project=payload.get("project"),
        score=float(f"{score:.4g}"),
    )


def search(db: sqlite3.Connection, terms: Sequence[Term], where: Where, limit: int | None) -> list[Turn]:
    if not terms:
        return []
    match = " OR ".join(term.exact for term in terms)
    query = f"""SELECT line, score FROM (
            SELECT n.seq, n.at, -bm25(turn_words) AS score
            FROM turn_words CROSS JOIN turns n ON n.seq = turn_words.rowid
            WHERE turn_words MATCH ? AND {where.sql} ORDER BY score DESC, n.at DESC LIMIT ?
        ) CROSS JOIN rows USING (seq) ORDER BY score DESC, at DESC"""
    return [_turn(line, terms, score) for line, score in db.execute(query, (match, *where.values, limit or -1))]


def by_prefix(db: sqlite3.Connection, typed: str) -> Turn | None:
    """Return the turn whose id has this prefix, or None unless there is exactly one."""
    query = "SELECT line FROM rows CROSS JOIN turns USING (seq) WHERE id >= ? AND id < ? LIMIT 2"
    lines = db.execute(query, id_range(typed)).fetchall()
    return _turn(lines[0][0]) if len(lines) == 1 else None


def _normalise(text: str) -> str:
    return " ".join(text.casefold().split())


def _contains(message: str, text: str) -> bool:
    # Not inside a word, or purging the note "db" would take every "feedback" with it.
    return text in message and re.search(rf"(?<![0-9a-z]){re.escape(text)}(?![0-9a-z])", message) is not None


def quoter(texts: Iterable[str]) -> Callable[[str], bool]:
    """Return a test of whether a message contains one of these texts, ignoring case and spacing."""
    wanted = {_normalise(text).rstrip(".") for text in texts} - {""}

    def quotes(message: str) -> bool:
        message = _normalise(message)
        return any(_contains(message, text) for text in wanted)

    return quotes


def quoting(db: sqlite3.Connection, texts: Sequence[str]) -> set[str]:
    """Return the ids of the turns that contain one of these texts. Reads every turn."""
    quotes = quoter(texts)
    turns = db.execute("SELECT id, line FROM turns CROSS JOIN rows USING (seq)") if texts else ()
    return {row_id for row_id, line in turns if quotes(json.loads(line)["payload"]["text"])}


def origins_of(db: sqlite3.Connection, ids: Iterable[str]) -> set[str]:
    """Return the origins of the turns among these rows."""
    query = "SELECT origin FROM rows CROSS JOIN turns USING (seq) WHERE id IN (SELECT value FROM json_each(?))"
    return {origin for (origin,) in db.execute(query, (json.dumps([*ids]),))}
