"""What runs after every operation that changed the home: refreshing briefs, and requesting background work."""

from __future__ import annotations

from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from amem.base import jobs
from amem.knowledge.projects.service import Projects
from amem.storage.store import Change, Store
from amem.sync import auto

if TYPE_CHECKING:
    from amem.attention.delivery.service import Delivery


class AfterWrite:
    def __init__(self, store: Store, projects: Projects) -> None:
        self._store = store
        self._projects = projects

    @cached_property
    def delivery(self) -> Delivery:
        """The open home's one Delivery. It is shared, since it remembers messages that it sent but could not record."""
        from amem.attention.delivery.service import Delivery

        return Delivery(self._store)

    def __call__(self, change: Change) -> None:
        store = self._store
        with ExitStack() as later:  # callbacks run in reverse order, each even if another raised
            if change.outgoing:
                later.callback(self.delivery.sender.send_now)
            if store.home.is_sweep_due():
                later.callback(jobs.request, store.home, store.env, "sweep")
            if change.synced:
                later.callback(
                    lambda: auto.request(store.home, store.env, is_on=auto.is_on(store.home, store.settings))
                )
            if change.briefs:
                from amem.recall.service import Recall

                Recall(store, self._projects).refresh(everywhere=change.everywhere)
