"""Checks for a home in a folder that a service such as Dropbox syncs, and for the copies that this leaves."""

import os
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from amem.admin.doctor.model import Symptom
from amem.base import files
from amem.base.privacy.display import count, one_line
from amem.storage import merging, purge
from amem.storage.log import copies, listing, segments
from amem.storage.store import Store

# What each service keeps at the top of a folder that it syncs.
_MARKERS = {
    "Syncthing": (".stfolder",),
    "Dropbox": (".dropbox", ".dropbox.cache"),
    "Nextcloud or ownCloud": (".sync_*.db", "._sync_*.db"),
    "OneDrive": (".849C9593-D756-4E56-8D6E-42412F2A707B",),
    "Google Drive": (".tmp.drivedownload", ".tmp.driveupload", ".shortcut-targets-by-id"),
}
# macOS gives each such service a place of its own.
_PLACES = {"iCloud": "Library/Mobile Documents", "A cloud service": "Library/CloudStorage"}
_MOVE = (
    "To move the home: close your agents and `amem serve`, let the service finish, move {root} to a folder that it "
    "does not sync, set AMEM_HOME to that, and run `amem doctor --fix` and `amem setup`. "
    "To share memory between machines, use `amem sync init URL`."
)


def _is_marker(path: Path, patterns: tuple[str, ...]) -> bool:
    # The folder ~/.dropbox holds Dropbox's settings. The marker of that name is a file.
    return any(fnmatchcase(path.name, each) for each in patterns) and not (path.name == ".dropbox" and path.is_dir())


def _service(root: str) -> tuple[str, Path] | None:
    """The service that syncs the home, and the top of what it syncs."""
    for start in dict.fromkeys([Path(root).resolve(), Path(root)]):
        for folder in (start, *start.parents):
            with suppress(OSError):  # a parent that may be passed through, but not listed
                hidden = list(folder.glob(".*"))
                for service, patterns in _MARKERS.items():
                    if any(_is_marker(path, patterns) for path in hidden):
                        return service, folder
            for service, place in _PLACES.items():
                if folder.parent.match(place):
                    return service, folder
    return None


def _segment_copies(store: Store, found: list[copies.Copy]) -> Symptom:
    home, lacking = store.home, set[str]()
    for copy in found:
        theirs = segments.read(home, copy.name)
        lacking |= theirs.lines.keys() - theirs.stubs - segments.read(home, copy.original).lines.keys()

    def fix() -> str:
        added = merging.merge(store, found)
        store.changed(synced=True)
        return f"The copies were merged into the log, which added {count(added, 'row')} to its segments."

    at_risk = f" Deleting the copies would lose {count(len(lacking), 'row')}." if lacking else ""
    return Symptom(
        f"The log has {count(len(found), 'copied file')}, such as {one_line(found[0].name)}.{at_risk}",
        "`amem doctor --fix` merges their rows into the log, and deletes them.",
        fix,
        "problem" if lacking else "warning",
    )


def _cache_copies(store: Store, paths: list[str]) -> Symptom:
    def fix() -> str:
        copies.delete_of_caches(store.home)
        return "They were deleted."

    is_exposed = purge.has_erased(store)
    return Symptom(
        f"The caches have {count(len(paths), 'copied file')}, such as {one_line(os.path.basename(paths[0]))}."
        + " They may hold text that was purged or moved." * is_exposed,
        "`amem doctor --fix` deletes them. Nothing is lost.",
        fix,
        "problem" if is_exposed else "warning",
    )


def _placeholders(store: Store) -> list[str]:
    """iCloud leaves `.NAME.icloud` where it has taken a file off the disk."""
    return [
        f"{folder}/{name[1:-7]}"
        for folder in listing.folders(store.home)
        for name in files.names_in(store.home.path(folder))
        if fnmatchcase(name, ".*.jsonl.icloud")
    ]


def check(store: Store) -> Iterator[Symptom]:
    home = store.home
    of_segments = [copy for space in home.spaces() for copy in copies.of_segments(home, space) if copy.original]
    of_caches, service = copies.of_caches(home), _service(home.root)
    if of_segments:
        yield _segment_copies(store, of_segments)
    if of_caches:
        yield _cache_copies(store, of_caches)
    if absent := _placeholders(store):
        yield Symptom(
            f"iCloud has taken {count(len(absent), 'segment')} off this disk, such as {one_line(absent[0])}. "
            "Their rows are missing.",
            "In Finder, choose Download Now on the home.",
        )
    if service or of_segments or of_caches or absent:
        where = (
            f"{service[0]} syncs {one_line(str(service[1]))}, which holds the home."
            if service
            else "A service such as Dropbox or Syncthing seems to sync the home."
        )
        yield Symptom(
            f"{where} It can overwrite rows and damage the index, and its history keeps purged text.",
            _MOVE.format(root=home.root),
            severity="warning",
        )
