"""What `amem explain` and `amem show` add to a note: its versions, its evidence and the state of its anchors.

These dataclasses are kept out of model.py because each one adds to the start-up time of `note add`.
"""

import sqlite3
from dataclasses import dataclass, field
from typing import Literal

from amem.knowledge.notes import chains, queries
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.staleness import Freshness
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import STATUSES
from amem.storage.log import rows
from amem.storage.log.rowtypes import TEXT_ORIGIN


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
    # There is a single side if the note was disputed by hand, or edited on one machine and forgotten on another.
    sides: list[Note]
    reasons: list[Dispute]


@dataclass
class NoteWithChain(Note):
    # Every version, oldest first, this one included.
    chain: list[Note]
    # The disputes that no `resolve` has settled.
    disputes: list[Dispute] = field(default_factory=list, kw_only=True)


@dataclass
class AnchorState:
    # The path, with its span if it has one.
    anchor: str
    hash: str | None
    # `unhashed` is a folder, a glob or a file that did not exist; `unchecked` needs a checkout of its project.
    state: Literal["unchanged", "moved", "changed", "gone", "unreadable", "unhashed", "unchecked"]
    # Where the content is now.
    now: str | None


@dataclass
class NoteEvidence:
    # The home that wrote this version, when, and the user or agent who did.
    writer: str
    written: str
    agent: str
    # What it was imported from.
    source: str | None
    # Whether the user accepted it in review.
    reviewed: bool
    confirmed: str | None
    confirmed_by: str | None
    # As of the latest confirmation, if there is one.
    branch: str | None
    commit: str | None
    anchors: list[AnchorState]


@dataclass
class Explanation(NoteWithChain):
    evidence: NoteEvidence
    # Why it is stale.
    reason: str | None
    # The question that the note follows from.
    because: str | None


def with_chain(db: sqlite3.Connection, stored: StoredNote, freshness: Freshness, now: float) -> NoteWithChain:
    chain = chains.load(db, stored.id)
    versions = [freshness.mark(v).note() for v in queries.by_ids(db, chain.versions, now) if v.status in STATUSES]
    disputes = []
    for mark_id in chain.disputes(stored.id):
        row = rows.parse(db.execute("SELECT line FROM rows WHERE id = ?", (mark_id,)).fetchone()[0])
        disputes.append(Dispute(row["payload"]["reason"], row["at"], row["by"]))
    return NoteWithChain(**vars(freshness.mark(stored).note()), chain=versions, disputes=disputes)


def _anchors(stored: StoredNote, freshness: Freshness) -> list[AnchorState]:
    from amem.knowledge.anchors.check import Place

    hashes = stored.evidence.get("hashes", [])
    states = [
        AnchorState(str(Place.of(a)), a["hash"], v.state, str(v.place) if v.state in ("unchanged", "moved") else None)
        for a, v in freshness.verdicts(stored)
    ] or [AnchorState(str(Place.of(anchor)), anchor["hash"], "unchecked", None) for anchor in hashes]
    hashed = {anchor["path"] for anchor in hashes}
    return states + [AnchorState(p, None, "unhashed", None) for p in stored.payload.get("paths", ()) if p not in hashed]


def explain(db: sqlite3.Connection, stored: StoredNote, freshness: Freshness, now: float) -> Explanation:
    note = with_chain(db, stored, freshness, now)
    origin, confirmation = stored.payload.get("origin"), stored.confirmation or {}
    evidence = NoteEvidence(
        writer=stored.row["writer"],
        written=stored.row["at"],
        agent=stored.row["by"],
        source="import" if origin and origin.startswith(TEXT_ORIGIN) else origin,
        reviewed=stored.payload.get("reviewed", False),
        confirmed=confirmation.get("at"),
        confirmed_by=confirmation.get("by"),
        branch=stored.evidence.get("branch"),
        commit=stored.evidence.get("commit"),
        anchors=_anchors(stored, freshness),
    )
    because = f"K-{stored.payload['because'][:12]}" if "because" in stored.payload else None
    return Explanation(**vars(note), evidence=evidence, reason=stored.stale or None, because=because)
