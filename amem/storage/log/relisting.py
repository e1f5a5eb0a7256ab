"""Listing the segments many times in one operation, without a stat for each of hundreds every time."""

import os
import time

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


class Relisting:
    """Full segments are looked at again only if their folder has changed, as it does whenever amem changes one.

    Another program may edit one in place, so call `forget` between operations.
    """

    def __init__(self, home: Home) -> None:
        self._home = home
        # By folder: its state, its segments, and those of them that may still grow.
        self._known: dict[str, tuple[int, dict[str, str], list[str]]] = {}

    def forget(self) -> None:
        self._known.clear()

    def segments(self) -> dict[str, str]:
        """As `listing.segments`."""
        found: dict[str, str] = {}
        for folder in listing.folders(self._home):
            found |= self._segments_in(folder)
        return found

    def _segments_in(self, folder: str) -> dict[str, str]:
        # Most folders never fill a second segment, and are listed as quickly as they are checked.
        is_long = os.access(self._home.path(folder, "000003.jsonl"), os.F_OK)
        state, known = _state(self._home.path(folder)) if is_long else None, self._known.get(folder)
        if known and known[0] == state:
            grown = {name: files.signature(self._home.path(name)) for name in known[2]}
            # The next segment is looked for by name, since not every file system keeps a folder's time.
            following = self._home.path(folder, f"{len(known[1]) + 1:06}.jsonl")
            if all(grown.values()) and not os.access(following, os.F_OK):
                return known[1] | grown
        listed = listing.segments_in(self._home, [folder], with_copies=True)
        if state:
            growing = [
                name for name, each in listed.items() if files.size_from_signature(each) < listing.CLOSE_AT_BYTES
            ]
            self._known[folder] = state, listed, growing
        return listed
