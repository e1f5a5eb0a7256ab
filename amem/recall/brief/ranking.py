"""Which notes deserve a place in a brief, best first."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from amem.base import times
from amem.knowledge.notes import origins, queries, signatures
from amem.knowledge.notes.live_sources import LiveSources
from amem.knowledge.notes.queries import SHARED
from amem.knowledge.notes.staleness import Freshness
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import SERVED
from amem.recall.brief.rules import holds_everywhere

# What must not be broken and what has failed before save an agent the most.
_KIND_WEIGHTS = {"contract": 1.0, "fail": 0.9, "decision": 0.8, "finding": 0.5}
_HALF_WEIGHT_AGE = 60 * times.DAY
_SHARED_WEIGHT = 0.85
# As much as a very old note of its kind: what was noted during work comes first.
_IMPORTED_WEIGHT = 0.4
_DISPUTED_BONUS = 1.0
# Low enough that a stale note on the branch's files comes after a fresh one of its kind.
_STALE_WEIGHT = 0.3
# More than any kind and age are worth, so that a note on the branch's own files comes before all others.
_BRANCH_BONUS = 1.0
_FOCUS_BONUS = 1000.0


class Focus(NamedTuple):
    intent: str = ""
    paths: Sequence[str] = ()
    # The files that the branch has changed.
    changed: Sequence[str] = ()


def _weight(kind: str, project: str, status: str, at: int, now: float) -> float:
    age = 10 * times.YEAR if at > now + times.YEAR else max(now - at, 0)
    freshness = 0.4 + 0.6 * _HALF_WEIGHT_AGE / (_HALF_WEIGHT_AGE + age)
    weight = _KIND_WEIGHTS[kind] * freshness * (_SHARED_WEIGHT if project == SHARED else 1)
    return weight + (_DISPUTED_BONUS if status == "disputed" else 0)


class Pool:
    """The notes, other than preferences, that one host may be told in one project."""

    def __init__(
        self, db: sqlite3.Connection, keys: Sequence[str], now: float, freshness: Freshness, sources: LiveSources
    ) -> None:
        self._db, self._keys, self._now, self._freshness = db, keys, now, freshness
        corrected = [queries.at_seq(db, seq, now) for _, seq, _ in queries.corrections(db, keys)]
        visible = queries.visible_from(keys).with_status(SERVED, now).without_preferences()
        from_files = origins.from_live_sources(db, visible, now)
        withheld = filter(sources.withholds, from_files)
        self._hidden = {note.seq for note in (*corrected, *withheld) if note.status in SERVED}
        self._where = visible.without(self._hidden)
        self._left_to_hook = signatures.left_to_the_hook(db, self._where)
        self._from_files = [note for note in from_files if note.seq not in self._hidden]

    def count(self, focus: Focus) -> int:
        """Notes that the failure hook brings are not missing from a brief, unless it was asked for certain work."""
        apart = self._hidden if focus.intent or focus.paths else self._hidden | self._left_to_hook
        return queries.count_served(self._db, self._keys, [*_KIND_WEIGHTS], self._now) - len(apart)

    def _order(self, focus: Focus, wanted: int) -> dict[int, tuple[float, int]]:
        db, now = self._db, self._now
        imported = {note.seq for note in self._from_files}
        left_out = self._hidden | imported | self._left_to_hook
        candidates = [*queries.newest_of_each_kind(db, self._keys, _KIND_WEIGHTS, now, wanted, left_out)]
        on_branch = (
            queries.anchored_to(db, self._where.without(left_out), focus.changed, wanted) if focus.changed else []
        )
        bonus = {note.seq: _BRANCH_BONUS for note in on_branch}
        candidates += on_branch
        asked_for: dict[int, float] = {}
        if focus.intent or focus.paths:
            from amem.knowledge.search.for_work import for_work

            found = for_work(db, self._where, focus.intent, focus.paths, now, wanted)
            asked_for = {seq: _FOCUS_BONUS * score / found[0][1] for seq, score in found}
            candidates += [queries.summary(db, seq) for seq in asked_for]
        # An instruction file says first what matters most, whenever it was imported. What it says of certain files
        # waits for them, as its rules do.
        order = {
            note.seq: (_IMPORTED_WEIGHT * _KIND_WEIGHTS[note.payload["kind"]], -note.row["clock"])
            for note in self._from_files
            if holds_everywhere(note)
        }
        return order | {
            seq: (asked_for.get(seq) or bonus.get(seq, 0) + _weight(kind, project, status, at, now), clock)
            for seq, kind, project, status, at, clock in candidates
        }

    def ranked(self, focus: Focus, wanted: int) -> "Ranked":
        """At least the best `wanted`, read from the index without a pass over all notes."""
        return Ranked(self._db, self._order(focus, wanted), self._now, self._freshness)


class Ranked:
    def __init__(
        self, db: sqlite3.Connection, order: dict[int, tuple[float, int]], now: float, freshness: Freshness
    ) -> None:
        self._db, self._order, self._now, self._freshness = db, order, now, freshness
        self._seqs = sorted(order, key=order.__getitem__, reverse=True)
        self._read: dict[int, StoredNote] = {}

    def unchecked(self) -> Iterator[StoredNote]:
        """In order, without looking at their files."""
        for seq in self._seqs:
            if seq not in self._read:
                self._read[seq] = queries.at_seq(self._db, seq, self._now)
            yield self._read[seq]

    def __iter__(self) -> Iterator[StoredNote]:
        """Only a note whose turn has come has its files checked. If it is stale, it waits for its lower place."""
        waiting: list[tuple[float, StoredNote]] = []
        for stored in self.unchecked():
            score = self._order[stored.seq][0]
            while waiting and waiting[0][0] > score:
                yield waiting.pop(0)[1]
            if self._freshness.mark(stored).stale:
                waiting.append((score * _STALE_WEIGHT, stored))
            else:
                yield stored
        yield from (stored for _, stored in waiting)
