"""Finding the notes that are clearly relevant to a prompt or similar to a text, not merely its best matches."""

import math
import sqlite3

from amem.knowledge.notes import queries
from amem.knowledge.notes.queries import NoteWhere
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.profiles import active
from amem.knowledge.search import query_terms
from amem.knowledge.search.matching import Matches
from amem.knowledge.search.words import FOREIGN_STOP_WORDS, LIGHT_WORDS
from amem.storage.index.query import Where

_TOP_MATCHES = 12
_LIGHT_WEIGHT = 0.25
_PAIR_WEIGHT = 0.3
# In a handful of notes every word looks common, so rarity is judged as if there were at least this many.
_FEWEST_NOTES = 300
# Evidence is counted in rare words, and must cover a share of the prompt that falls as there is more of it.
_SHARE_NEEDED = ((2.0, 0.3), (1.2, 0.4), (0.7, 0.5))
# A long prompt is about many things, so it is enough that its words cover a share of the note.
_NOTE_EVIDENCE = 2.0
_NOTE_SHARE = 0.4


def _weights(matches: Matches) -> dict[str, float]:
    """Weigh each word of the prompt, from 0 if every note has it to 1 if at most one does."""
    total = max(matches.total_notes, _FEWEST_NOTES)
    return {
        word: math.log(total / max(frequency, 1)) / math.log(total) * (_LIGHT_WEIGHT if word in LIGHT_WORDS else 1)
        for word, frequency in matches.frequencies.items()
        # In a small or mostly English home another language's function words are rare, and would pass for evidence.
        if not (frequency and word in FOREIGN_STOP_WORDS)
    }


def clear_matches(db: sqlite3.Connection, prompt: str, where: NoteWhere, now: float, most: int) -> list[int]:
    """Return the `seq` of each clearly relevant note, best first, without preferences of an inactive profile."""
    parsed = query_terms.parse(prompt)
    if all(term.word in LIGHT_WORDS for term in parsed.terms):
        return []
    matches = Matches(db, where.without_other_profiles(active.key(db, now)), _TOP_MATCHES).find(parsed, guess=False)
    weights = _weights(matches)
    whole = sum(weights.values())
    clear = []
    for seq in matches.best(_TOP_MATCHES):
        held = [term for term, scores in matches.by_term.items() if seq in scores]
        words = [term for term in held if term in weights]
        evidence = sum(weights[word] for word in words)
        evidence += sum(_PAIR_WEIGHT * max(weights.get(w, 0) for w in pair.split()) for pair in held if " " in pair)
        if any(evidence >= least and evidence >= share * whole for least, share in _SHARE_NEEDED):
            clear.append(seq)
        elif evidence >= _NOTE_EVIDENCE:
            own = query_terms.parse(queries.at_seq(db, seq, now).payload["text"]).terms
            if len(words) >= _NOTE_SHARE * len(own):
                clear.append(seq)
    return clear[:most]


_SIMILAR_SHOWN = 3
_SIMILAR_SHARE = 0.34


def similar(db: sqlite3.Connection, text: str, where: Where, now: float) -> list[StoredNote]:
    """The best matches that share a good part of their words with the text."""
    parsed = query_terms.parse(text)
    terms = [term.exact for term in parsed.terms]
    matches = Matches(db, where, _SIMILAR_SHOWN).find(parsed, guess=False)
    best = [queries.at_seq(db, seq, now) for seq in matches.best(_SIMILAR_SHOWN)]
    own = {stored.seq: set(query_terms.terms_of(stored.payload["text"])) for stored in best}
    return [s for s in best if len(own[s.seq].intersection(terms)) >= _SIMILAR_SHARE * min(len(own[s.seq]), len(terms))]
