"""Scoring a query in a home so large that its words have too many matches to read.

SQLite's bm25() passes over all of a term's matches, however few are asked for, and reading a match's length and project
costs a page each. So notes are first chosen by which terms they hold, which the full-text index alone can tell.
"""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from typing import NamedTuple

# No more of a term's matches than this are read.
MOST_READ = 4000
# The constants of SQLite's bm25().
_K1, _B = 1.2, 0.75


class Lookup(NamedTuple):
    # How many rows match, which is the cost. Beyond `MOST_READ`, a large home estimates it.
    frequency: int
    name: str
    expression: str
    weight: float
    # How many notes those are, less their earlier versions.
    notes: int
    # In a large home, the newest matches.
    newest: Sequence[int] = ()

    @property
    def is_cut_short(self) -> bool:
        return len(self.newest) < self.frequency


def newest_matches(db: sqlite3.Connection, table: str, expression: str) -> list[int]:
    query = f"SELECT rowid AS seq FROM {table} WHERE {table} MATCH ? ORDER BY rowid DESC LIMIT ?"
    # One string is much quicker to fetch than a row for each.
    found: list[int] = json.loads(
        db.execute(f"SELECT json_group_array(seq) FROM ({query})", (expression, MOST_READ)).fetchone()[0]
    )
    return found


def estimated_frequency(db: sqlite3.Connection, newest: Sequence[int], total_notes: int) -> int:
    """How far back a term's newest matches reach says how common it is."""
    if len(newest) < MOST_READ:
        return len(newest)
    (last,) = db.execute("SELECT max(seq) FROM notes").fetchone()
    share: float = len(newest) / (last - min(newest) + 1)
    return max(int(share * total_notes), MOST_READ + 1)


def holders(db: sqlite3.Connection, table: str, lookups: Sequence[Lookup], enough: int) -> list[set[int]]:
    """For each term, rarest first, which of the notes worth scoring hold it. Those are the notes with the rarest."""
    choosing: list[Lookup] = []
    for lookup in lookups:
        chosen = sum(each.frequency for each in choosing)
        if " " not in lookup.name and (chosen < enough or chosen + lookup.frequency <= MOST_READ):
            choosing.append(lookup)
    last = choosing[-1]

    def together(lookup: Lookup, others: Sequence[Lookup]) -> set[int]:
        either = " OR ".join(each.expression for each in others)
        return {*newest_matches(db, table, f"({either}) AND ({lookup.expression})")} if others else set()

    found = [together(each, choosing) if each.is_cut_short and each is not last else {*each.newest} for each in lookups]
    candidates = set[int]().union(*(each.newest for each in choosing))
    if last.is_cut_short:
        rare = set[int]().union(*(each.newest for each in choosing[:-1]))
        # What was found together with a choosing term, and has none of the rare ones, has this one.
        pairs = zip(lookups, found, strict=True)
        candidates.update(*(held for each, held in pairs if each.is_cut_short or last.name in each.name.split()))
        found[lookups.index(last)] = (candidates - rare) | together(last, choosing[:-1])
    return [held & candidates for held in found]


def _varints(data: bytes) -> Iterator[int]:
    number = 0
    for byte in data:
        number = number << 7 | byte & 0x7F
        if byte < 0x80:
            yield number
            number = 0


def length_factors(db: sqlite3.Connection, table: str, seqs: Sequence[int]) -> dict[int, float]:
    """What BM25 multiplies a term's weight by in each of these notes, if its text has the term once."""
    # FTS5 keeps the number of rows and each column's total length in the first record, and each row's lengths by id.
    rows, *totals = _varints(db.execute(f"SELECT block FROM {table}_data WHERE id = 1").fetchone()[0])
    per_word = _K1 * _B * rows / max(sum(totals), 1)
    query = f"SELECT d.id, d.sz FROM json_each(?) CROSS JOIN {table}_docsize d ON d.id = value"
    sizes = db.execute(query, (json.dumps(seqs),))
    return {seq: (_K1 + 1) / (1 + _K1 * (1 - _B) + per_word * sum(_varints(size))) for seq, size in sizes}
