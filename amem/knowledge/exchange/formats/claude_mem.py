"""claude-mem's SQLite store: a note for each observation. The store is only read, and may be in use."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from amem.errors import InputError
from amem.knowledge.exchange.formats.source import Former, Item, Source, fields_of, in_utc, kind_of, listed, text_of
from amem.knowledge.exchange.inputs import unknown_format
from amem.knowledge.instructions.keys import short_hash

_BUSY_SECONDS = 5
_MOST_PATHS = 20


def _connect(path: Path) -> sqlite3.Connection:
    """Open it read-only. An idle store in WAL mode is opened as immutable, or SQLite would leave files beside it."""
    with path.open("rb") as file:
        is_idle = file.read(19)[18:] == b"\2" and not Path(f"{path}-wal").exists()
    db = sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable={is_idle:d}", uri=True, timeout=_BUSY_SECONDS)
    db.row_factory = sqlite3.Row
    db.text_factory = lambda data: data.decode(errors="replace")
    return db


def _observations(source: Source) -> list[dict[str, Any]]:
    if not source.path.is_file():
        raise InputError("unreadable_file", "A database cannot be read from a pipe.", "Give the path of its file.")
    try:
        with closing(_connect(source.path.resolve())) as db:
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
            if not {"observations", "sdk_sessions"} <= tables and not (
                "observations" in tables
                and db.execute("SELECT 1 FROM pragma_table_info('observations') WHERE name = 'narrative'").fetchone()
            ):
                raise unknown_format(source.path.name, "an SQLite database, but not claude-mem's")
            # Every column, since each version of claude-mem has added some.
            return [fields_of(dict(row)) for row in db.execute("SELECT * FROM observations ORDER BY rowid")]
    except (sqlite3.Error, OSError) as error:
        hint = "Try again, or stop claude-mem and import a copy of its folder."
        raise InputError("unreadable_file", f"The database cannot be read: {error}.", hint) from error


def _texts(column: object) -> list[str]:
    """The texts in a column that holds a JSON array."""
    try:
        values = json.loads(text_of(column) or "[]")
    except (ValueError, RecursionError):
        values = column
    return [*filter(None, map(text_of, listed(values)))]


def _text(row: dict[str, Any]) -> str:
    facts = "\n".join(f"- {fact}" for fact in _texts(row.get("facts")))
    parts = [text_of(row.get("subtitle")), text_of(row.get("narrative") or row.get("text")), facts]
    return "\n\n".join(filter(None, parts)) or text_of(row.get("title"))


def read(source: Source) -> Iterator[Item]:
    project_named = cache(source.locator.project_named)
    unplaced: Counter[str] = Counter()
    for number, row in enumerate(_observations(source), 1):
        if not (text := _text(row)):
            continue
        # A worktree's project is named `repository/worktree`.
        name = text_of(row.get("merged_into_project") or row.get("project"))
        project = (project_named(name) or project_named(name.partition("/")[0])) if name else None
        unplaced.update([name] if name and not project else [])
        # Ids count from 1 in every database, so the time tells one machine's from another's.
        origin = "claude-mem:" + short_hash(f"{row.get('id')} {row.get('created_at')}")
        label = text_of(row.get("type"))
        paths = [path for path in _texts(row.get("files_modified")) if not PureWindowsPath(path).anchor]
        item = source.item(
            number, origin, project, text=text, title=text_of(row.get("title")), kind=kind_of(label),
            at=in_utc(row.get("created_at")), ref=f"claude-mem:{text_of(row.get('id'))}",
            tags=[*filter(None, [label, *_texts(row.get("concepts")), "" if project else name])],
            paths=[path for path in paths if project and not path.startswith(("..", "~"))][:_MOST_PATHS],
        )  # fmt: skip
        item.is_snapshot, item.formerly = True, Former(None, origin) if project else None
        yield item
    source.locator.notify_unplaced(unplaced)
