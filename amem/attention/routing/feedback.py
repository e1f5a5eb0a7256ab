"""Recording the user's feedback on events, and their pins. `learning` derives weights and pins from these rows.

A pin makes a topic's events interrupt without being judged.
"""

import sqlite3
from collections.abc import Callable

from amem.attention.routing import learning, push, queries, rows
from amem.attention.routing.queries import shown_id
from amem.attention.routing.reports import Feedback, Pin
from amem.attention.routing.vocabulary import SIGNALS
from amem.base import times
from amem.base.actor import require_person
from amem.errors import NotFoundError, invalid, one_of
from amem.storage.store import Store


def give(store: Store, id: str, signal: str, mute: Callable[[str, str | None], object]) -> Feedback:
    require_person(store.actor, "give feedback")
    one_of("signal", signal, SIGNALS)
    if not (0 < len(id.strip()) <= 64 and id.isprintable()):
        raise invalid("That is not an event's id.", "Give the id that `amem push` or `amem digest` printed.")
    row = queries.find(store.db(), id)
    if not row:
        store.append(store.draft(rows.FEEDBACK, rows.FeedbackPayload(event=queries.bare_id(id), signal=signal)))
        store.notify(
            "This machine knows no such event. The feedback is kept, but without a topic nothing is learned from it."
        )
        return Feedback(id, signal, None, pinned=False)
    event = row["payload"]
    route = "interrupt" if event.get("shadow") else event["route"]
    payload = rows.FeedbackPayload(
        event=row["id"], signal=signal, topic=event["topic"], route=route, threshold=event["threshold"]
    )
    if "scores" in event:
        payload["scores"] = event["scores"]
    draft = store.draft(rows.FEEDBACK, payload, after=queries.last_lesson_clock(store.db(), event["topic"]))
    if signal == "muted":
        # The rule names the topic, so it goes to the space that the feedback goes to.
        placement = store.placement()
        mute(event["topic"], placement.space_for(draft) if placement else None)
    with store.writing():
        if signal not in queries.signals_on(store.db(), row["id"]):
            store.append(draft)
    if event.get("rule") and signal.startswith("should_"):
        store.notify(f"Your rule {event['rule'][:8]} routed it, and feedback never changes a rule. See `amem policy`.")
    db, now = store.db(), store.now()
    pinned = learning.pin_over(db, learning.topic(db, event["topic"], now), now)
    return Feedback(shown_id(row["id"]), signal, event["topic"], pinned is not None)


_MAX_TOPIC_CHARACTERS = 200


def _pin(topic: learning.Topic) -> Pin:
    is_learned = topic.pin == "learned"
    lapses = times.stamp(topic.renewed_at + learning.PIN_LAPSES_AFTER) if is_learned else None
    return Pin(topic.name, is_learned, times.stamp(topic.pinned_at), lapses)


def pins(db: sqlite3.Connection, now: float) -> list[Pin]:
    return [_pin(topic) for topic in learning.every_topic(db, now) if topic.pin]


def change_pin(store: Store, typed: str, *, add: bool) -> None:
    name = push.topic_of(typed)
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
            store.append(store.draft(rows.PIN, payload, after=queries.last_lesson_clock(store.db(), name)))
