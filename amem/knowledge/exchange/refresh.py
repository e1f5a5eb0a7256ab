"""Reading imported instruction files again once they have changed. Until then, this costs a few `stat` calls."""

from __future__ import annotations

from typing import TYPE_CHECKING

from amem.errors import AmemError
from amem.knowledge.notes import origins

if TYPE_CHECKING:
    from collections.abc import Sequence

    from amem.base.git.repository import Repository
    from amem.knowledge.projects.service import Projects
    from amem.storage.store import Store


class _Survey:
    """The followed files as they are now in one checkout, and as the last refresh found them."""

    def __init__(self, store: Store, repository: Repository | None, keys: Sequence[str]) -> None:
        from amem.knowledge.instructions.checkout import CheckoutFiles

        self._store = store
        self.checkout = checkout = CheckoutFiles(store.home, repository, keys, store.env)
        self.followed = origins.followed(store.db(), keys)
        checkout.survey((each.source, each.is_shared) for each in self.followed)
        watched = checkout.reader.watched
        self._files = {path: now for path, now in watched.items() if now and path != store.home.imported}
        self._key = f"refresh {checkout.root}"
        last = checkout.reader.cached(self._key)
        self.saw_change = last.get("files", self._files) != self._files
        self.is_due = self.saw_change or last.get("sources") != _revisions(self.followed)

    def mark_done(self) -> None:
        followed = origins.followed(self._store.db(), self.checkout.project_keys)
        self.checkout.reader.save(self._key, {"files": self._files, "sources": _revisions(followed)})


def _revisions(followed: list[origins.Followed]) -> list[str]:
    """These change when a note is replaced, perhaps from a checkout whose file differs from this one's."""
    return [f"{each.source} {each.is_shared} {each.revised}" for each in followed]


def is_due(store: Store, repository: Repository | None, keys: Sequence[str]) -> bool:
    return origins.any_from_live_sources(store.db(), keys) and _Survey(store, repository, keys).is_due


def refresh(store: Store, projects: Projects) -> bool:
    """Returns whether it wrote. Where the home is busy or cannot be written, a later call tries again."""
    try:
        return store.operate(lambda: _refresh(store, projects))
    except (AmemError, OSError):
        return False


def _refresh(store: Store, projects: Projects) -> bool:
    keys = projects.keys_here()
    if not origins.any_from_live_sources(store.db(), keys) or projects.is_off():
        return False
    if not (survey := _Survey(store, projects.repository, keys)).is_due:
        return False
    from amem.knowledge.exchange.reread import reread

    wrote = reread(store, projects, survey.checkout, survey.followed, saw_change=survey.saw_change)
    survey.mark_done()
    return wrote
