"""`memory.notes`: adding, changing and listing notes."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, Unpack

from amem.base.actor import require_person
from amem.base.arguments import several
from amem.base.privacy.display import SHORT_ID, some_named
from amem.knowledge.notes import filters as filtering
from amem.knowledge.notes import queries
from amem.knowledge.notes.filters import Filters
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.staleness import Freshness
from amem.knowledge.notes.vocabulary import LIVE
from amem.knowledge.projects.service import Projects
from amem.storage.store import Capability, Store, operation

if TYPE_CHECKING:
    from amem.knowledge.notes.edit import NoteEditor
    from amem.knowledge.notes.explain import Disagreement, Explanation, MachineNames, NoteWithChain, StaleNote
    from amem.knowledge.notes.set_status import StatusEditor


class Notes(Capability):
    """The operations on notes. Wherever an id is taken, any unique prefix will do."""

    def __init__(self, store: Store, projects: Projects, machine_names: MachineNames = dict) -> None:
        super().__init__(store)
        self._projects = projects
        self._machine_names = machine_names

    def _editor(self) -> NoteEditor:
        from amem.knowledge.notes.edit import NoteEditor  # reads need not load the secret screen

        return NoteEditor(self._store, self._projects)

    def _status_editor(self) -> StatusEditor:
        from amem.knowledge.notes.set_status import StatusEditor

        return StatusEditor(self._store, self._projects)

    def _profile_key(self, name: str | None) -> str | None:
        if not (name and name.strip()):
            return name and ""
        from amem.knowledge.profiles import sessions

        return sessions.profile_named(self._store.db(), name).key

    def _freshness(self, *, thorough: bool = False) -> Freshness:
        return Freshness.here(self._store.home, self._projects, thorough=thorough)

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
        because: str | None = None,
        topic: str | None = None,
        route: str | None = None,
        profile: str | None = None,
        allow_secret: bool = False,
        space: str | None = None,
    ) -> Note:
        """Store a note, or return the live one that it equals. It is on disk when this returns.

        By default it is a long-term finding of this project, or shared outside a repository.
        A path may end in a span of lines, as in `src/pay.py:10-40`.
        A preference with a `topic` glob and a `route` is a routing rule.
        A preference with a `profile` applies only while that focus profile is active.
        `space` is for a shared note. A project's notes go to the project's space.
        """
        from amem.knowledge.notes.write import NoteWriter

        writer = NoteWriter(self._store, self._projects)
        fields = {
            "text": text, "kind": kind, "scope": scope, "tier": tier, "title": title, "ref": ref,
            **writer.collector.fields(several(paths)), "tags": several(tags), "allow_secret": allow_secret,
            "because": because and queries.question_id(self._store.db(), because), "topic": topic, "route": route,
            "profile": self._profile_key(profile),
        }  # fmt: skip
        return writer.add(fields, several(supersedes), space or "")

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
        topic: str | None = None,
        route: str | None = None,
        profile: str | None = None,
        supersedes: str | Sequence[str] = (),
        allow_secret: bool = False,
        if_current: bool = False,
    ) -> Note:
        """Supersede a note, and with it any in `supersedes`.

        A field given as None is kept; an empty title, paths, tags, topic or profile is removed.
        The paths that stay keep their spans, and stay stale if they were.
        With `if_current`, an `id` that has been replaced is refused.
        """
        from amem.knowledge.notes import path_edits

        editor = self._editor()
        given: dict[str, Any] = {
            "text": text,
            "kind": kind,
            "title": title,
            **(
                {}
                if paths is None
                else path_edits.fields(self._store, self._projects, editor.editable(id), several(paths), text)
            ),
            "tags": None if tags is None else several(tags),
            "topic": topic,
            "route": "" if topic == "" and route is None else route,
            "profile": self._profile_key(profile),
        }
        changes = {field: value for field, value in given.items() if value is not None}
        return editor.revise(
            id, changes, allow_secret=allow_secret, supersedes=several(supersedes), if_current=if_current
        )

    @operation
    def move(
        self,
        id: str,
        *,
        scope: str | None = None,
        project: str | None = None,
        allow_secret: bool = False,
        space: str | None = None,
        if_current: bool = False,
    ) -> Note:
        """Supersede a note with one in another scope, or in a project named by key, folder or URL.

        `space` is for a shared note. Its earlier versions stay in their space, forgotten.
        """
        from amem.knowledge.notes.edit import destination

        known = [*queries.project_keys(self._store.db())]
        if project and project in self._projects.folders():
            known.append(project)
        changes = {} if space and not (scope or project) else destination(self._projects, known, scope, project)
        if space:
            require_person(self._store.actor, "move a note to another space")
        return self._editor().revise(id, changes, allow_secret=allow_secret, space=space or "", if_current=if_current)

    @operation
    def promote(self, id: str, *, allow_secret: bool = False) -> Note:
        """Make a short-tier note long-term, and so synced."""
        return self._editor().promote(id, allow_secret=allow_secret)

    @operation
    def forget(self, id: str | Sequence[str], *, chain: bool = False) -> builtins.list[Note]:
        """Forget one note or several, or with `chain` all of their versions. Returns those it forgot."""
        forgotten, released = self._status_editor().forget(id, whole_chain=chain)
        if not forgotten:
            self._store.notify(f"{'That note was' if len(several(id)) == 1 else 'Those were'} already forgotten.")
        if released:
            which = some_named([(note.id, note.text) for note in released])
            again = f"version {which}, which is" if len(released) == 1 else f"versions {which}, which are"
            self._store.notify(
                f"This released the earlier {again} live again. "
                f"To drop every version: amem forget {' '.join(note.id[:SHORT_ID] for note in released)} --chain"
            )
        return forgotten

    @operation
    def forget_matching(
        self, *, apply: bool = False, chain: bool = False, limit: int = 0, **filters: Unpack[Filters]
    ) -> builtins.list[Note]:
        """The notes that `list` gives for these filters, forgotten if `apply` is set."""
        found = self.list(limit=limit, **filters)
        return self.forget([note.id for note in found], chain=chain) if apply and found else found

    @operation
    def restore(self, id: str) -> Note:
        """Bring back a forgotten or archived note."""
        return self.restore_all([id])[0]

    @operation
    def restore_all(self, ids: Sequence[str]) -> builtins.list[Note]:
        """Restore several notes or, if one is refused, none."""
        notes = self._status_editor().restore(ids)
        if superseded := [(note.id, note.text) for note in notes if note.status == "superseded"]:
            verb, them = ("is", "it") if len(superseded) == 1 else ("are", "each")
            which = "It" if len(notes) == 1 else some_named(superseded)
            self._store.notify(f"{which} {verb} no longer forgotten, but a later version still supersedes {them}.")
        return notes

    @operation
    def resolve(self, id: str) -> Note:
        """Keep this side of a dispute, and forget the others."""
        return self._status_editor().resolve(id)

    @operation
    def confirm(self, id: str, *, paths: str | Sequence[str] | None = None) -> Note:
        """Say that a note still holds: anchor it to its files as they are now, or to `paths`, and reset its age."""
        return self.confirm_all([id], paths=paths)[0]

    @operation
    def confirm_all(self, ids: Sequence[str], *, paths: str | Sequence[str] | None = None) -> builtins.list[Note]:
        """Confirm several notes or, if one is refused, none."""
        from amem.knowledge.notes import set_status

        return set_status.confirm(self._store, self._projects, ids, None if paths is None else several(paths))

    @operation
    def dispute(self, id: str, reason: str, *, allow_secret: bool = False) -> Note:
        """Mark a note as contradicted, until `resolve`."""
        from amem.knowledge.notes import set_status

        return set_status.dispute(self._store, self._projects, id, reason, allow_secret=allow_secret)

    @operation
    def disagreements(self) -> builtins.list[Disagreement]:
        """The disputed notes of every project, newest first, with rival versions together."""
        from amem.knowledge.notes.explain import Disagreement

        found: dict[str, Disagreement] = {}
        for side in self.list(status="disputed", all_projects=True, limit=0):
            note = self.get(side.id)
            together = found.setdefault(note.chain[0].id, Disagreement([], []))
            together.sides += [each for each in note.sides if each.id == side.id]
            together.reasons += [reason for reason in note.disputes if reason not in together.reasons]
        return [*found.values()]

    @operation
    def stale(self, *, all_projects: bool = False, all_changes: bool = False) -> builtins.list[StaleNote]:
        """Live notes that speak of something that has changed or gone in this checkout, newest first.

        With `all_changes`, they are followed by those whose files have changed in other ways.
        Another project's notes cannot be checked from here, so `all_projects` finds no more.
        """
        from amem.knowledge.notes.explain import if_changed

        db, now = self._store.db(), self._store.now()
        where = filtering.where({"all_projects": all_projects}, self._projects, now, LIVE)
        has_files = "n.seq IN (SELECT seq FROM note_paths UNION SELECT seq FROM note_following)"
        anchored = queries.newest(db, where.also(has_files), now)
        with self._freshness(thorough=True) as freshness:
            changed = [
                *filter(None, (if_changed(stored, freshness) for stored in queries.without_equals(db, anchored)))
            ]
        return [note for note in changed if note.stale] + [note for note in changed if all_changes and not note.stale]

    @operation
    def explain(self, id: str) -> Explanation:
        """A note with its evidence, its versions, and the state of its anchors now."""
        from amem.knowledge.notes import explain, versions

        stored = versions.current(self._store.db(), id, self._store.now())
        with self._freshness(thorough=True) as freshness:
            return explain.explain(
                self._store.db(), stored, freshness, self._projects, self._store.now(), self._machine_names
            )

    @operation
    def decay(
        self, ids: str | Sequence[str] = (), *, apply: bool = False, all_projects: bool = False
    ) -> builtins.list[Note]:
        """The notes untouched for 90 days, archived if `apply` is set. Never a preference."""
        scope = filtering.where({"all_projects": all_projects}, self._projects, self._store.now(), LIVE)
        return self._status_editor().decay(several(ids), scope, apply=apply)

    @operation
    def list(self, *, limit: int = 50, oldest_first: bool = False, **filters: Unpack[Filters]) -> builtins.list[Note]:
        """Live notes of this project and shared ones, newest first. A limit of 0 gives all."""
        now = self._store.now()
        db, where = self._store.db(), self._listed(filters, now)
        # With a tag or a path, start from the notes that have it, and not from all of the project's.
        is_narrow = filters.get("tags") or filters.get("paths")
        newest = queries.newest(db, where, now, by_index=False) if is_narrow else queries.newest_first(db, where, now)
        found = queries.without_equals(db, queries.oldest(db, where, now) if oldest_first else newest)
        with self._freshness() as freshness:
            return [freshness.mark(stored).note() for stored in islice(found, filtering.check_limit(limit))]

    @operation
    def count(self, *, up_to: int | None = None, **filters: Unpack[Filters]) -> int:
        """How many notes `list` gives without a limit. It stops at `up_to`, and over 10,000 equal notes each count."""
        now = self._store.now()
        return queries.count(self._store.db(), self._listed(filters, now), now, up_to)

    def _listed(self, filters: Filters, now: float) -> queries.NoteWhere:
        where = filtering.where(filters, self._projects, now, LIVE)
        return filtering.one_per_forgotten_note(self._store.db(), where, filters)

    @operation
    def get(self, id: str) -> NoteWithChain:
        """A note with all its versions. A superseded id leads to the version that replaced it."""
        from amem.knowledge.notes import explain, versions

        db, now = self._store.db(), self._store.now()
        with self._freshness() as freshness:
            return explain.with_chain(db, versions.current(db, id, now), freshness, now, self._machine_names)

    @operation
    def open(self, id: str) -> NoteWithChain:
        """`get`, for someone who asked to read the note. A learned one then does not archive itself."""
        note = self.get(id)
        if "learned" in queries.by_ids(self._store.db(), [note.id], self._store.now())[0].payload:
            from amem.knowledge.learned import used

            used.record(self._store.home, note.id)
        return note

    @operation
    def anchored_in(self, id: str) -> str | None:
        """The key of the project whose files a note's paths name: its own or, if shared, where it was written."""
        from amem.knowledge.notes import versions

        return versions.current(self._store.db(), id, self._store.now()).anchored_in

    @operation
    def count_by_project(self) -> dict[str, int]:
        """Each project key that has notes, with how many are live."""
        return queries.project_keys(self._store.db())
