"""Which notes deserve a place in a brief, best first."""

import sqlite3
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from amem.base import times
from amem.knowledge.notes import queries
from amem.knowledge.notes.queries import SHARED, Where
from amem.knowledge.notes.staleness import Freshness
from amem.knowledge.notes.vocabulary import LIVE, Stored

# What must not be broken and what has failed before save an agent the most.
_KIND_WEIGHTS = {"contract": 1.0, "fail": 0.9, "decision": 0.8, "finding": 0.5}
_HALF_WEIGHT_AGE = 60 * times.DAY
_SHARED_WEIGHT = 0.85
_DISPUTED_BONUS = 1.0
_STALE_WEIGHT = 0.4
_PATH_BONUS = 3.0
_INTENT_BONUS = 5.0
_COLUMNS = "n.seq, n.kind, n.project, n.status, n.at, n.clock"


class Focus(NamedTuple):
    intent: str = ""
    paths: Sequence[str] = ()


def _live_notes(project_keys: Sequence[str], now: float) -> Where:
    return queries.visible_from(project_keys).with_status(LIVE, now).also("n.kind != 'preference'")


def count(db: sqlite3.Connection, project_keys: Sequence[str], now: float) -> int:
    where = queries.visible_from(project_keys).among("n.status", LIVE).among("n.kind", [*_KIND_WEIGHTS])
    expired = where.also("n.expires <= ?", now)
    query = f"""SELECT (SELECT coalesce(sum(number), 0) FROM note_counts n WHERE {where.sql})
        - (SELECT count(*) FROM notes n INDEXED BY notes_expiring WHERE {expired.sql})"""
    total: int = db.execute(query, (*where.values, *expired.values)).fetchone()[0]
    return total


def next_expiry(db: sqlite3.Connection, now: float) -> float:
    soonest: int | None = db.execute("SELECT min(expires) FROM notes WHERE expires > ?", (now,)).fetchone()[0]
    return soonest or float("inf")


def _weight(kind: str, project: str, status: str, at: int, now: float) -> float:
    age = 10 * times.YEAR if at > now + times.YEAR else max(now - at, 0)
    freshness = 0.4 + 0.6 * _HALF_WEIGHT_AGE / (_HALF_WEIGHT_AGE + age)
    weight = _KIND_WEIGHTS[kind] * freshness * (_SHARED_WEIGHT if project == SHARED else 1)
    return weight + (_DISPUTED_BONUS if status == "disputed" else 0)


def ranked(
    db: sqlite3.Connection, project_keys: Sequence[str], focus: Focus, now: float, wanted: int, freshness: Freshness
) -> Iterator[Stored]:
    """At least the best `wanted`, read from the index without a pass over all notes."""
    newest = f"SELECT {_COLUMNS} FROM notes n {{}} ORDER BY n.at DESC, n.clock DESC LIMIT ?"
    group = "WHERE n.project = ? AND n.status = ? AND n.kind = ? AND (n.expires IS NULL OR n.expires > ?)"
    candidates: list[tuple[int, str, str, str, int, int]] = []
    for key, status, kind in product([SHARED, *project_keys], LIVE, _KIND_WEIGHTS):
        candidates += db.execute(newest.format(group), (key, status, kind, now, wanted))
    bonus: dict[int, float] = {}
    live = _live_notes(project_keys, now)
    if focus.paths:
        anchored = live.anchored(focus.paths)
        # NOT INDEXED: start from the few anchored notes, and not from all of the project's.
        found = db.execute(newest.format(f"NOT INDEXED WHERE {anchored.sql}"), (*anchored.values, wanted)).fetchall()
        candidates += found
        bonus = {row[0]: _PATH_BONUS for row in found}
    if focus.intent:
        from amem.knowledge.search import question
        from amem.knowledge.search.matching import Matches

        matches = Matches(db, live, wanted).find(question.parse(focus.intent))
        scores, best = matches.totals, matches.best(wanted)
        for seq in best:
            bonus[seq] = bonus.get(seq, 0) + _INTENT_BONUS * scores[seq] / scores[best[0]]
            candidates += db.execute(f"SELECT {_COLUMNS} FROM notes n WHERE n.seq = ?", (seq,))
    order = {
        seq: (bonus.get(seq, 0) + _weight(kind, project, status, at, now), clock)
        for seq, kind, project, status, at, clock in candidates
    }
    # Only a note whose turn has come has its files checked. If it is stale, it waits for its lower place.
    waiting: list[tuple[float, Stored]] = []
    for seq in sorted(order, key=order.__getitem__, reverse=True):
        while waiting and waiting[0][0] > order[seq][0]:
            yield waiting.pop(0)[1]
        stored = freshness.mark(queries.at_seq(db, seq, now))
        if stored.stale:
            waiting.append((order[seq][0] * _STALE_WEIGHT, stored))
        else:
            yield stored
    yield from (stored for _, stored in waiting)
