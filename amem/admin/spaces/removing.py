"""`space remove`: taking a space off this machine. Its remote and its other machines are not touched."""

import os
from collections.abc import Iterator

from amem.admin.spaces.model import UnsentRow
from amem.admin.spaces.move_plan import LogRow, rows_in
from amem.base import files
from amem.base.core_settings import PROJECTS_OFF
from amem.base.home import SPACES, Home, Space
from amem.base.privacy.display import clip, one_line
from amem.knowledge.instructions.record import Record
from amem.knowledge.projects import checkouts
from amem.storage import merging, purge
from amem.storage.log import copies, listing, segments
from amem.storage.store import Store
from amem.sync import auto, state

_REMOVED = ".removed-"
_TEXT_FIELDS = ("text", "question", "title", "say", "choice", "result", "reason")
_TEXT_BYTES = 80


def only_here(store: Store, space: Space, held: list[LogRow]) -> list[UnsentRow]:
    """Of the space's rows, those that its remote is not known to have: all of them, if it has none."""
    url = auto.remote_of(space, store.settings)
    known = state.load(space, url) if url else state.State()
    published: set[str] = set()
    for segment, size in known.offered_bytes.items():
        published.update(segments.parse_lines(files.read(store.home.path(segment))[:size].split(b"\n")).lines)
    unsent = {row.id: row for row in held if row.id not in published or row.id in known.held}
    return [UnsentRow(row.id, row.op, _words(row)) for row in unsent.values()]


def _words(row: LogRow) -> str:
    texts = (row.payload.get(field) for field in _TEXT_FIELDS)
    return clip(one_line(next((text for text in texts if isinstance(text, str) and text), "")), _TEXT_BYTES)


def remove(store: Store, space: Space) -> None:
    """Hold the sync lock and the write lock."""
    home = store.home
    copied = copies.of_segments(home, home.personal)
    merging.merge(store, [copy for copy in copied if copy.original.startswith(listing.ACTIVITY)])
    activity = [row for row in rows_in(store, "") if row.project]
    placement = store.placement()
    about = {row.id: row for row in activity if placement and placement.of_project(row.project) == space.name}
    purge.mark_pending(home)  # so that the caches are deleted even if this is killed
    for segment in {*(row.segment for row in about.values()), *(copy.name for copy in copied)}:
        segments.drop(home, segment, about)
    for name in files.names_in(home.quarantine):
        if name.startswith(listing.quarantine_name(space.prefix)):
            files.remove(os.path.join(home.quarantine, name))
    _forget_projects(store, space)
    # One rename, so that no reader sees a part of the space.
    os.rename(space.root, home.path(SPACES, _REMOVED + os.urandom(4).hex()))
    files.flush_folder(home.path(SPACES))
    list(delete_removed(home))
    purge.delete_caches(store)
    purge.finish(store)


def _forget_projects(store: Store, space: Space) -> None:
    """Drop the keys and folders of the space's projects from the home's records."""

    def is_inside(key: str) -> bool:
        return store.space_of_project(key) == space.name

    imported = Record(store.home)
    imported.forget(is_inside)
    imported.save()
    # Only its record tells that the sessions of a deleted checkout are of a project that is off.
    off = store.settings[PROJECTS_OFF]
    checkouts.forget(store.home, lambda key: key not in off and is_inside(key))


def delete_removed(home: Home) -> Iterator[str]:
    for name in files.names_in(home.path(SPACES)):
        if name.startswith(_REMOVED):
            files.remove_tree(home.path(SPACES, name))
            yield f"{SPACES}/{name}"
