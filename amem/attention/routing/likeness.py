"""Stage 3: what earlier events of the same topic say of a new one."""

import sqlite3
from typing import NamedTuple

from amem.attention.routing import queries, wording
from amem.attention.routing.event import Event
from amem.attention.routing.queries import shown_id
from amem.attention.routing.rows import EventPayload
from amem.attention.routing.tables import numbers_key
from amem.attention.routing.vocabulary import URGENCIES
from amem.attention.routing.wording import Gist
from amem.knowledge.notes.vocabulary import Route

_FOLD_SECONDS = 600
# What each signal says that the route should have been, where it says so.
_CORRECTIONS: dict[str, Route] = {
    "should_interrupt": "interrupt",
    "should_not_interrupt": "digest",
    "dismissed_fast": "drop",
}


class Finding(NamedTuple):
    # None leaves it to the judge.
    route: Route | None
    reason: str
    repeats: str | None = None


def _text(event: EventPayload) -> str:
    return f"{event['summary']}\n{event.get('detail', '')}".strip()


def _route_taught(signal: str, earlier: EventPayload) -> Route:
    if signal in _CORRECTIONS:
        return _CORRECTIONS[signal]
    if earlier.get("shadow"):
        return "interrupt"
    return "digest" if earlier["route"] == "drop" else earlier["route"]


def _may_be_graver(text: str, urgency: str, earlier: EventPayload) -> bool:
    claimed, before = (URGENCIES.index(level or "medium") for level in (urgency, earlier.get("urgency")))
    return claimed > before or wording.differ_in_degree(text, _text(earlier))


def find(db: sqlite3.Connection, event: Event, now: float) -> Finding:
    text = f"{event.summary}\n{event.detail}".strip()
    gist = Gist.of(text)
    for row_id, said in queries.recent(db, event.topic, numbers_key(text), now, _FOLD_SECONDS):
        is_repeat = gist.repeats(wording.gist_of(said))
        if is_repeat and event.urgency in ("", queries.get(db, row_id)["payload"].get("urgency")):
            reason = f"it is folded into {shown_id(row_id)}, which said nearly the same within 10 minutes"
            return Finding("drop", reason, row_id)
    dismissed = None
    for signal, row in queries.with_feedback(db, event.topic):
        earlier, name = row["payload"], shown_id(row["id"])
        if signal in ("timeout", "muted") or not gist.resembles(wording.gist_of(_text(earlier))):
            continue
        route = _route_taught(signal, earlier)
        if route != "interrupt" and _may_be_graver(text, event.urgency, earlier):
            return Finding(None, f"it is like {name}, but may be more serious")
        if route == "drop":
            dismissed = dismissed or name
        elif dismissed and route == "interrupt":
            return Finding(None, "you engaged with some like it, and have dismissed one since")
        else:
            return Finding(route, f"it is much like {name}, marked {signal}")
    if dismissed:
        return Finding("drop", f"it is like {dismissed}, and you dismissed all such events")
    return Finding(None, "it is like no recent event, and none with feedback")
