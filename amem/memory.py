"""The public API: a home, seen from a working folder."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Self

from amem.base import actor as actors
from amem.base import jobs
from amem.base.home import Home
from amem.base.settings import SYNC_AUTO, SYNC_REMOTE
from amem.catalog import CATALOG
from amem.errors import AmemError, NotFoundError
from amem.knowledge.projects.service import Projects
from amem.storage.store import Change, Store

if TYPE_CHECKING:
    from amem.admin.config import Config, Formats
    from amem.admin.hosts.service import Hosts
    from amem.admin.service import Upkeep
    from amem.admin.status import Status
    from amem.attention.delivery.service import Delivery
    from amem.attention.executor.service import Executor
    from amem.attention.focus.service import Focus
    from amem.attention.routing.attention import Attention
    from amem.attention.routing.policy.service import RoutingPolicy
    from amem.attention.routing.service import Routing
    from amem.attention.sources.service import Sources
    from amem.knowledge.exchange.service import Exchange
    from amem.knowledge.history.model import Turn
    from amem.knowledge.history.service import History
    from amem.knowledge.notes.explain import NoteWithChain
    from amem.knowledge.notes.service import Notes
    from amem.knowledge.workspace.service import Workspace
    from amem.recall.brief.notices import Notices
    from amem.recall.service import Recall
    from amem.sync.service import Sync
    from amem.work.decisions.autonomy import Autonomy
    from amem.work.decisions.model import Checkpoint
    from amem.work.decisions.service import Decisions
    from amem.work.review.service import Review
    from amem.work.tasks.service import Tasks


class Memory:
    """One attribute for each capability, imported on first use.

    It may stay open for long: every call sees what other processes have written. Use one for each thread.
    """

    def __init__(self, store: Store, cwd: str) -> None:
        self._store = store
        self.projects = Projects(store, cwd)
        store.after_change = self._after_change

    @classmethod
    def open(
        cls,
        home: str | os.PathLike[str] | None = None,
        cwd: str | os.PathLike[str] | None = None,
        *,
        env: Mapping[str, str] | None = None,
        clock: Callable[[], float] = time.time,
        actor: str | None = None,
        notify: Callable[[str], None] = lambda _: None,
        max_backlog: int | None = None,
    ) -> Self:
        """Opening makes nothing: the first write makes the home.

        `actor` is who rows are attributed to, by default the agent that `env` names or else the person.
        `notify` is told what a person would want to know about a call that succeeded. With `max_backlog`,
        a call that would first have to index more bytes than that fails with code `indexing`.
        """
        env = os.environ if env is None else env
        store = Store(
            Home.locate(env) if home is None else Home(os.fspath(home)),
            CATALOG,
            env=env,
            clock=clock,
            actor=actor or actors.from_environment(env, at_terminal=False),
            notify=notify,
            max_backlog=max_backlog,
        )
        store.operate(lambda: None)  # a home above this version is refused at once
        return cls(store, _working_folder(cwd))

    def without_upkeep(self) -> Self:
        """For a scratch home: writes then refresh no brief and start no background work."""
        self._store.after_change = lambda _: None
        return self

    def prepare(self) -> None:
        """Make the home now, which otherwise the first write does."""
        self._store.operate(self._store.start_home)

    def request_upkeep(self) -> None:
        """Start a sync in the background, and the sweep if it is due, as the start of a session does."""
        self._store.operate(lambda: self._store.changed(synced=True, briefs=False))

    def close(self) -> None:
        self._store.index.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def home(self) -> str:
        return self._store.home.root

    @cached_property
    def notes(self) -> Notes:
        from amem.knowledge.notes.service import Notes

        return Notes(self._store, self.projects, lambda typed: self.decisions.full_id(typed))

    @cached_property
    def recall(self) -> Recall:
        from amem.recall.service import Recall

        return Recall(self._store, self.projects, self._notices)

    @cached_property
    def review(self) -> Review:
        from amem.work.review.service import Review

        return Review(self._store, self.projects)

    @cached_property
    def decisions(self) -> Decisions:
        from amem.work.decisions.service import Decisions

        return Decisions(self._store, self.projects, self._request_sync, self._announce)

    @cached_property
    def autonomy(self) -> Autonomy:
        from amem.work.decisions.autonomy import Autonomy

        return Autonomy(self._store, self.projects)

    @cached_property
    def policy(self) -> RoutingPolicy:
        from amem.attention.routing.policy.service import RoutingPolicy

        return RoutingPolicy(self._store, self.projects, self.notes, lambda: self.attention.learned())

    @cached_property
    def routing(self) -> Routing:
        from amem.attention.routing.service import Routing

        return Routing(self._store, self.projects, lambda: self.delivery)

    @cached_property
    def attention(self) -> Attention:
        from amem.attention.routing.attention import Attention

        return Attention(self._store, self.projects, self.decisions, lambda topic: self.policy.mute(topic))

    @cached_property
    def delivery(self) -> Delivery:
        from amem.attention.delivery.service import Delivery

        return Delivery(self._store)

    @cached_property
    def sources(self) -> Sources:
        from amem.attention.routing.service import Routing
        from amem.attention.sources.service import Sources

        nowhere = Projects(self._store, self.home)
        nowhere.visit(None)  # news has nothing to do with the folder that it is polled from
        return Sources(self._store, Routing(self._store, nowhere, lambda: self.delivery))

    @cached_property
    def executor(self) -> Executor:
        from amem.attention.executor.service import Executor

        return Executor(self._store, self.projects, self.tasks, self.delivery)

    @cached_property
    def focus(self) -> Focus:
        from amem.attention.focus.service import Focus

        return Focus(self._store, self.notes, self.delivery)

    @cached_property
    def history(self) -> History:
        from amem.knowledge.history.service import History

        return History(self._store, self.projects)

    @cached_property
    def tasks(self) -> Tasks:
        from amem.work.tasks.service import Tasks

        return Tasks(self._store, self.projects, lambda typed: self.decisions.full_id(typed))

    @cached_property
    def sync(self) -> Sync:
        from amem.sync.service import Sync

        return Sync(self._store, self.projects.cwd)

    @cached_property
    def exchange(self) -> Exchange:
        from amem.knowledge.exchange.service import Exchange

        return Exchange(self._store, self.projects)

    @cached_property
    def hosts(self) -> Hosts:
        from amem.admin.hosts.service import Hosts

        return Hosts(self._store, self.projects)

    @cached_property
    def workspace(self) -> Workspace:
        from amem.knowledge.workspace.service import Workspace

        return Workspace(self._store, self.projects, self.notes)

    @cached_property
    def config(self) -> Config:
        from amem.admin.config import Config

        return Config(self._store)

    @cached_property
    def formats(self) -> Formats:
        from amem.admin.config import Formats

        return Formats(self._store)

    @cached_property
    def upkeep(self) -> Upkeep:
        from amem.admin.service import Upkeep

        return Upkeep(self._store, self.projects, self.sync, self._status, lambda: self.recall.embed())

    def look_up(self, id: str) -> NoteWithChain | Turn | Checkpoint:
        """The checkpoint or the note with this id, or else the captured turn."""
        from amem.attention.routing.vocabulary import is_event_id
        from amem.work.decisions.vocabulary import is_checkpoint_id

        if is_event_id(id):
            raise NotFoundError("not_found", "That is the id of an event.", "`amem why ID` shows how it was routed.")
        if is_checkpoint_id(id):
            return self.decisions.get(id)
        try:
            return self.notes.get(id)
        except NotFoundError as no_note:
            if no_note.code != "not_found":
                raise
            try:
                return self.history.get(id)
            except NotFoundError:
                raise no_note from None

    def _status(self) -> Status:
        from amem.admin.status import gather

        return gather(
            self._store, self.projects, self.sync, self.routing, self.delivery, self.sources, self.hosts, self.tasks
        )

    def _notices(self) -> Notices:
        from amem.recall.brief.notices import Notices

        store = self._store
        if not (url := store.settings[SYNC_REMOTE]):
            return Notices()
        from amem.sync import state

        line, until = state.trouble(store.home, state.load(store.home, url), store.now())
        return Notices([line] if line else [], until)

    def _announce(self, waiting: Checkpoint) -> None:
        """A waiting question is an event too. It is stored by now, so failing to route it must not fail the ask."""
        try:
            self.routing.push(waiting.question, topic="amem.ask", urgency="high", key=waiting.id, question=waiting.id)
        except AmemError as error:
            self._store.notify(f"The question waits, but could not be routed: {error}")

    def _request_sync(self) -> None:
        store = self._store
        if jobs.auto_sync_allowed(store.env) and store.settings[SYNC_REMOTE] and store.settings[SYNC_AUTO]:
            jobs.request(store.home, store.env, "sync")

    def _after_change(self, change: Change) -> None:
        store = self._store
        with ExitStack() as later:  # last first, and each whatever became of the others
            if change.outgoing:
                later.callback(self.delivery.courier.send_now)
            if store.home.is_sweep_due():
                later.callback(jobs.request, store.home, store.env, "sweep")
            if change.synced:
                later.callback(self._request_sync)
            if change.briefs:
                self.recall.refresh(everywhere=change.everywhere)


def _working_folder(cwd: str | os.PathLike[str] | None) -> str:
    try:
        return os.path.realpath(os.getcwd() if cwd is None else cwd)
    except FileNotFoundError:  # the shell is in a folder that was deleted
        return os.path.abspath(os.sep)
