"""Scoring records, such as notes, for a piece of work: what it is for, and which files it touches.

This holds the features and their weights, and no SQL. See docs/search.md. The weights are log odds, fitted on commits
that follow up earlier ones and then rounded: scripts/benchlib/followups.py measures them.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from amem.base import times
from amem.knowledge.search.query_terms import rough_stem, words_of
from amem.knowledge.search.words import LIGHT_WORDS

_WORDS = 4.5
_FILES = 5.3
# Words and files often tell the same thing twice, since an intent names what its files are called.
_BOTH = -3.0
_HEADING = 1.7
# BM25 favours short texts, but the fuller account, and the wider change, is more often the one that is needed.
_LENGTH = 1.0
_BREADTH = 0.6
_AGE = -0.4
# Log odds over this make a score, so that 0.4 of a score costs about half of a best match by words.
_SCALE = 3.0

_LIGHT_SHARE = 0.4
# The best match earns all of `_WORDS` if it holds this much of the intent, or as much as one word that only it has.
_ENOUGH_OF_INTENT = 0.5
# A record's share of the files counts by its logarithm, down to about one part in this many.
_LEAST_SHARE = 100
# Among more files than this, each one still counts as much.
_MOST_SHARERS = 10
_MOST_PATHS = 100
# Records read for all paths together, and at least for each.
_PATH_BUDGET = 600
_LEAST_PER_PATH = 25
_DATED = 120
_READ = 40

_RECENT = 30 * times.DAY
_SHORT_CHARACTERS = 100
_LONG_CHARACTERS = 2000
_MANY_PATHS = 8
_HEADING_CHARACTERS = 200


class WordMatches(NamedTuple):
    # By word, or by a pair of words with a space between: the BM25 score of each record, by key.
    by_term: Mapping[str, Mapping[int, float]]
    # For each word of the intent, found or not: its inverse document frequency.
    rarities: Mapping[str, float]
    # That of a word which one record has.
    rarest: float


class Touch(NamedTuple):
    """A record's tie to a path."""

    key: int
    # 1 for the path itself, and less for a looser tie, such as to its folder.
    closeness: float
    # A record is displaced only by newer ones of its own series.
    series: object = None


class Standing(NamedTuple):
    key: int
    at: float
    # Log odds that the record has whatever the work is, as for a note's kind.
    prior: float = 0


class Content(NamedTuple):
    key: int
    # The title, or else the first line.
    heading: str
    characters: int
    paths: int


class Records(Protocol):
    """What is ranked. Each record has a number as its key."""

    def matching(self, intent: str, wanted: int) -> WordMatches: ...

    def touching(self, path: str, limit: int) -> Iterable[Touch]:
        """About `limit` of the latest ties to a path, newest first within each series."""

    def standings(self, keys: Sequence[int]) -> Iterable[Standing]: ...

    def contents(self, keys: Sequence[int]) -> Iterable[Content]: ...


def _emphasis(term: str) -> float:
    return _LIGHT_SHARE if term in LIGHT_WORDS else 1


def _by_words(matches: WordMatches) -> dict[int, float]:
    """From 0 to 1, against the best match. If even that is poor, none gets 1, and the files decide."""
    totals: dict[int, float] = {}
    for term, scores in matches.by_term.items():
        emphasis = _emphasis(term)
        for key, score in scores.items():
            totals[key] = totals.get(key, 0) + emphasis * score
    whole = sum(_emphasis(word) * rarity for word, rarity in matches.rarities.items())
    best = max([min(_ENOUGH_OF_INTENT * whole, matches.rarest), *totals.values()])
    return {key: total / best for key, total in totals.items()}


def _by_files(records: Records, paths: Sequence[str]) -> dict[int, float]:
    """From 0 to 1. The nth newest record of a file has 1/n of it.

    So age is counted in that file's own changes: a quiet file keeps its old records, and a busy one tells little.
    """
    paths = [*dict.fromkeys(paths)][:_MOST_PATHS]
    shares: dict[int, float] = {}
    known = 0
    for path in paths:
        places: Counter[object] = Counter()
        own: dict[int, float] = {}
        for key, closeness, series in records.touching(path, max(_PATH_BUDGET // len(paths), _LEAST_PER_PATH)):
            places[series] += 1
            own[key] = max(own.get(key, 0), closeness / places[series])
        known += bool(own)
        for key, share in own.items():
            shares[key] = shares.get(key, 0) + share
    sharers, most = min(known, _MOST_SHARERS), math.log1p(_LEAST_SHARE)
    return {key: math.log1p(_LEAST_SHARE * min(share / sharers, 1)) / most for key, share in shares.items()}


def _by_heading(matches: WordMatches, contents: Iterable[Content]) -> dict[int, float]:
    """From 0 to 1, as for words: how much of each heading the intent names."""
    stems = {word: f" {rough_stem(word)}" for word in matches.rarities if word in matches.by_term}
    named = {}
    for key, heading, _, _ in contents:
        words = words_of(heading[:_HEADING_CHARACTERS])
        spaced = " ".join(["", *words])
        held = [word for word, stem in stems.items() if key in matches.by_term[word] and stem in spaced]
        if held:
            named[key] = sum(_emphasis(word) * matches.rarities[word] for word in held) / math.sqrt(len(words))
    best = max(named.values(), default=0)
    return {key: score / best for key, score in named.items()}


def _by_size(content: Content) -> float:
    length = math.log1p(min(content.characters, _LONG_CHARACTERS) / _SHORT_CHARACTERS)
    return _LENGTH * length + _BREADTH * math.log(min(content.paths, _MANY_PATHS) or 1)


def _by_age(at: float, now: float) -> float:
    age = 10 * times.YEAR if at > now + times.YEAR else max(now - at, 0)  # a wrong clock must not keep a record new
    return _AGE * math.log1p(age / _RECENT)


def _best(odds: Mapping[int, float], number: int) -> list[int]:
    return [key for _, key in heapq.nlargest(number, zip(odds.values(), odds, strict=True))]


def best_for(records: Records, intent: str, paths: Sequence[str], now: float, wanted: int) -> list[tuple[int, float]]:
    """The key and score of up to `wanted` records, best first. Scores are positive, with no fixed scale."""
    matches = records.matching(intent, max(wanted, _DATED)) if intent else WordMatches({}, {}, 0)
    words, files = _by_words(matches), _by_files(records, paths)
    odds = {key: _WORDS * share for key, share in words.items()}
    for key, share in files.items():
        odds[key] = odds.get(key, 0) + (_FILES + _BOTH * words.get(key, 0)) * share

    # Each step reads more of fewer records.
    standings = records.standings(_best(odds, max(wanted, _DATED)))
    odds = {key: odds[key] + prior + _by_age(at, now) for key, at, prior in standings}
    contents = [*records.contents([key for key in _best(odds, _READ) if key in words])]
    headings = _by_heading(matches, contents)
    most = max(words.values(), default=0)
    for content in contents:
        key = content.key
        odds[key] += _HEADING * most * headings.get(key, 0) + math.sqrt(words[key]) * _by_size(content)
    return [(key, math.exp(odds[key] / _SCALE)) for key in _best(odds, wanted)]
