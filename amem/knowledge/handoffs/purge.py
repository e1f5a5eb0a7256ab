"""What purging a handoff erases."""

from amem.base.privacy.display import SHORT_ID, count
from amem.knowledge.handoffs import queries, recaps
from amem.knowledge.handoffs.tables import HANDOFF
from amem.storage.purge import Purge, PurgeRule
from amem.storage.store import Store


def _find_recap(store: Store, typed: str) -> Purge | None:
    """A recap is no row, but recording a purge of its id voids the recaps and keeps them from being made again."""
    ids = {recap_id for recap_id in recaps.all_ids(store.home) if len(typed) >= SHORT_ID and recap_id.startswith(typed)}
    return (
        Purge(ids, "every recap on all your machines", "To only hide it, use `amem handoff --clear`.") if ids else None
    )


def _find(store: Store, typed: str) -> Purge | None:
    if not (texts := queries.to_purge(store.db(), typed)):
        return _find_recap(store, typed)
    return Purge(
        set(texts),
        f"{count(len(texts), 'version')} of the handoff on all your machines",
        "To only hide it, use `amem handoff --clear`.",
        [text for text in texts.values() if text],
    )


RULE = PurgeRule((HANDOFF,), _find)
