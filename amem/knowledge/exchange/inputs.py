"""Reading an input and sniffing its format. This is apart so that a JSONL import need not load the other formats."""

import re
from pathlib import Path

from amem.base import text
from amem.errors import InputError

_SNIFFED_BYTES = 4096


def read_bytes(path: Path, name: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        hint = "Give the path of a file or folder that you can read."
        raise InputError("unreadable_file", f"{name} cannot be read: {error.strerror}.", hint) from error


def is_markdown(path: Path) -> bool:
    return path.suffix.lower() in (".md", ".markdown", ".mdc") or path.name == ".cursorrules"


def opening_keys(data: bytes) -> set[str]:
    """Return the JSON keys at the start of the data only, so that a large file is not parsed twice."""
    head = text.decode(data[:_SNIFFED_BYTES], "The file", "ignore").lower()
    return set(re.findall(r'(?<!\\)"(\w+)"\s*:', head))


def is_jsonl(data: bytes) -> bool:
    keys = opening_keys(data)
    return "text" in keys and not {"memory", "id", "hash"} <= keys  # mem0's metadata may have a `text`
