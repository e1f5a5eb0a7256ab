"""`memory.workspace`: scan, health, handoff and playbook."""

import os
from pathlib import Path

from amem.base import times
from amem.base.git.repository import Repository
from amem.base.when import dates
from amem.errors import InputError
from amem.knowledge.instructions.checkout import CheckoutFiles
from amem.knowledge.notes.queries import SHARED
from amem.knowledge.notes.service import Notes
from amem.knowledge.notes.staleness import Freshness
from amem.knowledge.projects.service import Projects
from amem.knowledge.workspace import playbook
from amem.knowledge.workspace.handoff import Handoffs
from amem.knowledge.workspace.model import Handoff, Health, Playbook, ScanReport
from amem.storage.store import Capability, Store, operation

_USUAL_PLAYBOOK = "AGENTS.md"


class Workspace(Capability):
    def __init__(self, store: Store, projects: Projects, notes: Notes) -> None:
        super().__init__(store)
        self._notes = notes
        self._projects = projects

    def _repository(self) -> Repository:
        if repository := self._projects.repository:
            return repository
        message = f"{self._projects.cwd} is not in a git repository, so there is no project here."
        raise InputError("no_project", message, "Run this inside one.")

    def _handoffs(self) -> Handoffs:
        self._repository()
        return Handoffs(self._store, self._projects)

    @operation
    def scan(self, *, apply: bool = False) -> ScanReport:
        """List the notes that manifests, CI files and ADR folders suggest. They are stored if `apply` is set."""
        from amem.knowledge.workspace.scan.run import scan

        return scan(self._store, self._projects, Path(self._repository().root), apply=apply)

    @operation
    def health(self, since: str = "90d") -> Health:
        """By area: the commits since a date or span, and the project's failures and stale and disputed notes."""
        from amem.knowledge.workspace import health

        repository, env = self._repository(), self._store.env
        start = dates.parse(since, self._store.now())
        notes = self._notes
        found = [*notes.list(limit=0, kind="fail"), *notes.list(limit=0, status="disputed"), *notes.stale()]
        troubled = health.project_notes(found)
        commits, history = health.read_churn(repository, env, start)
        areas = health.areas(repository.root, health.tracked(repository.root, env), commits, troubled)
        return Health(times.stamp(start), len(commits), history, areas, troubled)

    @operation
    def handoffs(self) -> list[Handoff]:
        """This branch's handoff, of any age. There are several, newest first, if they were written concurrently."""
        return self._handoffs().live()

    @operation
    def hand_off(self, text: str, *, allow_secret: bool = False) -> Handoff:
        """Say where work on this branch stands, in place of what was said before."""
        return self._handoffs().write(text, allow_secret=allow_secret)

    @operation
    def clear_handoff(self) -> list[Handoff]:
        """Clear this branch's handoff, and return what was cleared."""
        return self._handoffs().clear()

    @operation
    def playbook(
        self,
        file: str | os.PathLike[str] | None = None,
        *,
        check: bool = False,
        shared: bool = False,
        findings: bool = False,
    ) -> Playbook:
        """Preferences, contracts, decisions and known failures as Markdown, written to `file` if one is given.

        `check` only compares, by default with the root's AGENTS.md. `shared` adds the user's shared notes.
        `findings` adds findings. Stale notes are marked, and the file's own rules are left out.
        """
        if not shared:
            self._repository()
        keys = [*self._projects.keys_here(), *([SHARED] if shared else [])]
        store, projects = self._store, self._projects
        notes = playbook.select(store.db(), keys, store.now(), findings=findings)
        if file is None and check:
            file = os.path.relpath(os.path.join(self._repository().root, _USUAL_PLAYBOOK), projects.cwd)
        path = None if file is None else os.path.join(projects.cwd, os.path.expanduser(file))
        if path and os.path.isfile(path):
            checkout = CheckoutFiles(store.home, projects.repository, projects.keys_here(), store.env)
            notes = playbook.not_in_file(notes, path, checkout)
        with Freshness.here(store.home, projects, thorough=True) as freshness:
            result = playbook.render([freshness.mark(stored) for stored in notes])
        if file is not None and path:
            result.file = os.fsencode(file).decode(errors="replace")
            result.up_to_date = playbook.update(path, result.file, result.text, write=not check)
            result.written = not (check or result.up_to_date)
        return result
