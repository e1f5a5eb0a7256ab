"""Reading notes from the index."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple, Self

from amem.base.privacy.display import SHORT_ID
from amem.errors import NotFoundError
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import KINDS, LIVE, SERVED, STATUSES
from amem.knowledge.projects import links
from amem.knowledge.projects.paths import folders_of
from amem.storage.index.query import Where, id_range, placeholders, rows_by_prefix

SHARED = ""  # the `project` of a shared note in the index
_RANKS_SORTED = (100, 2000)
_WORTH_A_CUTOFF = 10
MOST_COUNTED_EXACTLY = 10_000
_SELECT = f"SELECT {StoredNote.COLUMNS} FROM notes n CROSS JOIN rows r USING (seq)"
_SELECT_BY_ID = f"SELECT {StoredNote.COLUMNS} FROM rows r CROSS JOIN notes n USING (seq)"


class NoteWhere(Where):
    """A condition on `notes n`. Other packages build one from these methods, and name no column."""

    def in_projects(self, projects: Sequence[str], *, by_index: bool = True) -> Self:
        """Without `by_index`, SQLite starts from another condition: use that where few notes meet it."""
        return self.among("n.project" if by_index else "+n.project", projects)

    def stored_as(self, statuses: Sequence[str], *, by_index: bool = True) -> Self:
        """Like `with_status`, but a note that has expired still counts as live."""
        return self.among("n.status" if by_index else "+n.status", statuses)

    def in_space(self, space: str) -> Self:
        return self.also("(SELECT space FROM rows WHERE seq = n.seq) = ?", space)

    def of_kinds(self, kinds: Sequence[str]) -> Self:
        return self.among("n.kind", kinds)

    def without_preferences(self) -> Self:
        return self.also("n.kind != 'preference'")

    def written_after(self, clock: int) -> Self:
        return self.also("n.clock > ?", clock)

    def long_term(self) -> Self:
        return self.also("n.expires IS NULL")

    def routing_rules(self) -> Self:
        return self.also("n.seq IN (SELECT seq FROM note_routes)")

    def for_agents(self) -> Self:
        """Exclude routing rules, which are for the router."""
        return self.also("n.seq NOT IN (SELECT seq FROM note_routes)")

    def without_signatures(self) -> Self:
        """Exclude the notes that the failure hook brings when their error recurs."""
        return self.also("n.seq NOT IN (SELECT seq FROM note_signatures)")

    def outside_profiles(self) -> Self:
        return self.also("n.seq NOT IN (SELECT seq FROM note_profiles)")

    def never_shown_in(self, profile: str) -> Self:
        """Match only routing rules and the preferences of other profiles."""
        rules = "SELECT seq FROM note_routes UNION SELECT seq FROM note_profiles WHERE profile != ?"
        return self.also(f"n.seq IN ({rules})", profile)

    def unreviewed(self) -> Self:
        return self.also("n.seq IN (SELECT seq FROM note_candidates) AND n.status = 'unreviewed'")

    def without_candidates(self) -> Self:
        return self.also("n.seq NOT IN (SELECT seq FROM note_candidates)")

    def proposed_as(self, wording: int) -> Self:
        """Match the candidates with this `wording_key`, reviewed or not."""
        return self.also("n.seq IN (SELECT seq FROM note_candidates WHERE wording = ?)", wording)

    def following_from(self, question_ids: Sequence[str]) -> Self:
        causes = "SELECT seq FROM note_causes WHERE because IN (SELECT value FROM json_each(?))"
        return self.also(f"n.seq IN ({causes})", json.dumps(question_ids))

    def mentioning(self, text: str) -> Self:
        """Match rows whose JSON line holds this text, for `select` only. It uses no index, but saves parsing."""
        return self.also("instr(CAST(r.line AS TEXT), ?)", text)

    def with_status(self, statuses: Sequence[str], now: float) -> Self:
        stored = [status for status in statuses if status != "expired"]
        sql = f"n.status IN ({placeholders(stored)})"
        if "expired" in statuses:
            sql += " OR n.status IN ('active', 'disputed') AND n.expires <= ?"
            if set(LIVE).issubset(statuses):
                return self.among("n.status", stored)
        else:
            sql += " AND (n.expires IS NULL OR n.status NOT IN ('active', 'disputed') OR n.expires > ?)"
        return self.also(sql, *stored, now)

    def without_other_profiles(self, profile: str) -> Self:
        """Exclude the preferences that belong to any other profile."""
        return self.also("n.seq NOT IN (SELECT seq FROM note_profiles WHERE profile != ?)", profile)

    def anchored(self, paths: Sequence[str]) -> Self:
        """Match notes anchored to one of the paths, a folder above it, a file below it, or a glob that covers it."""
        above = {folder for path in paths for folder in folders_of(path) + ([] if path.startswith("/") else ["."])}
        below = [("", "\U0010ffff") if path == "." else (f"{path}/", f"{path}0") for path in paths]
        anchors = """SELECT seq FROM note_paths WHERE path IN (SELECT value FROM json_each(?))
            UNION SELECT p.seq FROM json_each(?) CROSS JOIN note_paths p
                ON p.path > json_extract(value, '$[0]') AND p.path < json_extract(value, '$[1]')
            UNION SELECT p.seq FROM note_paths p CROSS JOIN json_each(?)
                WHERE is_glob AND value GLOB replace(p.path, '**/', '*')"""
        return self.also(f"n.seq IN ({anchors})", *(json.dumps([*each]) for each in (above, below, paths)))

    def unlike(self, note: StoredNote) -> Self:
        """Exclude the note and its equals."""
        return self.also("n.key != ?", note.key)

    def only(self, seqs: Collection[int]) -> Self:
        return self.also("n.seq IN (SELECT value FROM json_each(?))", json.dumps([*seqs]))

    def without(self, seqs: Collection[int]) -> Self:
        return self.also("n.seq NOT IN (SELECT value FROM json_each(?))", json.dumps([*seqs])) if seqs else self


def visible_from(project_keys: Sequence[str]) -> NoteWhere:
    return NoteWhere().in_projects([SHARED, *project_keys])


def _corrections(project_keys: Sequence[str]) -> tuple[str, str]:
    """SQL for the pairs of an unreviewed candidate `c` and the note `old` that it corrects, and its one value."""
    sql = """note_corrections x CROSS JOIN notes c USING (seq) CROSS JOIN rows t ON t.id = x.target
        CROSS JOIN notes old ON old.seq = t.seq
        WHERE c.status = 'unreviewed' AND old.kind != 'preference' AND c.project IN (SELECT value FROM json_each(?))"""
    return sql, json.dumps([SHARED, *project_keys])


def served_in(project_keys: Sequence[str], now: float) -> NoteWhere:
    """What agents may be told here: live notes and unreviewed ones, less those that an unreviewed one corrects.

    A preference is the user's alone, so a candidate can neither add nor replace one.
    """
    corrections, projects = _corrections(project_keys)
    where = visible_from(project_keys).with_status(SERVED, now)
    where = where.also("n.status != 'unreviewed' OR n.kind != 'preference'")
    return where.also(f"n.seq NOT IN (SELECT old.seq FROM {corrections})", projects)


def corrections(db: sqlite3.Connection, project_keys: Sequence[str]) -> list[tuple[int, int, str]]:
    """For each note that an unreviewed one corrects here: the `seq` of the correction, and the note's `seq` and id."""
    sql, projects = _corrections(project_keys)
    return db.execute(f"SELECT c.seq, old.seq, t.id FROM {sql}", (projects,)).fetchall()


def statuses(db: sqlite3.Connection, short_ids: Iterable[str]) -> list[tuple[int, str, str]]:
    """The `seq`, id and stored status of each note whose id starts with one of these. A purged row has `seq` 0."""
    query = """SELECT n.seq, r.id, n.status FROM json_each(?1)
        CROSS JOIN rows r ON r.id >= value AND r.id < value || 'g' CROSS JOIN notes n ON n.seq = r.seq
        UNION SELECT 0, target, 'purged' FROM json_each(?1) CROSS JOIN purged
        ON target >= value AND target < value || 'g' ORDER BY 1"""
    return db.execute(query, (json.dumps([*short_ids]),)).fetchall()


def select(db: sqlite3.Connection, where: Where, now: float) -> list[StoredNote]:
    return [StoredNote(row, now) for row in db.execute(f"{_SELECT} WHERE {where.sql} ORDER BY n.clock", where.values)]


def learned(db: sqlite3.Connection, where: Where, now: float) -> list[StoredNote]:
    """The versions and candidates that name where they were learned, oldest first."""
    query = f"""SELECT {StoredNote.COLUMNS} FROM note_learned CROSS JOIN notes n NOT INDEXED USING (seq)
        CROSS JOIN rows r USING (seq) WHERE {where.sql} ORDER BY n.clock"""
    return [StoredNote(row, now) for row in db.execute(query, where.values)]


def at_seq(db: sqlite3.Connection, seq: int, now: float) -> StoredNote:
    return StoredNote(db.execute(f"{_SELECT} WHERE n.seq = ?", (seq,)).fetchone(), now)


def newest(
    db: sqlite3.Connection, where: Where, now: float, limit: int = -1, *, by_index: bool = True
) -> Iterator[StoredNote]:
    """Yield notes newest first. The sort uses the narrow table, and a note is parsed only when it is consumed."""
    table = "notes n" if by_index else "notes n NOT INDEXED"
    query = f"SELECT n.seq FROM {table} WHERE {where.sql} ORDER BY n.at DESC, n.clock DESC, n.key LIMIT ?"
    for (seq,) in db.execute(query, (*where.values, limit)):
        yield at_seq(db, seq, now)


def oldest(db: sqlite3.Connection, where: Where, now: float) -> Iterator[StoredNote]:
    query = f"SELECT n.seq FROM notes n WHERE {where.sql} ORDER BY n.at, n.clock, n.key"
    for (seq,) in db.execute(query, where.values):
        yield at_seq(db, seq, now)


def count(db: sqlite3.Connection, where: NoteWhere, now: float, up_to: int | None = None) -> int:
    """How many notes `without_equals` would leave. Among very many, finding the few equals is not worth its time."""
    query = f"SELECT count(*) FROM (SELECT 1 FROM notes n WHERE {where.sql} LIMIT ?)"
    total: int = db.execute(query, (*where.values, up_to or -1)).fetchone()[0]
    if total == up_to or total > MOST_COUNTED_EXACTLY:
        return total
    repeated = f"n.key IN (SELECT n.key FROM notes n WHERE {where.sql} GROUP BY n.key HAVING count(*) > 1)"
    alike = select(db, where.also(repeated, *where.values), now)
    return total - len(alike) + len([*without_equals(db, alike)])


def _recent_cutoff(db: sqlite3.Connection, rank: int) -> int | None:
    """A time since which no large group of notes has many more than `rank`. None in a home without such a group."""
    query = """SELECT max((SELECT at FROM notes n WHERE (n.project, n.status, n.kind) = (c.project, c.status, c.kind)
        ORDER BY at DESC LIMIT 1 OFFSET ?1)) FROM note_counts c WHERE number > ?2 * ?1"""
    cutoff: int | None = db.execute(query, (rank, _WORTH_A_CUTOFF)).fetchone()[0]
    return cutoff


def newest_first(db: sqlite3.Connection, where: NoteWhere, now: float) -> Iterator[StoredNote]:
    """As `newest`, for a condition that most notes may meet. Older notes are sorted only if they are reached."""
    for rank in _RANKS_SORTED:
        if (cutoff := _recent_cutoff(db, rank)) is None:
            break
        # With its leading columns named, the index gives a range of times.
        recent = where.also("n.project IN (SELECT project FROM note_counts)").of_kinds(KINDS).also("n.at >= ?", cutoff)
        yield from newest(db, recent, now)
        where = where.also("n.at < ?", cutoff)
    yield from newest(db, where, now)


def newest_matches(db: sqlite3.Connection, where: Where, match: str, limit: int) -> list[tuple[int, int]]:
    """The `seq` of the newest notes that match an FTS5 expression, twice, as `conflicts.nearby.Lookup` has it."""
    query = f"""SELECT n.seq, n.seq FROM note_words CROSS JOIN notes n ON n.seq = note_words.rowid
        WHERE note_words MATCH ? AND {where.sql} ORDER BY note_words.rowid DESC LIMIT ?"""
    return db.execute(query, (match, *where.values, limit)).fetchall()


def first_of_equals(db: sqlite3.Connection) -> Callable[[StoredNote], bool]:
    """Return a predicate that accepts only the first of equal notes, so that equals made offline show once."""
    in_force = links.in_force(db)
    shown = set()

    def is_first(stored: StoredNote) -> bool:
        project = min(links.family(in_force, stored.payload.get("project", SHARED)))
        dedup_key = (stored.dedup_key, project, stored.status in (*LIVE, "archived") or stored.id)
        is_new = dedup_key not in shown
        shown.add(dedup_key)
        return is_new

    return is_first


def without_equals(db: sqlite3.Connection, notes: Iterable[StoredNote]) -> Iterator[StoredNote]:
    return filter(first_of_equals(db), notes)


def by_ids(db: sqlite3.Connection, ids: Iterable[str], now: float) -> list[StoredNote]:
    """The readable notes among these ids, in the order given."""
    found = (db.execute(f"{_SELECT_BY_ID} WHERE r.id = ?", (row_id,)).fetchone() for row_id in ids)
    return [StoredNote(row, now) for row in found if row]


def by_prefix(db: sqlite3.Connection, typed: str, now: float) -> StoredNote:
    prefix = typed.strip().strip("[]").lower()
    if prefix.startswith("k-"):
        raise NotFoundError(
            "not_found",
            f"{typed[:40]!r} is the id of a question, but a note's id is needed here.",
            "For a question, use `amem show`, `amem answer`, `amem change` or `amem purge`.",
        )
    if prefix.startswith("t-"):
        message = f"{typed[:40]!r} is the id of a task, but a note's id is needed here."
        raise NotFoundError("not_found", message, "For a task, use `amem task show` or `amem task cancel`.")
    query = f"{_SELECT_BY_ID} WHERE r.id >= ? AND r.id < ? AND n.status != 'purged' LIMIT 4"
    matches = [StoredNote(row, now) for row in db.execute(query, id_range(typed))]
    if not matches:
        raise NotFoundError(
            "not_found",
            f"No note has an id that starts with {typed[:40]!r}.",
            "Find it with `amem search` or `amem list --status all`. If it is from another machine, `amem sync`.",
        )
    if len(matches) > 1:
        raise NotFoundError(
            "ambiguous_id",
            f"{typed!r} starts several ids, such as {', '.join(stored.id[:12] for stored in matches)}.",
            "Type more of it.",
        )
    return matches[0]


def question_id(db: sqlite3.Connection, typed: str) -> str:
    """The full id of the question that a note or a task follows from."""
    asks = rows_by_prefix(db, ["checkpoint"], typed, "K-")
    if not asks:
        raise NotFoundError(
            "not_found",
            f"No question has an id that starts with {typed[:40]!r}.",
            "Find it with `amem decisions --all-projects`. If it is from another machine, `amem sync`.",
        )
    if len(asks) > 1:
        raise NotFoundError("ambiguous_id", f"{typed!r} starts the ids of several questions.", "Type more of it.")
    return str(asks[0]["id"])


def any_row_id(db: sqlite3.Connection, typed: str, now: float) -> str:
    """The id of a note, or of a row that this amem cannot read, which sync may be holding back too."""
    if len((bounds := id_range(typed))[0]) >= SHORT_ID:
        inert = db.execute("SELECT id FROM rows WHERE inert AND id >= ? AND id < ?", bounds).fetchall()
        if len(inert) == 1:
            return str(inert[0][0])
    return by_prefix(db, typed, now).id


def equals(
    db: sqlite3.Connection, key: int, projects: Sequence[str], now: float, statuses: Sequence[str] = LIVE
) -> list[StoredNote]:
    # The unary plus keeps SQLite on the index of keys.
    found = select(db, Where().also("n.key = ?", key).among("+n.project", projects), now)
    return [stored for stored in found if stored.status in statuses]


def project_keys(db: sqlite3.Connection) -> dict[str, int]:
    """Each project that has notes, with how many are live."""
    query = f"""SELECT project, sum(status IN ({placeholders(LIVE)})) FROM notes
        WHERE project != '' AND status IN ({placeholders(STATUSES)}) GROUP BY project"""
    return dict(db.execute(query, (*LIVE, *STATUSES)))


def projects_with_preferences(db: sqlite3.Connection) -> list[str]:
    where = NoteWhere().stored_as(LIVE).of_kinds(["preference"]).also("n.project != ?", SHARED)
    return [key for (key,) in db.execute(f"SELECT DISTINCT n.project FROM notes n WHERE {where.sql}", where.values)]


def has_profile_rules(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM note_profiles").fetchone() is not None


class Summary(NamedTuple):
    """What ranking needs to know of a note. It can be read without parsing the note's row."""

    seq: int
    kind: str
    project: str
    status: str
    at: int
    clock: int


_SUMMARY = "SELECT n.seq, n.kind, n.project, n.status, n.at, n.clock FROM notes n"
_NEWEST = "ORDER BY n.at DESC, n.clock DESC LIMIT ?"


def summary(db: sqlite3.Connection, seq: int) -> Summary:
    return Summary(*db.execute(f"{_SUMMARY} WHERE n.seq = ?", (seq,)).fetchone())


def newest_of_each_kind(
    db: sqlite3.Connection,
    project_keys: Sequence[str],
    kinds: Iterable[str],
    now: float,
    limit: int,
    without: Collection[int] = (),
) -> Iterator[Summary]:
    """The newest live and unreviewed notes of each project and kind, read without a pass over all notes."""
    where = NoteWhere().without(without)
    query = f"""{_SUMMARY} WHERE n.project = ? AND n.status = ? AND n.kind = ?
        AND (n.expires IS NULL OR n.expires > ?) AND {where.sql} {_NEWEST}"""
    for group in product([SHARED, *project_keys], SERVED, kinds):
        yield from map(Summary._make, db.execute(query, (*group, now, *where.values, limit)))


def newest_anchors(db: sqlite3.Connection, project_keys: Sequence[str], limit: int) -> list[str]:
    """The paths of the latest anchored notes that are visible here."""
    where = NoteWhere().in_projects([SHARED, *project_keys], by_index=False).stored_as(SERVED, by_index=False)
    query = (
        f"SELECT path FROM note_paths p CROSS JOIN notes n USING (seq) WHERE {where.sql} ORDER BY p.rowid DESC LIMIT ?"
    )
    return [*dict.fromkeys(path for (path,) in db.execute(query, (*where.values, limit)))]


def anchored_to(db: sqlite3.Connection, where: NoteWhere, paths: Sequence[str], limit: int = -1) -> list[Summary]:
    """Return the notes anchored to these paths, newest first."""
    where = where.anchored(paths)
    # NOT INDEXED: start from the few anchored notes, and not from all of the project's.
    query = f"{_SUMMARY} NOT INDEXED WHERE {where.sql} {_NEWEST}"
    return [*map(Summary._make, db.execute(query, (*where.values, limit)))]


def has_live_notes(db: sqlite3.Connection, project_key: str) -> bool:
    query = f"SELECT 1 FROM note_counts WHERE project = ? AND status IN ({placeholders(LIVE)}) AND number"
    return db.execute(query, (project_key, *LIVE)).fetchone() is not None


def count_served(db: sqlite3.Connection, project_keys: Sequence[str], kinds: Sequence[str], now: float) -> int:
    """Count the live and unreviewed notes of these kinds, corrected ones included."""
    where = visible_from(project_keys).stored_as(SERVED).of_kinds(kinds)
    expired = where.also("n.expires <= ?", now)
    query = f"""SELECT (SELECT coalesce(sum(number), 0) FROM note_counts n WHERE {where.sql})
        - (SELECT count(*) FROM notes n INDEXED BY notes_expiring WHERE {expired.sql})"""
    total: int = db.execute(query, (*where.values, *expired.values)).fetchone()[0]
    return total


def count_by_status(db: sqlite3.Connection, now: float) -> dict[str, int]:
    """Count the notes in each status, over all projects."""
    stored = dict(db.execute("SELECT status, sum(number) FROM note_counts GROUP BY status"))
    counts: dict[str, int] = {status: stored.get(status, 0) for status in STATUSES}
    expired = "SELECT count(*) FROM notes INDEXED BY notes_expiring WHERE expires <= ? AND status = 'active'"
    counts["expired"] = db.execute(expired, (now,)).fetchone()[0]
    counts["active"] -= counts["expired"]
    return counts


def count_to_review(db: sqlite3.Connection) -> int:
    """The candidates that the user is reminded of. What amem learned is served meanwhile, and needs no review."""
    query = """SELECT count(*) FROM note_candidates CROSS JOIN notes n NOT INDEXED USING (seq)
        WHERE n.status = 'unreviewed' AND (n.kind = 'preference' OR n.seq NOT IN (SELECT seq FROM note_learned))"""
    number: int = db.execute(query).fetchone()[0]
    return number


def next_expiry(db: sqlite3.Connection, now: float) -> float:
    soonest: int | None = db.execute("SELECT min(expires) FROM notes WHERE expires > ?", (now,)).fetchone()[0]
    return soonest or float("inf")
