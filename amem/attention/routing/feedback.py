"""Recording the user's feedback on events, and their pins. `learning` derives weights and pins from these rows.

A pin makes a topic's events interrupt without being judged.
"""

import sqlite3
from typing import NamedTuple

from amem.attention.routing import learning, push, queries, rows
from amem.attention.routing.policy import current, overrides
from amem.attention.routing.policy.service import RoutingPolicy
from amem.attention.routing.queries import shown_id
from amem.attention.routing.reports import Feedback, Pin, PinException
from amem.attention.routing.vocabulary import SIGNALS
from amem.base import times
from amem.base.actor import require_person
from amem.errors import NotFoundError, invalid, one_of
from amem.storage.store import Store


class _Standing(NamedTuple):
    """What feedback can change about a topic, apart from its weights."""

    pin: learning.Topic | None
    is_muted: bool


def _standing(store: Store, policy: RoutingPolicy, topic: str) -> _Standing:
    db, now, rule = store.db(), store.now(), policy.rule_for(topic)
    return _Standing(learning.pin_over(db, learning.topic(db, topic, now), now), bool(rule and rule.route == "drop"))


def _effects(topic: str, before: _Standing, after: _Standing) -> list[str]:
    effects = []
    if before.is_muted != after.is_muted:
        effects.append(f"Muted {topic}." if after.is_muted else f"{topic} is no longer muted.")
    if after.pin and not before.pin:
        is_learned = after.pin.pin == "learned"
        effects.append(f"{topic} is pinned." if is_learned else f"Your pin {after.pin.name} holds for {topic} again.")
    elif before.pin and not after.pin:
        if before.pin.name != topic:
            effects.append(f"{topic} is now an exception to your pin {before.pin.name}.")
        else:
            effects.append(f"Removed {'your' if before.pin.pin == 'person' else 'the learned'} pin of {topic}.")
    return effects


def give(store: Store, policy: RoutingPolicy, id: str, signal: str) -> Feedback:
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
    before = _standing(store, policy, event["topic"])
    if signal == "muted":
        # The rule names the topic, so it goes to the space that the feedback goes to.
        placement = store.placement()
        policy.mute(event["topic"], placement.space_for(draft) if placement else None)
    with store.writing():
        if signal not in queries.signals_on(store.db(), row["id"]):
            store.append(draft)
    if event.get("rule") and signal.startswith("should_"):
        store.notify(f"Your rule {event['rule'][:8]} routed it, and feedback never changes a rule. See `amem policy`.")
    after = _standing(store, policy, event["topic"])
    effects = _effects(event["topic"], before, after)
    if signal == "muted" and not after.is_muted:
        effects.append(f"Added a rule to mute {event['topic']}, but another of your rules overrides it.")
    return Feedback(shown_id(row["id"]), signal, event["topic"], after.pin is not None, effects)


def take_back(store: Store, policy: RoutingPolicy, id: str, signal: str) -> Feedback:
    require_person(store.actor, "take feedback back")
    given = queries.feedback_rows(store.db(), id, one_of("signal", signal, SIGNALS))
    if not given:
        raise NotFoundError("not_found", f"{id[:40]!r} has no feedback {signal}.", "`amem why ID` lists what it has.")
    if len({row["payload"]["event"] for row in given}) > 1:
        raise NotFoundError("ambiguous_id", f"{id[:40]!r} starts the ids of several events.", "Type more of it.")
    event, topic = shown_id(given[0]["payload"]["event"]), given[0]["payload"].get("topic")
    draft = store.draft(rows.WITHDRAWAL, rows.WithdrawalPayload(targets=[row["id"] for row in given]))
    if topic is None:
        store.append(draft)
        return Feedback(event, signal, None, pinned=False, taken_back=True)
    before = _standing(store, policy, topic)
    if signal == "muted":
        policy.unmute(topic)
    store.append(draft)
    after = _standing(store, policy, topic)
    return Feedback(event, signal, topic, after.pin is not None, _effects(topic, before, after), taken_back=True)


_MAX_TOPIC_CHARACTERS = 200


def pins(db: sqlite3.Connection, now: float) -> list[Pin]:
    policy, excepted = current.load(db, None, now), learning.exceptions(db, now)

    def shown(topic: learning.Topic) -> Pin:
        is_learned = topic.pin == "learned"
        return Pin(
            topic.name,
            is_learned,
            times.stamp(topic.pinned_at),
            lapses=times.stamp(topic.renewed_at + learning.PIN_LAPSES_AFTER) if is_learned else None,
            subtopics=topic.has_subtopics and not is_learned,
            exceptions=[each.topic for each in excepted if each.pin == topic.name],
            overridden_by=overrides.of_pin(policy, topic.name, topic.matches),
        )

    return [shown(topic) for topic in learning.every_topic(db, now) if topic.pin]


def pin_exceptions(db: sqlite3.Connection, now: float) -> list[PinException]:
    return [
        PinException(each.topic, each.pin, times.stamp(each.at), [*map(shown_id, each.events)])
        for each in learning.exceptions(db, now)
    ]


def change_pin(store: Store, typed: str, *, add: bool) -> None:
    name = push.topic_of(typed)
    require_person(store.actor, "change pins")
    if not 0 < len(name) <= _MAX_TOPIC_CHARACTERS:
        raise invalid("That is not a topic.", "Give one such as prod.incident, or a glob such as 'prod.*'.")
    if not (add or learning.topic(store.db(), name, store.now()).pin):
        raise NotFoundError("not_found", f"{name} is not pinned.", "`amem pins` lists the pins.")
    payload = rows.PinPayload(topic=name, action="add" if add else "remove")
    if add:
        payload["subtopics"] = True
    store.draft(rows.PIN, payload)
    with store.writing():
        known = learning.topic(store.db(), name, store.now())
        if not (add and known.pin == "person" and known.has_subtopics):
            payload["seen"] = known.removals
            store.append(store.draft(rows.PIN, payload, after=queries.last_lesson_clock(store.db(), name)))
