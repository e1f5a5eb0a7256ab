"""How alike two notes are in their words."""

import sqlite3

from amem.knowledge.notes import queries
from amem.knowledge.notes.stored import Stored
from amem.knowledge.search import question
from amem.knowledge.search.matching import Matches
from amem.storage.index.query import Where

_SIMILAR_SHOWN = 3
_SIMILAR_SHARE = 0.34


def similar(db: sqlite3.Connection, text: str, where: Where, now: float) -> list[Stored]:
    """The best matches that share a good part of their words with the text."""
    asked = question.parse(text)
    terms = [term.exact for term in asked.terms]
    matches = Matches(db, where, _SIMILAR_SHOWN).find(asked, guess=False)
    best = [queries.at_seq(db, seq, now) for seq in matches.best(_SIMILAR_SHOWN)]
    own = {stored.seq: set(question.terms_of(stored.payload["text"])) for stored in best}
    return [s for s in best if len(own[s.seq].intersection(terms)) >= _SIMILAR_SHARE * min(len(own[s.seq]), len(terms))]
