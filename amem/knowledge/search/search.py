"""Hits for a question."""

import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from amem.knowledge.notes import queries
from amem.knowledge.notes.freshness import Freshness
from amem.knowledge.notes.model import Scope, Tier
from amem.knowledge.notes.note import Note
from amem.knowledge.notes.queries import Where
from amem.knowledge.search import snippets
from amem.knowledge.search.ranking import Nearness, Ranked, Ranking

_STALE_PENALTY = 0.4


@dataclass
class Hit(Note):
    score: float
    # One line of the title and text, and the ranges of characters in it that matched.
    snippet: str
    highlights: list[tuple[int, int]]
    # The parts that add up to the score. A word of the question is in quotes.
    explain: dict[str, float]


@dataclass
class CheckpointHit:
    """A checkpoint with the keys of a `Hit`. Its text is the question and what stands."""

    id: str
    kind: Literal["checkpoint"]
    title: None
    text: str
    scope: Scope
    project: str | None
    tier: Tier
    status: str
    at: str
    by: str
    paths: list[str]
    tags: list[str]
    ref: None
    topic: None
    route: None
    profile: None
    stale: bool
    score: float
    snippet: str
    highlights: list[tuple[int, int]]
    explain: dict[str, float]


def _hit(ranked: Ranked, ranking: Ranking) -> Hit:
    note = ranked.stored.note()
    text = f"{note.title}: {note.text}" if note.title else note.text
    snippet, highlights = snippets.cut(text, ranking.words, ranking.question.terms)
    parts = {name: round(value, 4) for name, value in ranked.parts.items()}
    return Hit(**vars(note), score=round(ranked.score, 4), snippet=snippet, highlights=highlights, explain=parts)


def _stale_lower(best_first: Iterable[Ranked], freshness: Freshness) -> Iterator[Ranked]:
    """Only a note whose turn has come has its files checked. If it is stale, it waits for its lower place."""
    waiting: list[Ranked] = []
    for ranked in best_first:
        while waiting and waiting[0].score > ranked.score:
            yield waiting.pop(0)
        if freshness.mark(ranked.stored).stale:
            waiting.append(ranked._replace(parts={**ranked.parts, "stale": -_STALE_PENALTY * abs(ranked.score)}))
        else:
            yield ranked
    yield from waiting


def search(
    db: sqlite3.Connection,
    text: str,
    where: Where,
    now: float,
    limit: int | None,
    nearness: Nearness | None,
    freshness: Freshness,
) -> list[Hit]:
    tiers = [where.also("n.status != 'archived'")]
    if db.execute("SELECT 1 FROM note_counts WHERE status = 'archived' AND number").fetchone():
        tiers.append(where.also("n.status = 'archived'"))
    hits: list[Hit] = []
    for tier in tiers:
        if limit and len(hits) >= limit:
            break
        ranking, is_new = Ranking(db, text, tier, now, limit, nearness), queries.first_of_equals(db)
        found = _stale_lower((ranked for ranked in ranking if is_new(ranked.stored)), freshness)
        hits += [_hit(ranked, ranking) for ranked in islice(found, limit and limit - len(hits))]
    return hits
