"""Topics whose events interrupt without being judged."""

import sqlite3

from amem.attention.routing import intake, learning, rows
from amem.attention.routing.reports import Pin
from amem.base import times
from amem.base.actor import require_person
from amem.errors import NotFoundError, invalid
from amem.storage.store import Store

_MAX_TOPIC_CHARACTERS = 200


def _pin(topic: learning.Topic) -> Pin:
    is_learned = topic.pin == "learned"
    lapses = times.stamp(topic.renewed_at + learning.PIN_LAPSES_AFTER) if is_learned else None
    return Pin(topic.name, is_learned, times.stamp(topic.pinned_at), lapses)


def standing(db: sqlite3.Connection, now: float) -> list[Pin]:
    return [_pin(topic) for topic in learning.every_topic(db, now) if topic.pin]


def change(store: Store, typed: str, *, add: bool) -> None:
    name = intake.topic_of(typed)
    require_person(store.actor, "change pins")
    if not 0 < len(name) <= _MAX_TOPIC_CHARACTERS:
        raise invalid("That is not a topic.", "Give one such as prod.incident, or a glob such as 'prod.*'.")
    if not (add or learning.topic(store.db(), name, store.now()).pin):
        raise NotFoundError("not_found", f"{name} is not pinned.", "`amem pins` lists the pins.")
    payload = rows.PinPayload(topic=name, action="add" if add else "remove")
    store.draft(rows.PIN, payload)
    with store.writing():
        known = learning.topic(store.db(), name, store.now())
        if not (add and known.pin == "person"):
            payload["seen"] = known.removals
            store.append(store.draft(rows.PIN, payload))
