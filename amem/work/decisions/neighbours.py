"""Looking up the notes and settled questions that share words with a text.

Every `note add` runs this, and most find nothing near. So the code that compares and shows them is in `related`.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from amem.knowledge.conflicts import nearby
from amem.knowledge.conflicts.subject import Subject
from amem.knowledge.conflicts.words import words_in
from amem.knowledge.notes import queries
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.versions import project_family
from amem.knowledge.projects.service import Projects
from amem.storage.store import Store
from amem.work.decisions import summary

_NOTES, _QUESTIONS = 6, 3


def text_of(payload: Mapping[str, Any]) -> str:
    return f"{payload['title']}. {payload['text']}" if payload.get("title") else str(payload["text"])


class Neighbours:
    """Looks among what agents are told in one project: for None the one here, and for an empty key, none."""

    def __init__(self, store: Store, projects: Projects, project: str | None) -> None:
        self._db, self._now = store.db(), store.now()
        self._keys = project_family(self._db, project) if project is not None else projects.keys_here()
        self.visible = queries.served_in(self._keys, self._now).for_agents()

    def notes(self, where: queries.NoteWhere, wanted: Sequence[str], most: int) -> list[StoredNote]:
        seqs, _ = nearby.best(partial(queries.newest_matches, self._db, where), wanted, most)
        return [queries.at_seq(self._db, seq, self._now) for seq in seqs]

    def questions(self, wanted: Sequence[str], most: int) -> list[summary.Settled]:
        if not summary.any_asked(self._db):
            return []
        identities, _ = nearby.best(partial(summary.newest_settled_matches, self._db, self._keys), wanted, most)
        return [summary.settled(self._db, identity) for identity in identities]

    def of_note(self, note: StoredNote) -> "Near | None":
        """What shares enough with a note to be compared with it, if anything does."""
        subject = Subject(words_in(text_of(note.payload)))
        wanted = subject.expressions()
        lookup = partial(queries.newest_matches, self._db, self.visible.unlike(note))
        seqs, counts = nearby.best(lookup, [*wanted.values()], _NOTES)
        subject.matches = {term: counts[expression] for term, expression in wanted.items()}
        near = Near(note, subject)
        for other in (queries.at_seq(self._db, seq, self._now) for seq in seqs):
            if subject.touches(theirs := Subject(words_in(text_of(other.payload)))):
                near.notes.append((other, theirs))
        for settled in self.questions([*wanted.values()], _QUESTIONS):
            near.questions.append((settled, Subject(words_in(f"{settled['question']} {settled['choice']}"))))
        return near if near.notes or near.questions else None


class Near:
    def __init__(self, note: StoredNote, subject: Subject) -> None:
        self.note, self.subject = note, subject
        self.notes: list[tuple[StoredNote, Subject]] = []
        self.questions: list[tuple[summary.Settled, Subject]] = []
