"""The ends of a stint: the warning, the one extension, and the digest. Whoever runs first does what is due."""

import sqlite3
from math import ceil, inf
from typing import Literal

from amem.delivery.service import Delivery
from amem.focus import record, rows
from amem.focus.rows import PhasePayload
from amem.home.actor import AUTOMATIC
from amem.privacy.display import count
from amem.profiles import active, editing
from amem.profiles.active import Stint
from amem.routing import digests
from amem.store import Store

_LONGEST_WARNING = 5 * 60
_LONGEST_EXTENSION = 10 * 60
# The extension is made a little early, so that the scene never lapses, or a little late if nothing ran in time.
_EARLY, _LATE = 20, 60


def _warns_at(stint: Stint) -> float:
    return stint.until - min(_LONGEST_WARNING, (stint.until - stint.since) / 5)


def _is_still_focused(db: sqlite3.Connection, stint: Stint, now: float) -> bool:
    """Tolerated windows are neutral here too."""
    telling = "verdict IN ('focused', 'distracted') AND stint = ? AND time > ?"
    last = record.last(db, telling, stint.id, now - record.GAP_SECONDS)
    return bool(last and last.payload.get("verdict") == "focused")


class Timer:
    def __init__(self, store: Store, delivery: Delivery) -> None:
        self._store = store
        self._delivery = delivery

    def _told(self) -> PhasePayload | None:
        """Of the stint whose end has not been dealt with."""
        latest = record.latest(self._store.db(), rows.PHASE)
        return latest.payload if latest and latest.payload["phase"] != "ended" else None

    def _mark(self, told: PhasePayload) -> None:
        self._store.append(self._store.draft(rows.PHASE, told, by=AUTOMATIC))

    def _enter(self, stint: Stint, phase: Literal["began", "warned"]) -> None:
        told = PhasePayload(stint=stint.id, profile=stint.profile.name, since=stint.since, phase=phase)
        self._mark({**told, "until": stint.until} if stint.until < inf else told)

    def _to_extend(self, told: PhasePayload | None) -> Stint | None:
        db, now = self._store.db(), self._store.now()
        if not told or not -_EARLY <= now - told.get("until", inf) <= _LATE:
            return None
        ending = active.stint(db, min(now, told["until"] - 0.001))
        is_eligible = ending and ending.id == told["stint"] and not ending.extended and now >= _warns_at(ending)
        return ending if ending and is_eligible and _is_still_focused(db, ending, now) else None

    def _step(self, *, only_look: bool) -> bool:
        """Do the next thing that is due. False if there is none."""
        store, told = self._store, self._told()
        now, ending = store.now(), self._to_extend(told)
        stint = active.stint(store.db(), now)
        has_ended = told and (not stint or stint.id != told["stint"])
        is_to_warn = told and stint and told["phase"] == "began" and now >= _warns_at(stint)
        is_due = bool(ending or has_ended or is_to_warn or (stint and not told))
        if only_look or not is_due:
            return is_due
        if ending:
            more = min(_LONGEST_EXTENSION, (ending.until - ending.since) / 2)
            editing.switch(store, longer := ending._replace(until=ending.until + more, extended=True))
            self._enter(longer, "warned")
            self._tell(f"You are still focused, so {ending.profile.name} goes on for {_minutes(more)}.", more)
        elif told and has_ended:
            digests.send(store, self._delivery, f"Held back during {told['profile']}")
            self._mark({**told, "phase": "ended"})
        elif stint and is_to_warn:
            self._enter(stint, "warned")
            self._tell(f"{stint.profile.name} ends in {_minutes(stint.until - now)}.", stint.until - now)
        elif stint:
            self._enter(stint, "began")
        return True

    def _tell(self, text: str, lasts: float) -> None:
        self._delivery.send(text, topic="amem.focus.timer", lasts=lasts)

    def tick(self) -> None:
        if self._step(only_look=True):
            with self._store.writing():
                while self._step(only_look=False):
                    pass

    def seconds_to_wait(self) -> float | None:
        """Until a tick may have something to do, while a timed stint is on."""
        now = self._store.now()
        if not (stint := active.stint(self._store.db(), now)) or stint.until == inf:
            return None
        return min(edge for edge in (_warns_at(stint), stint.until - _EARLY, stint.until) if edge > now) - now


def _minutes(seconds: float) -> str:
    return count(ceil(seconds / 60), "minute")
