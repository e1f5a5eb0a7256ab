"""Taking a note's evidence from the checkout."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from amem.knowledge.notes.rows import Evidence
from amem.knowledge.projects import anchors
from amem.knowledge.projects.service import Projects
from amem.storage.store import Store

if TYPE_CHECKING:
    from amem.knowledge.anchors import Anchor
    from amem.knowledge.anchors.content import Content


class Witness:
    def __init__(self, store: Store, projects: Projects) -> None:
        self._store = store
        self._projects = projects
        self.repository = projects.repository

    def is_in(self, project_key: str | None) -> bool:
        """Whether this checkout can speak for a note of that project. Any can for None."""
        project = self._projects.current()
        return bool(project and project_key in (None, *project.keys))

    def read(self, path: str) -> Content | None:
        from amem.knowledge.anchors import content

        try:
            return content.read(self.repository.root, path) if self.repository else None
        except (OSError, UnicodeError):
            return None

    def evidence(self, hashes: list[Anchor]) -> Evidence:
        evidence = Evidence()
        if self.repository:
            # A branch's name is not the writer's to correct, so it must never be why a note is refused.
            if (branch := self.repository.branch()) and not self._store.screen.objection({"branch": branch}):
                evidence["branch"] = branch
            if commit := self.repository.commit():
                evidence["commit"] = commit
        if hashes:
            evidence["hashes"] = hashes
        return evidence

    def fields(self, typed_paths: Sequence[str]) -> dict[str, Any]:
        """A note's `paths` and `evidence`, for paths as they were typed."""
        cwd, root = self._projects.cwd, self.repository.root if self.repository else None
        paths, hashes = [], {}
        for typed in filter(None, typed_paths):
            from amem.knowledge.anchors.model import Place

            file, span = anchors.split_span(typed, cwd, root)
            paths.append(path := anchors.anchor(file, cwd, root))
            found, place = self.read(path), Place(path)
            if span is not None:
                from amem.knowledge.anchors import spans

                place = spans.typed(path, span, found)
            if found:
                hashes[place] = found.anchor(place)
        return {"paths": paths, "evidence": self.evidence([*hashes.values()])}
