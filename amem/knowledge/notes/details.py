"""A note with more about it. Apart from Note, since each dataclass adds to the start-up of `note add`."""

from dataclasses import dataclass, field

from amem.knowledge.notes.note import Note


@dataclass
class StaleNote(Note):
    reason: str


@dataclass
class Dispute:
    reason: str
    at: str
    by: str


@dataclass
class Disagreement:
    # One alone was contradicted, or was edited on one machine and forgotten on another.
    sides: list[Note]
    reasons: list[Dispute]


@dataclass
class NoteWithChain(Note):
    # Every version, oldest first, this one included.
    chain: list[Note]
    # Those that no `resolve` has settled.
    disputes: list[Dispute] = field(default_factory=list, kw_only=True)
