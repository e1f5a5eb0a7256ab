"""The actions that leave a note's text alone: confirm, dispute, forget, restore, resolve and decay.

`reanchor`, which updates a note's anchors from the checkout, serves both `confirm` and edits of the text.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from amem.base import times
from amem.base.actor import AUTOMATIC
from amem.base.arguments import several
from amem.base.privacy.display import SHORT_ID, some_named
from amem.errors import RefusedError, invalid
from amem.knowledge.anchors import Anchor, history, spans
from amem.knowledge.anchors.check import Place
from amem.knowledge.anchors.content import Content
from amem.knowledge.learned import marks
from amem.knowledge.learned.tables import VETO
from amem.knowledge.notes import chains, queries, rows, versions, write
from amem.knowledge.notes.edit import NoteEditor
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.rows import ConfirmPayload, MarkPayload, ResolvePayload
from amem.knowledge.notes.staleness import THOROUGH_SECONDS, Freshness, subject_of, wording
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.versions import CURRENT
from amem.knowledge.notes.vocabulary import LIVE, REVIEWED
from amem.knowledge.notes.write import EvidenceCollector, NoteAction, ineligible, short_id
from amem.knowledge.projects.service import Projects
from amem.storage.index.query import Where
from amem.storage.log.rowtypes import RowType
from amem.storage.store import Store


class Reanchored(NamedTuple):
    # The new `paths` and `evidence`. Empty if the note's files are not in this checkout.
    fields: dict[str, Any]
    # Anchored content that can no longer be found. Its path stays, without a hash.
    gone: list[Place]
    remarks: list[str]


def _edited_span(store: Store, root: str, stored: StoredNote, anchor: Anchor, now: Content) -> Place | None:
    was = Place.of(anchor)
    same_lines = was._replace(end=min(was.end, len(now.lines))) if 0 < was.start <= len(now.lines) else None
    old = history.History(root, store.env, THOROUGH_SECONDS).anchored(anchor, subject_of(stored))
    return (old and spans.find_edited_span(anchor, old, now)) or same_lines


def reanchor(store: Store, projects: Projects, stored: StoredNote) -> Reanchored:
    collector = EvidenceCollector(store, projects)
    has_hashes = "hashes" in stored.evidence
    if not (
        collector.repository and collector.is_in(stored.anchored_in if has_hashes else stored.payload.get("project"))
    ):
        return Reanchored({}, [], [])
    with Freshness.here(store.home, projects, thorough=True) as freshness:
        verdicts = freshness.verdicts(stored)
    hashes: list[Anchor] = []
    now_at: dict[str, list[str]] = {}
    gone, remarks = [], []
    for anchor, verdict in verdicts:
        place: Place | None = verdict.place
        found = collector.read(verdict.place.path)
        now_at.setdefault(anchor["path"], []).append(verdict.place.path)
        if found and verdict.state == "changed" and verdict.place.start:
            if place := _edited_span(store, collector.repository.root, stored, anchor, found):
                remarks.append(f"The edited span is now taken to be {place}. If that is wrong, give --path.")
        elif verdict.place != Place.of(anchor):
            remarks.append(f"Followed {Place.of(anchor)} to {place}.")
        if verdict.state == "unreadable":
            hashes.append(anchor)
        elif found and place:
            hashes.append(found.anchor(place))
        else:
            gone.append(verdict.place)
    paths = stored.payload.get("paths", [])
    # A note that was imported, or written before its file, gets its first hash here.
    hashes += [found.anchor(Place(path)) for path in paths if path not in now_at and (found := collector.read(path))]
    followed = dict.fromkeys(new for path in paths for new in now_at.get(path, [path]))
    return Reanchored({"paths": [*followed], "evidence": collector.evidence(hashes)}, gone, remarks)


def _unexpired(editor: NoteEditor, typed: str) -> StoredNote:
    stored = editor.editable(typed)
    if stored.status == "expired":
        short = stored.id[:SHORT_ID]
        raise RefusedError("ineligible", f"{short} has expired.", f"Keep it with `amem promote {short}`.")
    return stored


def _attach(store: Store, projects: Projects, stored: StoredNote, row_type: Any, fields: dict[str, Any]) -> Note:
    """Mark the note and its equals. Each gets its own row, because a row joins all the chains that it names."""
    store.draft(row_type, fields)  # validate before the lock file is created
    with store.writing():
        db, drafts = store.db(), []
        for equal in versions.with_equals(db, stored, store.now()):
            payload = {"targets": [equal.id], "seen": chains.seen(db, [equal.id], local=equal.is_local), **fields}
            drafts.append(store.draft(row_type, payload, local=equal.is_local))
        store.append(*drafts)
    with Freshness.here(store.home, projects) as freshness:
        return freshness.mark(queries.by_ids(store.db(), [stored.id], store.now())[0]).note()


def _required(typed: str | Sequence[str]) -> list[str]:
    if not (ids := several(typed)):
        raise invalid("No note was named.", "Give at least one id.")
    return ids


def _distinct(notes: Iterable[StoredNote]) -> list[StoredNote]:
    return [*{stored.id: stored for stored in notes}.values()]


def _anchors_to_confirm(
    store: Store, projects: Projects, stored: StoredNote, paths: Sequence[str] | None
) -> Reanchored:
    """The note's anchors as they are now. Writes nothing, and refuses a note that cannot be confirmed."""
    short, collector = short_id(stored), EvidenceCollector(store, projects)
    if paths is None:
        found = reanchor(store, projects, stored)
    else:
        found = Reanchored(collector.fields(paths) if collector.is_in(stored.payload.get("project")) else {}, [], [])
    if found.gone:
        raise RefusedError(
            "anchor_gone",
            f"{short} is anchored to what is gone: {', '.join(map(str, found.gone))}.",
            f"Anchor it elsewhere with `amem confirm {short} --path FILE`, to nothing with --path '', "
            f"or run `amem forget {short}`.",
        )
    if not found.fields and (paths is not None or "hashes" in stored.evidence):
        raise RefusedError(
            "ineligible",
            f"The files of {short} are not in this folder's project.",
            f"Run this in a checkout of {stored.anchored_in or 'theirs'}.",
        )
    if _has_new_paths(stored, found.fields):
        NoteEditor(store, projects).check_revision(stored, found.fields)
    elif evidence := found.fields.get("evidence"):
        found.fields["evidence"] = collector.with_claims(evidence, wording(stored.payload))
        store.draft(rows.CONFIRM, ConfirmPayload(targets=[stored.id], evidence=found.fields["evidence"]))
    return found


def _has_new_paths(stored: StoredNote, fields: dict[str, Any]) -> bool:
    return "paths" in fields and set(fields["paths"]) != set(stored.payload.get("paths", ()))


def confirm(store: Store, projects: Projects, typed: str | Sequence[str], paths: Sequence[str] | None) -> list[Note]:
    """Confirm all of these notes or, if one is refused, none."""
    from amem.knowledge.notes.live_sources import source_of

    editor = NoteEditor(store, projects)
    named = _distinct(_unexpired(editor, each) for each in _required(typed))
    plan = [(stored, _anchors_to_confirm(store, projects, stored, paths)) for stored in named]
    confirmed = []
    for stored, (fields, _, remarks) in plan:
        if stored.status == "disputed":
            remarks.append(f"It stays disputed until `amem resolve {short_id(stored)}`.")
        if _has_new_paths(stored, fields):
            remarks.append("Its paths changed, so it has a new id. The old one leads to it.")
            confirmed.append(editor.revise(stored.id, fields))
        else:
            evidence = fields.get("evidence")
            editor.record_evidence_project(evidence, stored.payload["scope"])
            confirmed.append(_attach(store, projects, stored, rows.CONFIRM, {"evidence": evidence} if evidence else {}))
        if confirmed[-1].stale and (source := source_of(stored)):
            remarks.append(
                f"It follows {source}, and is not served while its words are missing there. "
                f"To keep it as your own, reword it: `amem note edit {short_id(stored)}`."
            )
        for remark in remarks:
            store.notify(f"{short_id(stored)}: {remark}" if len(plan) > 1 else remark)
    return confirmed


def dispute(store: Store, projects: Projects, typed: str, reason: str, *, allow_secret: bool) -> Note:
    fields = {"reason": write.reason(reason), **({"allow_secret": True} if allow_secret else {})}
    return _attach(store, projects, _unexpired(NoteEditor(store, projects), typed), rows.DISPUTE, fields)


DECAY_DAYS = 90
_TARGETS_PER_ROW = 1000
_HIDDEN = ("forgotten", "archived", "rejected")


def mark_notes(
    store: Store, row_type: RowType[MarkPayload], targets: Sequence[StoredNote], by: str = "", *, undone: bool = False
) -> None:
    """Forget, restore or archive these versions. Hold the write lock."""
    # A synced row must not name local notes, so a promoted chain needs a synced mark and a local one.
    for local in (False, True):
        wanted = [stored.id for stored in targets if stored.is_local == local]
        batches = [wanted[start : start + _TARGETS_PER_ROW] for start in range(0, len(wanted), _TARGETS_PER_ROW)]
        if batches:
            seen = chains.seen_in_batches(store.db(), batches, local=local)
            payloads = [MarkPayload(targets=ids, seen=each) for ids, each in zip(batches, seen, strict=True)]
            for payload in payloads if undone else ():
                payload["undone"] = True
            store.append(*(store.draft(row_type, payload, local=local, by=by) for payload in payloads))
    lessons = [s for s in targets if s.is_candidate and "learned" in s.payload and "origin" in s.payload]
    for space in sorted({lesson.space for lesson in lessons}) if row_type is rows.FORGET else ():
        marks.add(store, VETO, (lesson.payload["origin"] for lesson in lessons if lesson.space == space), space=space)


class StatusEditor(NoteAction):
    def _check_ids(self, typed: Sequence[str]) -> None:
        """Fail on a bad id before the lock file is created."""
        for each in _required(typed):
            versions.named(self._store.db(), each, self._now)

    def forget(self, typed: str | Sequence[str], *, whole_chain: bool) -> tuple[list[Note], list[Note]]:
        """Return the versions that were forgotten, and the earlier versions that became live as a result."""
        self._check_ids(typed := several(typed))
        with self._store.writing():
            db = self._store.db()
            named = [versions.named(db, each, self._now) for each in typed]
            # An old id stands for the live version, and its own text must not come back in its place.
            old = [stored.id for stored in named if stored.status in ("superseded", "accepted")]
            ids = {stored.id for stored in named} | chains.load(db, *old).descendants(*old)
            for stored in queries.by_ids(db, sorted(ids), self._now):
                if stored.status in CURRENT:
                    ids.update(equal.id for equal in versions.with_equals(db, stored, self._now))
            chain = chains.load(db, *ids)
            before = queries.by_ids(db, chain.versions, self._now)
            # Forgetting a disputed version takes back no edit, so only what another side rests on may stay.
            if disputed := [stored.id for stored in before if stored.id in ids and stored.status == "disputed"]:
                earlier = chain.ancestors(*disputed)
                others = {stored.id for stored in before if stored.status in CURRENT} - ids - earlier
                ids |= earlier - chain.ancestors(*others)
            wanted = [stored for stored in before if whole_chain or stored.id in ids]
            targets = [stored for stored in wanted if stored.status not in ("forgotten", "duplicate", *REVIEWED)]
            mark_notes(self._store, rows.FORGET, targets)
        superseded = [stored.id for stored in before if stored.status == "superseded"]
        released = [note for note in self._notes(superseded) if note.status in LIVE]
        return self._notes([stored.id for stored in targets]), released

    def _to_restore(self, typed: Sequence[str]) -> list[StoredNote]:
        """An old version's id leads to the text that the note had when it was forgotten, unless that is named too."""
        db = self._store.db()
        named = {stored.id: stored for stored in (versions.current(db, each, self._now) for each in typed)}
        forgotten = dict.fromkeys(stored.id for stored in named.values() if stored.status == "forgotten")
        for chain in chains.Loader(db).each(forgotten):
            old = [version for version in chain.versions if version in forgotten and chain.was_outdated(version)]
            descendants = chain.descendants(*old)
            later = queries.by_ids(db, [version for version in chain.versions if version in descendants], self._now)
            last = [each for each in later if each.status == "forgotten" and chain.is_last_forgotten(each.id)]
            if last and not any(each.status in CURRENT or (each.id in named and each in last) for each in later):
                named.update(dict.fromkeys(old, last[-1]))
                self._store.notify(f"That is an old version, so the note's latest, {short_id(last[-1])}, is restored.")
        return _distinct(named.values())

    def restore(self, typed: str | Sequence[str]) -> list[Note]:
        self._check_ids(typed := several(typed))
        with self._store.writing():
            named = self._to_restore(typed)
            if expired := next((short_id(stored) for stored in named if stored.status == "expired"), None):
                raise ineligible(f"{expired} has expired.", f"Keep it with `amem promote {expired}`.")
            hidden = [stored for stored in named if stored.status in _HIDDEN]
            mark_notes(self._store, rows.RESTORE, hidden)
            if shown := [stored for stored in named if stored.status not in _HIDDEN]:
                which = some_named([(stored.id, stored.payload["text"]) for stored in shown])
                state = f"is {shown[0].status}" if len(shown) == 1 else "were not hidden"
                self._store.notify(f"{which} {state}: there was nothing to restore.")
        return [self._notes([stored.id])[0] for stored in named]

    def resolve(self, typed: str) -> Note:
        versions.named(self._store.db(), typed, self._now)
        with self._store.writing():
            db = self._store.db()
            kept = versions.named(db, typed, self._now)
            if kept.status != "disputed":
                raise RefusedError(
                    "not_disputed",
                    f"{short_id(kept)} is {kept.status}, not disputed.",
                    "`amem list --status disputed` shows the notes to choose between.",
                )
            chain = chains.load(db, kept.id)
            # `amem dispute` marks equals too, and those outside this chain are no rivals.
            keep = [kept.id, *(e.id for e in versions.with_equals(db, kept, self._now) if e.id not in chain.versions)]
            lineage = {kept.id, *chain.ancestors(kept.id)}
            # Forget whole branches: forgetting only their tips would bring back the versions before them.
            rivals = chain.descendants(*lineage) - lineage
            dropped = sorted(rival for rival in rivals if chain.status[rival] != "forgotten")
            seen = chains.seen(db, [*keep, *dropped], local=kept.is_local)
            payload = ResolvePayload(keep=keep, targets=dropped, seen=seen)
            self._store.append(self._store.draft(rows.RESOLVE, payload, local=kept.is_local))
        return self._notes([kept.id])[0]

    def decay(self, ids: Sequence[str], scope: Where, *, apply: bool) -> list[Note]:
        if not (apply and self._decayed(ids, scope)):
            return [stored.note() for stored in self._decayed(ids, scope)]
        with self._store.writing():
            due = self._decayed(ids, scope)
            mark_notes(self._store, rows.ARCHIVE, due, by=AUTOMATIC)
        return self._notes([stored.id for stored in due])

    def _decayed(self, ids: Sequence[str], scope: Where) -> list[StoredNote]:
        db, cutoff = self._store.db(), self._now - DECAY_DAYS * times.DAY
        if not ids:
            old = "n.status = 'active' AND n.kind != 'preference' AND n.expires IS NULL AND n.at <= ?"
            return queries.select(db, scope.also(old, cutoff), self._now)
        named = {stored.id: stored for stored in (versions.current(db, typed, self._now) for typed in ids)}
        for stored in named.values():
            if stored.payload["kind"] == "preference":
                raise ineligible(
                    f"{short_id(stored)} is a preference, and preferences never decay.",
                    f"To drop it, run `amem forget {short_id(stored)}`.",
                )
            if stored.status not in ("active", "archived") or stored.touched > cutoff:
                raise ineligible(
                    f"{short_id(stored)} is not an active note that went untouched for {DECAY_DAYS} days.",
                    "`amem decay` lists those that are; `amem forget` drops any note.",
                )
        return [stored for stored in named.values() if stored.status == "active"]
