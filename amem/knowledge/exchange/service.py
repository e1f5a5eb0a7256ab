"""`memory.exchange`: importing and exporting notes."""

import io
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

from amem.base import streams
from amem.base.actor import AUTOMATIC
from amem.base.home import PERSONAL
from amem.errors import InputError, invalid, one_of
from amem.knowledge.exchange import inputs, jsonl, undo
from amem.knowledge.exchange.importer import EXPORT_ORIGIN, Importer
from amem.knowledge.exchange.jsonl import Line
from amem.knowledge.exchange.model import FORMAT_NAMES, ExportReport, FoundSource, ImportReport, UndoReport
from amem.knowledge.exchange.source_project import SourceLocator
from amem.knowledge.exchange.work import Work, kinds_named
from amem.knowledge.notes import origins, queries
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.versions import CURRENT, project_family
from amem.knowledge.projects import links
from amem.knowledge.projects.checkouts import ROOT_COMMIT, UNBORN
from amem.knowledge.projects.service import Projects
from amem.storage.index.query import spaces_holding
from amem.storage.store import Capability, Store, operation

_EXPORTED = ("text", "kind", "title", "scope", "project", "tier", "session", "ref", "paths", "tags", "allow_secret")
_PREFERENCE_FIELDS = ("topic", "route", "profile")


def _lasting_key(family: list[str], aliases: set[str]) -> str:
    """Pick the linked key that a fresh clone would have.

    An export has no links, so notes from before the first commit or remote must go under that key.
    """
    return min(family, key=lambda key: (key.startswith(UNBORN), key.startswith(ROOT_COMMIT), key in aliases))


def _line(stored: StoredNote, project_key: Callable[[str], str], *, with_cause: bool) -> Line:
    payload = stored.payload
    line: Any = {name: payload[name] for name in (*_EXPORTED, *_PREFERENCE_FIELDS) if payload.get(name)}
    if "project" in line:
        line["project"] = project_key(line["project"])
    line.update(at=stored.row["at"], by=stored.row["by"], id=payload.get("copy_of", stored.id))
    line["origin"] = payload.get("origin", EXPORT_ORIGIN + line["id"])
    line["digest"] = payload.get("digest", jsonl.digest_of(payload))
    if with_cause and "because" in payload:
        line["because"] = payload["because"]
    if stored.space != PERSONAL:
        line["space"] = stored.space
    if stored.status == "archived":
        line["status"] = "archived"
    line["checksum"] = jsonl.checksum_of(line)
    exported: Line = line
    return exported


def _work_line(line: Any, space: str, project_key: Callable[[str], str]) -> Line:
    line["scope"] = "project" if "project" in line else "shared"
    if "project" in line:
        line["project"] = project_key(line["project"])
    if space != PERSONAL:
        line["space"] = space
    line["checksum"] = jsonl.checksum_of(line)
    exported: Line = line
    return exported


def _json_format(start: bytes) -> str:
    if inputs.is_jsonl(start) and not (inputs.is_sqlite(start) or inputs.is_beads(start)):
        return "jsonl"
    from amem.knowledge.exchange.formats import registry

    return registry.json_format(start)


def _is_unknown(report: ImportReport, start: bytes) -> bool:
    """Whether a file that was taken for JSON notes is something else, and not such a file with mistakes."""
    if report.has_items or not report.errors:
        return False
    if any(error.code not in ("bad_line", "bad_encoding", "too_large") for error in report.errors):
        return False
    if report.formats != ["jsonl"]:
        return len(report.errors) > 1 and all(error.message.startswith("It is not") for error in report.errors)
    lacks_text = all(error.message.startswith("`text`: Field required") for error in report.errors)
    return lacks_text or not inputs.is_jsonl(start)


class Exchange(Capability):
    """An import adds what it can and reports the rest. Running it again adds nothing."""

    def __init__(self, store: Store, projects: Projects, work: Callable[[], Work]) -> None:
        super().__init__(store)
        self._work = work
        self._projects = projects

    def _locator(self, *, dry_run: bool = False, path: Path = Path()) -> SourceLocator:
        return SourceLocator(self._store, self._projects, dry_run=dry_run, batch=undo.new_batch(path))

    def _absolute(self, path: str | os.PathLike[str]) -> Path:
        """Make a path absolute and resolve its folder.

        A symlinked file stays, since its name and place tell its format.
        """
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
        """Import a file or folder in any known format. A dry run writes nothing, and lists what it would do."""
        full = inputs.store_in(self._absolute(path))
        with nullcontext() if os.path.isdir(full) else inputs.opened(full, os.fspath(path)) as file:
            return self._import(full, file, os.fspath(path), format, dry_run, progress)

    def _import(
        self,
        path: Path,
        file: IO[bytes] | None,
        name: str,
        format: str | None,
        dry_run: bool,
        progress: Callable[[float], None],
    ) -> ImportReport:
        """Import one seekable file or, if `file` is None, the folder at `path`."""
        if format is not None:
            one_of("format", format, FORMAT_NAMES)
        if format or file is None or inputs.is_markdown(path) or inputs.is_other_markup(path):
            return self._import_as(path, file, name, format, dry_run, progress)
        start = file.read(inputs.FIRST_LINE_BYTES)
        report = self._import_as(path, file, name, _json_format(start), dry_run, progress)
        if _is_unknown(report, start):
            raise inputs.unknown_format(name)
        return report

    def _import_as(
        self,
        path: Path,
        file: IO[bytes] | None,
        name: str,
        format: str | None,
        dry_run: bool,
        progress: Callable[[float], None],
    ) -> ImportReport:
        locator, report = self._locator(dry_run=dry_run, path=path), ImportReport(dry_run=dry_run)
        if file is None or format != "jsonl":
            from amem.knowledge.exchange.formats import registry
            from amem.knowledge.exchange.import_files import SourceImporter
            from amem.knowledge.exchange.import_rules import FORMATS, RuleImporter

            # SQLite reads a database itself, whatever its size.
            data = None if file is None else b"" if format == "claude-mem" else inputs.read_whole(file, name)
            found = registry.sources_at(path, data, format, locator)
            if not found:
                raise InputError(
                    "nothing_to_import",
                    f"{name} holds no {format or 'Markdown'} files that can be imported as a folder.",
                    "Give a JSON, JSONL or SQLite file by its own path. Hidden folders are not searched.",
                )
            if "jsonl" not in found:
                for done, (each, sources) in enumerate(found.items()):
                    progress(done / len(found))
                    report.formats.append(each)
                    importer = RuleImporter if each in FORMATS else SourceImporter
                    importer(self._store, locator, report).import_items(each, list(registry.read(each, sources)))
                locator.sum_up()
                progress(1)
                if report.errors and report.errors[0].code == "unknown_format":
                    raise InputError("unknown_format", report.errors[0].message, report.errors[0].hint)
                report.reason = registry.why_empty(found) if report.is_empty else None
                return report
        report.formats.append("jsonl")
        with jsonl.opened(file or io.BytesIO(), name) as lines:
            Importer(self._store, locator, report, self._work).run(lines, progress)
        report.reason = "It is empty." if report.is_empty else None
        return report

    @operation
    def undo_import(
        self, path: str | os.PathLike[str] | None = None, *, format: str | None = None, dry_run: bool = False
    ) -> UndoReport:
        """Take back the notes and queued rules of this machine's last import, or of the last import of `path`.

        What they replaced comes back, and what was edited since stays. Importing the file again brings them back.
        """
        undoing = undo.Undoing(self._store)
        if path is None:
            return undoing.run(undoing.of_last_import, dry_run=dry_run)
        full, name = inputs.store_in(self._absolute(path)), os.fspath(path)
        return undoing.run(lambda: undoing.of_file(full, name, self._imported_from(full, format)), dry_run=dry_run)

    def _imported_from(self, path: Path, format: str | None) -> list[StoredNote]:
        """The rows that a file's name and content point to, whichever import, machine or release wrote them."""
        from amem.knowledge.exchange.formats import registry

        store, db, now = self._store, self._store.db(), self._store.now()
        locator = SourceLocator(store, self._projects, dry_run=True, is_quiet=True)
        if not path.exists():
            name, keys = locator.name_of(path, path.parent), self._projects.keys_here()
            followed = origins.from_live_sources(db, queries.visible_from(keys), now)
            return [stored for stored in followed if stored.payload.get("ref") == name]
        found: list[StoredNote] = []
        with suppress(InputError):  # it has become unreadable, and its path may still tell
            data = None if path.is_dir() else inputs.read_bytes(path, str(path))
            for each, sources in registry.sources_at(path, data, format, locator).items():
                if each == "jsonl":
                    with jsonl.opened(io.BytesIO(data or b""), str(path)) as lines:
                        found += Importer(store, locator, ImportReport(dry_run=True)).written_before(lines())
                    continue
                places: dict[str | None, set[str]] = {}
                for item in registry.read(each, sources):
                    if isinstance(item.fields, dict) and "origin" in item.fields:
                        places.setdefault(item.fields.get("project"), set()).add(item.group or item.fields["origin"])
                for project, wanted in places.items():
                    for stored in origins.from_format(db, each, project_family(db, project), now):
                        origin = stored.payload["origin"]
                        found += [stored] * (origin in wanted or origin[: origin.rfind("#") + 1] in wanted)
        return found

    @operation
    def discover(self) -> list[FoundSource]:
        """Find the memory files of the user's agents and of this project that could be imported. Writes nothing."""
        from amem.knowledge.exchange import discovery

        notify, self._store.notify = self._store.notify, lambda _: None
        try:
            found = []
            for path, format in discovery.usual_places(self._locator(dry_run=True)):
                with suppress(InputError):  # an empty folder, or a file that cannot be read
                    report = self.import_path(path, format=format, dry_run=True)
                    if report.planned or report.skipped:
                        found.append(FoundSource(str(path), format, len(report.planned)))
            return found
        finally:
            self._store.notify = notify

    def refresh_sources(self) -> bool:
        """Pick up what is new in the instruction files that were imported before, for this project and the user.

        Returns whether it wrote. Where the home is busy or cannot be written, a later call tries again.
        """
        from amem.knowledge.exchange.refresh import refresh

        return refresh(self._store, self._projects)

    def import_file(
        self, path: str | os.PathLike[str], *, progress: Callable[[float], None] = lambda _: None
    ) -> ImportReport:
        """Import a JSONL file."""
        full = self._absolute(path)
        with inputs.opened(full, os.fspath(path)) as file:

            def from_start() -> ImportReport:  # an operation may be run again
                file.seek(0)
                return self._import(full, file, os.fspath(path), "jsonl", False, progress)

            return self._store.operate(from_start)

    def import_stream(
        self,
        stream: IO[bytes],
        *,
        source: str = "The input",
        format: str | None = "jsonl",
        dry_run: bool = False,
        progress: Callable[[float], None] = lambda _: None,
    ) -> ImportReport:
        """Import what an open file or a pipe holds. With a format of None, the JSON format is detected."""

        def from_start() -> ImportReport:  # an operation may be run again
            file.seek(0)
            return self._import(self._absolute("stdin"), file, source, format, dry_run, progress)

        with streams.seekable(stream) as file:
            return self._store.operate(from_start)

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
        """Import a file's content. With a format of None, the JSON format is detected."""
        return self._import(self._absolute("stdin"), io.BytesIO(data), source, format, dry_run, progress)

    def import_notes(self, notes: Iterable[Mapping[str, Any]]) -> ImportReport:
        """Import mappings that have the keys of a JSONL line. Errors number them from 1."""
        checked = [jsonl.checked(number, dict(note)) for number, note in enumerate(notes, 1)]
        store = self._store
        return store.operate(
            lambda: Importer(store, self._locator(), ImportReport(), self._work).run(lambda: checked, lambda _: None)
        )

    def export_path(
        self,
        path: str | os.PathLike[str],
        *,
        format: str = "jsonl",
        space: str | None = None,
        project: str | None = None,
        include: str | Sequence[str] = (),
    ) -> ExportReport:
        """Write the export to a JSONL file, or to a folder of Markdown."""
        from amem.knowledge.exchange import export

        write = export.folder if one_of("format", format, ("jsonl", "markdown")) == "markdown" else export.file
        if format == "markdown" and kinds_named(include):
            raise invalid("A Markdown export holds notes only.", "Export questions, tasks and handoffs as JSONL.")
        try:
            return write(self._absolute(path), self.export(space=space, project=project, include=include))
        except OSError as error:
            message = f"{error.filename or os.fspath(path)} cannot be written: {error.strerror}."
            raise InputError("unwritable_file", message, "Export to another place.") from error

    @operation
    def export(
        self, *, space: str | None = None, project: str | None = None, include: str | Sequence[str] = ()
    ) -> list[Line]:
        """The live and archived notes, in the order they were written: all, or those of one space or project.

        `project` is a key, a checkout's folder or a remote URL, and leaves out the shared notes.
        `include` names any of `questions`, `tasks` and `handoffs`, or `all`. Those come before the notes.
        """
        db, now = self._store.db(), self._store.now()
        where = queries.NoteWhere().with_status(CURRENT, now).without_candidates()
        if space is not None:
            where = where.in_space(self._store.space(space).name)
        kinds = kinds_named(include)
        others = [found for kind in kinds for found in self._work().lines(kind)]
        if project is not None:
            known = {*queries.project_keys(db), *(line["project"] for line, _ in others if "project" in line)}
            keys = self._projects.describe(self._projects.key_for(project, sorted(known))).keys
            where = where.in_projects(keys)
            others = [(line, row_id) for line, row_id in others if line.get("project") in keys]
        standing = queries.select(db, where, now)
        aliases = {link.old for link in links.in_force(db) if link.by == AUTOMATIC}
        project_key = cache(lambda key: _lasting_key(project_family(db, key), aliases))
        work = [_work_line(line, spaces_holding(db, row_id)[0], project_key) for line, row_id in others]
        distinct = queries.without_equals(db, reversed(standing))
        notes = [_line(stored, project_key, with_cause="question" in kinds) for stored in distinct][::-1]
        return [
            line for line in work if space is None or line.get("space", PERSONAL) == self._store.space(space).name
        ] + notes
