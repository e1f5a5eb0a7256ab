"""The notes that bear on a piece of work: what it is for, and which files it touches."""

import sqlite3
from collections.abc import Sequence

from amem.knowledge.notes import queries
from amem.knowledge.notes.queries import NoteWhere
from amem.knowledge.search import query_terms
from amem.knowledge.search.matching import Matches

_PATH_WEIGHT = 0.6


def for_work(
    db: sqlite3.Connection, where: NoteWhere, intent: str, paths: Sequence[str], now: float, wanted: int
) -> list[tuple[int, float]]:
    """The `seq` and score of up to `wanted` notes, best first. Scores are positive, with no fixed scale."""
    scores = {note.seq: _PATH_WEIGHT for note in queries.anchored_to(db, where, paths, wanted)} if paths else {}
    if intent:
        matches = Matches(db, where, wanted).find(query_terms.parse(intent))
        best = matches.best(wanted)
        for seq in best:
            scores[seq] = scores.get(seq, 0) + matches.totals[seq] / matches.totals[best[0]]
    return sorted(scores.items(), key=lambda pair: pair[::-1], reverse=True)[:wanted]
