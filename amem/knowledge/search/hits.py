"""Search results: the best notes for a query, each with a snippet in which the matching words are highlighted."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from amem.base.home import PERSONAL
from amem.base.privacy.display import one_line
from amem.knowledge.notes import queries
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.staleness import Freshness
from amem.knowledge.notes.vocabulary import Scope, Tier
from amem.knowledge.search.query_terms import Term, irregular_forms, rough_stem, words_of
from amem.knowledge.search.ranking import Ranked, Ranking, Similarity
from amem.storage.index.query import Where
from amem.storage.index.terms import is_unspaced

_SNIPPET_CHARACTERS = 240
_LEAD_IN = 30
_WordMatch = tuple[int, int, str]  # start, end, and the stem that matched


def _word_matches(text: str, words: Sequence[str], starts: Mapping[str, str]) -> list[_WordMatch]:
    stems = {rough_stem(form) for word in words for form in (word, *irregular_forms(word))}
    matches = []
    prefixes = tuple(starts.values())
    stem_by_token: dict[str, str | None] = {}
    for token in re.finditer(r"[^\s!-/:-@\[-`{-~]+[+#]{0,2}", text):
        if token[0] not in stem_by_token:
            spaced = (word for word in words_of(token[0]) if not is_unspaced(word[0]))
            stem_by_token[token[0]] = next(
                (s for w in spaced if (s := rough_stem(w)) in stems or w.startswith(prefixes)), None
            )
        if stem := stem_by_token[token[0]]:
            matches.append((*token.span(), stem))
    for word in words:
        if is_unspaced(word[0]):
            form = word if word in text else starts.get(word, word)
            matches += [(*found.span(), word) for found in re.finditer(re.escape(form), text)]
    return sorted(matches)


def _start(text: str, matches: list[_WordMatch]) -> int:
    """Return where the snippet begins: at the window with the most distinct matching words."""

    def variety(index: int) -> int:
        end = matches[index][0] + _SNIPPET_CHARACTERS - _LEAD_IN
        return len({stem for start, _, stem in matches[index : index + 50] if start < end})

    if len(text) <= _SNIPPET_CHARACTERS or not matches:
        return 0
    first = matches[max(range(len(matches)), key=variety)][0]
    if first <= _LEAD_IN:
        return 0
    return text.find(" ", first - _LEAD_IN, first) + 1 or first - _LEAD_IN


def make_snippet(text: str, words: Sequence[str], terms: Sequence[Term]) -> tuple[str, list[tuple[int, int]]]:
    """Return the best part of the text as one printable line, and the character ranges in it to highlight."""
    text = one_line(text)
    matches = _word_matches(text, words, {term.word: term.prefix for term in terms if term.prefix})
    start = _start(text, matches)
    end, opening = start + _SNIPPET_CHARACTERS, "…" * (start > 0)
    ranges: list[tuple[int, int]] = []
    for first, last, _ in matches:
        if start <= first and last <= end:
            first, last = first - start + len(opening), last - start + len(opening)
            if ranges and first <= ranges[-1][1]:
                first, last = ranges[-1][0], max(last, ranges.pop()[1])
            ranges.append((first, last))
    return opening + text[start:end] + "…" * (end < len(text)), ranges


_STALE_PENALTY = 0.4


@dataclass
class Hit(Note):
    """A note that search found."""

    score: float
    # One line of the title and text, and the ranges of characters in it that matched.
    snippet: str
    highlights: list[tuple[int, int]]
    # The parts that add up to the score. A word of the query is in quotes.
    explain: dict[str, float]


@dataclass
class CheckpointHit:
    """A question that search found, with the keys of a `Hit`. Its text is the question and its outcome."""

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
    space: str = PERSONAL


def _hit(ranked: Ranked, ranking: Ranking) -> Hit:
    note = ranked.stored.note()
    text = f"{note.title}: {note.text}" if note.title else note.text
    snippet, highlights = make_snippet(text, ranking.words, ranking.parsed.terms)
    parts = {name: round(value, 4) for name, value in ranked.parts.items()}
    return Hit(**vars(note), score=round(ranked.score, 4), snippet=snippet, highlights=highlights, explain=parts)


def _demote_stale(best_first: Iterable[Ranked], freshness: Freshness) -> Iterator[Ranked]:
    """Move stale notes down the ranking. A note's files are checked only when the iteration reaches it."""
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
        found = _demote_stale((ranked for ranked in ranking if is_new(ranked.stored)), freshness)
        hits += [_hit(ranked, ranking) for ranked in islice(found, limit and limit - len(hits))]
    return hits
