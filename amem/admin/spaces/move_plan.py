"""Finding the rows that belong in a space and lie in another."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from amem.base.home import Space
from amem.knowledge.learned.tables import VETO
from amem.knowledge.notes.rows import NOTE
from amem.knowledge.projects.checkouts import is_url_key
from amem.knowledge.projects.tables import LINK, UNLINK
from amem.storage.index.query import row_by_id
from amem.storage.log import listing, rows, segments
from amem.storage.log.rowtypes import SUBJECT_FIELDS, ids_in, project_of
from amem.storage.spaces import tables
from amem.storage.store import Store
from amem.storage.tables import PURGE

# `seen` says what a writer knew, and not what its row is about.
_ABOUT = (*(field for field in SUBJECT_FIELDS if field != "seen"), "copy_of", "of")


class LogRow(NamedTuple):
    id: str
    op: str
    by: str
    payload: dict[str, Any]
    line: bytes
    segment: str

    @property
    def is_local(self) -> bool:
        return listing.writer_of(self.segment) is None

    @property
    def project(self) -> str:
        own = project_of({"by": self.by, "payload": self.payload})
        return own or next((task["project"] for task in self._added if isinstance(task.get("project"), str)), "")

    @property
    def names(self) -> list[str]:
        """What other rows call this one.

        A task keeps the id that it had when it was proposed or added, and marks on what was learned name its origin.
        """
        tasks = ids_in(self.payload, "task") if "title" in self.payload else []
        tasks += [task_id for task in self._added for task_id in ids_in(task, "id")]
        return [self.id, *tasks, *ids_in(self.payload, "origin")]

    @property
    def _added(self) -> list[dict[str, Any]]:
        added = self.payload.get("adds")
        return [task for task in added if isinstance(task, dict)] if isinstance(added, list) else []


def rows_in(store: Store, space: str) -> Iterator[LogRow]:
    """From the log itself: the index holds no row's bytes as they were if it names a row of another space."""
    for segment in listing.segments(store.home):
        if listing.space_of(segment) != space:
            continue
        contents = segments.read(store.home, segment)
        for row_id, line in contents.lines.items():
            row = {} if row_id in contents.stubs else rows.parse(line)
            if isinstance(row.get("payload"), dict):
                yield LogRow(row_id, str(row.get("op")), str(row.get("by")), row["payload"], line, segment)


class MovePlan:
    """What moving into `target` takes from one other space. `is_wanted` says which projects move."""

    def __init__(self, store: Store, source: Space, target: Space, is_wanted: Callable[[str], bool]) -> None:
        self._store = store
        self._is_wanted = is_wanted
        self.source = source
        self.rows = {row.id: row for row in rows_in(store, source.name)}
        self._names = {name for row in self.rows.values() for name in row.names}
        there = list(rows_in(store, target.name))
        self.arrived = {row.id for row in there}
        gone = tables.ever_withdrawn(store.db(), source.name)
        # Each moved or moving row under each of its names. Those moved earlier draw in the rows that raced them.
        self._inside = {name: row for row in there if row.id in gone and self._may_draw(row) for name in row.names}
        self.leaving: dict[str, LogRow] = {}
        self._find_leaving()
        # Marks on rows of both spaces hold only ids, and stay in both. So does a purge, which explains stubs.
        self.copied = {
            row.id: row
            for row in self.rows.values()
            if row.id not in self.leaving and row.id not in self.arrived and self._marks_a_moved_row(row)
        }

    def _may_draw(self, row: LogRow) -> bool:
        return not row.project or self._is_wanted(row.project)

    def _find_leaving(self) -> None:
        followers: dict[str, list[LogRow]] = {}
        pending = []
        for row in self.rows.values():
            if self._is_of_wanted_project(row):
                pending.append(row)
            elif "project" not in row.payload and row.op != PURGE.op:
                for subject in ids_in(row.payload, *_ABOUT):
                    followers.setdefault(subject, []).append(row)
        pending += [row for name in self._inside for row in followers.get(name, ()) if self._follows(row)]
        while pending:
            if (row := pending.pop()).id in self.leaving:
                continue
            self.leaving[row.id] = row
            self._inside.update(dict.fromkeys(row.names, row))
            pending += [each for name in row.names for each in followers.get(name, ()) if self._follows(each)]

    def _is_of_wanted_project(self, row: LogRow) -> bool:
        if row.op in (LINK.op, UNLINK.op):
            return any(map(self._is_wanted, ids_in(row.payload, "old", "new")))
        if "event" in row.payload and (event := row_by_id(self._store.db(), str(row.payload["event"]))):
            return bool(key := project_of(event)) and self._is_wanted(key)
        if "project" not in row.payload and "supersedes" in row.payload:
            return False  # an agent's edit of a shared note stays with that note
        return bool(row.project) and self._is_wanted(row.project)

    def _follows(self, row: LogRow) -> bool:
        subjects = ids_in(row.payload, *_ABOUT)
        if self._is_divisible(row):
            return not any(name in self._names and name not in self._inside for name in subjects)
        first = next((name for name in subjects if name in self._inside or name in self.rows), "")
        if first not in self._inside:
            return False
        # A note that the user took out of its project, to share it, is theirs.
        return not (row.op == NOTE.op and "project" in self._inside[first].payload and not row.project)

    def _is_divisible(self, row: LogRow) -> bool:
        declared = self._store.catalog.find(row.op)
        return row.op == VETO.op or bool(declared and declared[1].divisible)

    def _marks_a_moved_row(self, row: LogRow) -> bool:
        is_mark = not row.is_local and self._is_divisible(row)
        return is_mark and any(name in self._inside for name in ids_in(row.payload, *_ABOUT))

    def stays_local(self, row: LogRow) -> bool:
        """A link to a project of another space holds both keys, so no remote may get it."""
        keys = ids_in(row.payload, "old", "new") if row.op in (LINK.op, UNLINK.op) else []
        placed = {self._store.space_of_project(key) for key in keys if is_url_key(key)}
        return row.is_local or len(placed) > 1

    def cut_off(self) -> set[str]:
        """The rows that another row replaces or takes back, and that the move puts out of its reach."""
        return {
            name
            for row in self.rows.values()
            if not (row.is_local or self._is_divisible(row))
            for name in ids_in(row.payload, "supersedes", "targets")
            if name in self.rows and (name in self.leaving) != (row.id in self.leaving)
        }

    def staying_notes(self) -> list[str]:
        """The user's shared notes that name a moving project as where they were written."""
        written_in = {row.id: row.payload.get("evidence") for row in self.rows.values() if row.op == NOTE.op}
        return [
            row_id
            for row_id, evidence in written_in.items()
            if row_id not in self.leaving and not self.rows[row_id].is_local
            if isinstance(evidence, dict) and any(map(self._is_wanted, ids_in(evidence, "project")))
        ]
