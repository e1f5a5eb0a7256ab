"""Selecting a digest's events and sending it. Sent and read are tracked apart, so `amem digest` still shows all."""

import sqlite3

from amem.attention.delivery.service import Delivery
from amem.attention.routing import queries, reports, rows
from amem.attention.routing.queries import Row
from amem.base import times
from amem.base.privacy.display import clip, count, one_line
from amem.knowledge.profiles import active
from amem.storage.log.rowtypes import RowType
from amem.storage.store import Store
from amem.work.decisions import queries as questions
from amem.work.decisions.model import Checkpoint

_LISTED = 30
_PER_TOPIC = 5


def _through(db: sqlite3.Connection, mark: RowType[rows.DigestPayload]) -> int:
    last = queries.latest_state(db, mark.op)
    return int(last["payload"]["through"]) if last else 0


def read_through(db: sqlite3.Connection) -> int:
    """The clock of the last event that the user has read in a digest."""
    return _through(db, rows.DIGEST)


def _unsent(db: sqlite3.Connection) -> list[Row]:
    return list(queries.kept_after(db, max(read_through(db), _through(db, rows.DIGEST_SENT))))


def is_listed(event: Row) -> bool:
    """False for a question, which is listed separately while it waits, and for a curated event, which is a note."""
    return "question" not in event["payload"] and event["payload"]["route"] != "curate"


def _was_held_back(event: Row) -> bool:
    return is_listed(event) and "level" not in event["payload"]


def _came_since(event: Row, since: float) -> bool:
    # `at` is in whole seconds. Clocks are finer, but run ahead of the time once a wrong one was followed.
    return bool(event["clock"] >= int(since * 1000) and times.seconds_of(event["at"]) >= int(since))


def held_since(db: sqlite3.Connection, since: float, now: float) -> list[reports.DigestTopic]:
    later = (row for row in queries.kept_after(db, int(since * 1000) - 1) if _came_since(row, since))
    events = (row for row in later if times.seconds_of(row["at"]) <= now + times.CLOCK_TOLERANCE)
    held = [row for row in events if _was_held_back(row) and row["payload"]["route"] != "interrupt"]
    return reports.by_topic(db, held)


def _counted(events: int, questions: int) -> str:
    return " and ".join(count(number, noun) for number, noun in ((events, "event"), (questions, "question")) if number)


def _heading(title: str, held: list[Row], waiting: list[Checkpoint], since: float | None) -> str:
    if since is None:
        return f"{title}: {_counted(len(held), len(waiting))}"
    events = sum(_came_since(row, since) for row in held)
    asked = sum(times.seconds_of(each.at) >= int(since) for each in waiting)
    during, before = _counted(events, asked), _counted(len(held) - events, len(waiting) - asked)
    if not during:
        return f"Digest: {before}"
    return f"{title}: {during}. From before: {before}" if before else f"{title}: {during}"


def send(store: Store, delivery: Delivery, title: str, since: float | None = None) -> str | None:
    """With `since`, the title is about what came after that time, and anything older is counted apart."""
    session = active.session(store.db(), store.now())
    if not store.home.started or (session and session.profile.scene != "idle"):  # it goes out when the profile ends
        return None
    with store.writing():
        db = store.db()
        events = _unsent(db)
        held = [row for row in events if _was_held_back(row)]
        waiting = [state.checkpoint() for state in questions.unanswered(db)]
        if not (held or waiting):
            return None
        lines = [f"{each.id} waits: {clip(one_line(each.question), 200)}" for each in waiting[:_PER_TOPIC]]
        listed = [(group.topic, item) for group in reports.by_topic(db, held) for item in group.events[-_PER_TOPIC:]]
        lines += [f"{topic}: {item.summary} ({item.id})" for topic, item in listed[:_LISTED]]
        if more := len(held) - len(listed[:_LISTED]):
            lines.append(f"And {more:,} more: amem digest")
        sent = delivery.send(
            _heading(title, held, waiting, since), topic="amem.digest", plan="\n".join(lines), level="silent"
        )
        if sent and events:
            store.append(store.draft(rows.DIGEST_SENT, rows.DigestPayload(through=events[-1]["clock"])))
        return sent
