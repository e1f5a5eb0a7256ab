"""Turning validated lines into notes, without duplicating a note or bringing back a forgotten one."""

import posixpath
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from amem.base.actor import AUTOMATIC, PERSON, require_person
from amem.base.git import remote_urls
from amem.base.home import PERSONAL
from amem.base.privacy.screen import Screen, drop_private
from amem.base.when import dates
from amem.errors import AmemError, InputError
from amem.knowledge.exchange import jsonl
from amem.knowledge.exchange.jsonl import Line
from amem.knowledge.exchange.model import Action, BadLine, ImportReport, Planned
from amem.knowledge.exchange.source_project import SourceLocator
from amem.knowledge.exchange.work import WORK_KINDS, Work, WorkItem
from amem.knowledge.notes import origins, queries, rows, versions, write
from amem.knowledge.notes.rows import MarkPayload, NotePayload
from amem.knowledge.notes.stored import StoredNote
from amem.storage import purge
from amem.storage.index.query import has_row
from amem.storage.log.rowtypes import TEXT_ORIGIN, RowType
from amem.storage.store import Draft, Store

EXPORT_ORIGIN = "amem:"
# The write lock is let go between batches, so that other writers are not kept waiting.
_BATCH = 10_000
_BATCH_BYTES = 8 << 20
_MOST_ERRORS_LISTED = 100_000
SECRET_HINT = "Take it out or wrap it in <private>...</private>."
_FALSE_ALARM_HINT = ' For a false alarm, add "allow_secret": true to the line.'


class PreparedNote(NamedTuple):
    payload: NotePayload
    key: int
    source: tuple[int, int]
    draft: Draft
    exported_as: str | None
    archived: bool
    # Whether its line gave an origin that no other line has.
    has_own_origin: bool


@lru_cache(maxsize=256)
def _refuse_credential(name: str) -> None:
    """Refuse a secret in a field that the secret screen skips, because only in an import is that field free text."""
    Screen().check({"text": name})


def _time(at: str | float, now: float | None) -> int:
    try:
        return dates.parse(at, now)
    except InputError:
        _refuse_credential(str(at))  # the error would quote it
        raise


def _planned(item: PreparedNote) -> Planned:
    payload = item.payload
    action: Action = "archive" if item.archived else "update" if "supersedes" in payload else "add"
    action = "queue" if item.draft.op == rows.CANDIDATE.op else action
    return Planned(action, payload["kind"], payload.get("project"), payload.get("title"), payload["text"])


class Importer:
    _takes_relative_dates = True

    def __init__(
        self, store: Store, locator: SourceLocator, report: ImportReport, work: Callable[[], Work] | None = None
    ) -> None:
        self._store = store
        # Without it, only notes are taken.
        self._work = cache(work) if work else None
        self._work_ids: set[str] = set()
        self._locator = locator
        self._report = report
        self._families: dict[str | None, list[str]] = {}
        # Both hold hashes, since they are all that grows with the size of an import.
        self._repeated_origins: set[int] = set()
        self._taken: set[int] = set()
        self._purged_origins: set[str] = set()
        # Rows that `--undo` took back, which an import on purpose overlooks.
        self._undone: set[str] = set()
        self._space_of_project = cache(store.space_of_project)
        self._spaces = {space.name for space in store.home.added_spaces()}

    def run(self, lines: Callable[[], Iterable[jsonl.Numbered]], progress: Callable[[float], None]) -> ImportReport:
        """`lines` is called twice. `progress` is told the share that is done, from 0 to 1."""
        progress(0)
        total = self._survey(lines())
        items: list[PreparedNote] = []
        size = 0
        for done, (number, line) in enumerate(lines(), 1):
            try:
                if isinstance(line, AmemError):
                    raise line
                if self._work and line.get("kind") in WORK_KINDS:
                    self._add_work(self._work(), line)
                    continue
                items.append(self._prepare(line))
                size += len(orjson.dumps(line))
            except AmemError as error:
                self._reject(number, error, is_note=isinstance(line, AmemError) or line.get("kind") not in WORK_KINDS)
            if len(items) == _BATCH or size > _BATCH_BYTES:
                self._write(items)
                items, size = [], 0
                progress(done / max(total, done))
        if items:
            self._write(items)
        progress(1)
        return self._report

    def _survey(self, lines: Iterable[jsonl.Numbered]) -> int:
        """Note the origins that several lines share, and count the lines."""
        seen: set[int] = set()
        total = 0
        for _, line in lines:
            total += 1
            if isinstance(line, dict) and line.get("kind") == "task" and "id" in line:
                self._work_ids.add(line["id"])
            if isinstance(line, dict) and "origin" in line:
                origin = hash(line["origin"])
                (self._repeated_origins if origin in seen else seen).add(origin)
        return total

    def _reject(self, number: int, error: AmemError, *, is_note: bool = True) -> None:
        errors = self._report.errors
        if len(errors) < _MOST_ERRORS_LISTED:
            hint = SECRET_HINT + _FALSE_ALARM_HINT * is_note if error.code == "secret" else error.hint
            errors.append(BadLine(number, error.code, error.message, hint))
        elif len(errors) == _MOST_ERRORS_LISTED:
            message = f"Only the first {_MOST_ERRORS_LISTED:,} bad lines are listed."
            errors.append(BadLine(number, "too_large", message, "Correct those and import the file again."))

    def _author(self, named: str) -> str:
        """A file may say that an agent wrote something, but an agent's import is never credited to the user."""
        return named[:40] if self._store.actor == PERSON else self._store.actor

    def _add_work(self, work: Work, line: Line) -> None:
        fields: dict[str, Any] = {**line}
        self._set_project(fields)
        project, by = fields.get("project") if fields["scope"] == "project" else None, line.get("by", PERSON)
        for name in (by, project or ""):
            _refuse_credential(name)
        item = WorkItem(
            kind=line["kind"],
            text=line["text"],
            id=line.get("id", ""),
            project=project,
            space=self._space_for(fields, is_exported="checksum" in line),
            at=_time(line["at"], self._store.now()) if "at" in line else None,
            by=self._author(by),
            paths=line.get("paths", []),
            because=line.get("because", ""),
            details=line.get("details", {}),
            ids_in_file=self._work_ids,
        )
        report = self._report
        with self._writing():
            if not report.dry_run:
                self._locator.record()
            if not work.add(item, dry_run=report.dry_run):
                report.skipped += 1
                return
        report.questions += item.kind == "question"
        report.tasks += item.kind == "task"
        report.handoffs += item.kind == "handoff"
        if report.dry_run:
            report.planned.append(Planned("add", item.kind, project, None, drop_private(item.text)))

    def _prepare(self, line: Line, row_type: RowType[Any] = rows.NOTE) -> PreparedNote:
        fields: dict[str, Any] = {"kind": "finding", "tier": "long", **line}
        exported_id, checksum = fields.pop("id", ""), fields.pop("checksum", None)
        at, by, status = fields.pop("at", None), fields.pop("by", PERSON), fields.pop("status", None)
        is_exported = checksum is not None and re.fullmatch("[0-9a-f]{32}", exported_id) is not None
        is_copy = is_exported and checksum == jsonl.checksum_of(fields)
        if (cause := fields.pop("because", None)) and self._work:
            fields["because"] = self._work().question_id(cause)
        self._set_project(fields)
        space = self._space_for(fields, is_exported=is_exported)
        if not fields.get("allow_secret"):
            _refuse_credential(by)
            _refuse_credential(fields.get("project", ""))
        payload = write.build_payload(fields)
        if is_copy:
            payload["copy_of"] = exported_id
        if not (is_copy and "digest" in payload):
            payload["digest"] = jsonl.digest_of(payload)
        if "origin" not in payload:
            payload["origin"] = TEXT_ORIGIN + payload["digest"]
        if "paths" in payload and not is_copy:  # after the digest, which must be the same on every machine
            payload["paths"] = list(dict.fromkeys(self._anchor(p, payload.get("project")) for p in payload["paths"]))
        draft = self._store.draft(
            row_type,
            payload,
            local=payload["tier"] == "short",
            at=None if at is None else _time(at, self._store.now() if self._takes_relative_dates else None),
            by=self._author(by),
            space=space,
        )
        key, source = rows.equality_key(payload), rows.source_key(payload)
        has_own_origin = line.get("origin") == payload["origin"] and hash(line["origin"]) not in self._repeated_origins
        exported_as = exported_id if is_exported else None
        return PreparedNote(payload, key, source, draft, exported_as, status is not None, has_own_origin)

    def _set_project(self, fields: dict[str, Any]) -> None:
        named = fields.get("project")
        if fields.setdefault("scope", "project" if named or self._locator.here else "shared") == "shared":
            return
        if named:
            is_url = "://" in named or "@" in named.partition("/")[0]
            fields["project"] = remote_urls.project_key(named, str(self._locator.cwd)) if is_url else named
        elif self._locator.here:
            fields["project"] = self._locator.here
        else:
            raise InputError(
                "no_project",
                "Its scope is `project`, but it names none and this folder is in no git repository.",
                "Add `project` to the line, or import from inside the repository.",
            )

    def _space_for(self, fields: dict[str, Any], *, is_exported: bool) -> str:
        """The space that a line names, or "" to leave the choice to the write gate.

        A note that was exported from another space never falls back to `personal`, whose remote would publish it.
        """
        named: str = fields.pop("space", PERSONAL)
        project = fields.get("project") if fields["scope"] == "project" else None
        # Each machine names its spaces, so a project's pattern says more than the name.
        if named == PERSONAL or self._space_of_project(project) != PERSONAL:
            return ""
        if named in self._spaces:
            if self._space_of_project(self._locator.here) != named:
                require_person(self._store.actor, "write a note to another project's space")
            return named
        if is_exported:
            _refuse_credential(named)  # the error quotes it
            raise InputError(
                "unknown_space",
                f"It was exported from the space {named[:40]!r}, which this machine does not have.",
                "Add that space with `amem space add`, or take `space` out of the note to make it personal.",
            )
        return ""

    def _anchor(self, path: str, project: str | None) -> str:
        """Normalise a path to the form that filters and the file hook look for: relative to the project's root."""
        path, repository = posixpath.normpath(path), self._locator.repository
        if repository and project in (None, self._locator.here) and path.startswith(repository.root):
            with suppress(ValueError):  # a neighbour whose name starts the same
                return Path(path).relative_to(repository.root).as_posix()
        return path

    def _writing(self) -> AbstractContextManager[object]:
        return nullcontext() if self._report.dry_run else self._store.writing()

    def _begin(self) -> sqlite3.Connection:
        if not self._report.dry_run:
            self._locator.record()
        db = self._store.db()
        self._purged_origins = purge.origins(db)
        self._undone = origins.undone(db) if self._locator.batch else set()
        return db

    def _write(self, items: list[PreparedNote]) -> None:
        with self._writing():
            db = self._begin()
            keys = origins.present(db, "key", [item.key for item in items])
            sources = origins.present(db, "origin", [item.source[0] for item in items])
            fresh = [i for i in items if self._admit(db, i, may_be_here=i.key in keys or i.source[0] in sources)]
            self._report.skipped += len(items) - len(fresh)
            self._report.imported += len(fresh)
            self._append(fresh)

    def _append(self, fresh: list[PreparedNote]) -> None:
        store = self._store
        if self._report.dry_run:
            self._report.planned += map(_planned, fresh)
        elif fresh:
            for item in fresh if self._locator.batch else ():
                item.payload["batch"] = self._locator.batch
            ids = store.append(*(item.draft for item in fresh))
            if self._undone:
                self._restore_undone(ids)
            archived = [i for i, item in zip(ids, fresh, strict=True) if item.archived and not item.draft.local]
            if archived:
                store.append(store.draft(rows.ARCHIVE, MarkPayload(targets=archived), by=AUTOMATIC))

    def _restore_undone(self, ids: list[str]) -> None:
        """A row that repeats an undone one is folded as its copy, and so would be forgotten with it."""
        from amem.knowledge.notes.set_status import mark_notes

        db, now = self._store.db(), self._store.now()
        mains = [versions.named(db, new.id, now) for new in queries.by_ids(db, ids, now) if new.status == "duplicate"]
        mark_notes(self._store, rows.RESTORE, [main for main in mains if main.id in self._undone])

    def written_before(self, lines: Iterable[jsonl.Numbered]) -> Iterator[StoredNote]:
        """Yield the rows that amem 0.1.0 made of these lines. They name no import, so only their content tells."""
        db, now = self._store.db(), self._store.now()
        for _, line in lines:
            with suppress(AmemError):  # a line that cannot be imported never was
                if isinstance(line, dict) and "text" in line:
                    item = self._prepare(line)
                    family = versions.project_family(db, item.payload.get("project"))
                    for stored in origins.with_source(db, *item.source, now):
                        old = stored.payload
                        is_same = old.get("copy_of") == item.payload.get("copy_of") and old.get("project", "") in family
                        if is_same and "batch" not in old:
                            yield stored

    def _admit(self, db: sqlite3.Connection, item: PreparedNote, *, may_be_here: bool) -> bool:
        taken = hash((item.key, item.payload.get("project")))
        if taken in self._taken or item.payload["origin"] in self._purged_origins:
            return False
        if (may_be_here or item.exported_as) and not self._is_new(db, item):
            return False
        self._taken.add(taken)
        return True

    def _is_new(self, db: sqlite3.Connection, item: PreparedNote) -> bool:
        """Whether the item should be written.

        If it is a new version of a stored note, this also links it to that note.
        """
        payload, project = item.payload, item.payload.get("project")
        if project not in self._families:
            self._families[project] = versions.project_family(db, project)
        family = self._families[project]
        origin, digest = item.source
        # A source that changed its title or tags alone still supersedes its own earlier import.
        may_relabel = not item.exported_as and item.has_own_origin
        is_edited_export = item.exported_as and "copy_of" not in payload
        known = origins.projects_with_source(db, origin, digest, self._undone)
        # An edit of an export may change the title or tags alone, and then it equals what it replaces.
        if not is_edited_export:
            known |= origins.projects_with_equal(
                db, item.key, self._undone, unless_from=origin if may_relabel else None
            )
        if not known.isdisjoint(family):
            return False
        if item.exported_as and self._is_known(db, item.exported_as, purged_only=bool(is_edited_export)):
            return False
        if replaced := self._replaced(db, item, family):
            versions.link(db, payload, replaced)
            self._report.updated += 1
        return True

    def _is_known(self, db: sqlite3.Connection, row_id: str, *, purged_only: bool) -> bool:
        return purge.is_purged(db, row_id) or (not purged_only and has_row(db, row_id))

    def _replaced(self, db: sqlite3.Connection, item: PreparedNote, family: list[str]) -> list[StoredNote]:
        """Return the current version that a changed source supersedes, as a list of at most one."""
        payload, now = item.payload, self._store.now()
        # An origin on several lines is a label for where they came from, and identifies no single note.
        if "copy_of" in payload or not item.has_own_origin:
            return []
        earlier = queries.by_ids(db, filter(None, [item.exported_as]), now)
        earlier = earlier or origins.from_origin(db, item.source[0], family, now)
        heads = {
            head.id: head for head in (versions.current(db, old.id, now) for old in earlier if old.status != "purged")
        }
        standing = [head for head in heads.values() if head.status in versions.CURRENT]
        if len(standing) != 1 or (item.draft.local and not standing[0].is_local):
            return []
        old: Any = standing[0].payload
        return standing if self._store.floors.is_at_least(rows.NOTE.floor(old)) else []
