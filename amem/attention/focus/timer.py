"""The end of a focus session: the warning, the single extension, and the digest. Any process may do what is due."""

import sqlite3
from collections.abc import Callable
from functools import partial
from math import ceil, inf
from typing import Literal

from amem.attention.delivery.service import Delivery
from amem.attention.focus import queries, rows
from amem.attention.focus.rows import PhasePayload
from amem.attention.routing import digests
from amem.base.actor import AUTOMATIC
from amem.base.privacy.display import count
from amem.knowledge.profiles import active, editing
from amem.knowledge.profiles.sessions import FocusSession
from amem.storage.store import Store

_LONGEST_WARNING = 5 * 60
_LONGEST_EXTENSION = 10 * 60
# The extension is made a little early, so that the scene never lapses, or a little late if nothing ran in time.
_EARLY, _LATE = 20, 60


def _warns_at(session: FocusSession) -> float:
    return session.until - min(_LONGEST_WARNING, (session.until - session.since) / 5)


def _is_still_focused(db: sqlite3.Connection, session: FocusSession, now: float) -> bool:
    """Whether the latest decisive verdict is `focused`. Tolerated windows count neither way."""
    decisive = "verdict IN ('focused', 'distracted') AND stint = ? AND time > ?"
    last = queries.last(db, decisive, session.id, now - queries.GAP_SECONDS)
    return bool(last and last.payload.get("verdict") == "focused")


def _open_phase(db: sqlite3.Connection) -> PhasePayload | None:
    """The latest phase of the session whose end has not been handled yet, if there is one."""
    latest = queries.latest(db, rows.PHASE)
    return latest.payload if latest and latest.payload["phase"] != "ended" else None


def _to_extend(db: sqlite3.Connection, progress: PhasePayload, now: float) -> FocusSession | None:
    until = progress.get("until", inf)
    if not until - _EARLY <= now <= until + _LATE:
        return None
    ending = active.session(db, min(now, until - 0.001))
    if not ending or (ending.id, ending.until) != (progress["stint"], until) or ending.extended:
        return None
    return ending if now >= _warns_at(ending) and _is_still_focused(db, ending, now) else None


class Timer:
    def __init__(self, store: Store, delivery: Delivery) -> None:
        self._store = store
        self._delivery = delivery

    def tick(self) -> None:
        if self._due():  # most ticks need no lock
            with self._store.writing():
                while step := self._due():
                    step()

    def seconds_to_wait(self) -> float | None:
        """Seconds until a tick may have something to do, or None unless a timed session is active."""
        now = self._store.now()
        if not (session := active.session(self._store.db(), now)) or session.until == inf:
            return None
        return min(edge for edge in (_warns_at(session), session.until - _EARLY, session.until) if edge > now) - now

    def _due(self) -> Callable[[], None] | None:
        """The next thing to do."""
        db, now = self._store.db(), self._store.now()
        progress, session = _open_phase(db), active.session(db, now)
        if not progress:
            return partial(self._enter, session, "began") if session else None
        if ending := _to_extend(db, progress, now):
            return partial(self._extend, ending)
        if not session or session.id != progress["stint"]:
            return partial(self._end, progress)
        if session.until != progress.get("until", inf):  # its daily hours were changed
            return partial(self._enter, session, "began")
        if progress["phase"] == "began" and session.until < inf and now >= _warns_at(session):
            return partial(self._warn, session, session.until - now)
        return None

    def _enter(self, session: FocusSession, phase: Literal["began", "warned"]) -> None:
        progress = PhasePayload(stint=session.id, profile=session.profile.name, since=session.since, phase=phase)
        self._record({**progress, "until": session.until} if session.until < inf else progress)

    def _warn(self, session: FocusSession, left: float) -> None:
        self._enter(session, "warned")
        self._notify(
            f"{session.profile.name} ends in {_minutes(left)}.", "To go on: amem focus start NAME --for 25m", left
        )

    def _extend(self, ending: FocusSession) -> None:
        more = min(_LONGEST_EXTENSION, (ending.until - ending.since) / 2)
        editing.switch(self._store, longer := ending._replace(until=ending.until + more, extended=True))
        self._enter(longer, "warned")
        text = f"You are still focused, so {ending.profile.name} goes on for {_minutes(more)}."
        self._notify(text, "To end it now: amem focus stop", more)

    def _end(self, progress: PhasePayload) -> None:
        editing.end_if_removed(self._store)
        digests.send(self._store, self._delivery, f"Held back during {progress['profile']}", progress["since"])
        self._record({**progress, "phase": "ended"})

    def _record(self, progress: PhasePayload) -> None:
        self._store.append(self._store.draft(rows.PHASE, progress, by=AUTOMATIC))

    def _notify(self, text: str, plan: str, lasts: float) -> None:
        self._delivery.send(text, topic="amem.attention.focus.timer", plan=plan, lasts=lasts)


def _minutes(seconds: float) -> str:
    return count(ceil(seconds / 60), "minute")
