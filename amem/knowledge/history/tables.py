"""The row of a captured turn, and how it is indexed."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NotRequired

from typing_extensions import TypedDict

from amem.base import times
from amem.base.settings import Settings
from amem.knowledge.history.settings import CAPTURE_KEEP_DAYS
from amem.storage.index.projection import LEAVING, Projection
from amem.storage.index.terms import TOKENIZER, searchable
from amem.storage.log.rowtypes import RowType

if TYPE_CHECKING:
    from amem.storage.index.projection import Entry


class TurnPayload(TypedDict):
    """One captured turn. The row's `by` is who spoke, and its `at` is when."""

    text: str
    session: str
    # A hash of the turn's place in its transcript, never of its words. A purge keeps it, to block a new import.
    origin: str
    project: NotRequired[str]


TURN = RowType("history.turn", TurnPayload, local=True)


def kept_since(now: float, settings: Settings) -> float:
    return now - settings[CAPTURE_KEEP_DAYS] * times.DAY


def _insert(db: sqlite3.Connection, entries: "list[Entry]") -> None:
    turns = [(seq, row["payload"]["origin"], row["payload"].get("project", ""), at) for seq, row, at in entries]
    db.executemany("INSERT INTO turns VALUES (?, ?, ?, ?)", turns)
    words = [(seq, searchable(row["payload"]["text"])) for seq, row, _ in entries]
    db.executemany("INSERT INTO turn_words(rowid, body) VALUES (?, ?)", words)


def _expired(db: sqlite3.Connection, now: float, settings: Settings) -> list[str]:
    old = "SELECT id FROM turns CROSS JOIN rows USING (seq) WHERE at < ?"
    return [row_id for (row_id,) in db.execute(old, (kept_since(now, settings),))]


@contextmanager
def _removing(db: sqlite3.Connection) -> Iterator[None]:
    found = db.execute(f"SELECT seq, line FROM turns CROSS JOIN rows USING (seq) WHERE {LEAVING}")
    if words := [(seq, searchable(json.loads(line)["payload"]["text"])) for seq, line in found]:
        db.executemany("INSERT INTO turn_words(turn_words, rowid, body) VALUES ('delete', ?, ?)", words)
        db.execute("INSERT INTO turn_words(turn_words) VALUES ('optimize')")  # until then the words are only marked
    yield


PROJECTION = Projection(
    types=(TURN,),
    tables=(
        "CREATE TABLE turns(seq INTEGER PRIMARY KEY, origin TEXT, project TEXT, at INT)",
        f"""CREATE VIRTUAL TABLE turn_words USING fts5(body, content='', tokenize="{TOKENIZER}")""",
    ),
    indexes=("CREATE INDEX turns_by_origin ON turns(origin)",),
    insert=_insert,
    expired=_expired,
    removing=_removing,
)
