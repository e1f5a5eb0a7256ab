"""Choosing the notes that a prompt needs. A wrong note costs the agent attention, so often there are none.

Each of the best word matches gets a score, which is the log-odds that the prompt needs it. The first five weights come
from a logistic regression on model-labelled prompts, and the others were set by trial. See docs/performance.md.
"""

import math
import re
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from amem.base.times import YEAR
from amem.knowledge.notes import queries
from amem.knowledge.notes.queries import NoteWhere
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.search import query_terms
from amem.knowledge.search.matching import Matches
from amem.knowledge.search.query_terms import rough_stem
from amem.knowledge.search.words import is_subject

_MATCHES_READ = 24
_MATCHES_SCORED = 6
_GENERAL_WORD_WEIGHT = 0.3
_NUMBER_WEIGHT = 0.1
# In a handful of notes every word looks common, so rarity is judged as if there were at least this many.
_FEWEST_NOTES = 100
_LARGEST_CROWD = 20
_MOST = 0.45
_MANY_SUBJECTS = 4
_OPENING_CHARACTERS = 200


class Signals(NamedTuple):
    """What speaks for a note."""

    # The logarithm of its BM25 score, in units of one rare word.
    strength: float
    # How far that is above the next note's, or below the best.
    lead: float
    # The share of the prompt's subject that it holds.
    coverage: float
    # The share of the matching words that are in its title or first sentence, which say what it is about.
    opening: float
    # Whether two words stand together in both, as the parts of a name do.
    phrase: float
    # Its coverage beyond `_MOST`, if it shares two subjects. A short, clear prompt has too few words for strength.
    completeness: float
    # Whether it shares just one of the prompt's many subjects, as "WAL mode" does with "add a dark mode toggle".
    stray_word: float
    # Whether the prompt names a file that it is anchored to.
    named_file: float
    # Whether it is anchored in a folder where the session has been working.
    nearby: float
    # Whether it is a contract or a failure, which cost the most to miss.
    warning: float
    # Its age in years, up to one.
    age: float
    # The logarithm of the number of notes over `_FEWEST_NOTES`: among more notes, more match by chance.
    crowd: float


WEIGHTS = Signals(
    strength=2.6, lead=0.7, coverage=2.6, opening=1.0, phrase=0.2, completeness=8.0, stray_word=-0.5,
    named_file=0.4, nearby=0.7, warning=0.1, age=-0.15, crowd=-0.1,
)  # fmt: skip
THRESHOLD = 2.9


def _weight(word: str) -> float:
    return 1 if is_subject(word) else _NUMBER_WEIGHT if word.isdigit() or len(word) == 1 else _GENERAL_WORD_WEIGHT


def _opening(note: StoredNote) -> set[str]:
    first = re.split(r"(?<=[.;:])\s|\n", note.payload["text"][:_OPENING_CHARACTERS], maxsplit=1)[0]
    return {rough_stem(word) for word in query_terms.words_of(f"{note.payload.get('title', '')} {first}")}


def _names_file(prompt_words: set[str], note: StoredNote) -> bool:
    """By its name with an extension, or by any longer end of its path."""
    ends = (path.split("/") for path in note.payload.get("paths", ()))
    names = ("/".join(parts[start:]) for parts in ends for start in range(len(parts)))
    return any(name in prompt_words and ("." in name or "/" in name) for name in names)


def _is_near(folders: set[str], note: StoredNote) -> bool:
    return any(not folders.isdisjoint((path, path.rpartition("/")[0])) for path in note.payload.get("paths", ()))


def signals(
    db: sqlite3.Connection, prompt: str, where: NoteWhere, now: float, folders: Sequence[str] = ()
) -> list[tuple[StoredNote, Signals]]:
    """The best matches that share a subject with the prompt. `folders` are where the session has worked."""
    parsed = query_terms.parse(prompt)
    weights = {term.word: _weight(term.word) for term in parsed.terms}
    if not (subjects := {word for word, weight in weights.items() if weight == 1}):
        return []
    matches = Matches(db, where, _MATCHES_READ, fewest_notes=_FEWEST_NOTES).find(parsed, guess=False)
    notes = max(matches.total_notes, _FEWEST_NOTES)
    rare_word = math.log(notes)
    telling = {w: weights[w] * math.log(1 + notes / max(n, 1)) for w, n in matches.frequencies.items()}
    held = {seq: [t for t, scores in matches.by_term.items() if seq in scores] for seq in matches.best(_MATCHES_READ)}
    strengths = {
        seq: math.log(
            0.1 + sum(matches.by_term[t][seq] * max(weights[w] for w in t.split()) for t in terms) / rare_word
        )
        for seq, terms in held.items()
        if not subjects.isdisjoint(terms)
    }
    best = sorted(strengths, key=strengths.__getitem__, reverse=True)[:_MATCHES_SCORED]
    first, second = [*(strengths[seq] for seq in best), math.log(0.1), math.log(0.1)][:2]
    prompt_words = {word.strip("./") for word in re.findall(r"[\w./-]+", prompt[: query_terms.MAX_CHARACTERS])}
    found = []
    for seq in best:
        note, words = queries.at_seq(db, seq, now), [term for term in held[seq] if term in telling]
        shared, opening = sum(telling[word] for word in words), _opening(note)
        each = Signals(
            strength=strengths[seq],
            lead=strengths[seq] - (second if seq == best[0] else first),
            coverage=(coverage := shared / sum(telling.values())),
            opening=sum(telling[word] for word in words if rough_stem(word) in opening) / shared,
            phrase=any(" " in term and not subjects.isdisjoint(term.split()) for term in held[seq]),
            completeness=max(coverage - _MOST, 0) * (len(subjects.intersection(words)) > 1),
            stray_word=len(subjects.intersection(words)) == 1 and len(subjects) >= _MANY_SUBJECTS,
            named_file=_names_file(prompt_words, note),
            nearby=_is_near({*folders}, note),
            warning=note.payload["kind"] in ("contract", "fail"),
            age=min(max(now - note.touched, 0) / YEAR, 1),
            crowd=math.log(min(notes / _FEWEST_NOTES, _LARGEST_CROWD)),
        )
        found.append((note, each))
    return found


def needed(
    db: sqlite3.Connection, prompt: str, where: NoteWhere, now: float, folders: Sequence[str] = ()
) -> list[StoredNote]:
    """Best first."""
    scored = [
        (sum(weight * value for weight, value in zip(WEIGHTS, each, strict=True)), note)
        for note, each in signals(db, prompt, where, now, folders)
    ]
    return [note for score, note in sorted(scored, key=lambda pair: -pair[0]) if score >= THRESHOLD]
