"""Reading handoffs from the index."""

import json
import os
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from amem.base import times
from amem.base.home import Home
from amem.knowledge.handoffs.tables import SHOWN_DAYS
from amem.knowledge.learned import mode
from amem.storage.index.query import Where, id_range

_LIVE = Where(
    """NOT EXISTS (SELECT 1 FROM handoffs_seen WHERE dst = r.id)
    AND NOT EXISTS (SELECT 1 FROM purged WHERE target = r.id)"""
)
_RECENT_IN_SEEN = 16
_SHORTEST_PREFIX = 4


class StoredHandoff(NamedTuple):
    id: str
    project: str
    # Empty on a detached HEAD.
    branch: str
    # Empty for a row that only clears.
    text: str
    at: str
    by: str
    expires: int
    seen: list[str]
    # Made by amem from a session of the host in `by`. It is no row.
    is_recap: bool = False


def _select(db: sqlite3.Connection, where: Where, limit: int = -1) -> list[StoredHandoff]:
    """Return the matching handoffs, newest first."""
    query = f"""SELECT h.project, h.branch, h.expires, r.line FROM handoffs h CROSS JOIN rows r USING (seq)
        WHERE {where.sql} ORDER BY r.clock DESC, r.id LIMIT ?"""
    found = []
    for project, branch, expires, line in db.execute(query, (*where.values, limit)):
        row = json.loads(line)
        text, seen = row["payload"].get("text", ""), row["payload"].get("seen", [])
        found.append(StoredHandoff(row["id"], project, branch, text, row["at"], row["by"], expires, seen))
    return found


def live(db: sqlite3.Connection, project_keys: Sequence[str], branch: str) -> list[StoredHandoff]:
    """Return the branch's current handoffs, of any age. There are several only if they were written concurrently."""
    where = _LIVE.among("h.project", project_keys).also("h.branch = ?", branch)
    return [handoff for handoff in _select(db, where) if handoff.text]


def all_live(db: sqlite3.Connection) -> list[StoredHandoff]:
    """Return the current handoffs of every project and branch, newest first."""
    return [handoff for handoff in _select(db, _LIVE) if handoff.text]


def of_branch(db: sqlite3.Connection, project_keys: Sequence[str], branch: str) -> list[StoredHandoff]:
    """Return every row of the branch, even those that were replaced or that only clear."""
    return _select(db, Where().among("h.project", project_keys).also("h.branch = ?", branch))


def _last_written(db: sqlite3.Connection, project_keys: Sequence[str], branch: str, now: float) -> float:
    """When the branch's handoff was last written or cleared, leaving out any that is dated in the future."""
    at = f"h.expires - {SHOWN_DAYS * times.DAY}"
    where = Where(f"h.branch = ? AND {at} <= ?", (branch, now + times.CLOCK_TOLERANCE)).among("h.project", project_keys)
    # The clock has the milliseconds, but may run far ahead of the date.
    query = f"""SELECT coalesce(max(min(r.clock / 1000.0, {at} + 1)), 0)
        FROM handoffs h CROSS JOIN rows r USING (seq) WHERE {where.sql}"""
    return float(db.execute(query, where.values).fetchone()[0])


def recapped(db: sqlite3.Connection, home: Home, project_keys: Sequence[str], now: float) -> list[StoredHandoff]:
    """Return the recaps to show, newest first. With learning off there are none, since later sessions leave none."""
    if not (project_keys and os.path.exists(home.recaps(project_keys[0]))) or mode.current(db) == "off":
        return []
    from amem.knowledge.handoffs import recaps

    recent = [recap for recap in recaps.load(home, db, project_keys[0]) if recaps.is_recent(recap, now)]
    found = []
    for branch in dict.fromkeys(recap.branch for recap in recent):
        written = _last_written(db, project_keys, branch, now)
        for r in recaps.worth_telling([r for r in recent if r.branch == branch and r.at > written]):
            expires = int(r.at + recaps.SHOWN_SECONDS)
            found.append(StoredHandoff(r.id, r.project, branch, r.text, times.stamp(r.at), r.host, expires, [], True))
    return found


def for_briefs(
    db: sqlite3.Connection, home: Home, project_keys: Sequence[str], now: float
) -> dict[str, list[StoredHandoff]]:
    """Return the unexpired handoffs by branch, newest first, and after them the recaps of later sessions.

    One dated over a year ahead would never expire, and is left out.
    """
    where = _LIVE.among("h.project", project_keys).also("h.expires > ? AND h.expires < ?", now, now + times.YEAR)
    by_branch: dict[str, list[StoredHandoff]] = {}
    for handoff in (*_select(db, where), *recapped(db, home, project_keys, now)):
        if handoff.text:
            by_branch.setdefault(handoff.branch, []).append(handoff)
    return by_branch


def to_replace(db: sqlite3.Connection, project_keys: Sequence[str], branch: str) -> list[str]:
    """Return the `seen` of a new row: the live handoffs, and recent ones in case a machine lacks a row in between."""
    live = _select(db, _LIVE.among("h.project", project_keys).also("h.branch = ?", branch))
    recent = _select(db, Where().among("h.project", project_keys).also("h.branch = ?", branch), _RECENT_IN_SEEN)
    return sorted({handoff.id for handoff in (*live, *recent)})


def to_purge(db: sqlite3.Connection, typed: str) -> dict[str, str]:
    """Return the texts to purge, by id.

    They are the handoff with this id prefix, those with the same text, and all that these replaced, which would
    otherwise come back.
    """
    if len((bounds := id_range(typed))[0]) < _SHORTEST_PREFIX:
        return {}
    named = _select(db, Where().also("r.id >= ? AND r.id < ?", *bounds))
    if len(named) != 1:
        return {}
    every = {handoff.id: handoff for handoff in _select(db, Where())}
    pending = [h.id for h in every.values() if h == named[0] or (h.text and h.text == named[0].text)]
    ids: set[str] = set()
    while pending:
        if (row_id := pending.pop()) not in ids:
            ids.add(row_id)
            pending += every[row_id].seen if row_id in every else []
    return {row_id: every[row_id].text if row_id in every else "" for row_id in ids}
