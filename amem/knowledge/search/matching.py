"""BM25 scores for each term of a query, at a cost that stays flat as the home grows."""

import heapq
import json
import math
import sqlite3

from amem.knowledge.search import large_home
from amem.knowledge.search.large_home import Lookup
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
# Up to this many notes, it is quick enough to count and score all the matches of any term.
_LARGE_HOME = 30_000
_POSTINGS = """SELECT {0}.rowid, bm25({0}, 3, 1, 2) FROM {0} {1}
    WHERE {0} MATCH ? AND {2} AND {3} ORDER BY {0}.rowid DESC LIMIT ?"""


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

    large_from: float = _LARGE_HOME

    def __init__(self, db: sqlite3.Connection, where: Where, wanted: int | None, *, fewest_notes: int = 0) -> None:
        """Words are weighed as if the home had at least `fewest_notes`."""
        self._fewest_notes = fewest_notes
        self._db = db
        self._where = where
        self._wanted = wanted
        self._spent = 0
        self.total_notes: int = db.execute(self.count_all).fetchone()[0]
        self._is_large = bool(wanted) and self.total_notes >= self.large_from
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
        lookups = sorted(lookup for lookup in lookups if lookup.frequency)
        if not (self._is_large and self._read_large(lookups)):
            for lookup in lookups:
                self._read(self._counted(lookup))
        return self

    def _count(self, expression: str) -> int:
        count = f"SELECT count(*) FROM {self.table} WHERE {self.table} MATCH ?"
        frequency: int = self._db.execute(count, (expression,)).fetchone()[0]
        return frequency

    def _counted(self, lookup: Lookup) -> Lookup:
        """With an exact frequency, by which `_read` must undo SQLite's own weight."""
        is_estimate = lookup.newest and lookup.is_cut_short
        return lookup._replace(frequency=self._count(lookup.expression)) if is_estimate else lookup

    def _lookup(self, name: str, expression: str, weight: float) -> Lookup:
        newest: list[int] = []
        if self._is_large:
            newest = large_home.newest_matches(self._db, self.table, expression)
            frequency = notes = large_home.estimated_frequency(self._db, newest, self.total_notes)
        else:
            frequency = notes = self._count(expression)
        if self.replaced and 1 < frequency <= _FEW:
            count = f"SELECT count(*) FROM {self.table} {self.join} WHERE {self.table} MATCH ? AND {self.replaced}"
            notes = max(frequency - self._db.execute(count, (expression,)).fetchone()[0], 1)
        return Lookup(frequency, name, expression, weight, notes, newest)

    def _guess(self, parsed: ParsedQuery, known: set[str]) -> list[Lookup]:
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

    def _weight(self, lookup: Lookup) -> float:
        return lookup.weight * self.rarity(max(lookup.notes, self.frequencies.get(lookup.name, 0)))

    def _allowed(self, seqs: list[int], most: int) -> list[int]:
        """The first of these notes that meet the condition."""
        query = f"""SELECT n.seq FROM json_each(?) j CROSS JOIN notes n NOT INDEXED ON n.seq = j.value
            WHERE {self._where.sql} LIMIT ?"""
        return [seq for (seq,) in self._db.execute(query, (json.dumps(seqs), *self._where.values, most))]

    def _read_large(self, lookups: list[Lookup]) -> bool:
        """False, with nothing scored, if there are few matches, or the condition leaves too few of those chosen."""
        # Every use of a prefix merges the matches of all its words anew, and forms that common say little.
        lookups = [each for each in lookups if not (each.is_cut_short and each.weight == _LOOSE_WEIGHT)] or lookups
        if not self._wanted or sum(each.frequency for each in lookups) <= _RESCORED:
            return False
        most = max(_RESCORED, self._wanted)
        held = large_home.holders(self._db, self.table, lookups, most)
        by_name: dict[str, dict[int, float]] = {}
        for lookup, seqs in sorted(zip(lookups, held, strict=True), key=lambda pair: self._weight(pair[0])):
            by_name.setdefault(lookup.name, {}).update(dict.fromkeys(seqs, self._weight(lookup)))
        sums: dict[int, float] = {}
        for weights in by_name.values():
            sums |= weights | {seq: sums[seq] + weights[seq] for seq in sums.keys() & weights.keys()}
        best = self._allowed(sorted(sorted(sums, reverse=True), key=sums.__getitem__, reverse=True), most)
        if len(best) < min(self._wanted, len(sums)):
            return False
        factors = large_home.length_factors(self._db, self.table, sorted(best))
        for lookup, seqs in zip(lookups, held, strict=True):
            if not (among := [seq for seq in best if seq in seqs]):
                continue
            if lookup.is_cut_short or " " in lookup.name:
                weight = self._weight(lookup)
                self.add(lookup.name, {seq: weight * factors[seq] for seq in among})
            else:
                self._score(lookup, among, "", Where(), -1)
        return True

    def _read(self, lookup: Lookup) -> None:
        wanted = self._wanted
        self._spent += lookup.frequency
        is_rescoring = wanted and self._spent > _MATCH_BUDGET and len(self.totals) >= wanted
        best = self.best(max(_RESCORED, wanted or 0)) if is_rescoring else []
        self._score(lookup, best, self.join, self._where, max(_MATCH_BUDGET, wanted) if wanted else -1)

    def _score(self, lookup: Lookup, seqs: list[int], join: str, where: Where, limit: int) -> None:
        """Add the term's BM25 score to these notes, or if none is given, to any."""
        among = f"+{self.table}.rowid IN (SELECT value FROM json_each(?))" if seqs else "1"
        values = [json.dumps(seqs)] if seqs else []
        for expression in lookup.expression.split(" OR "):
            frequency = lookup.frequency if expression == lookup.expression else self._count(expression)
            # SQLite's weight for a term falls to nothing once half the notes have it, as is usual in a small home.
            odds = (self.total_notes - frequency + 0.5) / (frequency + 0.5)
            weight = -self._weight(lookup) / (math.log(odds) if odds > 1 else 1e-6)
            query = _POSTINGS.format(self.table, join, among, where.sql)
            found = self._db.execute(query, (expression, *values, *where.values, limit))
            self.add(lookup.name, {seq: score * weight for seq, score in found})
