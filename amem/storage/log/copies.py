"""Finding the copies that a service such as Dropbox or Syncthing leaves in a home that it syncs.

A copy of a segment is read where it lies: see `listing.original_name`. `amem.storage.merging` merges it into the log.
"""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from amem.base import files
from amem.base.home import Home, Space
from amem.storage.log import listing


class Copy(NamedTuple):
    # Both are relative to the home. `original` is empty for a hidden or temporary file, which may be incomplete.
    name: str
    original: str


def _folders_like(parent: str, original: str) -> list[str]:
    """The copies of a folder: "log 2", "log (1)" or "log-LAPTOP", and "sync 2.git" or "sync.git 2"."""
    stem, suffix = map(re.escape, os.path.splitext(original))
    names = (name for name in files.names_in(parent) if name != original)
    return [
        name
        for name in names
        if re.match(rf"{stem}(?=[\W_]).*{suffix}", name) and os.path.isdir(os.path.join(parent, name))
    ]


def _folders_of_rows(home: Home, space: Space) -> Iterator[tuple[str, str]]:
    """Each folder of the space that may hold segments, with the folder that it is, or is a copy of."""
    for log in ("log", *_folders_like(space.root, "log")):
        for name in files.names_in(space.path(log)):
            copied = re.match(r"([0-9a-f]{12})[\W_]", name) if not re.fullmatch(r"[a-z0-9_-]+", name) else None
            yield f"{space.prefix}{log}/{name}", listing.writer_folder(space, copied[1] if copied else name)
    for local in (listing.LOCAL, *_folders_like(space.root, listing.LOCAL)):
        yield space.prefix + local, listing.local_folder(space)
        for name in ("activity", *_folders_like(home.path(local), "activity")) if space.is_personal else ():
            yield f"{local}/{name}", listing.ACTIVITY


def of_segments(home: Home, space: Space) -> list[Copy]:
    """Those beside their segments, and those in copied folders. Activity rows count as `personal`."""
    found = []
    for folder, original_folder in _folders_of_rows(home, space):
        for name in files.names_in(home.path(folder)):
            is_plain = listing.is_segment_name(name)
            if (is_plain and folder == original_folder) or ".jsonl" not in name:
                continue
            if os.path.isfile(home.path(folder, name)):
                original = name if is_plain else listing.original_name(name)
                found.append(Copy(f"{folder}/{name}", original and f"{original_folder}/{original}"))
    return found


def of_folder(folder: str) -> list[str]:
    parent, name = os.path.split(folder)
    return [os.path.join(parent, copy) for copy in _folders_like(parent, name)]


def of_caches(home: Home) -> list[str]:
    """The paths of copied files and folders that hold words from the log. Nothing reads them."""
    is_copy = re.compile(r"(?!index-v\d+\.db(-wal|-shm|-journal)?$).*index-v\d+.*\.db|imported[\W_].*\.json").match
    caches = [*home.caches, home.sessions, home.trash, *(space.sync_git for space in home.spaces())]
    return [
        *(home.path(name) for name in files.names_in(home.root) if is_copy(name)),
        *(copy for folder in caches for copy in of_folder(folder)),
    ]


def delete_of_caches(home: Home) -> None:
    for path in of_caches(home):
        if os.path.isdir(path) and not os.path.islink(path):
            files.remove_tree(path)
        else:
            files.remove(path)
