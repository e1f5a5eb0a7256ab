"""Reading notes from the index."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from amem.errors import NotFoundError
from amem.knowledge.notes.stored import Stored
from amem.knowledge.notes.vocabulary import LIVE, SHORT_ID, STATUSES
from amem.knowledge.projects import links
from amem.knowledge.projects.paths import folders_of
from amem.storage.index.projection import id_range

SHARED = ""  # the `project` of a shared note in the index
# Routing rules are for the router, and are kept out of what agents are told.
ROUTES_EVENTS = "n.seq IN (SELECT seq FROM note_routes)"
FOR_AGENTS = f"NOT {ROUTES_EVENTS}"
OF_A_PROFILE = "n.seq IN (SELECT seq FROM note_profiles)"
_SELECT = f"SELECT {Stored.COLUMNS} FROM notes n CROSS JOIN rows r USING (seq)"
_SELECT_BY_ID = f"SELECT {Stored.COLUMNS} FROM rows r CROSS JOIN notes n USING (seq)"


def placeholders(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


class Where(NamedTuple):
    """A condition on `notes n`."""

    sql: str = "1"
    values: tuple[object, ...] = ()

    def also(self, sql: str, *values: object) -> "Where":
        return Where(f"{self.sql} AND ({sql})", (*self.values, *values))

    def among(self, column: str, values: Sequence[object]) -> "Where":
        return self.also(f"{column} IN ({placeholders(values)})", *values)

    def with_status(self, statuses: Sequence[str], now: float) -> "Where":
        stored = [status for status in statuses if status != "expired"]
        sql = f"n.status IN ({placeholders(stored)})"
        if "expired" in statuses:
            sql += " OR n.status IN ('active', 'disputed') AND n.expires <= ?"
            if set(LIVE).issubset(statuses):
                return self.among("n.status", stored)
        else:
            sql += " AND (n.expires IS NULL OR n.status NOT IN ('active', 'disputed') OR n.expires > ?)"
        return self.also(sql, *stored, now)

    def holding_in(self, profile: str) -> "Where":
        """Without the rules of any other profile."""
        return self.also("n.seq NOT IN (SELECT seq FROM note_profiles WHERE profile != ?)", profile)

    def anchored(self, paths: Sequence[str]) -> "Where":
        """Anchored to one of the paths, a folder above it, a file below it, or a glob that matches it."""
        selects: list[str] = []
        values: list[str] = []
        for path in paths:
            above = folders_of(path) + ([] if path.startswith("/") else ["."])
            selects.append(
                f"SELECT seq FROM note_paths WHERE path IN ({placeholders(above)}) "
                "UNION SELECT seq FROM note_paths WHERE path > ? AND path < ? "
                "UNION SELECT seq FROM note_paths WHERE is_glob AND ? GLOB replace(path, '**/', '*')"
            )
            values += [*above, *(("", "\U0010ffff") if path == "." else (f"{path}/", f"{path}0")), path]
        return self.also(f"n.seq IN ({' UNION '.join(selects)})", *values)


def visible_from(project_keys: Sequence[str]) -> Where:
    return Where().among("n.project", [SHARED, *project_keys])


def select(db: sqlite3.Connection, where: Where, now: float) -> list[Stored]:
    return [Stored(row, now) for row in db.execute(f"{_SELECT} WHERE {where.sql} ORDER BY n.clock", where.values)]


def at_seq(db: sqlite3.Connection, seq: int, now: float) -> Stored:
    return Stored(db.execute(f"{_SELECT} WHERE n.seq = ?", (seq,)).fetchone(), now)


def newest(db: sqlite3.Connection, where: Where, now: float, limit: int = -1) -> Iterator[Stored]:
    """Sorting happens on the narrow table, and only the notes that are taken get parsed."""
    query = f"SELECT n.seq FROM notes n WHERE {where.sql} ORDER BY n.at DESC, n.clock DESC, n.key LIMIT ?"
    for (seq,) in db.execute(query, (*where.values, limit)):
        yield at_seq(db, seq, now)


def first_of_equals(db: sqlite3.Connection) -> Callable[[Stored], bool]:
    """A test that passes each note unless an equal of it has passed, so that equals made offline show once."""
    standing = links.standing(db)
    shown = set()

    def is_first(stored: Stored) -> bool:
        project = min(links.family(standing, stored.payload.get("project", SHARED)))
        sameness = (stored.sameness, project, stored.status in (*LIVE, "archived") or stored.id)
        is_new = sameness not in shown
        shown.add(sameness)
        return is_new

    return is_first


def once_each(db: sqlite3.Connection, notes: Iterable[Stored]) -> Iterator[Stored]:
    return filter(first_of_equals(db), notes)


def by_ids(db: sqlite3.Connection, ids: Iterable[str], now: float) -> list[Stored]:
    """The readable notes among these ids, in the order given."""
    found = (db.execute(f"{_SELECT_BY_ID} WHERE r.id = ?", (row_id,)).fetchone() for row_id in ids)
    return [Stored(row, now) for row in found if row]


def by_prefix(db: sqlite3.Connection, typed: str, now: float) -> Stored:
    prefix = typed.strip().strip("[]").lower()
    if prefix.startswith("k-"):
        raise NotFoundError(
            "not_found",
            f"{typed[:40]!r} is the id of a question, and this takes a note's.",
            "For a question, use `amem show`, `amem answer`, `amem change` or `amem purge`.",
        )
    if prefix.startswith("t-"):
        message = f"{typed[:40]!r} is the id of a task, and this takes a note's."
        raise NotFoundError("not_found", message, "For a task, use `amem task show` or `amem task cancel`.")
    query = f"{_SELECT_BY_ID} WHERE r.id >= ? AND r.id < ? AND n.status != 'purged' LIMIT 4"
    matches = [Stored(row, now) for row in db.execute(query, id_range(typed))]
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


def any_row_id(db: sqlite3.Connection, typed: str, now: float) -> str:
    """The id of a note, or of a row that this amem cannot read, which sync may be holding back too."""
    if len((bounds := id_range(typed))[0]) >= SHORT_ID:
        inert = db.execute("SELECT id FROM rows WHERE inert AND id >= ? AND id < ?", bounds).fetchall()
        if len(inert) == 1:
            return str(inert[0][0])
    return by_prefix(db, typed, now).id


def equals(
    db: sqlite3.Connection, key: int, projects: Sequence[str], now: float, statuses: Sequence[str] = LIVE
) -> list[Stored]:
    # The unary plus keeps SQLite on the index of keys.
    found = select(db, Where().also("n.key = ?", key).among("+n.project", projects), now)
    return [stored for stored in found if stored.status in statuses]


def project_keys(db: sqlite3.Connection) -> dict[str, int]:
    """Each project that has notes, with how many are live."""
    query = f"""SELECT project, sum(status IN ({placeholders(LIVE)})) FROM notes
        WHERE project != '' AND status IN ({placeholders(STATUSES)}) GROUP BY project"""
    return dict(db.execute(query, (*LIVE, *STATUSES)))
