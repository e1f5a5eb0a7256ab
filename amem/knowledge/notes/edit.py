"""Writing a new version of what is stored: edit, move, promote, and accepting a candidate.

`note add` needs none of this, and does not load it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from amem.errors import RefusedError, invalid
from amem.knowledge.notes import rows, versions
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.rows import NotePayload
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.write import NoteWriter, build_payload, ineligible, short_id
from amem.knowledge.projects.service import Projects
from amem.storage.store import Draft


class NoteEditor(NoteWriter):
    def accept(self, typed: str, changes: Mapping[str, Any]) -> Note:
        """Accept a candidate. One row both stores the note and retires the candidate, so a crash cannot split them."""
        self._acceptance_draft(typed, changes)  # validate before the lock file is created
        with self._store.writing():
            draft = self._acceptance_draft(typed, changes)
            if draft:
                return self._append(draft)
            return versions.current(self._store.db(), typed, self._now).note()

    def _acceptance_draft(self, typed: str, changes: Mapping[str, Any]) -> Draft | None:
        db = self._store.db()
        candidate = self.candidate(typed)
        if candidate.status == "accepted":
            return None
        if candidate.status == "rejected":
            raise ineligible(
                f"{short_id(candidate)} was rejected.", f"`amem restore {short_id(candidate)}` queues it again."
            )
        fields = {**candidate.payload, **changes, "reviewed": True}
        fields.pop("would_supersede", None)
        replaced = versions.to_replace(db, candidate, self._now)
        payload = self._replacing(fields, replaced)
        self._link(payload, [candidate, *replaced])
        self.collector.add_claims(payload)
        return self._store.draft(rows.NOTE, payload, by=candidate.row["by"])

    def candidate(self, typed: str) -> StoredNote:
        stored = versions.named(self._store.db(), typed, self._now)
        if not stored.is_candidate:
            raise ineligible(f"{short_id(stored)} is a note, not a candidate.", "`amem review list` lists candidates.")
        return stored

    def revise(
        self,
        typed: str,
        changes: Mapping[str, Any],
        *,
        allow_secret: bool = False,
        supersedes: Sequence[str] = (),
        space: str = "",
        if_current: bool = False,
    ) -> Note:
        """The new version also replaces the notes in `supersedes`."""
        find = self._unreplaced if if_current else self.editable
        old = find(typed)
        self.check_revision(old, changes, allow_secret=allow_secret)
        changes = self._with_evidence(old, changes)
        with self._store.writing():
            old = find(typed)
            replaced = [*{each.id: each for each in (old, *map(self.editable, supersedes))}.values()]
            payload = self._replacing(self._revised(old, changes, allow_secret), replaced)
            return self._write_version(payload, replaced, space)

    def _unreplaced(self, typed: str) -> StoredNote:
        """The version that an edit began from, provided that nothing has replaced it since."""
        current = self.editable(typed)
        if current.id != versions.named(self._store.db(), typed, self._now).id:
            raise RefusedError(
                "edited_meanwhile",
                "The note was changed while you were editing it, so nothing was saved.",
                f"Read `amem show {short_id(current)}`, and edit that version.",
            )
        return current

    def check_revision(self, old: StoredNote, changes: Mapping[str, Any], *, allow_secret: bool = False) -> None:
        """Validate the changes before any write."""
        self._store.draft(rows.NOTE, self._revised(old, changes, allow_secret))

    def _with_evidence(self, old: StoredNote, changes: Mapping[str, Any]) -> Mapping[str, Any]:
        """Add evidence to the changes. New paths or a new text get fresh evidence; any other change keeps the old."""
        fresh = dict(changes)
        if "paths" in changes and not self.collector.is_in(old.payload.get("project")):
            fresh.pop("evidence", None)
        elif "paths" not in changes and changes.get("text", old.payload["text"]).strip() != old.payload["text"].strip():
            from amem.knowledge.notes.set_status import reanchor

            fields, gone, remarks = reanchor(self._store, self._projects, old)
            fresh.update(fields)
            for remark in (*remarks, *(f"{place} is gone, and no longer makes the note stale." for place in gone)):
                self._store.notify(remark)
        scope = changes.get("scope", old.payload["scope"])
        if "evidence" in fresh:
            self.record_evidence_project(fresh["evidence"], scope)
        else:
            fresh["evidence"] = {field: value for field, value in old.evidence.items() if field != "project"}
            if old.evidence and scope == "shared" and old.anchored_in:
                fresh["evidence"]["project"] = old.anchored_in
        return fresh

    def _revised(self, old: StoredNote, changes: Mapping[str, Any], allow_secret: bool) -> NotePayload:
        kept = {field: value for field, value in old.payload.items() if field not in rows.VERSION_FIELDS}
        fields = {**kept, **changes, "allow_secret": allow_secret}
        if kept.get("allow_secret") and not allow_secret:
            # The earlier permission covers the words it was given for, and no new ones.
            tidied: Mapping[str, Any] = build_payload(fields)
            self._store.screen.check({f: v for f, v in tidied.items() if v != kept.get(f)})
            fields["allow_secret"] = self._store.screen.secret_kind(tidied) is not None
        return self._replacing(fields, [old])

    def promote(self, typed: str, *, allow_secret: bool) -> Note:
        stored = versions.current(self._store.db(), typed, self._now)
        if not stored.is_local:
            self._store.notify(f"{short_id(stored)} is already long-term.")
            return stored.note()
        if stored.status == "disputed":
            raise ineligible(f"{short_id(stored)} is disputed.", f"Run `amem resolve {short_id(stored)}` first.")
        return self.revise(stored.id, {"tier": "long"}, allow_secret=allow_secret)


def destination(projects: Projects, known: list[str], scope: str | None, project: str | None) -> dict[str, Any]:
    """The fields that `note move` changes."""
    if not (scope or project) or (project and scope == "shared"):
        raise invalid("A note moves to one place.", "Give either --scope or --project.")
    if project:
        return {"scope": "project", "project": projects.key_for(project, known)}
    return {"scope": scope, "project": projects.required().key if scope == "project" else None}
