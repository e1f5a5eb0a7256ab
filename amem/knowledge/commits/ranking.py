"""The commits that bear on a query and some files. `work_scores` weighs them, as it does notes for a brief."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import islice

from amem.knowledge.commits import cache
from amem.knowledge.commits.cache import View
from amem.knowledge.commits.relevance import is_about
from amem.knowledge.search import query_terms
from amem.knowledge.search.matching import Matches
from amem.knowledge.search.query_terms import ParsedQuery
from amem.knowledge.search.work_scores import Content, Standing, Touch, WordMatches, best_for
from amem.storage.index.query import Where

# Log odds. A merge mostly repeats the commits that it brings.
_MERGE = -1.0
# How close to a path a commit is that changed a file below it, or only names it.
_BELOW = 0.5
_NAMED = 0.1
_MOST_NAMED = 20
_MOST_NAMES = 8

_CANDIDATES = 20

_IS_REACHED = "substr(?, commit_words.rowid + 1, 1) = x'01'"
_NAMING = f"SELECT rowid FROM commit_words WHERE commit_words MATCH ? AND {_IS_REACHED} ORDER BY rowid DESC LIMIT ?"
_BELOW_FOLDER = "SELECT ids FROM commit_paths WHERE path > ? AND path < ? ORDER BY latest DESC LIMIT ?"


class _Matches(Matches):
    table = "commit_words"
    join = replaced = ""
    count_all = "SELECT coalesce(max(id), 0) FROM commit_texts"
    large_from = float("inf")


class Ranking:
    """The commits of a view, as `Records` by id."""

    def __init__(self, db: sqlite3.Connection, view: View, query: str) -> None:
        self._db = db
        self._view = view
        self._query = query
        self._names_left = _MOST_NAMES
        self._matches = WordMatches({}, {}, 0)
        self._misspelled: set[str] = set()
        self.parsed: ParsedQuery = query_terms.parse(query)
        # The query's words, and the spellings that stood in for those which no commit has.
        self.words = [term.word for term in self.parsed.terms]

    def best(self, paths: Sequence[str], now: float, wanted: int | None) -> list[tuple[int, float]]:
        return best_for(self, self._query, paths, now, wanted or len(self._view))

    def good(self, paths: Sequence[str], now: float, wanted: int) -> list[tuple[int, float]]:
        """Of the best, those that are about the query. A long history has some match for any words."""
        best = self.best(paths, now, _CANDIDATES)
        commits = cache.commits(self._db, [key for key, _ in best])
        good: dict[str, tuple[int, float]] = {}
        for commit, scored in zip(commits, best, strict=True):
            if is_about(commit, self._matches, self._misspelled):
                good.setdefault(commit.text, scored)  # a cherry-pick repeats its original
        return [*good.values()][:wanted]

    def matching(self, intent: str, wanted: int) -> WordMatches:
        found = _Matches(self._db, Where(_IS_REACHED, (self._view,)), wanted).find(self.parsed)
        self.words += [word for guesses in found.guesses.values() for guess in guesses for word in guess.split()]
        self._misspelled = {*found.guesses}
        rarities = {word: found.rarity(frequency or 1) for word, frequency in found.frequencies.items()}
        self._matches = WordMatches(found.by_term, rarities, found.rarity(1))
        return self._matches

    def _newest(self, rows: sqlite3.Cursor, limit: int) -> list[int]:
        """Of the commits that these rows of `commit_paths` list."""
        view, found = self._view, set[int]()
        for (ids,) in rows:
            reached = (key for key in map(int, reversed(ids.split())) if key < len(view) and view[key])
            found.update(islice(reached, limit))
        return sorted(found, reverse=True)[:limit]

    def touching(self, path: str, limit: int) -> Iterator[Touch]:
        own = self._db.execute("SELECT ids FROM commit_paths WHERE path = ?", (path,))
        yield from (Touch(key, 1, "own") for key in self._newest(own, limit))
        inside = ("", "\U0010ffff") if path == "." else (f"{path}/", f"{path}0")
        below = self._db.execute(_BELOW_FOLDER, (*inside, limit))
        yield from (Touch(key, _BELOW, "below") for key in self._newest(below, limit))
        # A name of one word, such as `build`, is too often meant otherwise.
        if self._names_left and len(name := query_terms.words_of(path.rpartition("/")[2])) > 1:
            self._names_left -= 1
            naming = self._db.execute(_NAMING, (f'{{title body}}: "{" ".join(name)}"', self._view, _MOST_NAMED))
            yield from (Touch(key, _NAMED, "named") for (key,) in naming.fetchall())

    def standings(self, keys: Sequence[int]) -> Iterator[Standing]:
        query = "SELECT c.id, at, is_merge FROM json_each(?) CROSS JOIN commit_texts c ON c.id = value"
        for key, at, is_merge in self._db.execute(query, (json.dumps(keys),)):
            yield Standing(key, at, _MERGE * is_merge)

    def contents(self, keys: Sequence[int]) -> Iterator[Content]:
        for commit in cache.commits(self._db, keys):
            yield Content(commit.id, commit.subject, len(commit.text), commit.breadth)
