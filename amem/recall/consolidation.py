"""Folding each group of near-duplicates into one note."""

import sqlite3
from dataclasses import dataclass
from typing import Any

from amem.base.privacy.display import named
from amem.errors import InputError, RefusedError
from amem.knowledge.notes import near_duplicates, queries, rows, versions, write
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.queries import SHARED, NoteWhere
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.projects import links
from amem.storage.store import Draft, Store


@dataclass
class Duplicates:
    # The newest. Once applied, the version of it that stands for the whole group.
    keep: Note
    folded: list[Note]


def _hashed_in(stored: StoredNote) -> str | None:
    """The project whose files a shared note is anchored to. It can have only one."""
    return stored.evidence.get("project") if stored.evidence.get("hashes") else None


def _groups(db: sqlite3.Connection, scope: NoteWhere, now: float) -> list[list[StoredNote]]:
    """Newest first. One pass: near-duplicates have the same key, so no pair is compared."""
    standing = links.in_force(db)
    seqs: dict[int, list[int]] = {}
    for stored in queries.newest(db, scope.without_preferences(), now):
        payload = stored.payload
        project = min(links.family(standing, payload.get("project", SHARED)))
        # A note has one kind, ref and cause, so folding across them would lose the others.
        single = [payload.get(field) for field in ("tier", "kind", "ref", "because")]
        key = (project, single, _hashed_in(stored), near_duplicates.normal_form(payload))
        seqs.setdefault(rows.number(ascii(key)), []).append(stored.seq)
    groups = ([queries.at_seq(db, seq, now) for seq in group] for group in seqs.values() if len(group) > 1)
    # Equals are shown as one already.
    return [group for group in groups if len({stored.key for stored in group}) > 1]


def _merged(store: Store, group: list[StoredNote]) -> Draft:
    """One row, which depends on the group alone: two machines that both write it have no dispute."""
    newest = group[0]
    fields: dict[str, Any] = {f: v for f, v in newest.payload.items() if f not in rows.VERSION_FIELDS}
    for field in ("paths", "tags"):
        fields[field] = [*dict.fromkeys(value for stored in group for value in stored.payload.get(field, ()))]
    # Hashes are handed on and not taken anew, so that what was stale stays so. For one place, the newest holds.
    anchors = [anchor for stored in reversed(group) for anchor in stored.evidence.get("hashes", ())]
    hashes = [*{(anchor["path"], anchor.get("start"), anchor.get("end")): anchor for anchor in anchors}.values()]
    fields["evidence"] = {**newest.evidence, "hashes": hashes} if hashes else newest.evidence
    fields["allow_secret"] = any(stored.payload.get("allow_secret") for stored in group)
    fields["reviewed"] = newest.payload.get("reviewed")
    payload = write.build_payload(fields)
    versions.link(store.db(), payload, group)
    # Folding confirms nothing, so the note keeps its age and its author.
    return store.draft(rows.NOTE, payload, local=newest.is_local, at=newest.touched, by=newest.row["by"])


def _plan(store: Store, scope: NoteWhere) -> list[tuple[list[StoredNote], Draft]]:
    plan = []
    for group in _groups(store.db(), scope, store.now()):
        try:
            plan.append((group, _merged(store, group)))
        except (InputError, RefusedError) as problem:
            first = named(group[0].id, group[0].payload["text"])
            store.notify(f"{first} and its near-duplicates cannot be folded. {problem.message}")
    return plan


def run(store: Store, scope: NoteWhere, *, apply: bool) -> list[Duplicates]:
    plan = _plan(store, scope)
    if apply and plan:
        with store.writing():
            # The pass over all notes is too long to hold the lock for, so a group that has changed since is left.
            db, now = store.db(), store.now()
            fresh = (queries.by_ids(db, [stored.id for stored in group], now) for group, _ in plan)
            groups = [g for g in fresh if len(g) > 1 and all(stored.status == "active" for stored in g)]
            ids = store.append(*(_merged(store, group) for group in groups))
        db = store.db()
        return [
            Duplicates(kept.note(), [s.note() for s in queries.by_ids(db, [old.id for old in group[1:]], now)])
            for group, new_id in zip(groups, ids, strict=True)
            for kept in queries.by_ids(db, [new_id], now)
        ]
    return [Duplicates(group[0].note(), [stored.note() for stored in group[1:]]) for group, _ in plan]
