"""Which segments a home has. Hooks use this to tell, by stat alone, whether the log has changed."""

from __future__ import annotations

from amem.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from amem.base.home import Home

LOCAL = "local"
# The folder for frequent local rows that no brief shows, such as events.
ACTIVITY = "local/activity"


def is_segment_name(name: str) -> bool:
    return len(name) == 12 and name.endswith(".jsonl") and name.isascii() and name[:6].isdigit()


def writer_folder(writer: str) -> str:
    return f"log/{writer}"


def writer_of(segment: str) -> str | None:
    """The writer whose folder holds a segment; None for a local one."""
    parts = segment.split("/")
    return parts[1] if parts[0] == "log" else None


def segments(home: Home, *, with_activity: bool = True) -> dict[str, str]:
    """Each segment's name relative to the home, with its file's signature."""
    found = {}
    for folder in [*map(writer_folder, files.names_in(home.log)), *[ACTIVITY] * with_activity, LOCAL]:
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
