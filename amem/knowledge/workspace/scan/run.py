"""One scan of a checkout."""

import os
from dataclasses import replace
from pathlib import Path

from amem.knowledge.exchange.formats import adr, registry
from amem.knowledge.exchange.formats.source import Item, Source
from amem.knowledge.exchange.source_project import SourceLocator
from amem.knowledge.projects.service import Projects
from amem.knowledge.workspace.model import ScanProblem, ScanReport
from amem.knowledge.workspace.scan.facts import is_inside
from amem.knowledge.workspace.scan.reconcile import Reconciler
from amem.knowledge.workspace.scan.survey import FORMAT, survey
from amem.storage.store import Store


def _latest_decisions(items: list[Item]) -> list[Item]:
    """Drop the decisions that others superseded. Each successor then replaces all of its predecessors."""
    before: dict[str, set[str]] = {}
    for item in items:  # oldest first
        if isinstance(item.fields, dict):
            before[item.fields["origin"]] = {o for old in item.replaces for o in (*before.get(old, ()), old)}
    superseded = {origin for origins in before.values() for origin in origins}
    return [
        replace(item, replaces=sorted(before[item.fields["origin"]])) if isinstance(item.fields, dict) else item
        for item in items
        if not isinstance(item.fields, dict) or item.fields["origin"] not in superseded
    ]


def _decisions(root: Path, locator: SourceLocator) -> list[Item]:
    # By inode, since one folder may have two names: through a link, or where case does not matter.
    present = [(root / name).resolve() for name in reversed(adr.FOLDERS) if is_inside(root / name, root)]
    folders = {folder.stat().st_ino: folder for folder in present}.values()
    found = (registry.sources_at(folder, None, "adr", locator).get("adr", []) for folder in sorted(folders))
    return [item for sources in found for item in registry.read("adr", sources)]


def scan(store: Store, projects: Projects, root: Path, *, apply: bool) -> ScanReport:
    locator, found = SourceLocator(store, projects, dry_run=not apply), survey(root, store.env, store.screen)
    report = ScanReport(applied=apply, problems=found.problems)
    reconciler = Reconciler(store, projects, locator, report)
    facts = [
        Source(root / fact.source, root, locator).item(1, fact.origin, locator.here, kind="finding", text=fact.text)
        for fact in found.findings
    ]
    reconciler.import_items(FORMAT, facts)
    decisions = _decisions(root, locator)
    reconciler.import_items("adr", _latest_decisions(decisions))

    present = {fact.origin for fact in found.findings}
    obsolete = [note for note in reconciler.live_imports(FORMAT) if note.payload["origin"] not in present]
    reconciler.retire([note for note in obsolete if not note.payload["origin"].startswith(tuple(found.unread))])
    decided = {item.fields["origin"] for item in decisions if isinstance(item.fields, dict)}
    deleted = [note for note in reconciler.live_imports("adr") if not os.path.lexists(root / note.payload["paths"][0])]
    reconciler.retire([note for note in deleted if note.payload["origin"] not in decided])

    for error in reconciler.imported.errors:
        name = os.fsencode(error.file or "").decode(errors="replace")
        report.problems.append(ScanProblem(name, error.code, error.message))
    return report
