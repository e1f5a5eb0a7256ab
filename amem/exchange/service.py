"""`memory.exchange`"""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from amem.errors import InputError, one_of
from amem.exchange import discovery, lines
from amem.exchange.formats import registry
from amem.exchange.formats.source import Source, read_bytes
from amem.exchange.importer import EXPORT_ORIGIN, Importer
from amem.exchange.lines import Line
from amem.exchange.model import FORMAT_NAMES, ExportReport, FoundSource, ImportReport
from amem.exchange.places import Places
from amem.exchange.sources import SourceImporter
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


class Exchange(Capability):
    """An import adds what it can and reports the rest. Running it again adds nothing."""

    def __init__(self, store: Store, projects: Projects) -> None:
        super().__init__(store)
        self._projects = projects

    def _places(self, *, dry_run: bool = False) -> Places:
        return Places(self._store, self._projects, dry_run=dry_run)

    def _full(self, path: str | os.PathLike[str]) -> Path:
        """With the links to its folder resolved, but not a linked file, whose own name and place tell what it is."""
        full = Path(os.path.abspath(os.path.join(self._projects.cwd, path)))
        return full.resolve() if os.path.isdir(full) else full.parent.resolve() / full.name

    @operation
    def import_path(
        self,
        path: str | os.PathLike[str],
        *,
        format: str | None = None,
        dry_run: bool = False,
        progress: Callable[[float], None] = lambda _: None,
    ) -> ImportReport:
        """A file or folder in any known format. A dry run writes nothing, and lists what it would do."""
        if format is not None:
            one_of("format", format, FORMAT_NAMES)
        full, places = self._full(path), self._places(dry_run=dry_run)
        if os.path.isdir(full):
            found = {} if format == "jsonl" else registry.in_folder(full, format, places)
            if not found:
                raise InputError(
                    "nothing_to_import",
                    f"{os.fspath(path)} holds no {format or 'Markdown'} files that can be imported as a folder.",
                    "Give a JSON or JSONL file by its own path.",
                )
        else:
            source = Source(full, full.parent, places)
            source.data = read_bytes(full, os.fspath(path))
            format = format or registry.detect(source)
            if format == "jsonl":
                return self.import_bytes(source.data, source=os.fspath(path), dry_run=dry_run, progress=progress)
            found = {format: [source]}
        return self._import_sources(found, places, dry_run, progress)

    def _import_sources(
        self, found: dict[str, list[Source]], places: Places, dry_run: bool, progress: Callable[[float], None]
    ) -> ImportReport:
        report = ImportReport(formats=list(found), dry_run=dry_run)
        for done, (format, sources) in enumerate(found.items()):
            progress(done / len(found))
            SourceImporter(self._store, places, report).take(format, list(registry.read(format, sources)))
        progress(1)
        return report

    @operation
    def discover(self) -> list[FoundSource]:
        """What this user's agents, and this project, already remember. It writes nothing."""
        notify, self._store.notify = self._store.notify, lambda _: None
        try:
            found = []
            for path, format in discovery.usual_places(self._places(dry_run=True)):
                with suppress(InputError):  # an empty folder, or a file that cannot be read
                    report = self.import_path(path, format=format, dry_run=True)
                    if report.planned or report.skipped:
                        found.append(FoundSource(str(path), format, len(report.planned)))
            return found
        finally:
            self._store.notify = notify

    def import_file(
        self, path: str | os.PathLike[str], *, progress: Callable[[float], None] = lambda _: None
    ) -> ImportReport:
        """A JSONL file."""
        name = os.fspath(path)
        return self.import_bytes(read_bytes(self._full(path), name), source=name, progress=progress)

    @operation
    def import_bytes(
        self,
        data: bytes,
        *,
        source: str = "The input",
        format: str | None = "jsonl",
        dry_run: bool = False,
        progress: Callable[[float], None] = lambda _: None,
    ) -> ImportReport:
        """With a format of None, the JSON formats are told apart."""
        places = self._places(dry_run=dry_run)
        format = one_of("format", format or registry.json_format(data), FORMAT_NAMES)
        if format != "jsonl":
            piped = Source(places.cwd / "stdin", places.cwd, places)
            piped.data = data
            return self._import_sources({format: [piped]}, places, dry_run, progress)
        report = ImportReport(formats=[format], dry_run=dry_run)
        return Importer(self._store, places, report).run(lines.read(data, source), progress)

    def import_notes(self, notes: Iterable[Mapping[str, Any]]) -> ImportReport:
        """Each mapping has the keys of a line. Errors count them from 1."""
        checked = [lines.checked(number, dict(note)) for number, note in enumerate(notes, 1)]
        store = self._store
        return store.operate(lambda: Importer(store, self._places(), ImportReport()).run(checked, lambda _: None))

    def export_path(self, path: str | os.PathLike[str], *, format: str = "jsonl") -> ExportReport:
        """Write the export to a JSONL file, or to a folder of Markdown."""
        from amem.exchange import writing

        write = writing.folder if one_of("format", format, ("jsonl", "markdown")) == "markdown" else writing.file
        try:
            return write(self._full(path), self.export())
        except OSError as error:
            message = f"{error.filename or os.fspath(path)} cannot be written: {error.strerror}."
            raise InputError("unwritable_file", message, "Export to another place.") from error

    @operation
    def export(self) -> list[Line]:
        """The live and archived notes of all projects, in the order they were written."""
        db, now = self._store.db(), self._store.now()
        standing = queries.select(db, queries.Where().with_status(CURRENT, now), now)
        project_key = cache(lambda key: _lasting_key(project_family(db, key)))
        return [_line(stored, project_key) for stored in queries.once_each(db, reversed(standing))][::-1]
