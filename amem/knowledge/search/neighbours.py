"""Notes of one session explain each other: the words of a question are often in the turn before its answer."""

import json
import sqlite3

from amem.knowledge.notes.queries import Where
from amem.knowledge.search.matching import Matches

# The share of a term's score that reaches the first and second note after, and before, the one that holds it.
_FORWARD = (0.6, 0.45)
_BACKWARD = (0.35, 0.25)
_SESSION_WEIGHT = 0.3
_SOURCES = 50


def sessions_of(db: sqlite3.Connection, seqs: list[int]) -> dict[int, tuple[int, int]]:
    """The session and clock of those that have a session."""
    query = """SELECT seq, session, clock FROM json_each(?) CROSS JOIN notes ON seq = value
        WHERE session IS NOT NULL"""
    return {seq: (session, clock) for seq, session, clock in db.execute(query, (json.dumps(seqs),))}


def _beside(db: sqlite3.Connection, session: int, clock: int, where: Where) -> dict[int, float]:
    shares = {}
    for comparison, order, weights in ((">", "", _FORWARD), ("<", "DESC", _BACKWARD)):
        query = f"""SELECT n.seq FROM notes n INDEXED BY notes_by_session
            WHERE n.session = ? AND n.clock {comparison} ? AND {where.sql} ORDER BY n.clock {order} LIMIT 2"""
        for (seq,), weight in zip(db.execute(query, (session, clock, *where.values)), weights, strict=False):
            shares[seq] = weight
    return shares


class Context:
    """What the best matches lend to the notes around them."""

    def __init__(self, db: sqlite3.Connection, matches: Matches, best: list[int], where: Where) -> None:
        placed = sessions_of(db, best)
        self._session_of = {seq: session for seq, (session, _) in placed.items()}
        self._totals = matches.totals
        lent: dict[int, dict[str, float]] = {}
        anywhere: dict[int, dict[str, float]] = {}
        for rank, seq in enumerate(seq for seq in best if seq in placed):
            session, clock = placed[seq]
            own = {term: scores[seq] for term, scores in matches.by_term.items() if seq in scores}
            _keep_best(anywhere.setdefault(session, {}), own, 1)
            for other, share in _beside(db, session, clock, where).items() if rank < _SOURCES else ():
                self._session_of[other] = session
                _keep_best(lent.setdefault(other, {}), own, share)
        self._by_session = {session: sum(scores.values()) for session, scores in anywhere.items()}
        # A term counts once, so a neighbour adds only what the note itself has less of.
        self.from_neighbours = {
            seq: sum(max(score - matches.by_term[term].get(seq, 0), 0) for term, score in scores.items())
            for seq, scores in lent.items()
        }

    def from_session(self, seq: int) -> float:
        """A note outside any session is its own, so that it is not outranked for standing alone."""
        if not self._by_session:
            return 0
        own = self._totals.get(seq, 0)
        return _SESSION_WEIGHT * (self._by_session[self._session_of[seq]] if seq in self._session_of else own)


def _keep_best(best: dict[str, float], scores: dict[str, float], share: float) -> None:
    for term, score in scores.items():
        if score * share > best.get(term, 0):
            best[term] = score * share
