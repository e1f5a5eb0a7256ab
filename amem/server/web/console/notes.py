"""Console routes for notes and briefs. A request names a project by its key, and never by a folder."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from amem.errors import NotFoundError
from amem.knowledge.notes.explain import Explanation, StaleNote
from amem.knowledge.notes.filters import Filters
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.vocabulary import LIVE, Kind, Route, Scope, Status, Tier
from amem.knowledge.search.hits import Hit
from amem.memory import Memory
from amem.recall.brief.budget import BriefBudget
from amem.server.web.console.common import Done, Limit, T, Text, open_in_project, run_action
from amem.server.web.site import CurrentSite, Site

router = APIRouter()


@dataclass
class KnownProject:
    key: str
    notes: int
    has_checkout: bool


class NewNote(BaseModel):
    text: Text
    # Without a project, the note is shared.
    project: Text | None = None
    kind: Kind | None = None
    title: Text | None = None
    tier: Tier | None = None
    paths: list[Text] = []
    tags: list[Text] = []
    topic: Text | None = None
    route: Route | None = None
    profile: Text | None = None
    # For a shared note. A project's notes go to the project's space.
    space: Text | None = None
    allow_secret: bool = False


class Edit(BaseModel):
    """Changes to a note. A field that is left out keeps its value."""

    text: Text | None = None
    kind: Kind | None = None
    title: Text | None = None
    paths: list[Text] | None = None
    tags: list[Text] | None = None
    profile: Text | None = None
    allow_secret: bool = False


class Forgetting(BaseModel):
    chain: bool = False


def _projects(memory: Memory) -> list[KnownProject]:
    counts, folders = memory.notes.count_by_project(), memory.projects.folders()
    return [KnownProject(key, counts.get(key, 0), key in folders) for key in sorted({*counts, *folders})]


def _known(memory: Memory, key: str | None) -> str | None:
    if key and key not in (project.key for project in _projects(memory)):
        raise NotFoundError("unknown_project", f"{key[:80]!r} is not a project's key.", "Choose one from the list.")
    return key or None


def _in_project(site: Site, key: str | None, action: Callable[[Memory], T]) -> Done[T]:
    return run_action(site, action, lambda memory: _known(memory, key))


def _on_note(site: Site, id: str, action: Callable[[Memory], T]) -> Done[T]:
    return run_action(site, action, lambda memory: memory.notes.anchored_in(id))


def _saved(site: Site, done: Done[Note]) -> Done[Note]:
    with open_in_project(site, done.result.project) as memory:
        return Done(done.result, [*done.notices, *filter(None, [memory.recall.fit_warning(done.result)])])


def _check_files(memory: Memory, notes: list[Hit | Note]) -> None:
    """Set each note's `stale` by checking its files in its own project's checkout."""
    by_project: dict[str | None, list[Note]] = {}
    for note in notes:
        if note.paths and note.status in LIVE:
            by_project.setdefault(memory.notes.anchored_in(note.id), []).append(note)
    for key, anchored in by_project.items():
        memory.projects.visit(key)
        for note in anchored:
            note.stale = memory.notes.get(note.id).stale


@router.get("/projects")
def list_projects(site: CurrentSite) -> list[KnownProject]:
    """List the projects that have notes, or a checkout on this machine."""
    with open_in_project(site) as memory:
        return _projects(memory)


@router.get("/notes")
def find_notes(
    site: CurrentSite,
    q: Text = "",
    project: Text = "",
    kind: Kind | None = None,
    scope: Scope | None = None,
    status: Status | Literal["all"] | None = None,
    tag: Text = "",
    space: Text = "",
    limit: Limit = 50,
) -> list[Hit | Note]:
    """The best matches for `q`, or else the newest notes. `project` limits them to its own and the shared ones.

    `space` takes the place of `project`, and limits them to that space.
    """
    filters = Filters(
        kind=kind or (), scope=scope, status=status or (), tags=tag, all_projects=not project, space=space
    )

    def listed(memory: Memory) -> list[Hit | Note]:
        find = partial(memory.recall.search, q) if q.strip() else memory.notes.list
        found: list[Hit | Note] = [*find(limit=limit, **filters)]
        if not project:
            _check_files(memory, found)
        return found

    return _in_project(site, project, listed).result


@router.post("/notes")
def add_note(site: CurrentSite, given: NewNote) -> Done[Note]:
    fields = given.model_dump(exclude={"project"})
    return _saved(site, _in_project(site, given.project, lambda m: m.notes.add(**fields)))


@router.get("/notes/{id}")
def explain_note(site: CurrentSite, id: Text) -> Explanation:
    """A note with its evidence and versions."""
    return _on_note(site, id, lambda m: m.notes.explain(id)).result


@router.post("/notes/{id}/edit")
def edit_note(site: CurrentSite, id: Text, given: Edit) -> Done[Note]:
    return _saved(site, _on_note(site, id, lambda m: m.notes.edit(id, **given.model_dump())))


@router.post("/notes/{id}/forget")
def forget_note(site: CurrentSite, id: Text, given: Forgetting) -> Done[list[Note]]:
    return _on_note(site, id, lambda m: m.notes.forget(id, chain=given.chain))


@router.post("/notes/{id}/restore")
def restore_note(site: CurrentSite, id: Text) -> Done[Note]:
    return _on_note(site, id, lambda m: m.notes.restore(id))


@router.post("/notes/{id}/resolve")
def resolve_note(site: CurrentSite, id: Text) -> Done[Note]:
    return _on_note(site, id, lambda m: m.notes.resolve(id))


@router.post("/notes/{id}/confirm")
def confirm_note(site: CurrentSite, id: Text) -> Done[Note]:
    return _on_note(site, id, lambda m: m.notes.confirm(id))


@router.get("/stale")
def list_stale(site: CurrentSite, project: Text = "") -> list[StaleNote]:
    """List the stale notes in this project's checkout, or in every checkout on this machine."""
    found: dict[str, StaleNote] = {}
    with open_in_project(site) as memory:
        for key in [_known(memory, project)] if project else [*memory.projects.folders()]:
            memory.projects.visit(key)
            found |= {note.id: note for note in memory.notes.stale()}
    return [*found.values()]


@router.get("/brief")
def get_brief(site: CurrentSite, project: Text = "", intent: Text = "") -> BriefBudget:
    """The brief that a session in this project starts with or, with an intent, what `amem brief --for` gives."""
    return _in_project(site, project, lambda m: m.recall.budget(intent.strip())).result
