"""Recaps: where each recent session stopped. They change at every turn, so they are a file per project and never rows.

A purge may arrive from another machine without its text, so any purge voids them all.
"""

import os
import sqlite3
from collections.abc import Sequence
from typing import Any, NamedTuple

from amem.base import files, times
from amem.base.home import RECAPS_PREFIX, Home
from amem.knowledge.handoffs.tables import SHOWN_DAYS
from amem.storage import purge

SHOWN_SECONDS = SHOWN_DAYS * times.DAY
_KEPT_PER_BRANCH = 6
_SHOWN_PER_BRANCH = 3


class Recap(NamedTuple):
    # It starts with `session_mark` of its session.
    id: str
    session: str
    project: str
    branch: str
    host: str
    text: str
    # The request that the session began with.
    asked: str
    # Whether it edited or committed anything.
    has_work: bool
    started: float
    at: float
    # A hash of the last step that it covers.
    last_step: str
    # When amem wrote it.
    stored: float = 0.0


def _recaps_in(saved: dict[str, Any]) -> list[Recap]:
    """Without any that is damaged."""
    try:
        recaps = [Recap(**fields) for fields in saved["recaps"]]
    except (KeyError, TypeError):
        return []
    return [recap for recap in recaps if [*map(type, recap)] == [*Recap.__annotations__.values()]]


def load(home: Home, db: sqlite3.Connection, project_key: str) -> list[Recap]:
    """Newest first."""
    saved = files.read_cache(home.recaps(project_key))
    is_void = saved.get("purge") != purge.last_clock(db)  # by a purge of an amem that knows no recaps
    return [] if is_void else _not_undone(db, [recap for recap in _recaps_in(saved) if recap.project == project_key])


def _not_undone(db: sqlite3.Connection, recaps: list[Recap]) -> list[Recap]:
    if not recaps:
        return []
    from amem.knowledge.learned import marks  # every write rebuilds a brief, and most projects have no recap

    undone = marks.undone(db)
    return [recap for recap in recaps if recap.id not in undone]


def _all(home: Home) -> list[Recap]:
    names = (name for name in files.names_in(home.sessions) if name.startswith(RECAPS_PREFIX))
    return [recap for name in names for recap in _recaps_in(files.read_cache(os.path.join(home.sessions, name)))]


def all_ids(home: Home) -> list[str]:
    return [recap.id for recap in _all(home)]


def learned_since(home: Home, db: sqlite3.Connection, since: float) -> list[str]:
    return [recap.id for recap in _not_undone(db, _all(home)) if recap.stored >= since]


def is_recent(recap: Recap, now: float) -> bool:
    """One dated in the future is not, or it would stand for the last session until then."""
    return now - SHOWN_SECONDS < recap.at <= now + times.CLOCK_TOLERANCE


def save(home: Home, db: sqlite3.Connection, project_key: str, recaps: Sequence[Recap], now: float) -> None:
    """Keeps the newest of each branch. Hold the write lock from `load` until here."""
    by_branch: dict[str, int] = {}
    kept = []
    for recap in sorted((each for each in recaps if is_recent(each, now)), key=lambda recap: -recap.at):
        by_branch[recap.branch] = by_branch.get(recap.branch, 0) + 1
        if by_branch[recap.branch] <= _KEPT_PER_BRANCH:
            kept.append(recap._replace(stored=recap.stored or float(now))._asdict())
    files.write_json(home.recaps(project_key), {"purge": purge.last_clock(db), "recaps": kept})


def worth_telling(of_branch: Sequence[Recap]) -> list[Recap]:
    """The last session that changed something, so that a quick question cannot hide it, the newest, and those that ran
    beside either.
    """
    leading = [*of_branch[:1], *[recap for recap in of_branch if recap.has_work][:1]]
    beside = [r for r in of_branch if r not in leading and any(r.at > o.started and o.at > r.started for o in leading)]
    return sorted([*dict.fromkeys([*leading, *beside])][:_SHOWN_PER_BRANCH], key=lambda recap: -recap.at)
