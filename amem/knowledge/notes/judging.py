"""Saying that a note still holds, or that it does not."""

from collections.abc import Sequence
from typing import Any

from amem.errors import RefusedError
from amem.knowledge.notes import chains, compose, queries, rows, versions
from amem.knowledge.notes.changes import Changes
from amem.knowledge.notes.freshness import Freshness
from amem.knowledge.notes.model import SHORT_ID, Stored
from amem.knowledge.notes.note import Note
from amem.knowledge.notes.reanchoring import reanchor
from amem.knowledge.projects.service import Projects
from amem.storage.store import Store


def _standing(changes: Changes, typed: str) -> Stored:
    stored = changes.editable(typed)
    if stored.status == "expired":
        short = stored.id[:SHORT_ID]
        raise RefusedError("ineligible", f"{short} has expired.", f"Keep it with `amem promote {short}`.")
    return stored


def _attach(store: Store, projects: Projects, stored: Stored, row_type: Any, fields: dict[str, Any]) -> Note:
    """Marks the note and its equals, each by a row of its own, since a row joins the chains that it names."""
    store.draft(row_type, fields)  # a refusal must come before the lock is made
    with store.writing():
        db, drafts = store.db(), []
        for equal in versions.with_equals(db, stored, store.now()):
            payload = {"targets": [equal.id], "seen": chains.seen(db, [equal.id], local=equal.is_local), **fields}
            drafts.append(store.draft(row_type, payload, local=equal.is_local))
        store.append(*drafts)
    with Freshness.here(store.home, projects) as freshness:
        return freshness.mark(queries.by_ids(store.db(), [stored.id], store.now())[0]).note()


def _anchored_anew(store: Store, projects: Projects, stored: Stored) -> dict[str, Any]:
    short = stored.id[:SHORT_ID]
    fields, gone, remarks = reanchor(store, projects, stored)
    if gone:
        raise RefusedError(
            "anchor_gone",
            f"{short} is anchored to what is gone: {', '.join(map(str, gone))}.",
            f"Anchor it elsewhere with `amem confirm {short} --path FILE`, to nothing with --path '', "
            f"or run `amem forget {short}`.",
        )
    for remark in remarks:
        store.notify(remark)
    return fields


def confirm(store: Store, projects: Projects, typed: str, paths: Sequence[str] | None) -> Note:
    changes = Changes(store, projects)
    stored = _standing(changes, typed)
    short, old_paths = stored.id[:SHORT_ID], stored.payload.get("paths", [])
    if paths is None:
        fields = _anchored_anew(store, projects, stored)
    else:
        fields = changes.witness.fields(paths) if changes.witness.is_in(stored.payload.get("project")) else {}
    if not fields and (paths is not None or "hashes" in stored.evidence):
        raise RefusedError(
            "ineligible",
            f"The files of {short} are not in this folder's project.",
            f"Run this in a checkout of {stored.anchored_in or 'theirs'}.",
        )
    if stored.status == "disputed":
        store.notify(f"It stays disputed until `amem resolve {short}`.")
    if set(fields.get("paths", old_paths)) != set(old_paths):
        store.notify("Its paths changed, so it has a new id. The old one leads to it.")
        return changes.revise(stored.id, fields)
    evidence = fields.get("evidence")
    changes.name_checkout(evidence, stored.payload["scope"])
    return _attach(store, projects, stored, rows.CONFIRM, {"evidence": evidence} if evidence else {})


def dispute(store: Store, projects: Projects, typed: str, reason: str, *, allow_secret: bool) -> Note:
    fields = {"reason": compose.reason(reason), **({"allow_secret": True} if allow_secret else {})}
    return _attach(store, projects, _standing(Changes(store, projects), typed), rows.DISPUTE, fields)
