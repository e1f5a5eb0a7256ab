"""What a brief says beside its notes."""

from collections.abc import Sequence
from typing import NamedTuple

from amem.notes import queries
from amem.notes.model import LIVE
from amem.projects.service import Project
from amem.store import Store


class Notices(NamedTuple):
    """What other capabilities have to say in a brief."""

    lines: Sequence[str] = ()
    # When this would read differently, even if nothing were written.
    until: float = float("inf")


def origin_changed(store: Store, project: Project | None) -> list[str]:
    if not (project and project.previous):
        return []
    there = queries.Where().also("n.project = ?", project.previous).among("n.status", LIVE)
    if not any(queries.newest(store.db(), there, store.now(), limit=1)):
        return []
    return [f"This checkout's origin changed. `amem project link` brings along the notes of {project.previous}."]
