"""Turning a plain search query into full-text terms. Nothing that the user types is ever query syntax.

Stop words are dropped, and each word gets its other forms, beyond the English endings that SQLite's stemmer removes.
"""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from amem.knowledge.search.words import STOP_WORDS
from amem.storage.index.terms import is_unspaced, searchable

_IRREGULAR = """
begin began begun,break broke broken,bring brought,build built,buy bought,catch caught,child children,
choose chose chosen,come came,draw drew drawn,drive drove driven,eat ate eaten,fall fell fallen,feel felt,
find found,fly flew flown,forget forgot forgotten,freeze froze frozen,get got gotten,give gave given,go went gone,
grow grew grown,hang hung,hide hid hidden,hold held,index indices,keep kept,know knew known,lead led,leave left,
lose lost,make made,man men,mean meant,meet met,override overrode overridden,pay paid,person people,
rewrite rewrote rewritten,run ran,say said,see saw seen,sell sold,send sent,sing sang sung,sleep slept,
speak spoke spoken,spend spent,stick stuck,swim swam,take took taken,teach taught,tell told,think thought,
throw threw thrown,understand understood,wear wore worn,win won,woman women,write wrote written
"""
_FORMS = {word: group.split() for group in _IRREGULAR.split(",") for word in group.split()}
_STEM_LETTERS = 5
_LONGEST_ENDING = 3


def irregular_forms(word: str) -> list[str]:
    return [form for form in _FORMS.get(word, ()) if form != word]


def stem_prefix(word: str, *, is_english: bool) -> str | None:
    """Return a prefix that the word's inflections and compounds share, in any language that inflects by endings."""
    if len(word) < _STEM_LETTERS - 1 or any(map(str.isdigit, word)):
        return None
    if not is_english:
        return word[: _STEM_LETTERS if len(word) > _STEM_LETTERS else _STEM_LETTERS - 1]
    # English endings are short, and five letters would take "interface" to "internal".
    return word[: max(_STEM_LETTERS, len(word) - _LONGEST_ENDING)] if len(word) >= _STEM_LETTERS else None


def rough_stem(word: str) -> str:
    """Stem a word crudely, for comparing words outside the index, where a near miss costs little."""
    if not word.isascii():
        return word[:_STEM_LETTERS]
    stem = re.sub(r"(?<=...)(?:ies|ied|ing|ed|es|s|e|y)$", "", word)
    return (stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem)[:7]


MAX_CHARACTERS = 4000
_MAX_WORDS = 96
_ENGLISH_STOP_SHARE = 0.2


class Term(NamedTuple):
    word: str
    # FTS5 expressions: for the word itself, and for its other forms, which count for less.
    exact: str
    loose: str | None

    @property
    def prefix(self) -> str:
        """The prefix by which the word's other forms are found, or an empty string."""
        return self.loose.strip('"*') if self.loose and self.loose.endswith("*") else ""


class ParsedQuery(NamedTuple):
    # Every word in order, and the terms to search for, which leave out stop words.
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
    """Whether the pair starts with a one-syllable Korean noun or a lone kanji.

    Such a word forms a different pair with each particle or ending.
    """
    if "가" <= pair[0] <= "힣":
        return not before
    return "一" <= pair[0] <= "鿿" and "ぁ" <= pair[1] <= "ゖ" and not "一" <= before <= "鿿"


def _term(word: str, *, is_english: bool, before: str) -> Term:
    """Build the term for a word. `before` is the preceding character, in a run of text without spaces."""
    if is_unspaced(word[0]):
        if len(word) == 1:  # indexed as the start of a pair
            return Term(word, f'"{word}"*', None)
        return Term(word, f'"{word}"', f'"{word[0]}"*' if _starts_with_short_word(word, before) else None)
    if forms := irregular_forms(word):
        return Term(word, f'"{word}"', any_of(forms))
    prefix = stem_prefix(word, is_english=is_english and word.isascii())
    return Term(word, f'"{word}"', prefix and f'"{prefix}"*')


def parse(text: str) -> ParsedQuery:
    words = words_of(text[:MAX_CHARACTERS])
    is_english = sum(word in STOP_WORDS for word in words) >= _ENGLISH_STOP_SHARE * len(words)
    # A few words need have no stop word among them, and only their letters tell.
    is_english |= len(words) < 4 and all(c.isascii() for c in text[:MAX_CHARACTERS] if c.isalpha())
    terms: dict[str, Term] = {}
    for before, word in pairwise(["", *words]):
        in_run = len(before) == 2 and before[1] == word[0] and is_unspaced(word[0])
        if not (in_run and len(word) == 1):  # the last character of a run is in the pair before it
            terms.setdefault(word, _term(word, is_english=is_english, before=before[0] if in_run else ""))
    searched = ([term for word, term in terms.items() if word not in STOP_WORDS] or [*terms.values()])[:_MAX_WORDS]
    kept = {term.word for term in searched if not is_unspaced(term.word[0])}
    pairs = [*dict.fromkeys(pair for pair in pairwise(words) if kept.issuperset(pair))]
    return ParsedQuery(words, searched, pairs, is_english)


def terms_of(text: str) -> list[str]:
    """Return an FTS5 expression for each term of the text. Any of them may match."""
    return [term.exact for term in parse(text).terms]
