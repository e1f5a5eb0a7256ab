"""Ordering the notes that match a query. See docs/search.md for the parts of the score.

Notes of one session add to each other's scores, because a query's words are often in the turn before its answer.
"""

import heapq
import json
import math
import re
import sqlite3
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from amem.base.times import DAY
from amem.base.when import periods
from amem.base.when.periods import Period
from amem.knowledge.notes import queries
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import KINDS
from amem.knowledge.search import query_terms
from amem.knowledge.search.matching import Matches
from amem.knowledge.search.query_terms import rough_stem
from amem.storage.index.query import Where

# The share of a term's score that reaches the first and second note after, and before, the one that holds it.
_FORWARD = (0.6, 0.45)
_BACKWARD = (0.35, 0.25)
_SESSION_WEIGHT = 0.3
_MATCHES_WITH_NEIGHBOURS = 50


def sessions_of(db: sqlite3.Connection, seqs: list[int]) -> dict[int, tuple[int, int]]:
    """Return the session and clock of each of these notes that has a session."""
    query = """SELECT seq, session, clock FROM json_each(?) CROSS JOIN notes ON seq = value
        WHERE session IS NOT NULL"""
    return {seq: (session, clock) for seq, session, clock in db.execute(query, (json.dumps(seqs),))}


def _neighbours(db: sqlite3.Connection, session: int, clock: int, where: Where) -> dict[int, float]:
    shares = {}
    for comparison, order, weights in ((">", "", _FORWARD), ("<", "DESC", _BACKWARD)):
        query = f"""SELECT n.seq FROM notes n INDEXED BY notes_by_session
            WHERE n.session = ? AND n.clock {comparison} ? AND {where.sql} ORDER BY n.clock {order} LIMIT 2"""
        for (seq,), weight in zip(db.execute(query, (session, clock, *where.values)), weights, strict=False):
            shares[seq] = weight
    return shares


class SessionScores:
    """The score that the best matches add to their neighbours and to the rest of their session."""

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
            for other, share in (
                _neighbours(db, session, clock, where).items() if rank < _MATCHES_WITH_NEIGHBOURS else ()
            ):
                self._session_of[other] = session
                _keep_best(lent.setdefault(other, {}), own, share)
        self._by_session = {session: sum(scores.values()) for session, scores in anywhere.items()}
        # A term counts once, so a neighbour adds only what the note itself has less of.
        self.from_neighbours = {
            seq: sum(max(score - matches.by_term[term].get(seq, 0), 0) for term, score in scores.items())
            for seq, scores in lent.items()
        }

    def from_session(self, seq: int) -> float:
        """Return the session bonus. A note without a session counts as its own, so that it is not penalised."""
        if not self._by_session:
            return 0
        own = self._totals.get(seq, 0)
        return _SESSION_WEIGHT * (self._by_session[self._session_of[seq]] if seq in self._session_of else own)


def _keep_best(best: dict[str, float], scores: dict[str, float], share: float) -> None:
    for term, score in scores.items():
        if score * share > best.get(term, 0):
            best[term] = score * share


# How many matches have their session looked up, and how many notes are read for their title and length.
_TOP_MATCHES = 300
_READ_BATCH = 60
_DATE_WEIGHT = 2.5
# People write of a thing for some days after it happened.
_AFTERWARDS_DAYS = 7
_AFTERWARDS_WEIGHT = 0.6
_DATE_WORD_WEIGHT = 0.4
_TITLE_WEIGHT = 0.8
_USUAL_TURN_CHARACTERS = 150
# A query made of these words and a date asks for whatever is from that time.
_ANY_EVENT = frozenset(map(rough_stem, ["happen", "work", "decide", "learn", "change", "note", "new", "go", "find"]))

# Cosines. Unrelated texts reach the first, and a note that shares no word with the query needs the second.
_UNRELATED = 0.15
_RELATED = 0.25
# A cosine of 1 counts about as much as this many words that no other note has.
_MEANING_WEIGHT = 3
# A word is commonplace if this share of the notes have it, and at least this many.
_COMMONPLACE_SHARE = 0.25
_COMMONPLACE_NOTES = 20
_MEANING = "(meaning)"  # no word of a query has brackets

# The cosine between a text and each note that meets a condition, by `seq`.
Similarity = Callable[[sqlite3.Connection, str, Where], dict[int, float]]


class Ranked(NamedTuple):
    stored: StoredNote
    # The parts that add up to the score.
    parts: dict[str, float]

    @property
    def score(self) -> float:
        return sum(self.parts.values())


def _heading(stored: StoredNote) -> str:
    """The title, or else a short label that opens the text, as in "Redis: never run FLUSHALL"."""
    label = re.match(r"((?:[^\s:]+ ){0,3}[^\s:]+)(?:: |：)", stored.payload["text"][:60])
    heading: str = stored.payload.get("title") or (label[1] if label else "")
    return heading


class Ranking:
    def __init__(
        self,
        db: sqlite3.Connection,
        text: str,
        where: Where,
        now: float,
        wanted: int | None,
        similarity: Similarity | None = None,
    ) -> None:
        self._similarity = similarity
        self._text = text
        self._db = db
        self._where = where
        self._now = now
        self._wanted = wanted
        self.parsed = query_terms.parse(text)
        self.matches = Matches(db, where, wanted).find(self.parsed)
        self._period = periods.named_in(text[:1000], self.parsed.words, now)
        guessed = [word for guesses in self.matches.guesses.values() for guess in guesses for word in guess.split()]
        self.words = [*(term.word for term in self.parsed.terms), *guessed]
        self._stems = set(map(rough_stem, self.words))

    def _in_period(self, period: Period, seqs: list[int]) -> dict[int, float]:
        """Return a bonus for the notes from the period. The fewer matches are from it, the larger the bonus."""
        shares = {}
        dates = "SELECT seq, at FROM json_each(?) CROSS JOIN notes ON seq = value"
        for seq, at in self._db.execute(dates, (json.dumps(seqs),)):
            for start, end in period.spans:
                if start <= at < end + _AFTERWARDS_DAYS * DAY:
                    shares[seq] = 1 if at < end else _AFTERWARDS_WEIGHT
                    break
        rarity = math.log(1 + len(seqs) / (sum(shares.values()) + 0.5))
        return {seq: _DATE_WEIGHT * share * rarity for seq, share in shares.items()}

    def _whole_period(self, period: Period) -> list[int]:
        if not all(t.word in period.words or rough_stem(t.word) in _ANY_EVENT for t in self.parsed.terms):
            return []
        during = " OR ".join(["n.at >= ? AND n.at < ?"] * len(period.spans))
        where = self._where.also(during, *(moment for span in period.spans for moment in span))
        where = where.among("n.kind", KINDS)  # so that the index gives a range of times
        newest = f"SELECT n.seq FROM notes n WHERE {where.sql} ORDER BY n.at DESC LIMIT ?"
        return [seq for (seq,) in self._db.execute(newest, (*where.values, self._wanted or -1))]

    def _weigh_down_date_words(self, period: Period) -> None:
        """Lower the score of the date's own words: a note that says "last week" is seldom from last week."""
        for term, scores in self.matches.by_term.items():
            if set(term.split()).issubset(period.words):
                for seq, score in scores.items():
                    scores[seq] = score * _DATE_WORD_WEIGHT
                    self.matches.totals[seq] -= score - scores[seq]

    def _without_common_words(self) -> str:
        """Return the query without words that many notes have.

        An embedding model weighs a name heavily, and cannot know that it is in every other note here.
        """
        frequencies = self.matches.frequencies
        most = max(_COMMONPLACE_SHARE * self.matches.total_notes, _COMMONPLACE_NOTES)
        common = {word for word, frequency in frequencies.items() if frequency > most}
        if len(common) == len(frequencies):
            return self._text
        return re.sub(r"\w+", lambda word: "" if word[0].lower() in common else word[0], self._text)

    def _add_meaning(self, cosines: dict[int, float]) -> None:
        """Meaning is scored as one more term, so that it reaches a note's neighbours and session as words do."""
        matches = self.matches
        related = [seq for seq, cosine in cosines.items() if cosine >= _RELATED]
        nearest = heapq.nlargest(max(_TOP_MATCHES, self._wanted or len(related)), related, key=cosines.__getitem__)
        weight = _MEANING_WEIGHT * matches.rarity(1)
        matches.add(_MEANING, {s: weight * (cosines.get(s, 0) - _UNRELATED) for s in (*matches.totals, *nearest)})

    def _read(self, seq: int, extras: dict[str, float]) -> Ranked:
        stored = queries.at_seq(self._db, seq, self._now)
        parts = {f'"{term}"': scores[seq] for term, scores in self.matches.by_term.items() if seq in scores}
        parts["meaning"] = parts.pop(f'"{_MEANING}"', 0)
        parts.update(extras)
        if heading := _heading(stored):
            stems = {rough_stem(term.word) for term in query_terms.parse(heading).terms}
            parts["title"] = sum(parts.values()) * _TITLE_WEIGHT * len(stems & self._stems) / max(len(stems), 1)
        if "session" in stored.payload:
            # BM25 favours short texts, but in a conversation the short turns are the ones that say least.
            length = min(len(stored.payload["text"]), 3 * _USUAL_TURN_CHARACTERS)
            parts["length"] = sum(parts.values()) * ((length / _USUAL_TURN_CHARACTERS) ** 0.12 - 1)
        return Ranked(stored, {name: value for name, value in parts.items() if value})

    def __iter__(self) -> Iterator[Ranked]:
        totals, period = self.matches.totals, self._period
        if period:
            self._weigh_down_date_words(period)
        if self._similarity:
            self._add_meaning(self._similarity(self._db, self._without_common_words(), self._where))
        context = SessionScores(self._db, self.matches, self.matches.best(_TOP_MATCHES), self._where)
        seqs = [*{*totals, *context.from_neighbours, *(self._whole_period(period) if period else ())}]
        dated = self._in_period(period, seqs) if period else {}

        def extras(seq: int) -> dict[str, float]:
            lent = context.from_neighbours.get(seq, 0)
            return {"neighbours": lent, "session": context.from_session(seq), "date": dated.get(seq, 0)}

        def first_score(seq: int) -> tuple[float, int]:
            lent = context.from_neighbours.get(seq, 0) + context.from_session(seq)
            return totals.get(seq, 0) + lent + dated.get(seq, 0), seq

        order = iter(sorted(seqs, key=first_score, reverse=True))
        batch = self._wanted and max(_READ_BATCH, 2 * self._wanted)
        while read := [self._read(seq, extras(seq)) for seq in islice(order, batch)]:
            yield from sorted(read, key=lambda ranked: (-ranked.score, -ranked.stored.touched, ranked.stored.id))
