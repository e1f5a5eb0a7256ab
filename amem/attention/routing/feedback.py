"""Recording the person's word on how an event was routed. What it teaches is in `learning`."""

from collections.abc import Callable

from amem.attention.routing import learning, queries, rows
from amem.attention.routing.queries import shown_id
from amem.attention.routing.reports import Feedback
from amem.attention.routing.vocabulary import SIGNALS
from amem.base.actor import require_person
from amem.errors import invalid, one_of
from amem.storage.store import Store


def give(store: Store, id: str, signal: str, mute: Callable[[str], object]) -> Feedback:
    require_person(store.actor, "give feedback")
    one_of("signal", signal, SIGNALS)
    if not (0 < len(id.strip()) <= 64 and id.isprintable()):
        raise invalid("That is not an event's id.", "Give the id that `amem push` or `amem digest` printed.")
    row = queries.find(store.db(), id)
    if not row:
        store.append(store.draft(rows.FEEDBACK, rows.FeedbackPayload(event=queries.bare_id(id), signal=signal)))
        store.notify("This machine knows no such event. The feedback is kept, but there is no topic to learn of.")
        return Feedback(id, signal, None, pinned=False)
    event = row["payload"]
    route = "interrupt" if event.get("shadow") else event["route"]
    payload = rows.FeedbackPayload(
        event=row["id"], signal=signal, topic=event["topic"], route=route, threshold=event["threshold"]
    )
    if "scores" in event:
        payload["scores"] = event["scores"]
    draft = store.draft(rows.FEEDBACK, payload)
    if signal == "muted":
        mute(event["topic"])
    with store.writing():
        if signal not in queries.signals_on(store.db(), row["id"]):
            store.append(draft)
    if event.get("rule") and signal.startswith("should_"):
        store.notify(f"Your rule {event['rule'][:8]} routed it, and feedback never changes a rule. See `amem policy`.")
    db, now = store.db(), store.now()
    pinned = learning.pin_over(db, learning.topic(db, event["topic"], now), now)
    return Feedback(shown_id(row["id"]), signal, event["topic"], pinned is not None)
