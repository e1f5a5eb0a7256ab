"""Reading imported instruction files again once they have changed. Until then, this costs a few `stat` calls."""

from __future__ import annotations

from typing import TYPE_CHECKING

from amem.knowledge.instructions.checkout import CheckoutFiles
from amem.knowledge.notes import origins

if TYPE_CHECKING:
    from amem.knowledge.projects.service import Projects
    from amem.storage.store import Store


def refresh(store: Store, projects: Projects) -> bool:
    """Returns whether it wrote."""
    keys = projects.keys_here()
    if not (followed := origins.followed(store.db(), keys)) or projects.is_off():
        return False
    checkout = CheckoutFiles(store.home, projects.repository, keys, store.env)
    checkout.survey((each.source, each.is_shared) for each in followed)
    signatures = {path: now for path, now in checkout.reader.watched.items() if now and path != store.home.imported}
    key = f"refresh {checkout.root}"
    last = checkout.reader.cached(key)
    if (last.get("files"), last.get("sources")) == (signatures, _revisions(followed)):
        return False
    from amem.knowledge.exchange.reread import reread

    wrote = reread(store, projects, checkout, followed, saw_change=last.get("files", signatures) != signatures)
    checkout.reader.save(key, {"files": signatures, "sources": _revisions(origins.followed(store.db(), keys))})
    return wrote


def _revisions(followed: list[origins.Followed]) -> list[str]:
    """These change when a note is replaced, perhaps from a checkout whose file differs from this one's."""
    return [f"{each.source} {each.is_shared} {each.revised}" for each in followed]
