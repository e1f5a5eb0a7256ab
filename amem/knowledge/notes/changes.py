"""The actions that write a version of a note. Each is one row, checked and written under the write lock."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from amem.errors import RefusedError, invalid
from amem.knowledge.notes import compose, queries, rows, versions
from amem.knowledge.notes.freshness import Freshness
from amem.knowledge.notes.model import SHORT_ID, Stored, labels_of
from amem.knowledge.notes.note import Note
from amem.knowledge.notes.rows import NotePayload
from amem.knowledge.notes.witness import Witness
from amem.knowledge.projects.service import Projects
from amem.storage.store import Draft, Store


def short_id(stored: Stored) -> str:
    return stored.id[:SHORT_ID]


def ineligible(message: str, hint: str) -> RefusedError:
    return RefusedError("ineligible", message, hint)


class Writing:
    """What one action shares: its moment, and how it reports the notes that it touched."""

    def __init__(self, store: Store, projects: Projects) -> None:
        self._store = store
        self._projects = projects
        self._now = store.now()
        self.witness = Witness(store, projects)

    def _marked(self, stored: Stored) -> Stored:
        with Freshness.here(self._store.home, self._projects) as freshness:
            return freshness.mark(stored)

    def _notes(self, ids: Sequence[str]) -> list[Note]:
        return [stored.note() for stored in queries.by_ids(self._store.db(), ids, self._now)]


class Changes(Writing):
    def add(self, fields: dict[str, Any], supersedes: Sequence[str]) -> Note:
        """`kind`, `scope`, `tier` and `profile` may be None: they then follow what is superseded, or the defaults."""
        targets = self.fill_in(fields, supersedes)
        payload = self._replacing(fields, targets)
        self._store.draft(rows.NOTE, payload)  # a refusal must come before any file is made
        with self.writing_in_project(payload):
            return self._write_version(payload, [self.editable(target.id) for target in targets])

    def fill_in(self, fields: dict[str, Any], supersedes: Sequence[str]) -> list[Stored]:
        """Gives the fields their defaults, and returns the versions that `supersedes` stands for."""
        targets = [self.editable(typed) for typed in supersedes]
        model = targets[0].payload if targets else {}
        if targets and not fields["scope"]:
            fields["project"] = model.get("project")
        in_project = self._projects.is_in_project
        for field, default in (
            ("kind", "finding"),
            ("tier", "long"),
            ("scope", "project" if in_project else "shared"),
        ):
            fields[field] = fields[field] or model.get(field, default)
        if fields.get("profile") is None and fields["kind"] == "preference":
            fields["profile"] = model.get("profile")
        if fields.get("project") and not self.witness.is_in(fields["project"]):
            fields.pop("evidence", None)
        return targets

    @contextmanager
    def writing_in_project(self, payload: NotePayload) -> Iterator[None]:
        """Holds the write lock, having named this project in a payload that needs one."""
        needs_project = payload["scope"] == "project" and "project" not in payload
        if needs_project:
            self._projects.required()
        with self._store.writing():
            if needs_project:
                # Asked again in a home that exists, so that the checkout's key is recorded before the note.
                payload["project"] = self._projects.required().key
            self.name_checkout(payload.get("evidence"), payload["scope"])
            yield

    def name_checkout(self, evidence: rows.Evidence | None, scope: str) -> None:
        """A shared note's hashes are of one project's files, and say nothing in any other."""
        if evidence and scope == "shared" and "project" not in evidence and self.witness.repository:
            evidence["project"] = self._projects.required().key

    def accept(self, typed: str, changes: Mapping[str, Any]) -> Note:
        """One synced row is both the note and the end of the candidate, so a crash cannot come between them."""
        self._accepted(typed, changes)  # a refusal must come before the lock is made
        with self._store.writing():
            draft = self._accepted(typed, changes)
            ids = self._store.append(draft) if draft else [versions.current(self._store.db(), typed, self._now).id]
        return self._notes(ids)[0]

    def _accepted(self, typed: str, changes: Mapping[str, Any]) -> Draft | None:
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
        return self._store.draft(rows.NOTE, payload, by=candidate.row["by"])

    def candidate(self, typed: str) -> Stored:
        stored = versions.named(self._store.db(), typed, self._now)
        if not stored.is_candidate:
            raise ineligible(f"{short_id(stored)} is a note, not a candidate.", "`amem review list` shows those.")
        return stored

    def revise(self, typed: str, changes: Mapping[str, Any], *, allow_secret: bool = False) -> Note:
        old = self.editable(typed)
        self._store.draft(rows.NOTE, self._revised(old, changes, allow_secret))  # a refusal must make no file
        changes = self._with_evidence(old, changes)
        with self._store.writing():
            old = self.editable(typed)
            return self._write_version(self._revised(old, changes, allow_secret), [old])

    def _with_evidence(self, old: Stored, changes: Mapping[str, Any]) -> Mapping[str, Any]:
        """New paths come with their evidence, and a new text takes it anew. Any other change keeps it."""
        fresh = dict(changes)
        if "paths" in changes and not self.witness.is_in(old.payload.get("project")):
            fresh.pop("evidence", None)
        elif "paths" not in changes and changes.get("text", old.payload["text"]).strip() != old.payload["text"].strip():
            from amem.knowledge.notes.reanchoring import reanchor

            fields, gone, remarks = reanchor(self._store, self._projects, old)
            fresh.update(fields)
            for remark in (*remarks, *(f"{place} is gone, and no longer makes the note stale." for place in gone)):
                self._store.notify(remark)
        scope = changes.get("scope", old.payload["scope"])
        if "evidence" in fresh:
            self.name_checkout(fresh["evidence"], scope)
        else:
            fresh["evidence"] = {field: value for field, value in old.evidence.items() if field != "project"}
            if old.evidence and scope == "shared" and old.anchored_in:
                fresh["evidence"]["project"] = old.anchored_in
        return fresh

    def _revised(self, old: Stored, changes: Mapping[str, Any], allow_secret: bool) -> NotePayload:
        kept = {field: value for field, value in old.payload.items() if field not in rows.VERSION_FIELDS}
        fields = {**kept, **changes, "allow_secret": allow_secret}
        if kept.get("allow_secret") and not allow_secret:
            # The earlier permission covers the words it was given for, and no new ones.
            tidied: Mapping[str, Any] = compose.payload(fields)
            self._store.screen.check({f: v for f, v in tidied.items() if v != kept.get(f)})
            fields["allow_secret"] = self._store.screen.objection(tidied) is not None
        return self._replacing(fields, [old])

    def promote(self, typed: str, *, allow_secret: bool) -> Note:
        stored = versions.current(self._store.db(), typed, self._now)
        if not stored.is_local:
            self._store.notify(f"{short_id(stored)} is already long-term.")
            return stored.note()
        if stored.status == "disputed":
            raise ineligible(f"{short_id(stored)} is disputed.", f"Run `amem resolve {short_id(stored)}` first.")
        return self.revise(stored.id, {"tier": "long"}, allow_secret=allow_secret)

    def editable(self, typed: str) -> Stored:
        stored = versions.current(self._store.db(), typed, self._now)
        if stored.is_candidate:
            raise ineligible(f"{short_id(stored)} is a candidate, and not yet a note.", "Go through `amem review`.")
        if stored.status == "forgotten":
            raise ineligible(f"{short_id(stored)} is forgotten.", f"Run `amem restore {short_id(stored)}` first.")
        if stored.status == "superseded":
            raise ineligible(f"{short_id(stored)} was replaced by a row of a newer amem.", "Upgrade amem to change it.")
        return stored

    def _replacing(self, fields: Mapping[str, Any], replaced: Sequence[Stored]) -> NotePayload:
        """The payload of these fields, if it may take the place of those versions."""
        payload = compose.payload(fields)
        for stored in replaced:
            old: Any = stored.payload
            self._store.floors.require(rows.NOTE.floor(old), f"a change to a {old['kind']}")
            if payload["tier"] == "short" and not stored.is_local:
                raise ineligible(
                    "A short-tier note stays on this machine, so it cannot replace a long-term one.",
                    "Leave out --tier short.",
                )
        return payload

    def _write_version(self, payload: NotePayload, replaced: Sequence[Stored]) -> Note:
        db = self._store.db()
        family = versions.project_family(db, payload.get("project"))
        for equal in reversed(queries.equals(db, rows.equality_key(payload), family, self._now)):
            relabelled = labels_of(equal.payload) != labels_of(dict(payload))
            if not replaced:
                unapplied = relabelled and ("title" in payload or "tags" in payload)
                advice = f" To change its title or tags: amem note edit {short_id(equal)}" if unapplied else ""
                if self._marked(equal).stale:
                    advice += f" It is stale: if it still holds, run `amem confirm {short_id(equal)}`."
                self._store.notify(f"Already stored as {short_id(equal)}.{advice}")
                return equal.note()
            moved = equal.payload.get("project") != payload.get("project")  # between linked projects
            if [stored.id for stored in replaced] == [equal.id] and not (
                relabelled or moved or self._reanchors(payload, equal)
            ):
                self._store.notify("Nothing changed.")
                return equal.note()
        self._link(payload, replaced)
        draft = self._store.draft(rows.NOTE, payload, local=payload["tier"] == "short")
        return self._notes(self._store.append(draft))[0]

    def _reanchors(self, payload: NotePayload, old: Stored) -> bool:
        """Hashes are salted, so new ones are compared by their places, and by whether the old still hold."""
        new, before = payload.get("evidence", {}).get("hashes", []), old.evidence.get("hashes", [])
        places = [{(a["path"], a.get("start"), a.get("end")) for a in anchors} for anchors in (new, before)]
        return new != before and (places[0] != places[1] or bool(self._marked(old).stale))

    def _link(self, payload: NotePayload, replaced: Sequence[Stored]) -> None:
        db = self._store.db()
        named = {other.id: other for stored in replaced for other in versions.with_equals(db, stored, self._now)}
        versions.link(db, payload, list(named.values()))


def destination(projects: Projects, known: list[str], scope: str | None, project: str | None) -> dict[str, Any]:
    """The fields that `note move` changes."""
    if not (scope or project) or (project and scope == "shared"):
        raise invalid("A note moves to one place.", "Give either --scope or --project.")
    if project:
        return {"scope": "project", "project": projects.key_for(project, known)}
    return {"scope": scope, "project": projects.required().key if scope == "project" else None}
