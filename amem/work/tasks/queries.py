"""Finding tasks in the index."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import orjson

from amem.errors import NotFoundError
from amem.storage.index.query import id_range

if TYPE_CHECKING:  # every brief imports this module
    from amem.work.tasks.fold import State


def select(db: sqlite3.Connection, condition: str, *values: object) -> Iterator[State]:
    """The tasks that meet an SQL condition on the table `tasks`, oldest first."""
    for (state,) in db.execute(f"SELECT state FROM tasks WHERE {condition} ORDER BY clock, id", values):
        yield orjson.loads(state)


def open_in(db: sqlite3.Connection, project_keys: Sequence[str]) -> list[State]:
    """The open tasks of these projects and of none, held or not."""
    keys = ["", *project_keys]
    return list(select(db, f"status = 'open' AND project IN ({', '.join('?' * len(keys))})", *keys))


def by_id(db: sqlite3.Connection, task_id: str) -> State | None:
    return next(select(db, "id = ?", task_id), None)


def by_prefix(db: sqlite3.Connection, typed: str) -> State:
    matches = list(select(db, "id >= ? AND id < ?", *id_range(typed, "T-")))
    if not matches:
        raise NotFoundError(
            "not_found",
            f"No task has an id that starts with {typed[:40]!r}.",
            "Find it with `amem task list --status all`. If it is from another machine, `amem sync`.",
        )
    if len(matches) > 1:
        some = ", ".join(f"T-{state['id'][:12]}" for state in matches[:4])
        raise NotFoundError("ambiguous_id", f"{typed!r} starts several ids, such as {some}.", "Type more of it.")
    return matches[0]
