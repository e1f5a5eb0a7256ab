"""What a word that is in no note may have been meant to be."""

import json
import sqlite3
from collections.abc import Sequence
from itertools import pairwise

from amem.knowledge.search.query_terms import STOP_WORDS

_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшщыьэюя", "αβγδεζηθικλμνξοπρστυφχψω")
_SHORTEST = 4
_LONGEST = 20
_MOST_GUESSES = 3
_SHORTEST_STEM = 3
_LONGEST_ENDING = 4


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


def _held(db: sqlite3.Connection, spellings: list[str], most: int) -> list[str]:
    """Asking the index about each spelling takes care of stemming."""
    held = """SELECT value FROM json_each(?)
        WHERE EXISTS (SELECT 1 FROM note_words WHERE note_words MATCH '"' || value || '"') LIMIT ?"""
    return [guess for (guess,) in db.execute(held, (json.dumps(spellings), most))]


def without_ending(db: sqlite3.Connection, word: str) -> list[str]:
    """The longest start of the word that notes hold as a word: "hata" for the Turkish "hatayı"."""
    shortest = max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING)
    starts = [word[:length] for length in range(len(word) - 1, shortest - 1, -1)]
    return [] if any(map(str.isdigit, word)) else _held(db, [s for s in starts if s not in STOP_WORDS], 1)


def respaced(db: sqlite3.Connection, word: str, among: Sequence[str]) -> list[str]:
    """The word as two, or as one with its neighbour: "e-mail" for "email", and "utf8" for "utf-8"."""
    if not word.isascii() or word.isdigit() or len(word) > _LONGEST:
        return []
    halves = [(word[:i], word[i:]) for i in range(1, len(word))] if len(word) >= _SHORTEST else []
    split = [f"{first} {second}" for first, second in halves if not STOP_WORDS.issuperset((first, second))]
    return _held(db, [*("".join(pair) for pair in pairwise(among) if word in pair), *split], 1)


def guesses(db: sqlite3.Connection, word: str, *, thorough: bool) -> list[str]:
    """Words one slip away that notes do hold."""
    if not (_SHORTEST <= len(word) <= _LONGEST and word.isalpha()):
        return []
    for spellings in (_slips, _wrong_letters)[: 1 + thorough]:
        if found := _held(db, sorted(spellings(word) - STOP_WORDS), _MOST_GUESSES):
            return found
    return []
