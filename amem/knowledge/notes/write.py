"""Writing a version of a note: validating its fields, collecting its evidence and appending its row.

Each action is one row, checked and written under the write lock.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, cast

from amem.base.actor import require_person
from amem.base.home import PERSONAL
from amem.base.privacy.display import SHORT_ID
from amem.base.privacy.screen import drop_private
from amem.errors import InputError, RefusedError, invalid, one_of
from amem.knowledge.notes import queries, rows, versions
from amem.knowledge.notes.filters import split_commas
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.rows import Evidence, NotePayload
from amem.knowledge.notes.staleness import Freshness, wording
from amem.knowledge.notes.stored import StoredNote, labels_of
from amem.knowledge.notes.vocabulary import KINDS, SCOPES, TIERS
from amem.knowledge.projects.paths import anchor, split_span
from amem.knowledge.projects.service import Projects
from amem.storage.store import Draft, Store

if TYPE_CHECKING:
    from amem.knowledge.anchors import Anchor
    from amem.knowledge.anchors.content import Content

MAX_NOTE_BYTES = 64 * 1024
_MAX_LABEL_CHARACTERS = 1024
# Beyond this, a write would be slow, and the note relies on git alone.
_MOST_BYTES_STUDIED = 256 << 10
_MAX_LABELS = 256


def too_large() -> InputError:
    return InputError(
        "too_large", "A note is limited to 64 KiB.", "Store a summary, and point to the rest with --path."
    )


def _text(text: str) -> str:
    if len(text) > 16 * MAX_NOTE_BYTES:
        raise too_large()
    text = drop_private(text)
    if not text.strip():
        raise InputError("empty_text", "The note has no text.", "Give it as an argument, or pass - and pipe it in.")
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise InputError("bad_encoding", "The text is not valid Unicode.", "Pass it as UTF-8.") from None
    if size > MAX_NOTE_BYTES:
        raise too_large()
    return text


def _label(field: str, value: str) -> str:
    if len(value) > _MAX_LABEL_CHARACTERS:
        raise InputError(
            "too_large", f"Each of a note's {field} is limited to {_MAX_LABEL_CHARACTERS} characters.", "Shorten it."
        )
    if not value.isascii() and any("\ud800" <= character <= "\udfff" for character in value):
        raise InputError("bad_encoding", f"The note's {field} must be valid Unicode.", "Pass it as UTF-8.")
    return drop_private(value).strip()


def reason(text: str) -> str:
    """Validate and tidy the reason given for a dispute."""
    if tidied := _label("dispute reasons", text):
        return tidied
    raise InputError("empty_text", "A dispute needs a reason.", "Say what contradicts the note.")


def build_payload(fields: Mapping[str, Any]) -> NotePayload:
    """Build a note's payload: validate and tidy the known fields, pass on the others, and drop empty ones."""
    note = {**fields, "text": _text(fields["text"])}
    one_of("kind", note["kind"], KINDS)
    one_of("tier", note["tier"], TIERS)
    if one_of("scope", note["scope"], SCOPES) == "shared":
        note.pop("project", None)
    if note["kind"] == "preference" and note["tier"] == "short":
        raise RefusedError(
            "ineligible",
            "A preference is always long-term.",
            "Leave out --tier short, or `amem promote` the note first.",
        )
    if note.get("topic") or note.get("route"):
        from amem.knowledge.notes import routing_rules

        routing_rules.tidy(note)
    if note.get("profile"):
        from amem.knowledge.profiles.sessions import key_of

        note["profile"] = key_of(_label("profiles", note["profile"]))
    if note.get("profile") and note["kind"] != "preference":
        raise invalid(
            "Only a preference can have a profile.", "Give --kind preference, or remove it with --profile ''."
        )
    for field in ("title", "ref", "session", "origin", "project"):
        if note.get(field):
            note[field] = _label(f"{field}s", note[field])
    for field in ("tags", "paths"):
        if values := note.get(field):
            if len(values) > _MAX_LABELS:
                raise invalid(
                    f"A note is limited to {_MAX_LABELS} {field}.", "Use fewer, such as a folder for its files."
                )
            labels = [_label(field, value) for value in values]
            note[field] = list(dict.fromkeys(split_commas(labels) if field == "tags" else filter(None, labels)))
    if hashes := note.get("evidence", {}).get("hashes"):
        if len(hashes) > _MAX_LABELS:
            raise invalid(f"A note is limited to {_MAX_LABELS} spans.", "Use fewer, or whole files.")
        # Tidying may have cut a <private> span from a path. The original must not survive beside its hash.
        evidence = {**note["evidence"], "hashes": [a for a in hashes if a["path"] in note.get("paths", ())]}
        note["evidence"] = {field: value for field, value in evidence.items() if value}
    return cast(NotePayload, {field: value for field, value in note.items() if value})


class EvidenceCollector:
    """Collects a note's evidence from the current checkout: the branch, the commit and file hashes."""

    def __init__(self, store: Store, projects: Projects) -> None:
        self._store = store
        self._projects = projects
        self.repository = projects.repository

    def is_in(self, project_key: str | None) -> bool:
        """Whether this checkout belongs to the project with that key. For None, any checkout does."""
        project = self._projects.current()
        return bool(project and project_key in (None, *project.keys))

    def read(self, path: str) -> Content | None:
        from amem.knowledge.anchors import content

        try:
            return content.read(self.repository.root, path) if self.repository else None
        except (OSError, UnicodeError):
            return None

    def evidence(self, hashes: list[Anchor]) -> Evidence:
        evidence = Evidence()
        if self.repository:
            # A branch name that looks like a secret is left out: the author cannot fix it by rewording the note.
            if (branch := self.repository.branch()) and not self._store.screen.secret_kind({"branch": branch}):
                evidence["branch"] = branch
            if commit := self.repository.commit():
                evidence["commit"] = commit
        if hashes:
            evidence["hashes"] = hashes
        return evidence

    def with_claims(self, evidence: Evidence, text: str) -> Evidence:
        """Record with each whole file what it has of the note's words, since git may never get this content."""
        if all("start" in anchor for anchor in evidence.get("hashes", ())):
            return evidence
        from amem.knowledge.anchors import claims
        from amem.knowledge.anchors.source import Source
        from amem.knowledge.anchors.terms import Terms

        terms, hashes, room = Terms(text), [], _MOST_BYTES_STUDIED
        for hashed in evidence["hashes"]:
            hashes.append(recorded := hashed.copy())
            found = None if "start" in hashed else self.read(hashed["path"])
            if found and found.has_lines and found.size <= room and found.is_file_of(hashed):
                room -= found.size
                recorded["claims"] = claims.claims(terms, Source(hashed["path"], found.data))
            elif "claims" in hashed:
                recorded["claims"] = claims.still_said(hashed["claims"], terms)
            # A secret that the text was allowed to hold would stop a later confirmation.
            if "claims" in recorded and self._store.screen.secret_kind({"words": recorded["claims"]}):
                del recorded["claims"]
        return {**evidence, "hashes": hashes}

    def add_claims(self, payload: NotePayload) -> None:
        if "evidence" in payload:
            payload["evidence"] = self.with_claims(payload["evidence"], wording(payload))

    def fields(self, typed_paths: Sequence[str]) -> dict[str, Any]:
        """A note's `paths` and `evidence`, for paths as they were typed."""
        cwd, root = self._projects.cwd, self.repository.root if self.repository else None
        paths, hashes = [], {}
        for typed in filter(None, typed_paths):
            from amem.knowledge.anchors.check import Place

            file, span = split_span(typed, cwd, root)
            paths.append(path := anchor(file, cwd, root))
            found, place = self.read(path), Place(path)
            if span is not None:
                from amem.knowledge.anchors import spans

                place = spans.parse_span(path, span, found)
            if found:
                hashes[place] = found.anchor(place)
        return {"paths": paths, "evidence": self.evidence([*hashes.values()])}


def short_id(stored: StoredNote) -> str:
    return stored.id[:SHORT_ID]


def ineligible(message: str, hint: str) -> RefusedError:
    return RefusedError("ineligible", message, hint)


class NoteAction:
    """The base of one action on notes. It fixes the action's time, and reads back the notes that were changed."""

    def __init__(self, store: Store, projects: Projects) -> None:
        self._store = store
        self._projects = projects
        self._now = store.now()
        self.collector = EvidenceCollector(store, projects)

    def _with_staleness(self, stored: StoredNote) -> StoredNote:
        with Freshness.here(self._store.home, self._projects) as freshness:
            return freshness.mark(stored)

    def _notes(self, ids: Sequence[str]) -> list[Note]:
        return [stored.note() for stored in queries.by_ids(self._store.db(), ids, self._now)]


class NoteWriter(NoteAction):
    """Adds a note. It has the steps that every new version shares, on which `edit.NoteEditor` builds."""

    def add(self, fields: dict[str, Any], supersedes: Sequence[str], space: str = "") -> Note:
        """`kind`, `scope`, `tier` and `profile` may be None: they then follow what is superseded, or the defaults."""
        targets = self.fill_in(fields, supersedes)
        payload = self._replacing(fields, targets)
        self._store.draft(rows.NOTE, payload)  # validate before any file is created
        with self.writing_in_project(payload):
            return self._write_version(payload, [self.editable(target.id) for target in targets], space)

    def fill_in(self, fields: dict[str, Any], supersedes: Sequence[str]) -> list[StoredNote]:
        """Gives the fields their defaults, and returns the versions that `supersedes` stands for."""
        targets = [self.editable(typed) for typed in supersedes]
        inherited = targets[0].payload if targets else {}
        if targets and not fields["scope"]:
            fields["project"] = inherited.get("project")
        in_project = self._projects.is_in_project
        for field, default in (
            ("kind", "finding"),
            ("tier", "long"),
            ("scope", "project" if in_project else "shared"),
        ):
            fields[field] = fields[field] or inherited.get(field, default)
        if fields.get("profile") is None and fields["kind"] == "preference":
            fields["profile"] = inherited.get("profile")
        if fields.get("project") and not self.collector.is_in(fields["project"]):
            fields.pop("evidence", None)
        return targets

    @contextmanager
    def writing_in_project(self, payload: NotePayload) -> Iterator[None]:
        """Hold the write lock, and set this project's key in a payload that needs one."""
        needs_project = payload["scope"] == "project" and "project" not in payload
        if needs_project:
            self._projects.required()
        with self._store.writing():
            if needs_project:
                # Asked again in a home that exists, so that the checkout's key is recorded before the note.
                payload["project"] = self._projects.required().key
            self.record_evidence_project(payload.get("evidence"), payload["scope"])
            yield

    def record_evidence_project(self, evidence: rows.Evidence | None, scope: str) -> None:
        """Record the project in a shared note's evidence, since its hashes mean nothing in any other project."""
        if evidence and scope == "shared" and "project" not in evidence and self.collector.repository:
            evidence["project"] = self._projects.required().key

    def _append(self, draft: Draft) -> Note:
        """Write a version. It cannot supersede one in another space, so that one's chain is forgotten there."""
        store = self._store
        ids = store.append(draft)
        (new,) = queries.by_ids(store.db(), ids, self._now)
        replaced = queries.by_ids(store.db(), draft.payload.get("supersedes", ()), self._now)
        if not draft.local and (elsewhere := [old.id for old in replaced if old.space != new.space]):
            from amem.knowledge.notes import chains

            lineage = sorted({*elsewhere, *chains.load(store.db(), *elsewhere).ancestors(*elsewhere)})
            seen = [new.id, *chains.seen(store.db(), lineage, local=False)]
            store.append(store.draft(rows.FORGET, rows.MarkPayload(targets=lineage, seen=seen)))
        if "project" in new.payload and (right := store.space_of_project(new.payload["project"])) != new.space:
            store.notify(
                f"The note is in the space {new.space}, so this change is too. "
                f"`amem space move {right}` takes both to its project's space."
            )
        here = self._projects.current() if store.home.added_spaces() else None
        if here and (warning := here.space_warning(store)):
            store.notify(warning)
        return new.note()

    def editable(self, typed: str) -> StoredNote:
        stored = versions.current(self._store.db(), typed, self._now)
        if stored.is_candidate:
            raise ineligible(f"{short_id(stored)} is a candidate, and not yet a note.", "Go through `amem review`.")
        if stored.status == "forgotten":
            if restored := versions.live_successor(self._store.db(), stored, self._now):
                return restored
            raise ineligible(f"{short_id(stored)} is forgotten.", f"Run `amem restore {short_id(stored)}` first.")
        if stored.status == "superseded":
            raise ineligible(f"{short_id(stored)} was replaced by a row of a newer amem.", "Upgrade amem to change it.")
        return stored

    def _replacing(self, fields: Mapping[str, Any], replaced: Sequence[StoredNote]) -> NotePayload:
        """Build the payload of these fields, and refuse it if it may not replace those versions."""
        payload = build_payload(fields)
        for stored in replaced:
            old: Any = stored.payload
            self._store.floors.require(rows.NOTE.floor(old), f"a change to a {old['kind']}")
            if payload["tier"] == "short" and not stored.is_local:
                raise ineligible(
                    "A short-tier note stays on this machine, so it cannot replace a long-term one.",
                    "Leave out --tier short.",
                )
        return payload

    def _write_version(self, payload: NotePayload, replaced: Sequence[StoredNote], space: str = "") -> Note:
        if space:
            self._check_space(payload, space)
        db = self._store.db()
        family = versions.project_family(db, payload.get("project"))
        for equal in reversed(queries.equals(db, rows.equality_key(payload), family, self._now)):
            if not (replaced or self._serves_as_well(equal, payload, space)):
                continue
            relabelled = labels_of(equal.payload) != labels_of(dict(payload))
            if not replaced:
                unapplied = relabelled and ("title" in payload or "tags" in payload)
                advice = f" To change its title or tags: amem note edit {short_id(equal)}" if unapplied else ""
                if self._with_staleness(equal).stale:
                    advice += f" It is stale: if it still holds, run `amem confirm {short_id(equal)}`."
                self._store.notify(f"Already stored as {short_id(equal)}.{advice}")
                return equal.note()
            # Between linked projects, or between spaces.
            moved = equal.payload.get("project") != payload.get("project") or space not in ("", equal.space)
            if [stored.id for stored in replaced] == [equal.id] and not (
                relabelled or moved or self._reanchors(payload, equal)
            ):
                self._store.notify("Nothing changed.")
                return equal.note()
        self._link(payload, replaced)
        self.collector.add_claims(payload)
        return self._append(self._store.draft(rows.NOTE, payload, local=payload["tier"] == "short", space=space))

    def _check_space(self, payload: NotePayload, space: str) -> None:
        store = self._store
        store.space(space)
        if "project" in payload and (right := store.space_of_project(payload["project"])) != space:
            raise invalid(
                f"The notes of {payload['project']} belong to the space {right}.",
                "Leave out --space, or add --scope shared.",
            )
        if store.space_of_project(self._projects.key_here()) != space:
            require_person(store.actor, "write a note to another project's space")

    def _serves_as_well(self, equal: StoredNote, payload: NotePayload, space: str) -> bool:
        """Whether an equal note makes a new one needless. A shared one in another space may not reach every machine."""
        if "project" in payload or equal.space == (space or PERSONAL):
            return True
        placement = self._store.placement()
        return not placement or equal.space == placement.space_for(self._store.draft(rows.NOTE, payload, space=space))

    def _reanchors(self, payload: NotePayload, old: StoredNote) -> bool:
        """Whether the payload anchors the note differently.

        Hashes are salted and cannot be compared, so this compares their places and checks whether the old ones still
        match.
        """
        new, before = payload.get("evidence", {}).get("hashes", []), old.evidence.get("hashes", [])
        places = [{(a["path"], a.get("start"), a.get("end")) for a in anchors} for anchors in (new, before)]
        if new == before or places[0] != places[1]:
            return new != before
        with Freshness.here(self._store.home, self._projects) as freshness:
            return freshness.has_changed(old)

    def _link(self, payload: NotePayload, replaced: Sequence[StoredNote]) -> None:
        db = self._store.db()
        named = {other.id: other for stored in replaced for other in versions.with_equals(db, stored, self._now)}
        versions.link(db, payload, list(named.values()))
