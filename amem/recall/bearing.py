"""Whether a note clearly bears on a prompt, which is a higher bar than being its best match."""

import heapq
import sqlite3

from amem.notes import queries
from amem.notes.queries import Where
from amem.recall import matching, question

_LEAST_SHARE = 0.5


def clear_matches(db: sqlite3.Connection, prompt: str, where: Where, now: float, most: int) -> list[int]:
    """The `seq` of each, best first."""
    terms = question.terms_of(prompt)
    scores = matching.scores(db, terms, where, most)
    clear = []
    for seq in heapq.nlargest(most, scores, key=scores.__getitem__):
        own = question.terms_of(queries.at_seq(db, seq, now).payload["text"])
        shared = len(set(own).intersection(terms))
        if shared >= 2 and shared >= _LEAST_SHARE * min(len(own), len(terms)):
            clear.append(seq)
    return clear
