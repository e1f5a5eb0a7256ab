"""The state of a task: a pure function of the synced rows about it, in any order."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypedDict

from amem.base.actor import PERSON
from amem.work.tasks import rows

# Pseudo-ops for what a question's change of direction, or its undo, does to a task.
FOREIGN_CANCEL = "foreign.cancel"
FOREIGN_UNDO = "foreign.undo"


class Event(NamedTuple):
    clock: int
    id: str
    op: str
    writer: str
    by: str
    at: str
    payload: dict[str, Any]


class Verdict(TypedDict):
    """One way in which the task ended."""

    id: str
    status: str
    by: str
    at: str
    result: str | None
    commit: str | None


class State(TypedDict):
    id: str
    clock: int
    status: str
    title: str
    project: str
    after: list[str]
    paths: list[str]
    accept: list[str]
    because: str | None
    by: str
    at: str
    # The writer on whose machine it is claimed.
    owner: str
    latest: list[str]
    # More than one verdict means a conflict.
    verdicts: list[Verdict]
    commit: str | None


def _seen_by(viewers: Iterable[Event], events: dict[str, Event]) -> set[str]:
    found: set[str] = set()
    pending = list(viewers)
    while pending:
        fresh = set(pending.pop().payload.get("seen", ())) - found
        found |= fresh
        pending += [events[row_id] for row_id in fresh if row_id in events]
    return found


def _outcome_key(event: Event) -> object:
    """A key that is equal for outcomes that agree. Completions with no result or commit agree only under one lease."""
    if event.op != rows.DONE.op:
        return event.op
    reported = event.payload.get("result"), event.payload.get("commit")
    return reported if any(reported) else (event.writer, event.payload["token"])


def _verdicts(events: dict[str, Event]) -> list[Verdict]:
    rulings = [e for e in events.values() if e.op == rows.CANCEL.op or (e.op == rows.ACCEPT.op and e.by == PERSON)]
    settled = _seen_by(rulings, events)
    verdicts: dict[object, Verdict] = {}
    for event in [*(e for e in events.values() if e.op == rows.DONE.op), *rulings]:
        if event.id in settled:
            continue
        source = events.get(event.payload["keep"], event) if event.op == rows.ACCEPT.op else event
        report = source.payload if source.op == rows.DONE.op else {}
        by = report.get("holder", source.by)
        first = Verdict(
            id=source.id, status="unverified", by=by, at=source.at,
            result=report.get("result"), commit=report.get("commit"),
        )  # fmt: skip
        verdict = verdicts.setdefault(_outcome_key(source), first)
        if event.op == rows.CANCEL.op:
            verdict["status"] = "cancelled"
        elif event.op == rows.ACCEPT.op or report["verified"]:
            verdict["status"] = "done"
    return list(verdicts.values())


def fold(task_id: str, unordered: Iterable[Event]) -> State | None:
    """The task's state, or None until the row that adds the task has arrived."""
    ordered = sorted(unordered, key=lambda event: event[:3])
    adds = [event for event in ordered if event.op == rows.ADD.op]
    if not adds:
        return None
    adds.sort(key=lambda event: bool(event.payload.get("proposed")))
    events = {event.id: event for event in ordered}
    undone = {event.payload["undoes"] for event in ordered if event.op == FOREIGN_UNDO}
    added = next((event for event in adds if event.id not in undone), adds[0])
    takes = [event for event in ordered if event.op == rows.TAKE.op]
    passed_on = _seen_by(takes, events)
    verdicts = _verdicts(events)
    if added.id in undone or any(e.op == FOREIGN_CANCEL and e.id not in undone for e in ordered):
        status = "cancelled"
    elif len(verdicts) > 1:
        status = "conflict"
    else:
        status = verdicts[0]["status"] if verdicts else "proposed" if added.payload.get("proposed") else "open"
    return State(
        id=task_id,
        clock=added.clock,
        status=status,
        title=added.payload["title"],
        project=added.payload.get("project") or "",
        after=added.payload.get("after", []),
        paths=added.payload.get("paths", []),
        accept=added.payload.get("accept", []),
        because=added.payload.get("because"),
        by=added.by,
        at=added.at,
        owner=[added, *(take for take in takes if take.id not in passed_on)][-1].writer,
        latest=sorted(events.keys() - _seen_by(ordered, events)),
        verdicts=verdicts,
        commit=next((verdict["commit"] for verdict in verdicts if verdict["commit"]), None),
    )
