"""What the user is told of a related note or question, in a terminal or by a hook."""

from __future__ import annotations

from typing import TYPE_CHECKING

from amem.base import times
from amem.base.privacy.display import SHORT_ID

if TYPE_CHECKING:
    from amem.work.decisions.related import Related


def describe(other: Related) -> str:
    what = f"{other.status} question" if other.kind == "checkpoint" else other.kind
    how = "Seems to conflict with" if other.conflicts else "Related:"
    return f'{how} {other.short_id} ({what}, {times.local_date(other.at)}): "{other.text}"'


def way_to_replace(other: Related, note_id: str | None) -> str:
    """`note_id` is the note that would take its place."""
    if other.kind == "checkpoint":
        return f"To change it: amem change {other.short_id} --choice CHOICE"
    if other.status == "unreviewed":
        return f"To drop it: amem review reject {other.short_id}"
    if note_id:
        return f"To replace it: amem note edit {note_id[:SHORT_ID]} --supersedes {other.short_id}"
    return f"To replace it: amem note edit {other.short_id} TEXT"
