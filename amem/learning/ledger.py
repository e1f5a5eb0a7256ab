"""What has been learned, and whether the user has made it their own or looked at it."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from amem.base import times
from amem.base.actor import PERSON
from amem.knowledge.learned import marks
from amem.knowledge.learned.tables import LOOKED, USED
from amem.knowledge.notes import queries
from amem.knowledge.notes.explain import LearnedFrom, learned_from
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import SERVED


@dataclass
class LearnedNote(Note):
    learned: LearnedFrom
    # Whether the user accepted, edited, confirmed or kept it. It is then not undone, nor archived unasked.
    kept: bool
    # Whether it was learned since the user last looked.
    new: bool


def learned_at(stored: StoredNote) -> int:
    """When amem learned it. The note itself is dated by when its words were said."""
    return times.seconds_of(stored.payload["learned"].get("stored", stored.row["at"]))


class Ledger:
    def __init__(self, db: sqlite3.Connection, now: float) -> None:
        self._db, self._now = db, now
        self._kept = marks.subjects(db, USED, by=PERSON)
        self._looked = marks.subjects(db, LOOKED)

    def notes(self, statuses: Sequence[str] = SERVED, since: float = 0) -> list[StoredNote]:
        """Of all projects, the last learned first. What the user dictated with "remember:" is their own."""
        found = queries.learned(self._db, queries.NoteWhere().stored_as(statuses), self._now)
        dictated = {s.id for s in found if s.payload["learned"]["how"] == "remember" and s.row["by"] == PERSON}
        wanted = [stored for stored in found[::-1] if stored.id not in dictated and learned_at(stored) >= since]
        return sorted(wanted, key=learned_at, reverse=True)

    def distinct(self, statuses: Sequence[str] = SERVED, since: float = 0) -> list[LearnedNote]:
        return [*map(self.described, queries.without_equals(self._db, self.notes(statuses, since)))]

    def is_kept(self, stored: StoredNote) -> bool:
        is_confirmed = stored.confirmation is not None and stored.confirmation["by"] == PERSON
        return stored.row["by"] == PERSON or "reviewed" in stored.payload or is_confirmed or stored.id in self._kept

    def described(self, stored: StoredNote) -> LearnedNote:
        kept = self.is_kept(stored)
        is_new = not kept and stored.id not in self._looked
        return LearnedNote(**vars(stored.note()), learned=learned_from(stored), kept=kept, new=is_new)
