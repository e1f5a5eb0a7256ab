"""Normalising text for the full-text index. Stored text and queries both pass through here, so that they match."""

import re
import unicodedata
from functools import cache
from itertools import groupby

# M*: the vowel signs of Indic scripts and Thai are marks, and must not split a word.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"

# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han have no spaces, and Hangul glues particles to its words.
_UNSPACED = (
    "\u0e00\u109f", "\u1780\u17ff", "\u3005\u3005", "\u3041\u30fa", "\u30fc\u30ff", "\u3400\u9fff",
    "\uac00\ud7af", "\uf900\ufaff", "\U00020000\U0003134f",
)  # fmt: skip
# Accents of Latin, Greek and Cyrillic; the optional vowel points of Hebrew and Arabic; invisible joiners.
_DROPPED = "\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\u00ad\u200c\u200d\ufe0f"
# Hindi is also written without the dot under a letter, and with either sign for a nasal vowel.
_VARIANTS = str.maketrans("ıøłđðةى\u0901", "ioldd" + "هي\u0902", "\u093c")
# The digits of Arabic, Persian, Devanagari, Bengali and Thai.
_VARIANTS |= {zero + digit: ord("0") + digit for zero in (0x660, 0x6F0, 0x966, 0x9E6, 0xE50) for digit in range(10)}
_is_code_like = re.compile(r"[A-Z+#](?:(?<=[a-z0-9][A-Z])|(?<=[A-Z]{2})[a-z]{2}|(?<=[A-Za-z][+#]))").search
_CAMEL_PART = r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+"


def _with_parts(name: re.Match[str]) -> str:
    parts = re.findall(_CAMEL_PART, name[0])
    return " ".join([name[0], *parts]) if len(parts) > 1 else name[0]


def _spell_out_code(text: str) -> str:
    """C++ and C# become words of their own, and camelCase gains its parts."""
    if "++" in text:
        text = re.sub(r"(?<=[A-Za-z])\+\+(?!\+)", "plusplus ", text)
    if "#" in text:
        text = re.sub(r"(?a)\b([A-Za-z])#(?!\w)", r"\1sharp ", text)
    return re.sub(r"(?<![A-Za-z0-9])[A-Za-z0-9][a-z0-9]*+[A-Z][A-Za-z0-9]*", _with_parts, text)


@cache
def is_unspaced(character: str) -> bool:
    return any(first <= character <= last for first, last in map(tuple, _UNSPACED))


def _in_pairs(text: str) -> str:
    """Split scripts without spaces into overlapping character pairs.

    The last character of a run stands alone, so that a prefix search finds any single character.
    """
    # Not a regular expression: compiling a class of so many characters takes longer than a search.
    pieces = []
    for unspaced, characters in groupby(text, is_unspaced):
        run = "".join(characters)
        pieces += [run[start : start + 2] for start in range(len(run))] if unspaced else [run]
    return " ".join(pieces)


def searchable(text: str) -> str:
    """The text for SQLite's tokenizer, which then splits, lower-cases and stems it."""
    if _is_code_like(text):
        text = _spell_out_code(text)
    if text.isascii():
        return text
    # Cherokee folds to its capitals, which SQLite does not lower and a query's terms do.
    text = re.sub(f"[{_DROPPED}]", "", unicodedata.normalize("NFKD", text).casefold().lower())
    text = unicodedata.normalize("NFC", text).translate(_VARIANTS)
    if "्" in text:  # a half nasal before a consonant of its own kind may be written as a dot
        text = re.sub("[ङञण]्(?=[कखगघचछजझटठडढ])|न्(?=[तथदध])|म्(?=[पफबभ])", "\u0902", text)
    if "ال" in text or "لل" in text:  # the Arabic article, and the particles that join it
        text = re.sub(r"\b[وف]?(?:[بك]?ال|لل)(?=\w\w)", "", text)
    return _in_pairs(text) if any(map(is_unspaced, set(text))) else text
