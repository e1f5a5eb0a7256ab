"""What a text is about, and how close another is to that.

Whoever reads a related note can see a conflict that its words do not show, so one rare word in common is enough for two
short texts.
"""

import math
from itertools import groupby

from amem.knowledge.conflicts import alternatives
from amem.knowledge.conflicts.nearby import expression_of
from amem.knowledge.conflicts.words import Word, content, parts_of
from amem.knowledge.search.words import LIGHT_WORDS

_CLOSE = 0.17
# What a word weighs: a name, any other word, a part of a path or flag, and a word that any text may hold.
_NAME, _PLAIN, _PART, _LIGHT = 1.5, 1.0, 0.5, 0.4
_MOST_TERMS = 8
# How many notes are taken to have a word that was not looked up.
_USUAL_MATCHES = 4


def _term(word: Word) -> str:
    """The values of one kind are one term: "use tabs" is about what "use spaces" is."""
    return f"kind {alternatives.KIND_OF[word.stem][0]}" if word.stem in alternatives.KIND_OF else word.stem


def _weight(word: Word) -> float:
    if word.written in LIGHT_WORDS or word.stem.isdigit():
        return _LIGHT
    return _NAME if word.is_name else _PLAIN


def has_much_in_common(first: list[Word], second: list[Word]) -> bool:
    """Whether half of the shorter text's words are in the other, and two at least."""
    ours, theirs = ({word.stem for word in content(words)} for words in (first, second))
    return len(ours & theirs) >= max(2, min(len(ours), len(theirs)) / 2)


class Subject:
    def __init__(self, words: list[Word]) -> None:
        self.words = words
        # How many other notes have each term, where that was looked up.
        self.matches: dict[str, int] = {}
        self._weights: dict[str, float] = {}
        self._written: dict[str, Word] = {}
        for word in content(words):
            for each, weight in ((word, _weight(word)), *((part, _PART) for part in parts_of(word))):
                if weight > self._weights.get(term := _term(each), 0):
                    self._weights[term], self._written[term] = weight, each

    def expressions(self) -> dict[str, str]:
        """A full-text expression for each of the weightiest terms. Of equals, one in a short clause says more."""
        among = {term: len(clause) for clause in sorted(self._clauses(), key=len, reverse=True) for term in clause}
        terms = sorted(self._weights, key=lambda term: (-self._weights[term], among.get(term, 0)))[:_MOST_TERMS]
        words = {term: self._written[term] for term in terms}
        return {
            term: "({})".format(" OR ".join(map(expression_of, alternatives.to([word]) or [word])))
            for term, word in words.items()
        }

    def closeness(self, other: "Subject") -> float:
        """The share of their terms that they have in common, from 0 to 1. A term counts less the more notes have it."""
        ours, theirs = self._weights, other._weights
        shared = sum(
            min(ours[term], theirs[term]) / math.sqrt(math.log2(1 + max(self.matches.get(term, _USUAL_MATCHES), 1)))
            for term in ours.keys() & theirs.keys()
        )
        return shared and 2 * shared / (sum(ours.values()) + sum(theirs.values()))

    def is_close(self, other: "Subject") -> bool:
        """Whether it is worth showing."""
        return self.closeness(other) >= _CLOSE or has_much_in_common(self.words, other.words)

    def _clauses(self) -> list[set[str]]:
        runs = groupby(self.words, key=lambda word: bool(word.stem))
        return [terms for _, run in runs if (terms := {*map(_term, content([*run]))})]

    def touches(self, other: "Subject") -> bool:
        """Whether it is worth comparing. Texts on different subjects may conflict over a name, or in one clause."""
        shared = self._weights.keys() & other._weights.keys()
        if any(_NAME in (self._weights[term], other._weights[term]) for term in shared) or self.is_close(other):
            return True
        return any(2 * len(clause & shared) >= len(clause) for each in (self, other) for clause in each._clauses())
