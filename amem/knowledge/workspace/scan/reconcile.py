"""Updating notes to match what a scan found. It runs as an import, so `scan` and `import` never store an ADR twice."""

from typing import Any

from amem.base.actor import AUTOMATIC
from amem.knowledge.exchange.formats.source import Item
from amem.knowledge.exchange.import_files import EarlierImports, SourceImporter, content_digest
from amem.knowledge.exchange.importer import PreparedNote
from amem.knowledge.exchange.model import ImportReport
from amem.knowledge.exchange.source_project import SourceLocator
from amem.knowledge.notes import chains, rows, set_status, versions
from amem.knowledge.notes.rows import MarkPayload
from amem.knowledge.notes.staleness import Freshness
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.versions import CURRENT
from amem.knowledge.notes.vocabulary import LIVE
from amem.knowledge.notes.write import EvidenceCollector
from amem.knowledge.projects.service import Projects
from amem.knowledge.workspace.model import ScanAction, ScanChange, ScanReport
from amem.storage.store import Store


def _changed_by_user(stored: StoredNote) -> bool:
    """Whether the user has forgotten or edited the note. An edit drops the origin."""
    return stored.status == "forgotten" or "origin" not in stored.payload


class Reconciler(SourceImporter):
    def __init__(self, store: Store, projects: Projects, locator: SourceLocator, result: ScanReport) -> None:
        self.imported = ImportReport(dry_run=not result.applied)
        super().__init__(store, locator, self.imported)
        self._projects = projects
        self._result = result
        self._to_confirm: list[str] = []

    def _report_change(self, action: ScanAction, payload: Any) -> None:
        source = payload["paths"][0]
        self._result.changes.append(ScanChange(action, payload["kind"], payload.get("title"), payload["text"], source))

    def import_items(self, format: str, items: list[Item]) -> None:
        super().import_items(format, items)
        while self._to_confirm and self._result.applied:
            set_status.confirm(self._store, self._projects, self._to_confirm.pop(), None)

    def _superseded_by(self, item: Item, earlier: EarlierImports) -> list[StoredNote]:
        return [stored for stored in super()._superseded_by(item, earlier) if not _changed_by_user(stored)]

    def _row_to_write(self, item: Item, prepared: PreparedNote) -> PreparedNote | None:
        reported = len(self._result.changes)
        admitted = self._version(item, prepared)
        if admitted:
            self._take_over(item, admitted)
            is_new = "supersedes" not in admitted.payload
            self._report_change("retire" if admitted.archived else "add" if is_new else "update", admitted.payload)
        self._result.unchanged += reported == len(self._result.changes)
        return admitted

    def _version(self, item: Item, prepared: PreparedNote) -> PreparedNote | None:
        payload: Any = prepared.payload
        project = payload.get("project")
        if project not in self._earlier:
            self._earlier[project] = EarlierImports(self._db, self._format, project, self._store.now())
        earlier = self._earlier[project]
        own = earlier.by_origin.get(payload["origin"], [])
        standing = [stored for stored in own if stored.status in CURRENT]
        if (own and _changed_by_user(earlier.head(own[-1]))) or (prepared.archived and not own):
            return None
        # Added after the digest was taken, so that the digest stays the same as an import's.
        payload.update(EvidenceCollector(self._store, self._projects).fields([str(item.source.path)]))
        same = [stored for stored in own if content_digest(stored) == payload["digest"]]
        # Two machines that scanned different commits leave rivals, and this checkout decides between them.
        has_rivals = len({content_digest(stored) for stored in standing}) > 1
        if not has_rivals:
            if admitted := super()._row_to_write(item, prepared):
                return admitted
            if prepared.archived or not (standing and standing[-1] in same):
                return None
            if standing[-1].payload.get("paths"):  # amem 0.1.0 imported a decision without an anchor
                self._confirm_if_due(standing[-1])
            return None
        if same:  # rows with one origin and digest are one version
            payload["digest"] += f".{len({stored.payload['digest'] for stored in same})}"
        versions.link(self._db, payload, standing)
        return prepared

    def _confirm_if_due(self, stored: StoredNote) -> None:
        with Freshness.here(self._store.home, self._projects, thorough=True) as freshness:
            is_unproven = freshness.has_changed(stored) or "hashes" not in stored.evidence
        if is_unproven or stored.status == "archived":
            self._to_confirm.append(stored.id)
            self._report_change("confirm", stored.payload)

    def live_imports(self, format: str) -> list[StoredNote]:
        """Return the live, anchored notes that this format has imported, and that nobody has edited."""
        by_origin = EarlierImports(self._store.db(), format, self._locator.here, self._store.now()).by_origin
        notes = (stored for origin, own in by_origin.items() if origin.startswith(f"{format}:") for stored in own)
        return [stored for stored in notes if stored.status in LIVE and stored.payload.get("paths")]

    def retire(self, notes: list[StoredNote]) -> None:
        """Archive these notes. They are not forgotten, since on another branch the source may still be there."""
        for stored in notes:
            if stored.status == "active":
                self._report_change("retire", stored.payload)
                if self._result.applied:
                    seen = chains.seen(self._store.db(), [stored.id], local=False)
                    mark = MarkPayload(targets=[stored.id], seen=seen)
                    self._store.append(self._store.draft(rows.ARCHIVE, mark, by=AUTOMATIC))
