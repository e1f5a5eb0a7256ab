"""Ranking notes for a question."""

import sqlite3
from dataclasses import dataclass
from itertools import islice

from amem.notes import queries
from amem.notes.note import Note
from amem.notes.queries import Where
from amem.recall import matching, question


@dataclass
class Hit(Note):
    score: float


def search(db: sqlite3.Connection, text: str, where: Where, now: float, limit: int | None) -> list[Hit]:
    terms = question.terms_of(text)
    hits: list[Hit] = []
    for tier in (where.also("n.status != 'archived'"), where.also("n.status = 'archived'")):
        if limit and len(hits) >= limit:
            break
        scores = matching.scores(db, terms, tier, limit)
        ranked = sorted(scores, key=lambda seq: (-scores[seq], -seq))
        found = queries.once_each(db, (queries.at_seq(db, seq, now) for seq in ranked))
        for stored in islice(found, limit and limit - len(hits)):
            hits.append(Hit(**vars(stored.note()), score=round(scores[stored.seq], 4)))
    return hits
