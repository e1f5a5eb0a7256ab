"""BM25 over the notes, at a cost that stays flat as the home grows."""

import heapq
import json
import math
import sqlite3
from collections.abc import Sequence

from amem.notes.queries import Where

# Rare terms choose the candidates, until this many matches are read. Common ones then only rescore the best.
_MATCH_BUDGET = 3000
_RESCORED = 400
_POSTINGS = """SELECT n.seq, bm25(note_words, 3, 1, 2) FROM note_words CROSS JOIN notes n ON n.seq = note_words.rowid
    WHERE note_words MATCH ? AND {} AND {} ORDER BY note_words.rowid DESC LIMIT ?"""


def scores(db: sqlite3.Connection, terms: Sequence[str], where: Where, wanted: int | None) -> dict[int, float]:
    """Each matching note's score by `seq`. With `wanted`, notes that match only common terms may be left out."""
    total: int = db.execute("SELECT coalesce(sum(number), 0) FROM note_counts").fetchone()[0]
    count = "SELECT count(*) FROM note_words WHERE note_words MATCH ?"
    frequencies = sorted((db.execute(count, (term,)).fetchone()[0], term) for term in terms)
    found: dict[int, float] = {}
    spent = 0
    for frequency, term in frequencies:
        if not frequency:
            continue
        spent += frequency
        among, values = "1", []
        if wanted and spent > _MATCH_BUDGET and len(found) >= wanted:
            among = "+note_words.rowid IN (SELECT value FROM json_each(?))"
            values = [json.dumps(heapq.nlargest(max(_RESCORED, wanted), found, key=found.__getitem__))]
        # SQLite's weight for a term falls to nothing once half the notes have it, as is usual in a small home.
        odds = (total - frequency + 0.5) / (frequency + 0.5)
        weight = math.log(1 + odds) / (math.log(odds) if odds > 1 else 1e-6)
        limit = max(_MATCH_BUDGET, wanted) if wanted else -1
        for seq, score in db.execute(_POSTINGS.format(among, where.sql), (term, *values, *where.values, limit)):
            found[seq] = found.get(seq, 0) - score * weight
    return found
