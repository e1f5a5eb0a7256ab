"""Which segments a home has. Hooks use this to tell, by stat alone, whether the log has changed."""

from __future__ import annotations

import os

from amem.base import files
from amem.base.home import PERSONAL, SPACES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from amem.base.home import Home, Space

LOCAL = "local"
# The folder for frequent local rows that no brief shows, such as events.
ACTIVITY = "local/activity"
CLOSE_AT_BYTES = 1 << 20


def is_segment_name(name: str) -> bool:
    return len(name) == 12 and name.endswith(".jsonl") and name.isascii() and name[:6].isdigit()


def original_name(name: str) -> str:
    """The name of the segment that a file is a copy of, or "".

    Each folder-syncing service names its conflict copies in its own way and language, but all keep the name's two
    parts and add to them. A hidden or temporary file may still be being written.
    """
    if ".jsonl" not in name or len(name) <= 12 or name[0] in ".~" or name.endswith(files.TEMPORARY_SUFFIX):
        return ""
    import re

    number = re.search(r"(?<![0-9])[0-9]{6}(?![0-9])", name)
    return f"{number[0]}.jsonl" if number else ""


def copies_among(listed: Iterable[str]) -> list[str]:
    return [segment for segment in listed if segment[-13] != "/"]


def writer_folder(space: Space, writer: str) -> str:
    return f"{space.prefix}log/{writer}"


def local_folder(space: Space) -> str:
    return space.prefix + LOCAL


def space_of(segment: str) -> str:
    """The name of the space that holds a segment. Activity rows are in none, which gives an empty name."""
    if segment.startswith(f"{SPACES}/"):
        return segment.split("/")[1]
    return "" if segment.startswith(ACTIVITY) else PERSONAL


def writer_of(segment: str) -> str | None:
    """The writer whose folder holds a segment; None for a local one."""
    parts = segment.split("/")[2 if segment.startswith(f"{SPACES}/") else 0 :]
    return parts[1] if parts[0] == "log" else None


def quarantine_name(segment: str) -> str:
    return segment.replace("/", "-")


def synced_folders(space: Space) -> list[str]:
    return [writer_folder(space, writer) for writer in files.names_in(space.log)]


def folders(home: Home, *, with_activity: bool = True) -> list[str]:
    spaces = home.spaces()
    synced = [folder for space in spaces for folder in synced_folders(space)]
    return [*synced, *[ACTIVITY] * with_activity, *map(local_folder, spaces)]


def segments(home: Home, *, with_activity: bool = True) -> dict[str, str]:
    """Each segment's name relative to the home, with its file's signature. Conflict copies count as segments."""
    return segments_in(home, folders(home, with_activity=with_activity), with_copies=True)


def synced_segments(home: Home, space: Space) -> dict[str, str]:
    """Without conflict copies, whose names must not reach a remote."""
    return segments_in(home, synced_folders(space), with_copies=False)


def segments_in(home: Home, listed: list[str], *, with_copies: bool) -> dict[str, str]:
    found = {}
    for folder in listed:
        path = home.path(folder, "")
        for name in files.names_in(path):
            is_read = is_segment_name(name) or (with_copies and original_name(name) and os.path.isfile(path + name))
            if is_read and (signature := files.signature(path + name)):
                found[f"{folder}/{name}"] = signature
    return found


def digest(listed: dict[str, str]) -> str:
    """A short string that changes whenever any of the listed segments does."""
    import zlib

    data = " ".join(map(" ".join, sorted(listed.items()))).encode(errors="backslashreplace")
    return f"{len(listed)}:{zlib.adler32(data):x}:{zlib.crc32(data):x}"


def stamp(listed: dict[str, str]) -> str:
    """The digest of the part of the log that briefs are made of."""
    return digest({name: signature for name, signature in listed.items() if not name.startswith(ACTIVITY)})


def current_stamp(home: Home) -> str:
    return digest(segments(home, with_activity=False))
