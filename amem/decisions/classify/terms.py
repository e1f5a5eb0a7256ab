"""Word lists and how they are matched: by set lookups, so the time grows only with the text's length."""

from collections.abc import Iterable
from typing import NamedTuple

from amem.decisions.classify.words import forms

_LONGEST_PHRASE = 4
# Left out of phrases, so that "roll_out" also reads "roll it out" and "to_main" reads "to our main".
_FILLERS = frozenset(
    {"a", "an", "the", "it", "this", "that", "these", "those", "them", "our", "my", "your", "their", "its", "s"}
)


class Terms:
    """Terms apart by white space, in dictionary form. `_` joins the words of a phrase and `#` is any number."""

    def __init__(self, *lists: str) -> None:
        self.all = frozenset(" ".join(lists).split())

    def among(self, found: set[str]) -> bool:
        return not self.all.isdisjoint(found)


class Rule(NamedTuple):
    """Applies when one of `terms` occurs, with one of `beside` if given, and with none of `unless`."""

    gives: str
    terms: Terms
    beside: Terms | None = None
    unless: Terms | None = None

    def relevant(self, found: set[str]) -> set[str]:
        lists = (self.terms, self.beside, self.unless)
        return {term for terms in lists if terms for term in terms.all & found}

    def applies(self, found: set[str]) -> bool:
        return (
            self.terms.among(found)
            and (self.beside is None or self.beside.among(found))
            and (self.unless is None or not self.unless.among(found))
        )


def terms_in(readings: Iterable[list[str]], harmless: Terms | None = None) -> set[str]:
    """Every word and short phrase in dictionary form. A word that is part of a harmless phrase is left out."""
    found: set[str] = set()
    for reading in readings:
        # "merge it" at the end of a clause is an idiom, whatever else the sentence names.
        for verb, pronoun, after in zip(reading, reading[1:], [*reading[2:], "."], strict=False):
            if pronoun in ("it", "this") and not after.isalnum():
                found |= {f"{form}_it" for form in forms(verb)}
        words = [word for word in reading if word not in _FILLERS]
        known = {word: forms(word) for word in set(words)}
        spans = [
            (start, start + length, phrases)
            for start in range(len(words))
            for length, phrases in enumerate(_phrases([known[w] for w in words[start : start + _LONGEST_PHRASE]]), 1)
        ]
        excused = {
            at for start, end, phrases in spans if harmless and harmless.among(phrases) for at in range(start, end)
        }
        for start, end, phrases in spans:
            # A phrase that reaches outside the harmless one still counts: "push to main" in "push to main page".
            if start not in excused or end - 1 not in excused:
                found |= phrases
    return found


def _phrases(words: list[set[str]]) -> Iterable[set[str]]:
    """The first word, the first two, and so on. Only the first and last are read as inflected."""
    first = words[0]
    yield first
    middle = ""
    for word in words[1:]:
        yield {f"{head}_{middle}{tail}" for head in first for tail in word}
        middle += ("#" if "#" in word else max(sorted(word), key=len)) + "_"
