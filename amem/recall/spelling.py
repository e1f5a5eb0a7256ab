"""What a word that is in no note may have been meant to be."""

import json
import sqlite3

from amem.recall.stopwords import STOP_WORDS

_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшщыьэюя", "αβγδεζηθικλμνξοπρστυφχψω")
_SHORTEST = 4
_LONGEST = 20
_MOST_GUESSES = 3


def _slips(word: str) -> set[str]:
    """Two letters swapped, one too many, or a double one typed once."""
    swapped = {word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(len(word) - 1)}
    doubled = {word[: i + 1] + word[i:] for i in range(1, len(word))}
    shortened = {word[:i] + word[i + 1 :] for i in range(1, len(word)) if len(word) > _SHORTEST}
    return swapped | doubled | shortened


def _wrong_letters(word: str) -> set[str]:
    """One letter wrong or missing. People seldom mistake the first, and in a short word it would be another word."""
    letters = next((alphabet for alphabet in _ALPHABETS if word[0] in alphabet), "")
    places = range(1, len(word)) if len(word) > _SHORTEST else ()
    return {word[:i] + letter + word[i + kept :] for i in places for letter in letters for kept in (0, 1)}


def guesses(db: sqlite3.Connection, word: str, *, thorough: bool) -> list[str]:
    """Words one slip away that notes do hold. Asking the index about each spelling takes care of stemming."""
    if not (_SHORTEST <= len(word) <= _LONGEST and word.isalpha()):
        return []
    held = """SELECT value FROM json_each(?)
        WHERE EXISTS (SELECT 1 FROM note_words WHERE note_words MATCH '"' || value || '"') LIMIT ?"""
    for spellings in (_slips, _wrong_letters)[: 1 + thorough]:
        candidates = sorted(spellings(word) - STOP_WORDS)
        if found := [guess for (guess,) in db.execute(held, (json.dumps(candidates), _MOST_GUESSES))]:
            return found
    return []
