"""Whether a text has been proposed before."""

import sqlite3

from amem.knowledge.notes import queries, rows, versions
from amem.knowledge.notes.rows import NotePayload
from amem.knowledge.notes.stored import Stored


def earlier(db: sqlite3.Connection, payload: NotePayload, now: float) -> Stored | None:
    """What makes queueing this pointless: a live equal, the same words waiting here, or rejected anywhere."""
    family = versions.project_family(db, payload.get("project"))
    if live := queries.equals(db, rows.equality_key(payload), family, now):
        return live[-1]
    for candidate in queries.select(db, queries.NoteWhere().proposed_as(rows.wording_key(payload["text"])), now):
        if rows.conditions_of(candidate.payload) != rows.conditions_of(payload):
            continue
        is_here = candidate.payload.get("project", queries.SHARED) in family
        if candidate.status == "rejected" or (candidate.status == "unreviewed" and is_here):
            return candidate
    return None
