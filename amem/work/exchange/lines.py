"""Turning questions, tasks and handoffs into lines of an export, each in its present state."""

import sqlite3
from collections.abc import Iterator, Mapping
from typing import Any

from amem.knowledge.handoffs import queries as handoff_queries
from amem.storage.index.query import Where
from amem.work.decisions import queries as question_queries
from amem.work.decisions import rows as question_rows
from amem.work.exchange.details import QuestionDetails
from amem.work.tasks import queries as task_queries
from amem.work.tasks import rows as task_rows
from amem.work.tasks import tables as task_tables

# A line, and the id of the row whose space it is in.
Found = tuple[dict[str, Any], str]

_ACTIONS = {question_rows.ANSWER.op: "answered", question_rows.CHANGE.op: "changed"}


def _filled(fields: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: fields[name] for name in names or fields if fields.get(name)}


def _questions(db: sqlite3.Connection) -> Iterator[Found]:
    for state in question_queries.asked(db, Where()):
        inputs, ask = state.inputs, state.asks[0]
        answers = [
            {"action": _ACTIONS.get(row["op"], "decided"), **_filled(row["payload"], "choice", "say"), "at": row["at"]}
            for row in state.in_force
        ]
        details = {name: inputs.get(name) for name in QuestionDetails.__annotations__}
        details.update(status=state.status, answers=answers, local=state.id in state.local)
        details.update(holds=state.holds or inputs["holds"], classes=state.checkpoint().classes)
        line = {"text": inputs["question"], "kind": "question", "id": state.id, "at": ask["at"], "by": ask["by"]}
        yield {**line, **_filled(inputs, "project", "paths", "because"), "details": _filled(details)}, state.id


def _tasks(db: sqlite3.Connection) -> Iterator[Found]:
    for state in task_queries.select(db, "1"):
        events = task_tables.events(db, state["id"])
        # A proposal stays on its machine, as a candidate does.
        if not (adds := [e for e in events if e.op == task_rows.ADD.op and not e.payload.get("proposed")]):
            continue
        endings = [_filled(verdict, "status", "by", "at", "result", "commit") for verdict in state["verdicts"]]
        if state["status"] == "cancelled":  # perhaps by a change of direction, which is no verdict
            endings = [{"status": "cancelled"}]
        details = _filled({**_filled(state, "status", "after", "accept"), "endings": endings})
        line = {
            "text": state["title"],
            "kind": "task",
            **_filled(state, "id", "at", "by", "project", "paths", "because"),
        }
        yield {**line, "details": details}, adds[0].id


def _handoffs(db: sqlite3.Connection) -> Iterator[Found]:
    for each in reversed(handoff_queries.all_live(db)):
        line = {"text": each.text, "kind": "handoff", **_filled(each._asdict(), "id", "at", "by", "project")}
        yield {**line, "details": _filled({"branch": each.branch})}, each.id


READERS = {"question": _questions, "task": _tasks, "handoff": _handoffs}
