"""Which lines of a brief a session has not heard yet."""

from __future__ import annotations

import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

_ID_LENGTH = 8
_ITEMS = ("- ", "Notice: ")


def is_id(word: str) -> bool:
    return len(word) == _ID_LENGTH and not word.strip("0123456789abcdef")


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):x}"


def _identify(line: str) -> tuple[str, str]:
    """The line's short id, or else a key made from its text, and a checksum of what it says."""
    if line.startswith("- [") and is_id(short_id := line[3 : 3 + _ID_LENGTH]):
        about, _, text = line.partition("]")
        marks = about.split(", ")[2:]  # past the kind and the age: a note that has only aged is no news
        return short_id, _checksum(f"{marks}{text}")
    short_id = line.rpartition("[")[2][:_ID_LENGTH]
    return short_id if is_id(short_id) else f"_{_checksum(line)}", _checksum(line)


def checksums(text: str) -> dict[str, str]:
    """Of the lines that say something, by their keys."""
    return dict(_identify(line) for line in text.split("\n") if line.startswith(_ITEMS))


def of(text: str, heard: Mapping[str, str], shown: Collection[str]) -> str:
    """The new and changed lines under their headings. `shown` also has ids that were told without a checksum."""
    kept, heading = "", ""
    for line in text.split("\n"):
        if line.startswith("## "):
            heading = f"{line}\n"
        elif line.startswith(_ITEMS):
            key, checksum = _identify(line)
            if heard.get(key, checksum if key in shown else "") == checksum:
                continue
            if line.startswith("- "):
                kept, heading = kept + heading, ""
            kept += f"{line}\n"
    return kept
