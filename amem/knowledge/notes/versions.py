"""Finding the version that an id stands for, and linking a new version to those it replaces."""

import sqlite3
from collections.abc import Container, Sequence
from typing import TYPE_CHECKING

from amem.knowledge.notes import queries, rows
from amem.knowledge.notes.rows import NotePayload
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import LIVE
from amem.knowledge.projects import links

if TYPE_CHECKING:
    from amem.knowledge.notes.fold import Chain

CURRENT = (*LIVE, "archived")
_EARLIER_VERSIONS = 16


def _chain(db: sqlite3.Connection, *ids: str) -> "Chain":
    from amem.knowledge.notes import chains  # a plain `note add` has no chain, and need not import the fold

    return chains.load(db, *ids)


def named(db: sqlite3.Connection, typed: str, now: float) -> StoredNote:
    """Return exactly the version that the id names or, for a duplicate, the version that it is a copy of."""
    stored = queries.by_prefix(db, typed, now)
    if stored.status == "duplicate":
        return next(iter(queries.by_ids(db, [_chain(db, stored.id).main(stored.id)], now)), stored)
    return stored


def current(db: sqlite3.Connection, typed: str, now: float) -> StoredNote:
    """Return the version named or, for a superseded one or an accepted candidate, the newest that replaces it."""
    stored = named(db, typed, now)
    if stored.status not in ("superseded", "accepted"):
        return stored
    chain = _chain(db, stored.id)
    descendants = chain.descendants(stored.id)
    later = queries.by_ids(db, [version for version in chain.versions if version in descendants], now)
    standing = [version for version in later if version.status in (*CURRENT, "expired")]
    return (standing or [version for version in later if version.status == "forgotten"] or [stored])[-1]


def live_successor(db: sqlite3.Connection, stored: StoredNote, now: float) -> StoredNote | None:
    """Return the newest later version that still stands. A restored note's old versions stay forgotten."""
    chain = _chain(db, stored.id)
    descendants = chain.descendants(stored.id)
    later = queries.by_ids(db, [version for version in chain.versions if version in descendants], now)
    return next((version for version in reversed(later) if version.status in CURRENT), None)


def project_family(db: sqlite3.Connection, project: str | None) -> list[str]:
    """Return the project's key and the keys linked to it, or the shared key for None."""
    return links.family(links.in_force(db), project) if project else [queries.SHARED]


def with_equals(db: sqlite3.Connection, stored: StoredNote, now: float) -> list[StoredNote]:
    """Return the note, followed by the equal notes that are shown as one with it."""
    same_key = queries.equals(db, stored.key, project_family(db, stored.payload.get("project")), now, CURRENT)
    is_side = stored.status == "disputed"
    return [
        stored,
        *(o for o in same_key if o.id != stored.id and (o.dedup_key == stored.dedup_key or not is_side)),
    ]


def link(db: sqlite3.Connection, payload: NotePayload, replaced: Sequence[StoredNote]) -> None:
    """Make the payload the successor of these versions."""
    local = payload["tier"] == "short"
    retired = [stored.id for stored in replaced if stored.is_local and not local]
    superseded = [stored.id for stored in replaced if stored.id not in retired]
    if retired:
        payload["from"] = retired
    if not superseded:
        return
    payload["supersedes"] = superseded
    from amem.knowledge.notes import chains

    chain = chains.load(db, *superseded)
    ancestors = chain.ancestors(*superseded)
    if earlier := [version for version in chain.versions if version in ancestors][-_EARLIER_VERSIONS:]:
        payload["earlier"] = earlier
    if seen := chains.seen(db, superseded, local=local):
        payload["seen"] = seen


def to_replace(db: sqlite3.Connection, candidate: StoredNote, now: float) -> list[StoredNote]:
    """What accepting a candidate would supersede now: the current versions of the notes that it names."""
    named = queries.by_ids(db, candidate.payload.get("would_supersede", ()), now)
    heads = [current(db, old.id, now) for old in named if old.status != "purged"]
    return [head for head in heads if head.status in CURRENT]


def already_known(
    db: sqlite3.Connection, payload: NotePayload, now: float, ignored: Container[str] = ()
) -> StoredNote | None:
    """Return the note that makes a new candidate pointless, if there is one.

    That is a live equal, a candidate with the same words waiting in this project, or one rejected in any project.
    """
    family = project_family(db, payload.get("project"))
    if live := queries.equals(db, rows.equality_key(payload), family, now):
        return live[-1]
    for candidate in queries.select(db, queries.NoteWhere().proposed_as(rows.wording_key(payload["text"])), now):
        if candidate.id in ignored or rows.conditions_of(candidate.payload) != rows.conditions_of(payload):
            continue
        is_here = candidate.payload.get("project", queries.SHARED) in family
        if candidate.status == "rejected" or (candidate.status == "unreviewed" and is_here):
            return candidate
    return None
