"""What purging a task erases: its title, command and results, and all that this machine kept of work on it."""

import os
import sqlite3

from amem.base import files
from amem.storage.index.query import row_named
from amem.storage.purge import Purge, PurgeRule
from amem.storage.store import Store
from amem.work.tasks import dispatches, queries, rows
from amem.work.tasks.tables import PROJECTION

_OPS = [row_type.op for row_type in PROJECTION.types]
# A change of direction adds and cancels tasks too. Its row belongs to its question, and stays.
_OWN_EVENTS = """SELECT e.id FROM task_events e CROSS JOIN rows r ON r.id = e.id
    WHERE e.task = ?1 AND json_extract(CAST(r.line AS TEXT), '$.op') = e.op"""
_LOCAL_ROWS = """SELECT id FROM task_local WHERE task = ?1
    OR token IN (SELECT token FROM task_local WHERE task = ?1 AND op = ?2)"""


def _rows_about(db: sqlite3.Connection, task_id: str) -> set[str]:
    return {row_id for (row_id,) in db.execute(f"{_OWN_EVENTS} UNION {_LOCAL_ROWS}", (task_id, rows.LEASE.op))}


def remove_scratch(store: Store, task_id: str) -> None:
    """Delete the task's scratch folder, where the executor's program may have written the task's text."""
    folder = dispatches.scratch(store.home, task_id)
    try:
        if os.path.islink(folder):
            files.remove(folder)
        else:
            files.remove_tree(folder)
    except OSError as error:
        store.notify(f"{folder} could not be removed: {error.strerror}. Delete it yourself.")


def _find(store: Store, typed: str) -> Purge | None:
    db = store.db()
    if typed.upper().startswith(rows.PREFIX):
        task_id = queries.by_prefix(db, typed)["id"]
    elif row := row_named(db, _OPS, typed):
        task_id = row["payload"].get("task", row["id"])
    else:
        return None
    state, ids = queries.by_id(db, task_id), _rows_about(db, task_id)

    def prepare() -> None:
        remove_scratch(store, task_id)
        if state and not db.execute(f"{_OWN_EVENTS} AND e.op = ?2", (task_id, rows.ADD.op)).fetchone():
            # A change of direction added this task, and that row stays. Without its results the task would reopen.
            store.append(store.draft(rows.CANCEL, rows.TaskMarkPayload(task=task_id, seen=state["latest"])))

    return Purge(
        ids | {task_id},
        f"the task {rows.label(task_id)}, with its command and results, on all your machines",
        "To only end it, use `amem task cancel`.",
        [state["title"], *filter(None, (verdict["result"] for verdict in state["verdicts"]))] if state else [],
        prepare,
    )


def _late_rows(db: sqlite3.Connection, _purged: set[str]) -> set[str]:
    """The remaining rows about purged tasks.

    A task does not count as purged if only its proposal was, along with its event: the row that approved it still adds
    it.
    """
    erased = """SELECT DISTINCT target FROM purged WHERE target IN (
            SELECT task FROM task_events UNION SELECT task FROM task_local)
        AND NOT EXISTS (
            SELECT 1 FROM task_events WHERE task = target AND op = ? AND id NOT IN (SELECT target FROM purged))"""
    return {i for (task_id,) in db.execute(erased, (rows.ADD.op,)).fetchall() for i in _rows_about(db, task_id)}


RULE = PurgeRule(PROJECTION.types, _find, rows.PREFIX, late_rows=_late_rows)
