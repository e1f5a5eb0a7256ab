"""From a plain question to full-text terms. Nothing that a person types is ever query syntax."""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from amem.knowledge.search import inflection
from amem.knowledge.search.stopwords import STOP_WORDS
from amem.storage.index.terms import is_unspaced, searchable

_MAX_CHARACTERS = 4000
_MAX_WORDS = 96
_ENGLISH_STOP_SHARE = 0.2


class Term(NamedTuple):
    word: str
    # FTS5 expressions: for the word itself, and for its other forms, which count for less.
    exact: str
    loose: str | None

    @property
    def prefix(self) -> str:
        """The start by which its other forms are found, if they are."""
        return self.loose.strip('"*') if self.loose and self.loose.endswith("*") else ""


class Question(NamedTuple):
    # Every word, in order, and those that say what it is about.
    words: list[str]
    terms: list[Term]
    # Terms that stand next to each other.
    pairs: list[tuple[str, str]]
    is_english: bool


def words_of(text: str) -> list[str]:
    text = searchable(text).lower()
    if text.isascii():
        return re.findall("[a-z0-9]+", text)
    return "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in text).split()


def any_of(words: list[str]) -> str:
    return " OR ".join(f'"{word}"' for word in words)


def _starts_with_short_word(pair: str, before: str) -> bool:
    """A Korean noun of one syllable, or a lone kanji, makes another pair with each particle or ending."""
    if "가" <= pair[0] <= "힣":
        return not before
    return "一" <= pair[0] <= "鿿" and "ぁ" <= pair[1] <= "ゖ" and not "一" <= before <= "鿿"


def _term(word: str, *, is_english: bool, before: str) -> Term:
    """`before` is the character before the word in a run without spaces."""
    if is_unspaced(word[0]):
        if len(word) == 1:  # indexed as the start of a pair
            return Term(word, f'"{word}"*', None)
        return Term(word, f'"{word}"', f'"{word[0]}"*' if _starts_with_short_word(word, before) else None)
    if forms := inflection.irregular_forms(word):
        return Term(word, f'"{word}"', any_of(forms))
    prefix = inflection.stem_prefix(word, is_english=is_english and word.isascii())
    return Term(word, f'"{word}"', prefix and f'"{prefix}"*')


def parse(text: str) -> Question:
    words = words_of(text[:_MAX_CHARACTERS])
    is_english = sum(word in STOP_WORDS for word in words) >= _ENGLISH_STOP_SHARE * len(words)
    # A few words need have no stop word among them, and only their letters tell.
    is_english |= len(words) < 4 and all(c.isascii() for c in text[:_MAX_CHARACTERS] if c.isalpha())
    terms: dict[str, Term] = {}
    for before, word in pairwise(["", *words]):
        in_run = len(before) == 2 and before[1] == word[0] and is_unspaced(word[0])
        if not (in_run and len(word) == 1):  # the last character of a run is in the pair before it
            terms.setdefault(word, _term(word, is_english=is_english, before=before[0] if in_run else ""))
    telling = ([term for word, term in terms.items() if word not in STOP_WORDS] or [*terms.values()])[:_MAX_WORDS]
    kept = {term.word for term in telling if not is_unspaced(term.word[0])}
    pairs = [*dict.fromkeys(pair for pair in pairwise(words) if kept.issuperset(pair))]
    return Question(words, telling, pairs, is_english)


def terms_of(question: str) -> list[str]:
    """FTS5 expressions, any of which may match."""
    return [term.exact for term in parse(question).terms]
