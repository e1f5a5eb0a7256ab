"""This machine's scene, and whether it is in shadow mode."""

import sqlite3
from typing import NamedTuple

from amem.home.times import DAY, seconds_of
from amem.routing import queries, rows

SHADOW_DAYS = 7
SHADOW_SIGNALS = 50


class Scene(NamedTuple):
    name: str = "idle"
    confidence: float = 1
    until: float | None = None


def scene(db: sqlite3.Connection, now: float) -> Scene:
    row = queries.latest_state(db, rows.SCENE.op)
    if not row or row["payload"].get("until", float("inf")) <= now:
        return Scene()
    return Scene(row["payload"]["scene"], row["payload"]["confidence"], row["payload"].get("until"))


def shadow_left(db: sqlite3.Connection, now: float) -> tuple[float, int] | None:
    """When shadow mode ends, and after how many more signals; None if it is not on."""
    row = queries.latest_state(db, rows.SHADOW.op)
    if not (row and row["payload"]["on"]):
        return None
    ends = seconds_of(row["at"]) + SHADOW_DAYS * DAY
    given = "SELECT count(*) FROM lessons WHERE event IS NOT NULL AND clock > ?"
    signals = SHADOW_SIGNALS - db.execute(given, (row["clock"],)).fetchone()[0] if now < ends else 0
    return (ends, signals) if signals > 0 else None
