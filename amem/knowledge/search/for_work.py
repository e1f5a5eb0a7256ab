"""The notes that bear on a piece of work. This reads them from the index, and `work_scores` weighs them."""

import json
import sqlite3
from collections.abc import Iterator, Sequence

from amem.knowledge.notes.queries import SHARED, NoteWhere
from amem.knowledge.projects.paths import folders_of
from amem.knowledge.search import query_terms
from amem.knowledge.search.matching import Matches
from amem.knowledge.search.work_scores import Content, Standing, Touch, WordMatches, best_for

# Log odds. What must not be broken and what has failed before save an agent the most.
_KINDS = {"contract": 1.0, "fail": 0.85, "decision": 0.7}
_SHARED = -0.25
_DISPUTED = 1.0

# How close to a path a note is, if it is not anchored to the path itself. Each folder further up counts again.
_FOLDER_ABOVE = 0.3
_GLOB = 0.3
_BELOW = 0.5
_NAMED = 0.1
_MOST_NAMED = 20
_MOST_NAMES = 8
_CROWDED = 1000

_ANCHORED = """SELECT n.seq, n.kind, n.at, n.clock FROM note_paths p CROSS JOIN notes n USING (seq)
    WHERE p.path = ? AND {} ORDER BY p.seq DESC LIMIT ?"""
_ANCHORED_BELOW = """SELECT DISTINCT n.seq, n.kind, n.at, n.clock FROM note_paths p {} CROSS JOIN notes n USING (seq)
    WHERE p.path > ? AND p.path < ? AND {{}} ORDER BY p.rowid DESC LIMIT ?"""
_NAMING = """SELECT n.seq, n.kind, n.at, n.clock FROM note_words CROSS JOIN notes n ON n.seq = note_words.rowid
    WHERE note_words MATCH ? AND {} ORDER BY note_words.rowid DESC LIMIT ?"""
_GLOBS = "SELECT DISTINCT path FROM note_paths WHERE is_glob AND ? GLOB replace(path, '**/', '*')"


class _Notes:
    """The notes that meet a condition, as `Records` by `seq`."""

    def __init__(self, db: sqlite3.Connection, where: NoteWhere) -> None:
        self._db = db
        self._where = where
        self._names_left = _MOST_NAMES

    def matching(self, intent: str, wanted: int) -> WordMatches:
        matches = Matches(self._db, self._where, wanted).find(query_terms.parse(intent))
        rarities = {word: matches.rarity(frequency or 1) for word, frequency in matches.frequencies.items()}
        return WordMatches(matches.by_term, rarities, matches.rarity(1))

    def _anchors_over(self, path: str) -> dict[str, float]:
        """The anchors that cover a path, each with its closeness."""
        above = folders_of(path) + ([] if path.startswith("/") or path == "." else ["."])
        folders = {folder: _FOLDER_ABOVE**steps for steps, folder in enumerate(above)}
        # `src/**` says no more than `src`.
        globs = {glob: folders.get(glob.rstrip("*/") or ".", _GLOB) for (glob,) in self._db.execute(_GLOBS, (path,))}
        return globs | folders

    def _newest(self, query: str, values: Sequence[str], limit: int, closeness: float) -> list[Touch]:
        found = self._db.execute(query.format(self._where.sql), (*values, *self._where.values, limit))
        # Each kind is a series, so that later findings do not bury a file's contract.
        newest = sorted(found, key=lambda row: row[2:], reverse=True)
        return [Touch(seq, closeness, (values, kind)) for seq, kind, _, _ in newest]

    def _below(self, folder: str, limit: int) -> list[Touch]:
        inside = ("", "\U0010ffff") if folder == "." else (f"{folder}/", f"{folder}0")
        some = "SELECT count(*) FROM (SELECT 1 FROM note_paths WHERE path > ? AND path < ? LIMIT ?)"
        if not (anchors := self._db.execute(some, (*inside, _CROWDED)).fetchone()[0]):
            return []
        # The latest anchors of a crowded folder are found sooner by reading back from the end than by sorting them all.
        route = "NOT INDEXED" if anchors == _CROWDED else "INDEXED BY note_paths_by_path"
        return self._newest(_ANCHORED_BELOW.format(route), inside, limit, _BELOW)

    def touching(self, path: str, limit: int) -> Iterator[Touch]:
        for anchor, closeness in self._anchors_over(path).items():
            yield from self._newest(_ANCHORED, (anchor,), limit, closeness)
        yield from self._below(path, limit)
        # A name of one word, such as `build`, is too often meant otherwise.
        if self._names_left and len(name := query_terms.words_of(path.rpartition("/")[2])) > 1:
            self._names_left -= 1
            phrase = f'{{title body}}: "{" ".join(name)}"'
            yield from self._newest(_NAMING, (phrase,), _MOST_NAMED, _NAMED)

    def standings(self, keys: Sequence[int]) -> Iterator[Standing]:
        query = "SELECT seq, at, kind, project, status FROM json_each(?) CROSS JOIN notes ON seq = value"
        for seq, at, kind, project, status in self._db.execute(query, (json.dumps(keys),)):
            prior = _KINDS.get(kind, 0) + _SHARED * (project == SHARED) + _DISPUTED * (status == "disputed")
            yield Standing(seq, at, prior)

    def contents(self, keys: Sequence[int]) -> Iterator[Content]:
        query = "SELECT seq, line FROM json_each(?) CROSS JOIN rows ON seq = value"
        for seq, line in self._db.execute(query, (json.dumps(keys),)):
            payload = json.loads(line)["payload"]
            heading = payload.get("title") or payload["text"].partition("\n")[0]
            yield Content(seq, heading, len(payload["text"]), len(payload.get("paths", ())))


def for_work(
    db: sqlite3.Connection, where: NoteWhere, intent: str, paths: Sequence[str], now: float, wanted: int
) -> list[tuple[int, float]]:
    """The `seq` and score of up to `wanted` notes, best first. Scores are positive, with no fixed scale."""
    return best_for(_Notes(db, where), intent, paths, now, wanted)
