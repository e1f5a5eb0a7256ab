"""From a plain question to full-text terms. Nothing that a person types is ever query syntax."""

import re
import unicodedata

from amem.index.terms import UNSPACED, searchable
from amem.recall.stopwords import STOP_WORDS

_MAX_CHARACTERS = 4000
_MAX_TERMS = 96


def words_of(text: str) -> list[str]:
    text = searchable(text).lower()
    if text.isascii():
        return re.findall("[a-z0-9]+", text)
    return "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in text).split()


def _expression(word: str) -> str:
    # One character of an unspaced script is indexed as the start of a pair.
    is_lone = len(word) == 1 and not word.isascii() and re.match(f"[{UNSPACED}]", word)
    return f'"{word}"*' if is_lone else f'"{word}"'


def terms_of(question: str) -> list[str]:
    """FTS5 expressions, any of which may match."""
    words = list(dict.fromkeys(words_of(question[:_MAX_CHARACTERS])))
    telling = [word for word in words if word not in STOP_WORDS] or words
    return [_expression(word) for word in telling[:_MAX_TERMS]]
