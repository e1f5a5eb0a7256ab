"""The filters that `list` and `search` share."""

import sqlite3
from collections.abc import Sequence
from typing import TypedDict

from amem.base.arguments import several
from amem.base.when import dates
from amem.errors import invalid, one_of
from amem.knowledge.notes.queries import SHARED, NoteWhere, visible_from
from amem.knowledge.notes.vocabulary import KINDS, SCOPES, STATUSES
from amem.knowledge.projects.service import Projects


class Filters(TypedDict, total=False):
    """Several kinds, paths or statuses mean any of them; several tags mean all."""

    kind: str | Sequence[str]
    scope: str | None
    tags: str | Sequence[str]
    paths: str | Sequence[str]
    status: str | Sequence[str]  # or "all"
    since: str | None  # a date, or a span such as "7d"
    before: str | None
    all_projects: bool
    space: str | None  # its notes, in all of its projects


def split_commas(value: str | Sequence[str] | None) -> list[str]:
    return [part.strip() for item in several(value) for part in item.split(",") if part.strip()]


def check_limit(limit: int) -> int | None:
    if limit < 0:
        raise invalid("The limit cannot be negative.", "Use 0 for no limit.")
    return min(limit, 1 << 40) or None


def check_labels(*values: str) -> None:
    for value in values:
        if "\0" in value or value.encode(errors="replace").decode() != value:
            raise invalid("A tag or path is not valid text.", "Pass it as UTF-8, without NUL.")


def where(filters: Filters, projects: Projects, now: float, default_statuses: Sequence[str]) -> NoteWhere:
    if unknown := filters.keys() - Filters.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    check_labels(*several(filters.get("tags")), *several(filters.get("paths")))
    condition = NoteWhere()
    if space := filters.get("space"):
        condition = condition.in_space(projects.space_named(space))
    elif not filters.get("all_projects"):
        condition = visible_from(projects.keys_here())
    statuses = split_commas(filters.get("status")) or default_statuses
    statuses = STATUSES if "all" in statuses else [one_of("status", s, (*STATUSES, "all")) for s in statuses]
    condition = condition.with_status(statuses, now)
    if kinds := split_commas(filters.get("kind")):
        condition = condition.of_kinds([one_of("kind", kind, KINDS) for kind in kinds])
    if scope := filters.get("scope"):
        is_shared = one_of("scope", scope, SCOPES) == "shared"
        condition = condition.also("n.project = ?" if is_shared else "n.project != ?", SHARED)
    for tag in split_commas(filters.get("tags")):
        condition = condition.also("n.seq IN (SELECT seq FROM note_tags WHERE tag = ?)", tag.casefold())
    if paths := several(filters.get("paths")):
        condition = condition.anchored([projects.anchor(path) for path in paths])
    if since := filters.get("since"):
        condition = condition.also("n.at >= ?", dates.parse(since, now))
    if before := filters.get("before"):
        condition = condition.also("n.at < ?", dates.parse(before, now))
    return condition


def one_per_forgotten_note(db: sqlite3.Connection, condition: NoteWhere, filters: Filters) -> NoteWhere:
    """Leave out the old versions of forgotten notes, unless every status was asked for."""
    statuses = split_commas(filters.get("status"))
    if "forgotten" not in statuses or "all" in statuses:
        return condition
    from amem.knowledge.notes import chains

    return condition.without(chains.old_forgotten(db))
