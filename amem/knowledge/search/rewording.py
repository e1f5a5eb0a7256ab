"""Finding the notes that a text only rewords, so that what the user turned down does not come back in other words."""

import re
import sqlite3
from collections.abc import Mapping
from typing import Any

from amem.knowledge.notes import near_duplicates, queries, versions
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import SERVED
from amem.knowledge.search import query_terms, relevance
from amem.knowledge.search.words import STOP_WORDS
from amem.storage.index.query import Where

_SHARED_SUBJECTS = 0.75
# What follows one of these in its clause is denied, or is the other side of a comparison.
_TURNS = frozenset(("no", "not", "never", "t", "cannot", "avoid", "without", "instead", "than", "over", "before"))


def _gist(text: str) -> tuple[set[str], set[str]]:
    """The stems of its subjects, and those among them that it denies."""
    subjects, denied = set(), set()
    for clause in re.split(r"[,;:.!?]\s|\n", text):
        has_turned = False
        for word in query_terms.words_of(clause):
            if word in _TURNS:
                has_turned = True
            elif word not in STOP_WORDS and word != "always":
                subjects.add(stem := query_terms.rough_stem(word) if word.isalpha() else word)
                denied |= {stem} if has_turned else set()
    return subjects, denied


def rewords(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """Whether two payloads say the same, in an order or with a few words that differ.

    Words may be added or dropped. One that takes another's place, as "yarn" for "pnpm", may be the whole point.
    """
    if near_duplicates.normal_form(one)[1:] == near_duplicates.normal_form(other)[1:]:
        return True
    (ours, we_deny), (theirs, they_deny) = _gist(one["text"]), _gist(other["text"])
    fewer, more = sorted((ours, theirs), key=len)
    agree = we_deny & fewer == they_deny & fewer and bool(we_deny) == bool(they_deny)
    return bool(fewer) and agree and fewer <= more and len(fewer) >= _SHARED_SUBJECTS * len(more)


def _reworded(db: sqlite3.Connection, payload: Mapping[str, Any], where: Where, now: float) -> list[StoredNote]:
    return [each for each in relevance.similar(db, payload["text"], where, now) if rewords(payload, each.payload)]


def _around(db: sqlite3.Connection, payload: Mapping[str, Any]) -> queries.NoteWhere:
    return queries.visible_from(versions.project_family(db, payload.get("project")))


def turned_down(db: sqlite3.Connection, payload: Mapping[str, Any], now: float) -> list[StoredNote]:
    """The forgotten notes and rejected candidates, of its project or shared, that the payload rewords."""
    return _reworded(db, payload, _around(db, payload).stored_as(("forgotten", "rejected")), now)


def known(db: sqlite3.Connection, payload: Mapping[str, Any], now: float) -> list[StoredNote]:
    """As `turned_down`, or else the other notes and candidates that it rewords."""
    others = _around(db, payload).stored_as((*SERVED, "archived", "superseded"))
    return turned_down(db, payload, now) or _reworded(db, payload, others, now)
