"""Archiving the learned notes that nobody had a use for, so that the user need not weed them."""

from amem.base import times
from amem.base.actor import AUTOMATIC
from amem.knowledge.learned import marks, used
from amem.knowledge.learned.tables import USED
from amem.knowledge.notes import rows
from amem.knowledge.notes.set_status import mark_notes
from amem.knowledge.notes.stored import StoredNote
from amem.learning.ledger import Ledger, learned_at
from amem.storage.store import Store

FADE_DAYS = 60


def mark_used(store: Store, notes: list[StoredNote], by: str = AUTOMATIC) -> None:
    """The row syncs, since the sweep of any machine may archive a note. It must then name no local one."""
    for local in (False, True):
        marks.add(store, USED, (stored.id for stored in notes if stored.is_local == local), local=local, by=by)


def settle_uses(store: Store) -> None:
    """Write the rows for what `used.record` has noted. A note that had archived itself comes back."""
    if not (ids := used.recorded(store.home)):
        return
    with store.writing():
        db, prefixes = store.db(), tuple(ids)
        standing = Ledger(db, store.now()).notes(("active", "disputed", "unreviewed", "archived"))
        fresh = [each for each in standing if each.id.startswith(prefixes) and not marks.has(db, USED, each.id)]
        mark_notes(store, rows.RESTORE, [each for each in fresh if each.status == "archived"], by=AUTOMATIC)
        mark_used(store, fresh)
    used.clear(store.home, ids)


def _unused(store: Store, as_of: float) -> list[StoredNote]:
    db, now = store.db(), store.now()
    ledger, wanted = Ledger(db, now), marks.subjects(db, USED)
    return [
        stored
        for stored in ledger.notes(("active", "unreviewed"))
        if max(learned_at(stored), stored.touched) <= as_of - FADE_DAYS * times.DAY
        and stored.row["by"] == AUTOMATIC
        and stored.payload["kind"] != "preference"
        and not (ledger.is_kept(stored) or stored.confirmation or stored.id in wanted)
        # Archiving a correction would lose the note that it replaced too, or bring back what was wrong.
        and not ("supersedes" in stored.payload or "would_supersede" in stored.payload)
    ]


def bring_back(store: Store, ids: set[str]) -> None:
    if ids:
        with store.writing():
            archived = Ledger(store.db(), store.now()).notes(("archived",))
            mark_notes(store, rows.RESTORE, [stored for stored in archived if stored.id in ids], by=AUTOMATIC)


def archive_unused(store: Store, as_of: float) -> list[str]:
    settle_uses(store)
    if not _unused(store, as_of):
        return []
    with store.writing():
        mark_notes(store, rows.ARCHIVE, due := _unused(store, as_of), by=AUTOMATIC)
    return [stored.id for stored in due]
