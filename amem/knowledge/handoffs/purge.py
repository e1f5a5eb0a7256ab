"""What purging a handoff erases."""

from amem.base.privacy.display import count
from amem.knowledge.handoffs import queries
from amem.knowledge.handoffs.tables import HANDOFF
from amem.storage.purge import Purge, PurgeRule
from amem.storage.store import Store


def _find(store: Store, typed: str) -> Purge | None:
    if not (texts := queries.to_purge(store.db(), typed)):
        return None
    return Purge(
        set(texts),
        f"{count(len(texts), 'version')} of the handoff on all your machines",
        "To only hide it, use `amem handoff --clear`.",
        [text for text in texts.values() if text],
    )


RULE = PurgeRule((HANDOFF,), _find)
