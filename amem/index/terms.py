"""Text as the full-text index sees it. Notes and questions both pass through here, so that they meet."""

import re
import unicodedata

# M*: the vowel signs of Indic scripts and Thai are marks, and must not split a word.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"

# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han have no spaces, and Hangul glues particles to its words.
UNSPACED = (
    "\u0e00-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\U00020000-\U0003134f"
)
# Accents of Latin, Greek and Cyrillic; the optional vowel points of Hebrew and Arabic; invisible joiners.
_DROPPED = "\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\u00ad\u200c\u200d\ufe0f"
_VARIANTS = str.maketrans("ıøłđðةى", "ioldd" + "هي")
_is_code_like = re.compile(r"[A-Z+#](?:(?<=[a-z0-9][A-Z])|(?<=[A-Z]{2})[a-z]{2}|(?<=[A-Za-z][+#]))").search
_CAMEL_PART = r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+"


def _with_parts(name: re.Match[str]) -> str:
    parts = re.findall(_CAMEL_PART, name[0])
    return " ".join([name[0], *parts]) if len(parts) > 1 else name[0]


def _spell_out_code(text: str) -> str:
    """C++ and C# become words of their own, and camelCase gains its parts."""
    text = re.sub(r"(?<=[A-Za-z])\+\+(?!\+)", "plusplus ", text)
    text = re.sub(r"(?a)\b([A-Za-z])#(?!\w)", r"\1sharp ", text)
    return re.sub(r"(?<![A-Za-z0-9])[A-Za-z0-9]+?[A-Z][A-Za-z0-9]*", _with_parts, text)


def _pairs(run: re.Match[str]) -> str:
    # The last character stands alone too, so that every character starts a term and a prefix finds it.
    text = run[0]
    return f" {' '.join(text[start : start + 2] for start in range(len(text)))} "


def searchable(text: str) -> str:
    """The text for SQLite's tokenizer, which then splits, lower-cases and stems it."""
    if _is_code_like(text):
        text = _spell_out_code(text)
    if text.isascii():
        return text
    text = re.sub(f"[{_DROPPED}]", "", unicodedata.normalize("NFKD", text).casefold())
    text = unicodedata.normalize("NFC", text).translate(_VARIANTS)
    return re.sub(f"[{UNSPACED}]+", _pairs, text) if max(text, default="") >= "\u0e00" else text
