"""How alike two notes are in their words."""

import heapq
import sqlite3

from amem.notes import queries
from amem.notes.model import Stored
from amem.notes.queries import Where
from amem.recall import matching, question

_SIMILAR_SHOWN = 3
_SIMILAR_SHARE = 0.34


def similar(db: sqlite3.Connection, text: str, where: Where, now: float) -> list[Stored]:
    """The best matches that share a good part of their words with the text."""
    terms = question.terms_of(text)
    scores = matching.scores(db, terms, where, _SIMILAR_SHOWN)
    best = [queries.at_seq(db, seq, now) for seq in heapq.nlargest(_SIMILAR_SHOWN, scores, key=scores.__getitem__)]
    own = {stored.seq: set(question.terms_of(stored.payload["text"])) for stored in best}
    return [s for s in best if len(own[s.seq].intersection(terms)) >= _SIMILAR_SHARE * min(len(own[s.seq]), len(terms))]
