"""How rows about questions and autonomy are indexed."""

import json
import sqlite3
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from amem.base import times
from amem.knowledge.learned import marks as learning_marks
from amem.knowledge.notes import tables as note_tables
from amem.knowledge.notes.rows import number, wording_key
from amem.storage.index.projection import Projection
from amem.storage.index.terms import TOKENIZER, searchable
from amem.work.decisions import news, queries, rows
from amem.work.decisions.fold import State
from amem.work.decisions.summary import Settled
from amem.work.decisions.vocabulary import shown_id

if TYPE_CHECKING:
    from amem.storage.index.projection import Entry

_TABLES = (
    # Rows with the same wording, key and project share an `identity`, and are one question.
    """CREATE TABLE checkpoint_asks(
        seq INTEGER PRIMARY KEY, identity INT, wording INT, key TEXT, project TEXT, because TEXT)""",
    # Links a later row to its own question (`is_own`), and to the questions that it reopens.
    "CREATE TABLE checkpoint_marks(seq INT, target TEXT, is_own INT)",
    "CREATE TABLE checkpoint_looks(seq INT, target TEXT)",
    # The current state of each question. For its news, see amem.work.decisions.news. `settled` is a `summary.Settled`.
    """CREATE TABLE checkpoints(
        identity INTEGER PRIMARY KEY, id TEXT, project TEXT, status TEXT, clock INT, is_soft INT, is_new INT,
        cost REAL, spent_at INT, news TEXT, news_id TEXT, news_at INT, settled TEXT, settled_at INT)""",
    f"""CREATE VIRTUAL TABLE checkpoint_words USING fts5(body, content='', tokenize="{TOKENIZER}")""",
    "CREATE TABLE autonomy(seq INTEGER PRIMARY KEY)",
)
_INDEXES = (
    "CREATE INDEX checkpoint_asks_by_identity ON checkpoint_asks(identity)",
    "CREATE INDEX checkpoint_asks_by_wording ON checkpoint_asks(wording)",
    "CREATE INDEX checkpoint_asks_by_key ON checkpoint_asks(key) WHERE key IS NOT NULL",
    "CREATE INDEX checkpoint_asks_by_cause ON checkpoint_asks(because) WHERE because IS NOT NULL",
    "CREATE INDEX checkpoint_marks_by_target ON checkpoint_marks(target)",
    "CREATE INDEX checkpoint_marks_by_seq ON checkpoint_marks(seq)",
    "CREATE INDEX checkpoint_looks_by_target ON checkpoint_looks(target)",
    "CREATE INDEX checkpoint_looks_by_seq ON checkpoint_looks(seq)",
    "CREATE INDEX checkpoints_by_clock ON checkpoints(clock)",
    "CREATE INDEX checkpoints_waiting ON checkpoints(project) WHERE status IN ('asked', 'disputed')",
    "CREATE INDEX checkpoints_new ON checkpoints(project) WHERE is_new",
    "CREATE INDEX checkpoints_costing ON checkpoints(spent_at, cost) WHERE cost > 0",
    "CREATE INDEX checkpoints_with_news ON checkpoints(news_at) WHERE news_at IS NOT NULL",
    "CREATE INDEX checkpoints_settled ON checkpoints(settled_at, clock) WHERE settled_at IS NOT NULL",
)
_TAKING_BACK = (rows.CHANGE.op, rows.UNDO.op)
_SETTLED_CHARACTERS = 600


def question_key(question: str) -> int:
    return wording_key(question.rstrip("?？ \n"))


def _insert_ask(db: sqlite3.Connection, seq: int, payload: Mapping[str, Any]) -> None:
    wording, key, project = question_key(payload["question"]), payload.get("key"), payload.get("project", "")
    identity = number(f"{wording} {key!r} {project}")
    values = (seq, identity, wording, key, project, payload.get("because"))
    db.execute("INSERT INTO checkpoint_asks VALUES (?, ?, ?, ?, ?, ?)", values)


def _insert_words(db: sqlite3.Connection, seq: int, texts: list[str]) -> None:
    db.execute("INSERT INTO checkpoint_words(rowid, body) VALUES (?, ?)", (seq, searchable(" ".join(texts))))


def _take_back(db: sqlite3.Connection, entry: "Entry") -> None:
    """Apply a change of direction, or its undo, to the tables of the notes and tasks that it affects."""
    from amem.work.tasks import tables as task_tables

    seq, row, _ = entry
    payload = row["payload"]
    note_tables.index_marks(db, seq, payload["targets"])
    if row["op"] == rows.UNDO.op:
        task_tables.apply_change(db, entry, cancels=[], adds=[], undoes=payload["undoes"])
    else:
        task_tables.apply_change(db, entry, cancels=payload["cancels"], adds=payload["adds"], undoes=None)


def _insert(db: sqlite3.Connection, entries: "list[Entry]") -> None:
    for entry in entries:
        seq, row, _ = entry
        op, payload = row["op"], row["payload"]
        if op == rows.AUTONOMY.op:
            db.execute("INSERT INTO autonomy VALUES (?)", (seq,))
        elif op == rows.LOOKED.op:
            db.executemany("INSERT INTO checkpoint_looks VALUES (?, ?)", [(seq, i) for i in payload["checkpoints"]])
        elif op == rows.ASK.op:
            _insert_ask(db, seq, payload)
            words = [payload["question"], *payload["options"], payload.get("why", ""), *payload.get("paths", ())]
            _insert_words(db, seq, words)
        else:
            targets = [payload["checkpoint"], *(payload["reopens"] if op in _TAKING_BACK else ())]
            marks = [(seq, target, place == 0) for place, target in enumerate(targets)]
            db.executemany("INSERT INTO checkpoint_marks VALUES (?, ?, ?)", marks)
            if op != rows.UNDO.op and (payload["choice"] or payload.get("say")):
                _insert_words(db, seq, [payload["choice"], payload.get("say", "")])
            if op in _TAKING_BACK:
                _take_back(db, entry)


def _settled(state: State, news_id: str | None) -> tuple[str, int] | tuple[None, None]:
    if state.choice is None:
        return None, None
    inputs, row, most = state.inputs, state.standing[0], _SETTLED_CHARACTERS
    settled = Settled(
        id=shown_id(state.id), status=state.status, question=inputs["question"][:most],
        options=[option[:most] for option in state.options], choice=state.choice[:most], paths=inputs.get("paths", []),
        key=inputs.get("key"), by=row["by"], at=times.seconds_of(row["at"]), clock=row["clock"], news_id=news_id,
    )  # fmt: skip
    return json.dumps(settled), settled["at"]


def _record(db: sqlite3.Connection, identity: int) -> None:
    state = queries.state_of(db, identity)
    if queries.is_undone(db, state):
        db.execute("DELETE FROM checkpoints WHERE identity = ?", (identity,))
        return
    looked = any(db.execute("SELECT 1 FROM checkpoint_looks WHERE target = ?", (i,)).fetchone() for i in state.ask_ids)
    automatic = [
        r for r in state.rows.values() if r["op"] in (rows.ASK.op, rows.DECIDE.op) and "choice" in r["payload"]
    ]
    latest = news.of(state)
    values = (
        identity, state.id, state.inputs.get("project", ""), state.status,
        max(row["clock"] for row in state.rows.values()),
        state.waits_only_on_policy,
        state.status == "decided" and not looked,
        state.inputs.get("cost", 0) if automatic else 0,
        times.seconds_of(automatic[0]["at"]) if automatic else 0,
        *(latest or (None, None, None)),
        *_settled(state, latest.id if latest else None),
    )  # fmt: skip
    db.execute("INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)


def _settle(db: sqlite3.Connection, first_seq: int) -> None:
    touched = """SELECT identity FROM checkpoint_asks WHERE seq >= ?1 UNION
        SELECT a.identity FROM (
            SELECT target FROM checkpoint_marks WHERE seq >= ?1
            UNION SELECT target FROM checkpoint_looks WHERE seq >= ?1
        ) CROSS JOIN rows r ON r.id = target CROSS JOIN checkpoint_asks a ON a.seq = r.seq"""
    if learning_marks.is_undo_among(db, first_seq):
        touched += """ UNION SELECT identity FROM checkpoint_asks a CROSS JOIN rows r USING (seq)
            WHERE instr(CAST(r.line AS TEXT), '"origin"')"""
    for (identity,) in db.execute(touched, (first_seq,)).fetchall():
        _record(db, identity)
    if db.execute("SELECT 1 FROM checkpoint_marks WHERE seq >= ?", (first_seq,)).fetchone():
        from amem.work.tasks import tables as task_tables

        for settle in (note_tables.PROJECTION.settle, task_tables.PROJECTION.settle):
            if settle:
                settle(db, first_seq)


PROJECTION = Projection(
    types=(rows.ASK, rows.DECIDE, rows.ANSWER, rows.CHANGE, rows.UNDO, rows.LOOKED, rows.AUTONOMY),
    tables=_TABLES,
    indexes=_INDEXES,
    insert=_insert,
    settle=_settle,
)
