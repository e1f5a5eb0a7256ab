"""Choosing the space that a new row goes to. The write gate loads this only in a home that has several."""

import json
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING, Any

from amem.base.actor import AUTOMATIC, PERSON
from amem.base.home import PERSONAL
from amem.storage.index.query import spaces_holding
from amem.storage.log.rowtypes import SUBJECT_FIELDS, ids_in
from amem.storage.spaces import tables

if TYPE_CHECKING:
    from amem.storage.store import Draft, Store

Payload = Mapping[str, Any]


def matches(pattern: str, key: str) -> bool:
    """Case is ignored: a project that is missed would be published to the wrong remote."""
    return fnmatchcase(key.casefold(), pattern.casefold())


def _narrowness(pattern: str) -> tuple[int, int]:
    stars = pattern.count("*")
    return len(pattern) - stars - pattern.count("?"), -stars


class Placement:
    """Good for as long as the patterns stay the same, so hold the write lock from asking until writing."""

    def __init__(self, store: "Store") -> None:
        self._store = store
        self._db = store.db()
        self._by_project: dict[str, str] = {}

    @cached_property
    def _patterns(self) -> list[tuple[str, str]]:
        """Each pattern with its space, the narrowest first."""
        names = [space.name for space in self._store.home.spaces()]
        found = [(pattern, name) for name in names for pattern in tables.patterns(self._db, name)]
        return sorted(found, key=lambda each: (_narrowness(each[0]), each[0]), reverse=True)

    def frozen(self) -> "Placement":
        """Read the patterns now, so that `of_project` keeps answering by them after they change."""
        _ = self._patterns
        return self

    def matched(self, key: str) -> str | None:
        """The space with the narrowest pattern for this project, if any has one."""
        for each in self._store.names_of_project(key):
            if space := next((space for pattern, space in self._patterns if matches(pattern, each)), None):
                return space
        return None

    def of_project(self, key: str) -> str:
        if key not in self._by_project:
            self._by_project[key] = self.matched(key) or PERSONAL
        return self._by_project[key]

    def parts(self, draft: "Draft") -> list[tuple[str, Payload]]:
        """The rows to write for a draft, each with its space."""
        if draft.row_type.divisible and (parts := self._divided(draft, draft.row_type.divisible)):
            return parts
        space, payload = self.space_for(draft), draft.payload
        written_in = payload.get("evidence", {}).get("project")
        if written_in and not draft.local and self.of_project(written_in) != space:
            payload = {field: value for field, value in payload.items() if field != "evidence"}
        return [(space, payload)]

    def _divided(self, draft: "Draft", field: str) -> list[tuple[str, Payload]]:
        by_space: dict[str, list[str]] = {}
        unknown = []
        for row_id in draft.payload[field]:
            holders = spaces_holding(self._db, row_id)
            unknown += [row_id] * (not holders)
            for space in holders:
                by_space.setdefault(space, []).append(row_id)
        for space in [draft.space] if draft.space and unknown else [*by_space]:
            by_space.setdefault(space, []).extend(unknown)
        return [(space, {**draft.payload, field: ids}) for space, ids in by_space.items()]

    def space_for(self, draft: "Draft") -> str:
        payload = draft.payload
        if draft.row_type.is_personal(payload):
            return PERSONAL
        if space := draft.space or self._of_subject(draft):
            return space
        key = payload.get("project")
        if not key and draft.by != PERSON:
            # The working folder says nothing of a row that amem writes by itself, or that another actor proposed.
            here = self._store.project_here() if draft.by == self._store.actor != AUTOMATIC else None
            key = payload.get("evidence", {}).get("project") or here
        return self.of_project(key) if key else PERSONAL

    def _of_subject(self, draft: "Draft") -> str | None:
        """The space of the row that the draft changes, unless the draft takes it to another project."""
        project = draft.payload.get("project")
        for row_id in [*draft.row_type.subjects(self._db, draft.payload), *ids_in(draft.payload, *SUBJECT_FIELDS)]:
            found = self._db.execute("SELECT space, local, line FROM rows WHERE id = ? AND NOT inert", (row_id,))
            for space, is_local, line in found.fetchall():
                theirs = json.loads(line)["payload"].get("project")
                if project and project != theirs:
                    return None
                # A row that has never left this machine must not draw its project's text into `personal`.
                if space and not (is_local and space == PERSONAL and not draft.local):
                    return str(space)
                if theirs:
                    return self.of_project(theirs)
        return None
