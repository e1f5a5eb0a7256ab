"""Which segments a home has. Hooks use this to tell, by stat alone, whether the log has changed."""

from __future__ import annotations

from amem.base import files
from amem.base.home import PERSONAL, SPACES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from amem.base.home import Home, Space

LOCAL = "local"
# The folder for frequent local rows that no brief shows, such as events.
ACTIVITY = "local/activity"


def is_segment_name(name: str) -> bool:
    return len(name) == 12 and name.endswith(".jsonl") and name.isascii() and name[:6].isdigit()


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
    """Each segment's name relative to the home, with its file's signature."""
    return _segments_in(home, folders(home, with_activity=with_activity))


def synced_segments(home: Home, space: Space) -> dict[str, str]:
    return _segments_in(home, synced_folders(space))


def _segments_in(home: Home, listed: list[str]) -> dict[str, str]:
    found = {}
    for folder in listed:
        path = home.path(folder, "")
        for name in files.names_in(path):
            if is_segment_name(name) and (signature := files.signature(path + name)):
                found[f"{folder}/{name}"] = signature
    return found


def digest(listed: dict[str, str]) -> str:
    """A short string that changes whenever any of the listed segments does."""
    import zlib

    size = sum(map(files.size_from_signature, listed.values()))
    return f"{len(listed)}:{size}:{zlib.crc32(ascii(sorted(listed.items())).encode()):x}"


def stamp(listed: dict[str, str]) -> str:
    """The digest of the part of the log that briefs are made of."""
    return digest({name: signature for name, signature in listed.items() if not name.startswith(ACTIVITY)})


def current_stamp(home: Home) -> str:
    return digest(segments(home, with_activity=False))
