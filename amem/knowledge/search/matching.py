"""BM25 scores for each term of a query, at a cost that stays flat as the home grows."""

import heapq
import json
import math
import sqlite3
from typing import NamedTuple

from amem.knowledge.search.query_terms import ParsedQuery, any_of
from amem.storage.index.query import Where

# Rare terms choose the notes to score, until this many matches are read. Common ones then only rescore the best.
_MATCH_BUDGET = 2500
_RESCORED = 300
# Beyond this many notes, a word's other forms and its neighbours in the query add cost and little else.
_COMMON = 1000
_LOOSE_WEIGHT = 0.75
_GUESS_WEIGHT = 0.7
_PAIR_WEIGHT = 0.3
_MOST_PAIRS = 12
_MOST_GUESSED = 2
_MOST_SHORTENED = 12
# Among more notes than this, a few earlier versions hardly change how rare a word is.
_FEW = 50
_POSTINGS = """SELECT {0}.rowid, bm25({0}, 3, 1, 2) FROM {0} {1}
    WHERE {0} MATCH ? AND {2} AND {3} ORDER BY {0}.rowid DESC LIMIT ?"""


class _Lookup(NamedTuple):
    # How many rows match, which is the cost.
    frequency: int
    name: str
    expression: str
    weight: float
    # How many notes those are, less their earlier versions.
    notes: int


class Matches:
    """The notes that match a query, and their scores.

    With `wanted`, notes that match only common terms may be left out.
    """

    # A subclass may search another FTS5 table of title, body and labels. `join` brings in what `where` refers to.
    table = "note_words"
    join = "CROSS JOIN notes n ON n.seq = note_words.rowid"
    count_all = "SELECT coalesce(sum(number), 0) FROM note_counts"
    # Rows that another has replaced. Counting them would make a note harder to find with each edit.
    replaced = "n.status IN ('superseded', 'accepted')"

    def __init__(self, db: sqlite3.Connection, where: Where, wanted: int | None, *, fewest_notes: int = 0) -> None:
        """Words are weighed as if the home had at least `fewest_notes`."""
        self._fewest_notes = fewest_notes
        self._db = db
        self._where = where
        self._wanted = wanted
        self._spent = 0
        self.total_notes: int = db.execute(self.count_all).fetchone()[0]
        # By word, or by a pair of words with a space between: the score of each note, by `seq`.
        self.by_term: dict[str, dict[int, float]] = {}
        self.totals: dict[int, float] = {}
        # How many notes of the whole home hold each word.
        self.frequencies: dict[str, int] = {}
        # For a word that no note holds, the spellings that were tried instead.
        self.guesses: dict[str, list[str]] = {}

    def rarity(self, frequency: float) -> float:
        return math.log(1 + (max(self.total_notes, self._fewest_notes) - frequency + 0.5) / (frequency + 0.5))

    def best(self, number: int | None) -> list[int]:
        return heapq.nlargest(number or len(self.totals), self.totals, key=self.totals.__getitem__)

    def add(self, name: str, scores: dict[int, float]) -> None:
        """Record scores for a term. A note keeps the score of the best form of the term that it holds."""
        known = self.by_term.setdefault(name, {})
        for seq, score in scores.items():
            if (gain := score - known.get(seq, 0)) > 0:
                known[seq] = score
                self.totals[seq] = self.totals.get(seq, 0) + gain

    def find(self, parsed: ParsedQuery, *, guess: bool = True) -> "Matches":
        lookups = []
        for word, exact, loose in parsed.terms:
            lookups.append(found := self._lookup(word, exact, 1))
            self.frequencies[word] = found.notes
            if loose and found.frequency < _COMMON:
                other = self._lookup(word, loose, _LOOSE_WEIGHT)
                if other.frequency != found.frequency or not loose.endswith("*"):
                    lookups.append(other)
        if guess:
            lookups += self._guess(parsed, {lookup.name for lookup in lookups if lookup.frequency})
        for pair in parsed.pairs[:_MOST_PAIRS]:
            if 0 < min(self.frequencies[word] for word in pair) < _COMMON:
                lookups.append(self._lookup(" ".join(pair), '"{} {}"'.format(*pair), _PAIR_WEIGHT))
        for lookup in sorted(lookups):
            if lookup.frequency:
                self._read(lookup)
        return self

    def _lookup(self, name: str, expression: str, weight: float) -> _Lookup:
        count = f"SELECT count(*) FROM {self.table} WHERE {self.table} MATCH ?"
        frequency = notes = self._db.execute(count, (expression,)).fetchone()[0]
        if self.replaced and 1 < frequency <= _FEW:
            count = f"SELECT count(*) FROM {self.table} {self.join} WHERE {self.table} MATCH ? AND {self.replaced}"
            notes = max(frequency - self._db.execute(count, (expression,)).fetchone()[0], 1)
        return _Lookup(frequency, name, expression, weight, notes)

    def _guess(self, parsed: ParsedQuery, known: set[str]) -> list[_Lookup]:
        unknown = sorted((word for word in self.frequencies if word not in known), key=len, reverse=True)
        if not unknown:
            return []
        from amem.knowledge.search import spelling

        # Trying every letter is slow, and is worth it only where little else is there to go on.
        for word in unknown[:_MOST_GUESSED]:
            self.guesses[word] = spelling.respaced(self._db, self.table, word, parsed.words)
            self.guesses[word] += spelling.guesses(self._db, self.table, word, thorough=len(known) <= 3)
        # The stemmer has taken off English endings, and what is left of "backup" is another word.
        for word in () if parsed.is_english else unknown[:_MOST_SHORTENED]:
            self.guesses[word] = self.guesses.get(word) or spelling.without_ending(self._db, self.table, word)
        return [self._lookup(w, any_of([g]), _GUESS_WEIGHT) for w, guesses in self.guesses.items() for g in guesses]

    def _read(self, lookup: _Lookup) -> None:
        wanted = self._wanted
        self._spent += lookup.frequency
        among, values = "1", []
        if wanted and self._spent > _MATCH_BUDGET and len(self.totals) >= wanted:
            among = f"+{self.table}.rowid IN (SELECT value FROM json_each(?))"
            values = [json.dumps(self.best(max(_RESCORED, wanted)))]
        limit = max(_MATCH_BUDGET, wanted) if wanted else -1
        for expression in lookup.expression.split(" OR "):
            own = lookup if expression == lookup.expression else self._lookup("", expression, 1)
            # SQLite's weight for a term falls to nothing once half the notes have it, as is usual in a small home.
            odds = (self.total_notes - own.frequency + 0.5) / (own.frequency + 0.5)
            rarity = self.rarity(max(lookup.notes, self.frequencies.get(lookup.name, 0)))
            weight = -lookup.weight * rarity / (math.log(odds) if odds > 1 else 1e-6)
            query = _POSTINGS.format(self.table, self.join, among, self._where.sql)
            found = self._db.execute(query, (expression, *values, *self._where.values, limit))
            self.add(lookup.name, {seq: score * weight for seq, score in found})
