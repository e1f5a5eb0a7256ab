"""What `amem explain` and `amem show` add to a note: its versions, its evidence and the state of its anchors.

These dataclasses are kept out of model.py because each one adds to the start-up time of `note add`.
"""

import sqlite3
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from amem.knowledge.notes import chains, queries
from amem.knowledge.notes.fold import Chain
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.staleness import THOROUGH_SECONDS, Freshness, subject_of
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import STATUSES
from amem.knowledge.projects.service import Projects
from amem.storage.log import rows
from amem.storage.log.rowtypes import TEXT_ORIGIN

# Returns the name of each writer's machine. Only sync knows them.
MachineNames = Callable[[], Mapping[str, str]]


@dataclass
class StaleNote(Note):
    # What went or changed. Where `stale` is false, the files that changed in other ways.
    reason: str


@dataclass
class Dispute:
    reason: str
    at: str
    by: str


@dataclass
class Side(Note):
    """A disputed version."""

    # The machine that wrote it, and the one that forgot it, if a forget is what is disputed.
    machine: str
    forgotten_on: str | None


@dataclass
class Disagreement:
    # There is a single side if the note was disputed by hand, or restored on one machine and forgotten on another.
    sides: list[Side]
    reasons: list[Dispute]


@dataclass
class NoteWithChain(Note):
    # Every version, oldest first, this one included.
    chain: list[Note]
    # The disputes that no `resolve` has settled.
    disputes: list[Dispute] = field(default_factory=list, kw_only=True)
    # The versions that are disputed, oldest first.
    sides: list[Side] = field(default_factory=list, kw_only=True)


@dataclass
class AnchorState:
    # The path, with its span if it has one.
    anchor: str
    hash: str | None
    # `unhashed` is a folder, a glob or a file that did not exist; `unchecked` needs a checkout of its project.
    state: Literal["unchanged", "moved", "changed", "gone", "unreadable", "unhashed", "unchecked"]
    # Where the content is now.
    now: str | None
    # Whether it makes the note stale. A whole file may have changed in ways that do not.
    stale: bool = False
    # The lines that changed, as a unified diff. None if git does not have the old content, or it is not text.
    diff: list[str] | None = None
    # How many more changed lines there are. A long diff keeps those that the note speaks of.
    diff_omitted: int = 0


@dataclass
class LearnedFrom:
    # `failure`, `model`, `remember` or `agent`.
    how: str
    session: str | None
    # When it was said or run, and when amem learned it.
    at: str
    stored: str
    # The user's words, or the command.
    quote: str | None


def learned_from(stored: StoredNote) -> LearnedFrom:
    source = stored.payload["learned"]
    when = source.get("stored", stored.row["at"])
    return LearnedFrom(source["how"], source["session"] or None, source["at"], when, source["quote"] or None)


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
    learned: LearnedFrom | None = None


@dataclass
class Explanation(NoteWithChain):
    evidence: NoteEvidence
    # Why it is stale.
    reason: str | None
    # The question that the note follows from.
    because: str | None


def _row(db: sqlite3.Connection, row_id: str) -> dict[str, Any]:
    return rows.parse(db.execute("SELECT line FROM rows WHERE id = ?", (row_id,)).fetchone()[0])


def _sides(db: sqlite3.Connection, chain: Chain, versions: list[Note], machine_names: MachineNames) -> list[Side]:
    disputed = [version for version in versions if version.status == "disputed"]
    names = machine_names() if disputed else {}

    def machine(row_id: str) -> str:
        writer: str = _row(db, row_id)["writer"]
        return names.get(writer, writer)

    return [
        Side(
            **vars(version),
            machine=machine(version.id),
            forgotten_on=next(map(machine, chain.forgets(version.id)), None),
        )
        for version in disputed
    ]


def with_chain(
    db: sqlite3.Connection, stored: StoredNote, freshness: Freshness, now: float, machine_names: MachineNames
) -> NoteWithChain:
    chain = chains.load(db, stored.id)
    versions = [freshness.mark(v).note() for v in queries.by_ids(db, chain.versions, now) if v.status in STATUSES]
    disputes = []
    for mark_id in chain.disputes(stored.id):
        row = _row(db, mark_id)
        disputes.append(Dispute(row["payload"]["reason"], row["at"], row["by"]))
    sides = _sides(db, chain, versions, machine_names)
    return NoteWithChain(**vars(freshness.mark(stored).note()), chain=versions, disputes=disputes, sides=sides)


def if_changed(stored: StoredNote, freshness: Freshness) -> StaleNote | None:
    """The note with its reason, if anything that it is anchored to has changed, whether or not it is stale."""
    changed = (verdict.place for _, verdict in freshness.verdicts(stored) if verdict.differs)
    reason = freshness.mark(stored).stale or "; ".join(f"{place} has changed in other ways" for place in changed)
    return StaleNote(**vars(stored.note()), reason=reason) if reason else None


def _checked(stored: StoredNote, freshness: Freshness, projects: Projects) -> list[AnchorState]:
    from amem.knowledge.anchors import changes, content, history
    from amem.knowledge.anchors.check import Place

    if not ((verdicts := freshness.verdicts(stored)) and projects.repository):
        return []
    root, note, states = projects.repository.root, subject_of(stored), []
    git = history.History(root, projects.env, THOROUGH_SECONDS)
    for anchor, (state, place, objection, _) in verdicts:
        is_found = state in ("unchanged", "moved") or place != Place.of(anchor)
        shown = AnchorState(
            str(Place.of(anchor)), anchor["hash"], state, str(place) if is_found else None, bool(objection)
        )
        with suppress(OSError):
            old = git.anchored(anchor, note) if state == "changed" and not git.has_timed_out else None
            if old and (now := content.read(root, place.path)):
                shown.diff, shown.diff_omitted = changes.diff(anchor, old, now, note.text, objection) or (None, 0)
        states.append(shown)
    return states


def _anchors(stored: StoredNote, freshness: Freshness, projects: Projects) -> list[AnchorState]:
    from amem.knowledge.anchors.check import Place

    hashes = stored.evidence.get("hashes", [])
    states = _checked(stored, freshness, projects) or [
        AnchorState(str(Place.of(anchor)), anchor["hash"], "unchecked", None) for anchor in hashes
    ]
    hashed = {anchor["path"] for anchor in hashes}
    return states + [AnchorState(p, None, "unhashed", None) for p in stored.payload.get("paths", ()) if p not in hashed]


def explain(
    db: sqlite3.Connection,
    stored: StoredNote,
    freshness: Freshness,
    projects: Projects,
    now: float,
    machine_names: MachineNames,
) -> Explanation:
    note = with_chain(db, stored, freshness, now, machine_names)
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
        anchors=_anchors(stored, freshness, projects),
    )
    if "learned" in stored.payload:
        evidence.learned = learned = learned_from(stored)
        evidence.source = learned.session and f"session {learned.session}"
    because = f"K-{stored.payload['because'][:12]}" if "because" in stored.payload else None
    return Explanation(**vars(note), evidence=evidence, reason=stored.stale or None, because=because)
