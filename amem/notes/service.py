"""`memory.notes`"""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, Unpack

from amem.notes import filters as filtering
from amem.notes import queries
from amem.notes.filters import Filters, several
from amem.notes.model import LIVE, SHORT_ID, STATUSES
from amem.notes.note import Note, NoteWithChain
from amem.projects.service import Projects
from amem.store import Capability, Store, operation

if TYPE_CHECKING:
    from amem.notes.changes import Changes


class Notes(Capability):
    """Wherever an id is taken, any unique prefix will do."""

    def __init__(self, store: Store, projects: Projects) -> None:
        super().__init__(store)
        self._projects = projects

    def _changes(self) -> Changes:
        from amem.notes.changes import Changes  # readers do without the screen and the row encoder

        return Changes(self._store, self._projects)

    def _anchors(self, paths: str | Sequence[str]) -> builtins.list[str]:
        return [self._projects.anchor(path) for path in several(paths) if path]

    @operation
    def add(
        self,
        text: str,
        *,
        kind: str | None = None,
        title: str | None = None,
        scope: str | None = None,
        tier: str | None = None,
        paths: str | Sequence[str] = (),
        tags: str | Sequence[str] = (),
        ref: str | None = None,
        supersedes: str | Sequence[str] = (),
        allow_secret: bool = False,
    ) -> Note:
        """Store a note, or return the live one that it equals. It is on disk when this returns.

        By default it is a long-term finding of this project, or shared outside a repository.
        """
        fields = {
            "text": text, "kind": kind, "scope": scope, "tier": tier, "title": title, "ref": ref,
            "paths": self._anchors(paths), "tags": several(tags), "allow_secret": allow_secret,
        }  # fmt: skip
        return self._changes().add(fields, several(supersedes))

    @operation
    def edit(
        self,
        id: str,
        text: str | None = None,
        *,
        kind: str | None = None,
        title: str | None = None,
        paths: str | Sequence[str] | None = None,
        tags: str | Sequence[str] | None = None,
        allow_secret: bool = False,
    ) -> Note:
        """Supersede a note. What is None is kept; an empty title, paths or tags removes them."""
        given: dict[str, Any] = {
            "text": text,
            "kind": kind,
            "title": title,
            "paths": None if paths is None else self._anchors(paths),
            "tags": None if tags is None else several(tags),
        }
        changes = {field: value for field, value in given.items() if value is not None}
        return self._changes().revise(id, changes, allow_secret=allow_secret)

    @operation
    def move(
        self, id: str, *, scope: str | None = None, project: str | None = None, allow_secret: bool = False
    ) -> Note:
        """Supersede a note with one in another scope, or in a project named by key, folder or URL."""
        from amem.notes.changes import destination

        known = [*queries.project_keys(self._store.db())]
        return self._changes().revise(id, destination(self._projects, known, scope, project), allow_secret=allow_secret)

    @operation
    def promote(self, id: str, *, allow_secret: bool = False) -> Note:
        """Make a short-tier note long-term, and so synced."""
        return self._changes().promote(id, allow_secret=allow_secret)

    @operation
    def forget(self, id: str, *, chain: bool = False) -> builtins.list[Note]:
        """Forget a note, or with `chain` all of its versions. Returns those it forgot."""
        forgotten, released = self._changes().forget(id, whole_chain=chain)
        if not forgotten:
            self._store.notify("That note was already forgotten.")
        for note in released:
            short = note.id[:SHORT_ID]
            self._store.notify(
                f"This released the earlier version {short}, which is live again. "
                f"To drop every version: amem forget {short} --chain"
            )
        return forgotten

    @operation
    def restore(self, id: str) -> Note:
        """Bring back a forgotten or archived note."""
        note = self._changes().restore(id)
        if note.status == "superseded":
            self._store.notify("It is no longer forgotten, but a later version still supersedes it.")
        return note

    @operation
    def resolve(self, id: str) -> Note:
        """Keep this side of a dispute, and forget the others."""
        return self._changes().resolve(id)

    @operation
    def decay(
        self, ids: str | Sequence[str] = (), *, apply: bool = False, all_projects: bool = False
    ) -> builtins.list[Note]:
        """The notes untouched for 90 days, archived if `apply` is set. Never a preference."""
        scope = filtering.where({"all_projects": all_projects}, self._projects, self._store.now(), LIVE)
        return self._changes().decay(several(ids), scope, apply=apply)

    @operation
    def list(self, *, limit: int = 50, **filters: Unpack[Filters]) -> builtins.list[Note]:
        """Live notes of this project and shared ones, newest first. A limit of 0 gives all."""
        now = self._store.now()
        where = filtering.where(filters, self._projects, now, LIVE)
        db = self._store.db()
        found = queries.once_each(db, queries.newest(db, where, now))
        return [stored.note() for stored in islice(found, filtering.check_limit(limit))]

    @operation
    def get(self, id: str) -> NoteWithChain:
        """A note with all its versions. A superseded id leads to the version that replaced it."""
        from amem.notes import chains, versions

        db, now = self._store.db(), self._store.now()
        stored = versions.current(db, id, now)
        chain = queries.by_ids(db, chains.load(db, stored.id).versions, now)
        return NoteWithChain(**vars(stored.note()), chain=[v.note() for v in chain if v.status in STATUSES])

    @operation
    def count_by_project(self) -> dict[str, int]:
        """Each project key that has notes, with how many are live."""
        return queries.project_keys(self._store.db())
