"""`amem purge`: finding what an id names, asking the user, and erasing it. See amem.storage.purge."""

import os
from dataclasses import dataclass

from amem.base import files
from amem.base.actor import require_person
from amem.base.privacy.display import SHORT_ID
from amem.errors import NotFoundError, RefusedError
from amem.storage import purge, trash
from amem.storage.index.query import id_range
from amem.storage.purge import Purge, PurgeRule
from amem.storage.store import Store
from amem.sync import auto
from amem.sync.service import Sync

OUT_OF_REACH = (
    "Out of reach: backups, exports, what agents were already shown, and objects that the remote's host keeps "
    "after no ref leads to them. If it was a credential, rotate it."
)


@dataclass
class PurgeReport:
    # The id of every row that was erased.
    purged: list[str]
    # Whether the remote and other machines have yet to receive the purge.
    needs_sync: bool
    out_of_reach: str = OUT_OF_REACH


def _rule_for_prefix(store: Store, typed: str) -> PurgeRule | None:
    """The purge rule whose id prefix `typed` starts with, if any."""
    rules = store.catalog.purge_rules()
    return next((rule for rule in rules if rule.prefix and typed.lower().startswith(rule.prefix.lower())), None)


def _already_purged(store: Store, typed: str) -> list[str]:
    owner = _rule_for_prefix(store, typed)
    start, _ = id_range(typed, owner.prefix if owner else "")
    matches = [row_id for row_id in purge.purged_ids(store.db()) if len(start) >= SHORT_ID and row_id.startswith(start)]
    return matches if len(matches) == 1 else []


def _restore_if_swept(store: Store, typed: str, *, confirmed: bool) -> None:
    """Bring a swept row back from the trash, so that it is purged as any other is, with its copies."""
    owner = _rule_for_prefix(store, typed)
    start, end = id_range(typed, owner.prefix if owner else "")
    is_indexed = "SELECT 1 FROM rows WHERE id >= ? AND id < ?"
    if len(start) < SHORT_ID or store.db().execute(is_indexed, (start, end)).fetchone():
        return
    if trash.holds(store.home, start):
        if not confirmed:
            message = "This erases a row that has expired and lies in the trash, and cannot be undone."
            raise RefusedError("confirmation_required", message, "Confirm with --yes.")
        trash.restore(store)


def _plan(store: Store, typed: str) -> list[Purge]:
    """What to purge: first the thing that `typed` names, then any copies of it."""
    rules, owner = store.catalog.purge_rules(), _rule_for_prefix(store, typed)
    found = [each for rule in ([owner] if owner else rules) if (each := rule.find(store, typed))]
    if not found:
        hint = "Find it with `amem search` or `amem list --status all`. If it is from another machine, `amem sync`."
        raise NotFoundError("not_found", f"Nothing that can be purged has an id that starts with {typed[:40]!r}.", hint)
    if len(found) > 1:
        raise NotFoundError("ambiguous_id", f"{typed!r} starts several ids.", "Type more of it.")
    for rule in rules:
        if rule.copies and (copies := rule.copies(store.db(), found[0])):
            found.append(copies)
    return found


def finish(store: Store, sync: Sync) -> None:
    """Complete whatever purge is under way here, sync.git included."""
    with sync.lock():
        purge.finish(store)
        for space in store.home.spaces():
            if os.path.exists(space.purge_unsynced):
                files.remove_tree(space.sync_git)


def run(store: Store, sync: Sync, typed: str, *, confirmed: bool) -> PurgeReport:
    require_person(store.actor, "purge a note")
    typed = typed.strip().strip("[]")
    _restore_if_swept(store, typed, confirmed=confirmed)
    try:
        plan = _plan(store, typed)  # before the lock, since an id that names nothing must not create a home
    except NotFoundError:
        if not (purged := _already_purged(store, typed)):
            raise
    else:
        if not confirmed:
            erased = " and ".join(each.what for each in plan)
            hint = f"Confirm with --yes. {plan[0].instead}".strip()
            raise RefusedError("confirmation_required", f"This erases {erased}, and cannot be undone.", hint)
        with store.writing():
            plan = _plan(store, typed)
            if purged := sorted({row_id for each in plan for row_id in each.rows}):
                plan[0].prepare()
                purge.begin(store, purged)
    finish(store, sync)
    return PurgeReport(purged, needs_sync=bool(auto.remotes(store.home, store.settings)))
