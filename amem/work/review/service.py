"""`memory.review`: proposing, listing, accepting and rejecting candidates."""

import builtins
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Unpack, cast

from amem.base import times
from amem.base.actor import require_person
from amem.base.arguments import several
from amem.base.privacy.display import SHORT_ID, clip, one_line
from amem.errors import AmemError, RefusedError
from amem.knowledge.learned import mode
from amem.knowledge.notes import filters as filtering
from amem.knowledge.notes import queries, rows, versions, write
from amem.knowledge.notes.edit import NoteEditor
from amem.knowledge.notes.filters import Filters
from amem.knowledge.notes.live_sources import LiveSources
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.set_status import StatusEditor
from amem.knowledge.notes.staleness import Freshness
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import LIVE
from amem.knowledge.projects.service import Projects
from amem.knowledge.search import relevance, rewording
from amem.storage.store import Capability, Store, operation
from amem.work.decisions import queries as question_queries
from amem.work.review.settings import REVIEW_AUTO_ACCEPT

Outcome = Literal["queued", "stored", "known", "rejected"]


@dataclass
class Candidate(Note):
    # The notes that accepting it would replace, and live notes that say something like it.
    supersedes: list[Note]
    similar: list[Note]


@dataclass
class Proposal:
    # `stored` means that review was skipped. With `known` and `rejected` nothing was written: `note` is the old one.
    outcome: Outcome
    note: Note


@dataclass
class Reviewed:
    done: list[Note]
    # By the id as it was given.
    refused: dict[str, AmemError]


class Review(Capability):
    """A candidate stays on this machine, where it is served as `unreviewed` unless it is a preference."""

    def __init__(self, store: Store, projects: Projects) -> None:
        super().__init__(store)
        self._projects = projects

    def _editor(self) -> NoteEditor:
        return NoteEditor(self._store, self._projects)

    @operation
    def propose(
        self,
        text: str,
        *,
        kind: str | None = None,
        title: str | None = None,
        scope: str | None = None,
        paths: str | Sequence[str] = (),
        tags: str | Sequence[str] = (),
        supersedes: str | Sequence[str] = (),
        because: str | None = None,
    ) -> Proposal:
        """Queue a note for review. It must pass the secret screen, but needs no minimum amem version."""
        store, editor = self._store, self._editor()
        fields: dict[str, Any] = {
            "text": text, "kind": kind, "scope": scope, "tier": "long", "title": title,
            **editor.collector.fields(several(paths)), "tags": several(tags),
            "because": because and question_queries.by_prefix(store.db(), because).id,
        }  # fmt: skip
        targets = editor.fill_in(fields, several(supersedes))
        payload = cast(
            rows.CandidatePayload, write.build_payload({**fields, "would_supersede": [t.id for t in targets]})
        )
        store.draft(rows.CANDIDATE, payload)
        kinds = {payload["kind"], *(target.payload["kind"] for target in targets)}
        with editor.writing_in_project(payload):
            if known := versions.already_known(store.db(), payload, store.now()):
                return Proposal("rejected" if known.status == "rejected" else "known", known.note())
            if kinds.issubset(store.settings[REVIEW_AUTO_ACCEPT]):
                return Proposal("stored", editor.add(fields, [target.id for target in targets]))
            if mode.current(store.db()) == "auto" and "preference" not in kinds and not self._projects.is_off():
                return self._let_through(fields, payload, targets)
            editor.collector.add_claims(payload)
            ids = store.append(store.draft(rows.CANDIDATE, payload))
        return Proposal("queued", queries.by_ids(store.db(), ids, store.now())[0].note())

    def _let_through(
        self, fields: dict[str, Any], payload: rows.NotePayload, targets: Sequence[StoredNote]
    ) -> Proposal:
        """With `learn on --auto` the user only vetoes. So it is listed with what was learned, and a veto must hold."""
        store = self._store
        if vetoed := rewording.turned_down(store.db(), payload, store.now()):
            return Proposal("rejected", vetoed[0].note())
        source = rows.Learned(how="agent", session="", at=times.stamp(store.now()), quote="")
        return Proposal("stored", self._editor().add({**fields, "learned": source}, [each.id for each in targets]))

    @operation
    def list(self) -> builtins.list[Candidate]:
        """The waiting candidates of all projects, oldest first, but for rules that have left their file here."""
        return [self._described(stored) for stored in self._waiting(queries.NoteWhere())]

    @operation
    def matching(self, *, limit: int = 0, **filters: Unpack[Filters]) -> builtins.list[Note]:
        """The waiting candidates that meet the filters of `notes.list`, oldest first. `limit` keeps the newest."""
        found = self._waiting(filtering.where(filters, self._projects, self._store.now(), ["unreviewed"]))
        return [stored.note() for stored in found[-(filtering.check_limit(limit) or 0) :]]

    def _waiting(self, where: queries.NoteWhere) -> builtins.list[StoredNote]:
        store, projects = self._store, self._projects
        sources = LiveSources(store.home, lambda: (projects.repository, projects.keys_here()), store.env, "")
        waiting = queries.select(store.db(), where.unreviewed(), store.now())
        return [stored for stored in waiting if not sources.has_left(stored)]

    @operation
    def get(self, id: str) -> Candidate:
        return self._described(self._editor().candidate(id))

    def _described(self, stored: StoredNote) -> Candidate:
        db, now = self._store.db(), self._store.now()
        live = queries.visible_from(versions.project_family(db, stored.payload.get("project"))).with_status(LIVE, now)
        with Freshness.here(self._store.home, self._projects) as freshness:
            replaced = [freshness.mark(head).note() for head in versions.to_replace(db, stored, now)]
            similar = [freshness.mark(n).note() for n in relevance.similar(db, stored.payload["text"], live, now)]
        return Candidate(**vars(stored.note()), supersedes=replaced, similar=[n for n in similar if n not in replaced])

    @operation
    def accept(
        self,
        id: str,
        *,
        text: str | None = None,
        kind: str | None = None,
        title: str | None = None,
        allow_secret: bool = False,
    ) -> Note:
        """Make a candidate a note, with another text, kind or title if given. If that is refused, it keeps waiting.

        If it has been accepted meanwhile, the note is edited instead.
        """
        require_person(self._store.actor, "accept a candidate")
        given = {"text": text, "kind": kind, "title": title}
        edits: dict[str, Any] = {field: value for field, value in given.items() if value is not None}
        editor = self._editor()
        if not edits:
            return editor.accept(id, {"allow_secret": True} if allow_secret else {})
        editor.candidate(id)  # so that a wrong id makes no home
        with self._store.writing():
            if (candidate := editor.candidate(id)).status == "accepted":
                return self._edit_accepted(candidate, edits, allow_secret)
            return editor.accept(id, edits | ({"allow_secret": True} if allow_secret else {}))

    def _edit_accepted(self, candidate: StoredNote, edits: dict[str, Any], allow_secret: bool) -> Note:
        editor = self._editor()
        note = editor.editable(candidate.id)
        proposed, current = (cast(Mapping[str, Any], each.payload) for each in (candidate, note))
        edits = {field: value for field, value in edits.items() if value.strip() != current.get(field, "").strip()}
        if not edits:
            return note.note()
        if any(current.get(field) != proposed.get(field) for field in edits):
            theirs = clip(one_line(current["text"]), 200)
            raise RefusedError(
                "already_changed",
                f'It was accepted meanwhile, with another edit: "{theirs}". Yours was not stored.',
                f"To replace that one, run `amem note edit {note.id[:SHORT_ID]}`.",
            )
        edited = editor.revise(note.id, edits, allow_secret=allow_secret)
        self._store.notify("It had been accepted meanwhile, so your edit is a new version of that note.")
        return edited

    @operation
    def accept_all(self, ids: Sequence[str], *, kind: str | None = None, allow_secret: bool = False) -> Reviewed:
        """Accept each candidate. One that is refused keeps waiting, and does not stop the rest."""
        require_person(self._store.actor, "accept a candidate")
        return self._each(ids, lambda id: self.accept(id, kind=kind, allow_secret=allow_secret))

    @operation
    def reject_all(self, ids: Sequence[str]) -> Reviewed:
        """Reject each candidate. One that is refused does not stop the rest."""
        return self._each(ids, self.reject)

    def _each(self, ids: Sequence[str], action: Callable[[str], Note]) -> Reviewed:
        result, remarks, store = Reviewed([], {}), builtins.list[str](), self._store
        notify, store.notify = store.notify, remarks.append
        try:
            for id in several(ids):
                try:
                    result.done.append(action(id))
                except AmemError as error:
                    result.refused[id] = error
        finally:
            store.notify = notify
        for remark in dict.fromkeys(remarks):  # what holds for every candidate is said once
            notify(remark)
        return result

    @operation
    def reject(self, id: str) -> Note:
        """Reject a candidate, so that the same words are not queued again. `notes.restore` undoes this."""
        editor = self._editor()
        candidate = editor.candidate(id)
        if candidate.status == "accepted":
            short = candidate.id[:SHORT_ID]
            raise RefusedError("ineligible", f"{short} was already accepted.", f"Run `amem forget {short}`.")
        StatusEditor(self._store, self._projects).forget(candidate.id, whole_chain=False)
        return editor.candidate(candidate.id).note()
