"""The digest as a message. It has a place of its own in the events, so `amem digest` still shows them all."""

import sqlite3

from amem.decisions import queries as checkpoints
from amem.delivery.service import Delivery
from amem.notes.queries import Where
from amem.privacy.display import clip, count, one_line
from amem.routing import queries, reports, rows
from amem.routing.queries import Row
from amem.store import Store

_LISTED = 30
_PER_TOPIC = 5


def _unsent(db: sqlite3.Connection) -> list[Row]:
    places = (queries.latest_state(db, each.op) for each in (rows.DIGEST, rows.DIGEST_SENT))
    return list(queries.kept_after(db, max((row["payload"]["through"] for row in places if row), default=0)))


def _was_held_back(event: rows.EventPayload) -> bool:
    return "level" not in event and "question" not in event and event["route"] != "curate"


def held_since(db: sqlite3.Connection, since: float) -> list[reports.DigestTopic]:
    events = queries.kept_after(db, int(since * 1000) - 1)
    held = [row for row in events if _was_held_back(row["payload"]) and row["payload"]["route"] != "interrupt"]
    return reports.by_topic(db, held)


def send(store: Store, delivery: Delivery, title: str) -> str | None:
    if not store.home.started:
        return None
    with store.writing():
        db = store.db()
        events = _unsent(db)
        held = [row for row in events if _was_held_back(row["payload"])]
        waiting = [state.checkpoint() for state in checkpoints.select(db, Where("n.status = 'asked'"))]
        if not (held or waiting):
            return None
        lines = [f"{each.id} waits: {clip(one_line(each.question), 200)}" for each in waiting[:_PER_TOPIC]]
        listed = [(group.topic, item) for group in reports.by_topic(db, held) for item in group.events[-_PER_TOPIC:]]
        lines += [f"{topic}: {item.summary} ({item.id})" for topic, item in listed[:_LISTED]]
        if more := len(held) - len(listed[:_LISTED]):
            lines.append(f"And {more:,} more: amem digest")
        counts = [count(len(some), noun) for some, noun in ((held, "event"), (waiting, "question")) if some]
        sent = delivery.send(
            f"{title}: {' and '.join(counts)}", topic="amem.digest", plan="\n".join(lines), level="silent"
        )
        if sent and events:
            store.append(store.draft(rows.DIGEST_SENT, rows.DigestPayload(through=events[-1]["clock"])))
        return sent
