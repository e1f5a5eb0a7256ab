"""The outbox of undelivered messages: reading it from the index, and preparing to add a row."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any

from amem.attention.delivery import rows
from amem.attention.delivery.model import LEVELS, Level, Message
from amem.attention.delivery.settings import CHANNELS
from amem.base import files
from amem.errors import NotFoundError
from amem.storage.store import Store
from amem.work.decisions import queries as questions

Row = dict[str, Any]


def admit(store: Store) -> bool:
    """Flag the outbox as not empty, or return False if no channel is connected.

    Call this under the write lock, before writing a row that is to be delivered.
    """
    settings, problem = store.settings_or_defaults(CHANNELS)
    if not (problem or settings[CHANNELS]):  # if config.toml has an error, there may still be a channel
        return False
    files.touch(store.home.undelivered)
    store.changed(briefs=False, outgoing=True)
    return True


def ids(db: sqlite3.Connection) -> list[str]:
    """The row ids in the outbox, oldest first."""
    return [row_id for (row_id,) in db.execute("SELECT id FROM outbox ORDER BY seq")]


def row(db: sqlite3.Connection, row_id: str) -> Row:
    found: Row = json.loads(db.execute("SELECT line FROM rows WHERE id = ?", (row_id,)).fetchone()[0])
    return found


def quoting(db: sqlite3.Connection, shown_ids: Iterable[str]) -> set[str]:
    """The ids of the messages, sent or not, that mention any of `shown_ids` and so may quote their text."""
    query = """SELECT id FROM deliveries CROSS JOIN rows USING (seq) WHERE NOT ends AND instr(CAST(line AS TEXT), ?)"""
    return {row_id for shown in shown_ids for (row_id,) in db.execute(query, (shown,))}


def shown_id(entry: Row) -> str:
    return f"{'M' if entry['op'] == rows.MESSAGE.op else 'E'}-{entry['id'][:12]}"


def message(db: sqlite3.Connection, entry: Row, now: float) -> Message | None:
    """The message to send for an outbox row, or None if it has expired or its question is no longer waiting."""
    payload = entry["payload"]
    level: Level = payload["level"] if payload["level"] in LEVELS else "desktop"
    plan = payload.get("plan", payload.get("detail", ""))
    plain = Message(shown_id(entry), payload["topic"], payload["summary"], plan, level)
    if "question" not in payload:
        return plain if now < payload.get("until", float("inf")) else None
    try:
        asked = questions.by_prefix(db, payload["question"]).checkpoint()
    except NotFoundError:
        return None
    if asked.status != "asked":
        return None
    options = [f"- {option}{' (recommended)' * (option == asked.recommend)}" for option in asked.options]
    plan = "\n".join([*options, f"Answer with: amem answer {asked.id}"])
    return plain._replace(summary=asked.question, plan=plan, question=asked.id, options=tuple(asked.options))
