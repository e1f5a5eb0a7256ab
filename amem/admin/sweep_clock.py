"""How far the sweep believes the clock.

A long absence and a wrong clock look the same at first. A wrong clock is soon set right, so the sweep goes on from the
time that it last believed until the new one has lasted a few days.
"""

import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from amem.base import files
from amem.base.times import DAY
from amem.storage.store import Store

JUMP_DAYS = 7
PROBATION_DAYS = 3


@dataclass
class SweepClock:
    # What had expired by this time may be removed.
    believed: float
    # The first reading after a jump, until that is believed.
    jumped_to: float | None = None
    # When each learned note was archived, for as long as that may prove to have been too early.
    archived: dict[str, float] = field(default_factory=dict)

    def advance(self, now: float, *, is_trusted: bool) -> None:
        if self.jumped_to is not None and now >= self.jumped_to + PROBATION_DAYS * DAY:
            self.believed, self.jumped_to = self.jumped_to, None
        if is_trusted or now <= self.believed + JUMP_DAYS * DAY:
            self.believed, self.jumped_to = now, None
        elif self.jumped_to is None or now < self.jumped_to:
            self.jumped_to = now


def _last_sign_of_use(store: Store) -> float:
    """For a home that this version has not swept: the last sweep or the home's start, or the newest row if earlier."""
    (newest,) = store.db().execute("SELECT max(clock) / 1000.0 FROM rows").fetchone()
    signs = [store.now() if newest is None else newest]
    with suppress(OSError):
        signs.append(os.path.getmtime(store.home.swept if os.path.exists(store.home.swept) else store.home.log))
    return min(signs)


def load(store: Store) -> SweepClock:
    saved = files.read_cache(store.home.sweep_clock)
    try:
        jumped_to = None if saved["jumped_to"] is None else float(saved["jumped_to"])
        return SweepClock(float(saved["believed"]), jumped_to, {i: float(at) for i, at in saved["archived"].items()})
    except (KeyError, TypeError, ValueError, AttributeError):
        return SweepClock(_last_sign_of_use(store))


def save(store: Store, clock: SweepClock) -> None:
    files.write_json(store.home.sweep_clock, asdict(clock), durable=True)
