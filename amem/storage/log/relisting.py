"""Listing the segments many times in one operation, without a stat for each of hundreds every time."""

import os
import time
from typing import NamedTuple

from amem.base import files
from amem.base.home import Home
from amem.storage.log import listing

# File systems round times, some to two seconds. A folder that changed so lately may change again and keep its time.
_SETTLED_SECONDS = 3


def _state(folder: str) -> int | None:
    """What differs once a file in the folder is added, removed or replaced. None if that cannot be told."""
    try:
        changed = os.stat(folder).st_mtime_ns
    except (FileNotFoundError, NotADirectoryError):
        return None
    return changed if time.time() - changed / 1e9 > _SETTLED_SECONDS else None


class _Folder(NamedTuple):
    """A folder as it was last listed. Its paths are kept, since joining them again costs as much as their stats."""

    path: str
    state: int
    listed: dict[str, str]
    growing: list[tuple[str, str]]  # the name and path of each segment that is not full
    following: str  # the path that the next segment would have


class Relisting:
    """Full segments are looked at again only if their folder has changed, as it does whenever amem changes one.

    Another program may edit one in place, so call `forget` between operations.
    """

    def __init__(self, home: Home) -> None:
        self._home = home
        self._known: dict[str, _Folder] = {}

    def forget(self) -> None:
        self._known.clear()

    def segments(self) -> dict[str, str]:
        """As `listing.segments`."""
        found: dict[str, str] = {}
        for folder in listing.folders(self._home):
            found |= self._segments_in(folder)
        return found

    def _segments_in(self, folder: str) -> dict[str, str]:
        known = self._known.get(folder)
        path = known.path if known else self._home.path(folder, "")
        state = _state(path)
        if known and known.state == state:
            grown = {name: files.signature(file) for name, file in known.growing}
            # The next segment is looked for by name, since not every file system keeps a folder's time.
            if all(grown.values()) and not os.access(known.following, os.F_OK):
                return known.listed | grown
        listed = listing.segments_in(self._home, [folder], with_copies=True)
        if state:
            growing = [
                (name, path + name[len(folder) + 1 :])
                for name, each in listed.items()
                if files.size_from_signature(each) < listing.CLOSE_AT_BYTES
            ]
            self._known[folder] = _Folder(path, state, listed, growing, f"{path}{len(listed) + 1:06}.jsonl")
        return listed
