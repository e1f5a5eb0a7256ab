"""How rows about tasks are indexed."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import orjson

from amem.base import times
from amem.base.core_settings import ROUTING_KEEP_DAYS
from amem.base.settings import Settings
from amem.storage.index.projection import Projection
from amem.work.tasks import fold, rows

if TYPE_CHECKING:
    from amem.storage.index.projection import Entry

_KEPT_DAYS = 30
_LARGEST_NUMBER = 2**63 - 1
_SYNCED = (rows.ADD, rows.TAKE, rows.DONE, rows.ACCEPT, rows.CANCEL)
_DISPATCHING = (rows.DISPATCH, rows.ATTEMPT, rows.RESULT, rows.HANDOVER)
_LOCAL = (rows.LEASE, rows.RELEASE, rows.OVERRIDE, rows.WAIT, rows.APPROVE, *_DISPATCHING)
_LOCAL_OPS = frozenset(row_type.op for row_type in _LOCAL)
_TABLES = (
    "CREATE TABLE tasks(id TEXT PRIMARY KEY, clock INT, status TEXT, project TEXT, because TEXT, state BLOB)",
    # Keyed from the start, since a task is folded as each of its rows is inserted.
    """CREATE TABLE task_events(task TEXT, clock INT, id TEXT, op TEXT, writer TEXT, by TEXT, at TEXT, payload BLOB,
        PRIMARY KEY (task, id, op))""",
    """CREATE TABLE task_undos(undoes TEXT, clock INT, id TEXT, op TEXT, writer TEXT, by TEXT, at TEXT, payload BLOB,
        PRIMARY KEY (undoes, id))""",
    "CREATE TABLE task_local(id TEXT, clock INT, op TEXT, task TEXT, token INT, until INT, at INT, payload BLOB)",
)
_INDEXES = (
    "CREATE INDEX tasks_by_status ON tasks(status, clock, id)",
    "CREATE INDEX tasks_by_cause ON tasks(because) WHERE because IS NOT NULL",
    "CREATE INDEX task_events_by_id ON task_events(id)",
    "CREATE INDEX task_local_by_task ON task_local(task, op, token)",
    "CREATE INDEX task_local_by_token ON task_local(token, op)",
    "CREATE INDEX task_local_by_end ON task_local(op, until)",
)


def events(db: sqlite3.Connection, task_id: str) -> list[fold.Event]:
    query = """SELECT * FROM task_events WHERE task = ?1
        UNION ALL SELECT * FROM task_undos WHERE undoes IN (SELECT id FROM task_events WHERE task = ?1)"""
    return [fold.Event._make((*row[1:-1], orjson.loads(row[-1]))) for row in db.execute(query, (task_id,))]


def _record(db: sqlite3.Connection, table: str, key: str, entry: "Entry", op: str, payload: Mapping[str, Any]) -> None:
    row = entry[1]
    values = (key, row["clock"], row["id"], op, row["writer"], row["by"], row["at"], orjson.dumps(payload))
    db.execute(f"INSERT OR IGNORE INTO {table} VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)


def _refold(db: sqlite3.Connection, task_ids: Iterable[str]) -> None:
    for task_id in task_ids:
        if state := fold.fold(task_id, events(db, task_id)):
            values = (task_id, state["clock"], state["status"], state["project"], state["because"], orjson.dumps(state))
            db.execute("INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, ?)", values)


def apply_change(
    db: sqlite3.Connection,
    entry: "Entry",
    *,
    cancels: Sequence[str],
    adds: Sequence[Mapping[str, Any]],
    undoes: str | None,
) -> None:
    """Apply a question's change of direction, or its undo, to the tasks. They are up to date on return.

    The row cancels tasks whatever their status, adds tasks given as `{id, title, because, project}`, and may undo an
    earlier change.
    """
    seen = {"seen": entry[1]["payload"].get("seen", [])}
    touched = {*cancels, *(added["id"] for added in adds)}
    for task_id in cancels:
        _record(db, "task_events", task_id, entry, fold.FOREIGN_CANCEL, seen)
    for added in adds:
        fields = {name: added[name] for name in ("title", "because", "project") if name in added}
        _record(db, "task_events", added["id"], entry, rows.ADD.op, fields)
    if undoes:
        _record(db, "task_undos", undoes, entry, fold.FOREIGN_UNDO, {"undoes": undoes, "seen": [undoes]})
        touched.update(task for (task,) in db.execute("SELECT task FROM task_events WHERE id = ?", (undoes,)))
    _refold(db, touched)


def _insert(db: sqlite3.Connection, entries: "list[Entry]") -> None:
    touched = set()
    declared = {row_type.op: row_type.payload.__annotations__ for row_type in _SYNCED}
    for entry in entries:
        seq, row, at = entry
        op, payload = row["op"], row["payload"]
        if op not in _LOCAL_OPS:
            task_id = payload.get("task", row["id"])
            known = {name: value for name, value in payload.items() if name in declared[op]}
            _record(db, "task_events", task_id, entry, op, known)
            touched.add(task_id)
        # A lease or an approval that came by sync is ignored.
        elif db.execute("SELECT local FROM rows WHERE seq = ?", (seq,)).fetchone()[0]:
            numbers = [min(n, _LARGEST_NUMBER) if type(n) is int else 0 for n in map(payload.get, ("token", "until"))]
            values = (row["id"], row["clock"], op, payload["task"], *numbers, at, orjson.dumps(payload))
            db.execute("INSERT INTO task_local VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
    _refold(db, touched)


def _unapproved_proposals(db: sqlite3.Connection, before: float) -> Iterator[str]:
    """The rows of old proposals that were never approved, whether waiting or cancelled.

    A proposal that another task comes after is kept, or nothing could ever unblock that task.
    """
    query = """SELECT e.id FROM tasks t CROSS JOIN task_events e ON e.task = t.id CROSS JOIN rows r ON r.id = e.id
        WHERE t.status IN ('proposed', 'cancelled') AND e.op = ?1 AND e.at < ?2 AND r.local
        AND NOT EXISTS (SELECT 1 FROM task_events WHERE task = t.id AND op = ?1 AND id != e.id)
        AND t.id NOT IN (SELECT value FROM tasks, json_each(CAST(state AS TEXT), '$.after'))"""
    return (row_id for (row_id,) in db.execute(query, (rows.ADD.op, times.stamp(max(before, 0)))))


def _expired(db: sqlite3.Connection, now: float, settings: Settings) -> Iterator[str]:
    """The local rows that the sweep may delete.

    All rows of a lease go together, long after its end. The highest token stays, so that the next one is higher.
    """
    query = """SELECT id FROM task_local WHERE token IN (
            SELECT token FROM task_local WHERE token > 0 AND token < (SELECT max(token) FROM task_local)
            GROUP BY token HAVING max(until) < ?1 * 1000)
        OR (op = ?2 OR op GLOB 'dispatch*') AND at < ?1
            AND task IN (SELECT id FROM tasks WHERE status IN ('done', 'cancelled'))"""
    yield from (row_id for (row_id,) in db.execute(query, (now - _KEPT_DAYS * times.DAY, rows.APPROVE.op)))
    yield from _unapproved_proposals(db, now - settings[ROUTING_KEEP_DAYS] * times.DAY)


@contextmanager
def _removing(db: sqlite3.Connection) -> Iterator[None]:
    leaving = "id IN (SELECT id FROM leaving)"
    touched = db.execute(f"SELECT DISTINCT task FROM task_events WHERE {leaving}").fetchall()
    db.execute(f"DELETE FROM task_local WHERE {leaving}")
    db.execute(f"DELETE FROM task_events WHERE {leaving}")
    db.executemany("DELETE FROM tasks WHERE id = ?", touched)
    _refold(db, (task_id for (task_id,) in touched))
    yield


PROJECTION = Projection(
    types=(*_SYNCED, *_LOCAL), tables=_TABLES, indexes=_INDEXES, insert=_insert, expired=_expired, removing=_removing
)
