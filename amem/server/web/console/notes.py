"""Console routes for notes and briefs. A request names a project by its key, and never by a folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Response
from pydantic import BaseModel

from amem.errors import NotFoundError
from amem.knowledge.notes.explain import Explanation, StaleNote
from amem.knowledge.notes.filters import Filters
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.vocabulary import LIVE, Kind, Route, Scope, Status, Tier
from amem.knowledge.search.hits import Hit
from amem.memory import Memory
from amem.recall.brief.budget import BriefBudget
from amem.server.web.console.checkouts import CheckoutFolder, Checkouts
from amem.server.web.console.common import TOTAL_HEADER, CurrentListing, Done, T, Text, open_in_project
from amem.server.web.site import CurrentSite

router = APIRouter()


@dataclass
class KnownProject:
    key: str
    notes: int
    has_checkout: bool
    # Its clones and worktrees on this machine. Files are checked in the first.
    checkouts: list[CheckoutFolder]
    # Whether the server was started in one of them.
    started_here: bool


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
    # Moves the note. An empty one makes it shared.
    project: Text | None = None
    # Moves a shared note.
    space: Text | None = None
    allow_secret: bool = False
    # Refuse with `edited_meanwhile` if another version has replaced the one named.
    if_current: bool = False


class Forgetting(BaseModel):
    chain: bool = False


@dataclass
class CheckedNote(StaleNote):
    # The checkout in which it was found stale.
    checkout: CheckoutFolder


@dataclass
class NoteSheet(Explanation):
    # Those of the project whose files it names. It was checked in the first.
    checkouts: list[CheckoutFolder]


class _Request:
    """`checkouts` has the ids of the checkouts that the user prefers, with commas between."""

    def __init__(self, site: CurrentSite, checkouts: Text = "") -> None:
        self._site, self._chosen = site, checkouts
        self.started_in = site.started_in
        self.notices: list[str] = []

    @contextmanager
    def open(self, project: str | None = None) -> Iterator[tuple[Memory, Checkouts]]:
        with open_in_project(self._site, notices=self.notices) as memory:
            checkouts = Checkouts(self._site, memory, self._chosen)
            checkouts.visit(_known(memory, checkouts, project))
            yield memory, checkouts

    def on_note(self, id: str, action: Callable[[Memory], T], checkout: str = "") -> Done[T]:
        with self.open() as (memory, checkouts):
            checkouts.visit(memory.notes.anchored_in(id), checkout)
            return Done(action(memory), self.notices)

    def saved(self, note: Note) -> Done[Note]:
        with self.open(note.project) as (memory, _):
            return Done(note, [*self.notices, *filter(None, [memory.recall.fit_warning(note)])])


NoteRequest = Annotated[_Request, Depends()]


def _known(memory: Memory, checkouts: Checkouts, key: str | None) -> str | None:
    if key and key not in checkouts.folders and key not in memory.notes.count_by_project():
        raise NotFoundError("unknown_project", f"{key[:80]!r} is not a project's key.", "Choose one from the list.")
    return key or None


def _check_files(memory: Memory, checkouts: Checkouts, notes: list[Hit | Note]) -> None:
    """Set each note's `stale` by checking its files in its own project's checkout."""
    by_project: dict[str | None, list[Note]] = {}
    for note in notes:
        if note.paths and note.status in LIVE:
            by_project.setdefault(memory.notes.anchored_in(note.id), []).append(note)
    for key, anchored in by_project.items():
        checkouts.visit(key)
        for note in anchored:
            note.stale = memory.notes.get(note.id).stale


@router.get("/projects")
def list_projects(request: NoteRequest) -> list[KnownProject]:
    """List the projects that have notes, or a checkout on this machine."""
    with request.open() as (memory, checkouts):
        counts, folders = memory.notes.count_by_project(), checkouts.folders
        checkouts.visit(own := next((key for key in folders if request.started_in in folders[key]), None))
        own = own and memory.projects.key_here()  # of linked keys, the one that new notes get
        return [
            KnownProject(key, counts.get(key, 0), key in folders, checkouts.of(key), key == own)
            for key in sorted({*counts, *folders})
        ]


@router.get("/notes")
def find_notes(
    request: NoteRequest,
    response: Response,
    listing: CurrentListing,
    q: Text = "",
    project: Text = "",
    kind: Kind | None = None,
    scope: Scope | None = None,
    status: Status | Literal["all"] | None = None,
    tag: Text = "",
    space: Text = "",
) -> list[Hit | Note]:
    """The best matches for `q`, or else the newest notes. `project` limits them to its own and the shared ones.

    `space` takes the place of `project`, and limits them to that space. Without `q`, the header X-Total-Count has the
    number of notes before the limit.
    """
    filters = Filters(
        kind=kind or (), scope=scope, status=status or (), tags=tag, all_projects=not project, space=space,
        since=listing.since, before=listing.before,
    )  # fmt: skip
    with request.open(project) as (memory, checkouts):
        found: list[Hit | Note]
        if q.strip():
            found = [*memory.recall.search(q, limit=listing.limit, **filters)]
        else:
            found = [*memory.notes.list(limit=listing.limit, oldest_first=listing.oldest_first, **filters)]
            response.headers[TOTAL_HEADER] = str(memory.notes.count(**filters))
        if not project:
            _check_files(memory, checkouts, found)
        return found


@router.post("/notes")
def add_note(request: NoteRequest, given: NewNote) -> Done[Note]:
    with request.open(given.project) as (memory, _):
        return request.saved(memory.notes.add(**given.model_dump(exclude={"project"})))


@router.get("/notes/{id}")
def explain_note(request: NoteRequest, id: Text) -> NoteSheet:
    """A note with its evidence and versions."""
    with request.open() as (memory, checkouts):
        checkouts.visit(key := memory.notes.anchored_in(id))
        return NoteSheet(**vars(memory.notes.explain(id)), checkouts=checkouts.of(key))


@router.post("/notes/{id}/edit")
def edit_note(request: NoteRequest, id: Text, given: Edit) -> Done[Note]:
    """Change a note, move it, or both. Its files are those of the project that it ends up in."""
    changes = given.model_dump(exclude={"project", "space", "allow_secret", "if_current"}, exclude_none=True)
    moves = given.project is not None or given.space
    with request.open() as (memory, checkouts):
        edit = partial(memory.notes.edit, allow_secret=given.allow_secret, if_current=given.if_current)
        project = _known(memory, checkouts, given.project)
        space = given.space and memory.projects.space_named(given.space)
        checkouts.visit(memory.notes.anchored_in(id))
        if not moves:
            return request.saved(edit(id, **changes))
        # New words go first, as the secret screen may refuse them. New files go last, as they are the new project's.
        paths = changes.pop("paths", None)
        note = memory.notes.move(
            edit(id, **changes).id if changes else id,
            scope="shared" if given.project == "" else None,
            project=project,
            space=space,
            allow_secret=given.allow_secret,
            if_current=given.if_current,
        )
        checkouts.visit(memory.notes.anchored_in(note.id))
        return request.saved(note if paths is None else edit(note.id, paths=paths))


@router.post("/notes/{id}/forget")
def forget_note(request: NoteRequest, id: Text, given: Forgetting) -> Done[list[Note]]:
    return request.on_note(id, lambda m: m.notes.forget(id, chain=given.chain))


@router.post("/notes/{id}/restore")
def restore_note(request: NoteRequest, id: Text) -> Done[Note]:
    return request.on_note(id, lambda m: m.notes.restore(id))


@router.post("/notes/{id}/resolve")
def resolve_note(request: NoteRequest, id: Text) -> Done[Note]:
    return request.on_note(id, lambda m: m.notes.resolve(id))


@router.post("/notes/{id}/confirm")
def confirm_note(request: NoteRequest, id: Text, checkout: Text = "") -> Done[Note]:
    """Confirm a note against its files. With `checkout`, the id of one, against those of no other."""
    return request.on_note(id, lambda m: m.notes.confirm(id), checkout)


@router.get("/stale")
def list_stale(request: NoteRequest, project: Text = "") -> list[CheckedNote]:
    """List the stale notes of this project, or of every project that has a checkout on this machine."""
    found: dict[str, CheckedNote] = {}
    with request.open(project) as (memory, checkouts):
        for key in [project] if project else checkouts.folders:
            checkouts.visit(key)
            for checkout in checkouts.of(key)[:1]:
                found |= {note.id: CheckedNote(**vars(note), checkout=checkout) for note in memory.notes.stale()}
    return [*found.values()]


@router.get("/brief")
def get_brief(request: NoteRequest, project: Text = "", intent: Text = "") -> BriefBudget:
    """The brief that a session in this project starts with or, with an intent, what `amem brief --for` gives."""
    with request.open(project) as (memory, _):
        return memory.recall.budget(intent.strip())
