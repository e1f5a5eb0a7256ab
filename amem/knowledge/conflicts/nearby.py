"""Finding the few texts that share the rarest words with a given one, at a cost that does not grow with the home.

Search counts every match of each word. Here only a word's newest matches are read, and how far back they reach says how
common it is.
"""

import math
from collections.abc import Callable, Iterable, Sequence

from amem.knowledge.conflicts.words import Word, content
from amem.storage.index.terms import searchable

# Given a full-text expression and a limit: the `seq` of each match, newest first, with what it is a match of.
Lookup = Callable[[str, int], list[tuple[int, int]]]

_MOST_WORDS = 10
_NEWEST = 24
_COMBINED = 3


def expressions(words: Iterable[Word]) -> list[str]:
    """A full-text expression for each word worth looking up. Of a long text, its names and its first words."""
    by_stem = {word.stem: word for word in content([*words])}
    chosen = sorted(by_stem.values(), key=lambda word: not word.is_name)[:_MOST_WORDS]
    return [expression_of(word) for word in chosen]


def expression_of(word: Word) -> str:
    written = word.written.removesuffix(".js") or word.written
    # The index has "GraphQL" followed by its parts, and "graphql" without. The lower case finds both.
    return '"{}"'.format(searchable(written.lower()).replace('"', " ").replace("\0", " "))


def best(lookup: Lookup, wanted: Sequence[str], most: int) -> tuple[list[int], dict[str, int]]:
    """The best matches, and how many each expression has, as far as they were read."""
    counts: dict[str, int] = {}
    scores: dict[int, float] = {}
    common: list[tuple[float, str]] = []

    def read(expression: str) -> None:
        found = lookup(expression, _NEWEST)
        counts[expression] = len(found)
        weight = 1 / math.log(2 + len(found))
        if len(found) == _NEWEST:
            weight *= 1 - (_NEWEST - 1) / (found[0][0] - found[-1][0] + 1)
            common.append((weight, expression))
        for key in dict.fromkeys(key for _, key in found):
            scores[key] = scores.get(key, 0) + weight

    for expression in wanted:
        read(expression)
    if len(common) > 1:  # an old text may share only words that newer ones have too
        read(" AND ".join(expression for _, expression in sorted(common)[-_COMBINED:]))
    return sorted(scores, key=scores.__getitem__, reverse=True)[:most], counts
