"""Hits for a question.

The part of a note that answers a question, and where its words are.
"""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from amem.base.privacy.display import one_line
from amem.knowledge.notes import queries
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.staleness import Freshness
from amem.knowledge.notes.vocabulary import Scope, Tier
from amem.knowledge.search.query_terms import Term, irregular_forms, rough_stem, words_of
from amem.knowledge.search.ranking import Ranked, Ranking, Similarity
from amem.storage.index.query import Where
from amem.storage.index.terms import is_unspaced

CHARACTERS = 240
_LEAD_IN = 30
_Mark = tuple[int, int, str]  # start, end, and the stem that matched


def _marks(text: str, words: Sequence[str], starts: Mapping[str, str]) -> list[_Mark]:
    stems = {rough_stem(form) for word in words for form in (word, *irregular_forms(word))}
    marks = []
    prefixes = tuple(starts.values())
    judged: dict[str, str | None] = {}
    for token in re.finditer(r"[^\s!-/:-@\[-`{-~]+[+#]{0,2}", text):
        if token[0] not in judged:
            spaced = (word for word in words_of(token[0]) if not is_unspaced(word[0]))
            judged[token[0]] = next(
                (s for w in spaced if (s := rough_stem(w)) in stems or w.startswith(prefixes)), None
            )
        if stem := judged[token[0]]:
            marks.append((*token.span(), stem))
    for word in words:
        if is_unspaced(word[0]):
            form = word if word in text else starts.get(word, word)
            marks += [(*found.span(), word) for found in re.finditer(re.escape(form), text)]
    return sorted(marks)


def _start(text: str, marks: list[_Mark]) -> int:
    """Where the window with the most different words begins."""

    def variety(index: int) -> int:
        end = marks[index][0] + CHARACTERS - _LEAD_IN
        return len({stem for start, _, stem in marks[index : index + 50] if start < end})

    if len(text) <= CHARACTERS or not marks:
        return 0
    first = marks[max(range(len(marks)), key=variety)][0]
    if first <= _LEAD_IN:
        return 0
    return text.find(" ", first - _LEAD_IN, first) + 1 or first - _LEAD_IN


def make_snippet(text: str, words: Sequence[str], terms: Sequence[Term]) -> tuple[str, list[tuple[int, int]]]:
    """One printable line, and the character ranges in it to highlight."""
    text = one_line(text)
    marks = _marks(text, words, {term.word: term.prefix for term in terms if term.prefix})
    start = _start(text, marks)
    end, opening = start + CHARACTERS, "…" * (start > 0)
    ranges: list[tuple[int, int]] = []
    for first, last, _ in marks:
        if start <= first and last <= end:
            first, last = first - start + len(opening), last - start + len(opening)
            if ranges and first <= ranges[-1][1]:
                first, last = ranges[-1][0], max(last, ranges.pop()[1])
            ranges.append((first, last))
    return opening + text[start:end] + "…" * (end < len(text)), ranges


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
    snippet, highlights = make_snippet(text, ranking.words, ranking.question.terms)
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
    similarity: Similarity | None,
    freshness: Freshness,
) -> list[Hit]:
    tiers = [where.also("n.status != 'archived'")]
    if db.execute("SELECT 1 FROM note_counts WHERE status = 'archived' AND number").fetchone():
        tiers.append(where.also("n.status = 'archived'"))
    hits: list[Hit] = []
    for tier in tiers:
        if limit and len(hits) >= limit:
            break
        ranking, is_new = Ranking(db, text, tier, now, limit, similarity), queries.first_of_equals(db)
        found = _stale_lower((ranked for ranked in ranking if is_new(ranked.stored)), freshness)
        hits += [_hit(ranked, ranking) for ranked in islice(found, limit and limit - len(hits))]
    return hits
