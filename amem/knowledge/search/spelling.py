"""Guessing what the user meant by a query word that is in no note."""

import json
import sqlite3
from collections.abc import Sequence
from itertools import pairwise

from amem.knowledge.search.words import STOP_WORDS

_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшщыьэюя", "αβγδεζηθικλμνξοπρστυφχψω")
_SHORTEST = 4
_LONGEST = 20
_MOST_GUESSES = 3
_SHORTEST_STEM = 3
_LONGEST_ENDING = 4


def _typos(word: str) -> set[str]:
    """Return the corrections for two letters swapped, one letter too many, or a double letter typed once."""
    swapped = {word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(len(word) - 1)}
    doubled = {word[: i + 1] + word[i:] for i in range(1, len(word))}
    shortened = {word[:i] + word[i + 1 :] for i in range(1, len(word)) if len(word) > _SHORTEST}
    return swapped | doubled | shortened


def _wrong_letters(word: str) -> set[str]:
    """Return the corrections for one wrong or missing letter.

    The first letter is seldom wrong, and is kept. Short words are skipped, since a change would make another word.
    """
    letters = next((alphabet for alphabet in _ALPHABETS if word[0] in alphabet), "")
    places = range(1, len(word)) if len(word) > _SHORTEST else ()
    return {word[:i] + letter + word[i + kept :] for i in places for letter in letters for kept in (0, 1)}


def _indexed(db: sqlite3.Connection, table: str, spellings: list[str], most: int) -> list[str]:
    """Return the spellings that some note holds. Asking the index about each one takes care of stemming."""
    held = f"""SELECT value FROM json_each(?)
        WHERE EXISTS (SELECT 1 FROM {table} WHERE {table} MATCH '"' || value || '"') LIMIT ?"""
    return [guess for (guess,) in db.execute(held, (json.dumps(spellings), most))]


def without_ending(db: sqlite3.Connection, table: str, word: str) -> list[str]:
    """The longest start of the word that notes hold as a word: "hata" for the Turkish "hatayı"."""
    shortest = max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING)
    starts = [word[:length] for length in range(len(word) - 1, shortest - 1, -1)]
    return [] if any(map(str.isdigit, word)) else _indexed(db, table, [s for s in starts if s not in STOP_WORDS], 1)


def respaced(db: sqlite3.Connection, table: str, word: str, among: Sequence[str]) -> list[str]:
    """Try the word split in two, or joined to its neighbour: "e-mail" for "email", and "utf8" for "utf-8"."""
    if not word.isascii() or word.isdigit() or len(word) > _LONGEST:
        return []
    halves = [(word[:i], word[i:]) for i in range(1, len(word))] if len(word) >= _SHORTEST else []
    split = [f"{first} {second}" for first, second in halves if not STOP_WORDS.issuperset((first, second))]
    return _indexed(db, table, [*("".join(pair) for pair in pairwise(among) if word in pair), *split], 1)


def guesses(db: sqlite3.Connection, table: str, word: str, *, thorough: bool) -> list[str]:
    """Return words that are one typo away and that some note holds."""
    if not (_SHORTEST <= len(word) <= _LONGEST and word.isalpha()):
        return []
    for spellings in (_typos, _wrong_letters)[: 1 + thorough]:
        if found := _indexed(db, table, sorted(spellings(word) - STOP_WORDS), _MOST_GUESSES):
            return found
    return []
