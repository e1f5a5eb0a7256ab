"""The public API: a home, seen from a working folder."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Self

from amem.admin.after_write import AfterWrite
from amem.base import actor as actors
from amem.base.home import Home
from amem.catalog import CATALOG
from amem.knowledge.projects.service import Projects
from amem.storage.store import Store

if TYPE_CHECKING:
    from amem.admin.config import Config, Formats
    from amem.admin.hosts.service import Hosts
    from amem.admin.joining import Machine
    from amem.admin.overview import Inbox
    from amem.admin.service import Upkeep
    from amem.admin.spaces.service import Spaces
    from amem.attention.delivery.service import Delivery
    from amem.attention.executor.service import Executor
    from amem.attention.focus.service import Focus
    from amem.attention.routing.attention import Attention
    from amem.attention.routing.policy.service import RoutingPolicy
    from amem.attention.routing.service import Routing
    from amem.attention.sources.service import Sources
    from amem.base.llm.client import Endpoint
    from amem.knowledge.commits.service import Commits
    from amem.knowledge.exchange.service import Exchange
    from amem.knowledge.exchange.work import Work
    from amem.knowledge.history.model import Turn
    from amem.knowledge.history.service import History
    from amem.knowledge.notes.explain import NoteWithChain
    from amem.knowledge.notes.service import Notes
    from amem.knowledge.workspace.service import Workspace
    from amem.learning.service import Learning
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
        store.project_here, store.names_of_project = self.projects.key_here, self.projects.names_of
        store.after_change = self._after_write = AfterWrite(store, self.projects)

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

        `actor` is who rows are attributed to, by default the agent that `env` names or else the user.
        `notify` is told what a user would want to know about a call that succeeded. With `max_backlog`,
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
        store.operate(lambda: None)  # a home that needs a newer amem is refused at once
        return cls(store, _working_folder(cwd))

    def without_upkeep(self) -> Self:
        """For a scratch home: writes then refresh no brief and start no background work."""
        self._store.after_change = lambda _: None
        return self

    def for_one_command(self) -> Self:
        """For a few calls in quick succession. Only the first notices another program's edit of a full segment."""
        self._store.index.is_for_one_command = True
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

        return Notes(self._store, self.projects, lambda: self.sync.machine_names())

    @cached_property
    def recall(self) -> Recall:
        from amem.recall.service import Recall

        return Recall(self._store, self.projects)

    @cached_property
    def review(self) -> Review:
        from amem.work.review.service import Review

        return Review(self._store, self.projects)

    @cached_property
    def decisions(self) -> Decisions:
        from amem.attention.routing.questions import RoutedDecisions

        return RoutedDecisions(self._store, self.projects)

    @cached_property
    def autonomy(self) -> Autonomy:
        from amem.work.decisions.autonomy import Autonomy

        return Autonomy(self._store, self.projects)

    @cached_property
    def policy(self) -> RoutingPolicy:
        from amem.attention.routing.policy.service import RoutingPolicy

        return RoutingPolicy(self._store, self.projects, self.notes)

    @cached_property
    def routing(self) -> Routing:
        from amem.attention.routing.service import Routing

        return Routing(self._store, self.projects)

    @cached_property
    def attention(self) -> Attention:
        from amem.attention.routing.attention import Attention

        return Attention(self._store, self.projects, self.decisions, self.policy)

    @cached_property
    def delivery(self) -> Delivery:
        return self._after_write.delivery

    @cached_property
    def sources(self) -> Sources:
        from amem.attention.routing.service import Routing
        from amem.attention.sources.service import Sources

        return Sources(self._store, Routing(self._store, Projects.nowhere(self._store)))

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
    def commits(self) -> Commits:
        from amem.knowledge.commits.service import Commits

        return Commits(self._store, self.projects)

    @cached_property
    def learning(self) -> Learning:
        from amem.learning.service import Learning

        return Learning(self._store, self.projects, self._judge_endpoint)

    def _judge_endpoint(self) -> Endpoint:
        from amem.attention.routing.judge.endpoint import endpoint_from

        return endpoint_from(self._store.settings, self._store.env)

    @cached_property
    def tasks(self) -> Tasks:
        from amem.work.tasks.service import Tasks

        return Tasks(self._store, self.projects)

    @cached_property
    def sync(self) -> Sync:
        from amem.sync.service import Sync

        def count_unsent_answers() -> int:
            from amem.work.decisions import answered

            return len(answered.unsent(self._store.db()))

        def prepare() -> None:
            self.projects.publish_spellings(lambda: self.notes.count_by_project())

        return Sync(self._store, self.projects.cwd, count_unsent_answers, prepare)

    @cached_property
    def spaces(self) -> Spaces:
        from amem.admin.spaces.service import Spaces

        return Spaces(self._store, self.projects, self.sync)

    @cached_property
    def machine(self) -> Machine:
        from amem.admin.joining import Machine

        cwd, env = self.projects.cwd, {**self._store.env, "AMEM_NO_AUTO_SYNC": "1"}
        return Machine(
            self._store,
            cwd,
            self.sync,
            self.spaces,
            lambda home: Memory.open(home, cwd, env=env, notify=lambda _: None),
        )

    @cached_property
    def exchange(self) -> Exchange:
        from amem.knowledge.exchange.service import Exchange

        def work() -> Work:
            from amem.work.exchange.service import WorkExchange

            return WorkExchange(self._store)

        return Exchange(self._store, self.projects, work)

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
        from amem.admin.status import StatusProviders

        providers = StatusProviders(
            self.sync, self.routing, self.delivery, self.sources, self.hosts, self.tasks, self.spaces
        )
        return Upkeep(self._store, self.projects, self.recall, providers)

    def look_up(self, id: str) -> NoteWithChain | Turn | Checkpoint:
        """The question or the note with this id, or else the captured turn."""
        from amem.admin import overview

        return overview.look_up(self.notes, self.decisions, self.history, id)

    def inbox(self, limit: int = 50) -> Inbox:
        """All that waits for the user, in every project. `limit` is on candidates."""
        from amem.admin import overview

        return overview.inbox(self.notes, self.review, self.decisions, self.tasks, limit)


def _working_folder(cwd: str | os.PathLike[str] | None) -> str:
    try:
        return os.path.realpath(os.getcwd() if cwd is None else cwd)
    except FileNotFoundError:  # the shell is in a folder that was deleted
        return os.path.abspath(os.sep)
