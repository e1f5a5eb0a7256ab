"""`memory.exchange`"""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

from amem.errors import AmemError, InputError
from amem.exchange import lines
from amem.exchange.importer import EXPORT_ORIGIN, Importer
from amem.exchange.lines import Line
from amem.exchange.model import ImportReport
from amem.home.checkouts import ROOT_COMMIT, UNBORN
from amem.notes import queries
from amem.notes.model import Stored
from amem.notes.versions import CURRENT, project_family
from amem.projects.service import Projects
from amem.store import Capability, Store, operation

_EXPORTED = ("text", "kind", "title", "scope", "project", "tier", "session", "ref", "paths", "tags", "allow_secret")


def _lasting_key(family: list[str]) -> str:
    """An export has no links, so notes from before a first commit or remote go under the key that a clone has."""
    return min(family, key=lambda key: (key.startswith(UNBORN), key.startswith(ROOT_COMMIT)))


def _line(stored: Stored, project_key: Callable[[str], str]) -> Line:
    payload = stored.payload
    line: Any = {name: payload[name] for name in _EXPORTED if payload.get(name)}
    if "project" in line:
        line["project"] = project_key(line["project"])
    line.update(at=stored.row["at"], by=stored.row["by"], id=payload.get("copy_of", stored.id))
    line["origin"] = payload.get("origin", EXPORT_ORIGIN + line["id"])
    line["digest"] = payload.get("digest", lines.digest_of(payload))
    if stored.status == "archived":
        line["status"] = "archived"
    line["checksum"] = lines.checksum_of(line)
    exported: Line = line
    return exported


def _checked(number: int, value: object) -> tuple[int, Line | AmemError]:
    try:
        return number, lines.validate(value)
    except AmemError as error:
        return number, error


class Exchange(Capability):
    """An import adds what it can and reports the rest. Running it again adds nothing."""

    def __init__(self, store: Store, projects: Projects) -> None:
        super().__init__(store)
        self._projects = projects

    def import_file(
        self, path: str | os.PathLike[str], *, progress: Callable[[float], None] = lambda _: None
    ) -> ImportReport:
        try:
            with open(os.path.join(self._projects.cwd, path), "rb") as file:
                data = file.read()
        except OSError as error:
            raise InputError(
                "unreadable_file",
                f"{os.fspath(path)} cannot be read: {error.strerror}.",
                "Give the path of a .jsonl file.",
            ) from error
        return self.import_bytes(data, source=os.fspath(path), progress=progress)

    @operation
    def import_bytes(
        self, data: bytes, *, source: str = "The input", progress: Callable[[float], None] = lambda _: None
    ) -> ImportReport:
        return Importer(self._store, self._projects).run(lines.read(data, source), progress)

    def import_notes(self, notes: Iterable[Mapping[str, Any]]) -> ImportReport:
        """Each mapping has the keys of a line. Errors count them from 1."""
        checked = [_checked(number, dict(note)) for number, note in enumerate(notes, 1)]
        return self._store.operate(lambda: Importer(self._store, self._projects).run(checked, lambda _: None))

    @operation
    def export(self) -> list[Line]:
        """The live and archived notes of all projects, in the order they were written."""
        db, now = self._store.db(), self._store.now()
        standing = queries.select(db, queries.Where().with_status(CURRENT, now), now)
        project_key = cache(lambda key: _lasting_key(project_family(db, key)))
        return [_line(stored, project_key) for stored in queries.once_each(db, reversed(standing))][::-1]
