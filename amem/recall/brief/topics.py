"""Naming what a brief leaves out, in words that `amem search` finds."""

from collections import Counter
from collections.abc import Sequence

from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.search.words import is_subject
from amem.recall.brief.lines import quoted, size

_LONGEST_LABEL = 32
_OPENING_CHARACTERS = 200
_OPENING_WORDS = 8
_PUNCTUATION = "`*'\"()[].,:;!?"
# A label that someone chose says more than a word from the text.
_LABEL_WEIGHT = 2.5


def _labels(note: StoredNote) -> list[str]:
    """Its tags, its title if that is short, and the names of its files."""
    payload = note.payload
    names = (path.rstrip("/*").rpartition("/")[2] for path in payload.get("paths", ())[:2])
    labels = (label.strip(" .:") for label in (*payload.get("tags", ()), payload.get("title", "").lower(), *names))
    return [label for label in labels if 1 < size(label) <= _LONGEST_LABEL]


def _words(note: StoredNote) -> list[str]:
    opening = f"{note.payload.get('title', '')} {note.payload['text'][:_OPENING_CHARACTERS]}"
    words = (word.strip(_PUNCTUATION) for word in opening.lower().split()[:_OPENING_WORDS])
    return [
        word
        for word in words
        if 2 < size(word) <= _LONGEST_LABEL and word.replace("_", "").isalnum() and is_subject(word)
    ]


def name(notes: Sequence[StoredNote], room: int) -> str:
    """A few topics that together cover as many of the notes as they can, in at most `room` bytes."""
    # A word counts for less the later it comes, since a note starts with what it is about.
    unnamed = [
        {word: 1 / (1 + place / 3) for place, word in reversed([*enumerate(_words(note))])}
        | dict.fromkeys(_labels(note), _LABEL_WEIGHT)
        for note in notes
    ]
    votes: Counter[str] = Counter()
    for terms in unnamed:
        votes.update(terms)
    named = ""
    while unnamed and (topic := max(votes, key=votes.__getitem__, default="")) and votes[topic] > 1e-6:
        if size(longer := f"{named}, {quoted(topic)}".removeprefix(", ")) > room:
            break
        named = longer
        for terms in (terms for terms in unnamed if topic in terms):
            votes.subtract(terms)
        unnamed = [terms for terms in unnamed if topic not in terms]
    return named
