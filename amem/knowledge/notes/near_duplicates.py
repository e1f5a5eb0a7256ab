"""Finding near-duplicate notes, for briefs and for `consolidate`, by reducing each note to a normal form.

Counting shared words cannot tell "use pnpm" from "use yarn", nor know every language's negations. So the normal form
keeps every word in its order, and only the differences listed here are ignored.
"""

from collections.abc import Iterator, Mapping
from typing import Any

# Longer notes are near-duplicates only if their text is the same, which bounds the cost of a brief.
_LONGEST = 2000
_LONGEST_WORD = 40
_FILLERS = "a an the please really actually basically simply also again definitely currently"
# Dropped only where they open a note: "Note that we always use pnpm".
_LEAD_IN_WORDS = "note remember reminder important fyi nb that we you always"
# Other words keep their endings: "http" is not "https", nor the table "user" the table "users".
_SYNONYMS = """
is are,has have,do does,each every,use uses,need needs require requires,run runs,fail fails,break breaks,
live lives,take takes,when whenever,repository repo,directory folder dir,database db,
configuration config
"""
_CANONICAL = {word: group.split()[0] for group in _SYNONYMS.split(",") for word in group.split()}
_SKIPPED = frozenset(_FILLERS.split())
_LEAD_INS = frozenset(_LEAD_IN_WORDS.split())
_NEGATIONS = ("no", "not", "never")
_CLAUSE_OPENERS = ("after ", "before ", "when ", "whenever ", "if ", "in ", "on ", "for ", "during ")
_SPELLED_OUT = (
    ("won't", "will not"), ("can't", "can not"), ("cannot", "can not"), ("n't", " not"), ("t's ", "t is "),
    ("'re ", " are "), (" has to ", " must "), (" have to ", " must "), (" needs to ", " must "),
    (" need to ", " must "), (" in order to ", " to "), (" prior to ", " before "),
)  # fmt: skip
_PLAIN_MARKS = str.maketrans("’‘“”。，、！；", "''\"\"     ")
_QUOTES = "\"'`"


def _strip_punctuation(word: str) -> str:
    """Strip prose punctuation from a word. That of `.env`, `-f`, `!x`, `C++` or `..` stays, as does a question mark."""
    inner = word[:-1] if word[-1] in ".,;:!" else word
    if inner.isalpha() and inner.lower() not in _NEGATIONS:  # most words, so it is worth a short cut
        return inner
    inner = inner.strip(_QUOTES).removeprefix("(")
    if "(" not in inner:
        inner = inner.removesuffix(")")
    # "No, use pnpm" does not forbid it, and "5!" is not 5.
    if not any(map(str.isalnum, inner)) or inner.lower() in _NEGATIONS or (word[-1] == "!" and inner[-1].isdigit()):
        return word
    return inner


def _move_opening_clause(text: str) -> str:
    """Turns "After X, do Y" into "do Y After X"."""
    if text[:10].lower().startswith(_CLAUSE_OPENERS) and text.count(", ") == 1 and ". " not in text:
        return " ".join(reversed(text.split(", ")))
    return text


def _words(text: str) -> Iterator[str]:
    if len(text) > _LONGEST:
        yield text.strip()
        return
    text = _move_opening_clause(text)
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFC", text).translate(_PLAIN_MARKS)
    if "'" in text or " to " in text or "cannot" in text:
        for short, long in _SPELLED_OUT:
            text = text.replace(short, long)
    words, previous = text.split(), ""
    for position, written in enumerate(words, 1):
        word = written if written.isalpha() else _strip_punctuation(written)
        # Case counts in flags, paths and units, and in a letter that names something: "plan A".
        if word.isalpha() and (len(word) > 1 or position == 1):
            word = word.casefold()
        # Not the last word, which is no filler in "take a", and not after a negation: "never again".
        is_filler = word in _SKIPPED or (not previous and word in _LEAD_INS)
        if is_filler and position < len(words) and previous not in _NEGATIONS and "`" not in written:
            continue
        yield (previous := word if "`" in written else _CANONICAL.get(word, word))


def normal_form(payload: Mapping[str, Any]) -> tuple[str, ...]:
    """Return a value that is equal for near-duplicates.

    It includes the title, since "Staging" and "Production" may head the same words.
    """
    title = payload.get("title")
    return (" ".join(_words(title)) if title else "", *_words(payload["text"]))


class SeenNotes:
    """Detects repeats in a series of notes. Most notes differ in their last word, and are then not read further."""

    def __init__(self) -> None:
        self._first_by_ending: dict[tuple[str, ...], Mapping[str, Any] | None] = {}
        self._forms: set[tuple[str, ...]] = set()

    def repeats(self, payload: Mapping[str, Any]) -> bool:
        """Whether a note that was given earlier says the same."""
        last = _move_opening_clause(payload["text"]).rstrip()[-_LONGEST_WORD:].rpartition(" ")[2]
        ending = tuple(_words(last))[-1:]
        if ending not in self._first_by_ending:
            self._first_by_ending[ending] = payload
            return False
        if unread := self._first_by_ending[ending]:
            self._forms.add(normal_form(unread))
            self._first_by_ending[ending] = None
        known = len(self._forms)
        self._forms.add(normal_form(payload))
        return len(self._forms) == known
