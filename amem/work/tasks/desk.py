"""What the operations on tasks share: the lock, the checkout, and the check of a lease."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from amem.errors import RefusedError
from amem.knowledge.projects.service import Projects
from amem.storage import writer_id
from amem.storage.store import Store
from amem.work.tasks import leases, rows
from amem.work.tasks.board import Board
from amem.work.tasks.fold import State
from amem.work.tasks.rows import label


class Desk:
    def __init__(self, store: Store, projects: Projects) -> None:
        self.store = store
        self.projects = projects

    def board(self) -> Board:
        store = self.store
        return Board(store.db(), store.home, writer_id.writer_here(store.home), store.now())

    @contextmanager
    def locked(self) -> Iterator[sqlite3.Connection]:
        """The write lock, and an index that holds every lease."""
        with self.store.writing():
            db = self.store.db()
            leases.require_readable(db, self.store.home)
            yield db

    def project_keys(self) -> list[str]:
        """The projects whose tasks are worked on here. A task without one is worked on anywhere."""
        return ["", *self.projects.keys_here()]

    def head(self, state: State) -> str | None:
        repository = self.projects.repository if state["project"] else None
        if repository and repository.uses_reftable:
            from amem.base.git import command

            return command.ask(repository.root, self.store.env, "rev-parse", "--verify", "--quiet", "HEAD")
        return repository.commit() if repository else None

    def held(self, db: sqlite3.Connection, state: State, token: int) -> leases.Lease:
        lease = leases.live(db, state["id"], self.store.now())
        if lease and lease.row["token"] == token:
            return lease
        if ended := leases.ending(db, state["id"], token):
            cause = "it was overridden" if ended[0] == rows.OVERRIDE.op else "it was released"
            cause += f" ({ended[1]['why']})" if "why" in ended[1] else ""
        elif state["status"] != "open":
            cause = f"its status is {state['status']}"
        else:
            cause = f"{lease.row['holder']} holds it with another" if lease else "the lease ran out, or the task moved"
        raise RefusedError(
            "stale_lease",
            f"Token {token} does not hold {label(state['id'])}: {cause}.",
            "Stop work on it. If it is still open, claim it again.",
        )


def require_project(state: State, keys: list[str]) -> None:
    if state["project"] not in keys:
        raise RefusedError(
            "wrong_project",
            f"{label(state['id'])} belongs to {state['project']}.",
            "Run this in a checkout of that project.",
        )
