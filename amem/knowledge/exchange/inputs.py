"""Reading an input and sniffing its format. This is apart so that a JSONL import need not load the other formats."""

import json
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from amem.base import streams, text
from amem.errors import InputError
from amem.knowledge.instructions import places

SNIFFED_BYTES = 4096
# A beads issue is known by keys that follow its description.
FIRST_LINE_BYTES = 256 << 10
# A tool's folder, and the file in it that is meant.
_STORES = {".beads": "issues.jsonl", ".claude-mem": "claude-mem.db"}
# Every format but JSONL is parsed as a whole.
_MAX_WHOLE_BYTES = 256 << 20


@contextmanager
def opened(path: Path, name: str) -> Iterator[IO[bytes]]:
    """Open an input so that it can be read more than once, even if it is a pipe."""
    with ExitStack() as stack:
        try:
            file = stack.enter_context(streams.seekable(stack.enter_context(path.open("rb"))))
        except OSError as error:
            raise _unreadable(name, error) from error
        yield file


def _unreadable(name: str, error: OSError) -> InputError:
    hint = "Give the path of a file or folder that you can read."
    return InputError("unreadable_file", f"{name} cannot be read: {error.strerror}.", hint)


def read_whole(file: IO[bytes], name: str) -> bytes:
    hint = "Split it, or convert it to JSONL, which may have any size."
    try:
        return streams.read_whole(file, name, _MAX_WHOLE_BYTES, hint)
    except OSError as error:
        raise _unreadable(name, error) from error


def read_bytes(path: Path, name: str) -> bytes:
    with opened(path, name) as file:
        return read_whole(file, name)


def store_in(path: Path) -> Path:
    """The file that a tool's folder stands for, or else the path itself."""
    return path / name if (name := _STORES.get(path.name)) and (path / name).is_file() else path


def is_markdown(path: Path) -> bool:
    if path.suffix.lower() in ("", ".txt"):
        is_named = path.name in (".cursorrules", places.CLINE_RULES)
        return is_named or (bool(path.suffix) and places.CLINE_RULES in path.parts)
    return path.suffix.lower() in (".md", ".markdown", ".mdc")


def is_other_markup(path: Path) -> bool:
    return path.suffix.lower() in (".rst", ".adoc", ".asciidoc")


def is_sqlite(data: bytes) -> bool:
    return data.startswith(b"SQLite format 3\0")


def is_beads(data: bytes) -> bool:
    first = text.decode(data[:FIRST_LINE_BYTES], "The file", "ignore").lstrip().partition("\n")[0]
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(first), dict) and "text" not in record:
            is_issue = {"id", "title"} <= record.keys() and not record.keys().isdisjoint(("issue_type", "priority"))
            return is_issue or record.get("_type") in ("issue", "memory")
    return False


def unknown_format(name: str, what: str = "not in a format that amem reads") -> InputError:
    hint = (
        "For prose, add `--from markdown`, and for rules `--from instructions`. "
        'JSONL needs "text" on each line. `amem import --help` lists the formats.'
    )
    return InputError("unknown_format", f"{name} is {what}.", hint)


def opening_keys(data: bytes) -> set[str]:
    """Return the JSON keys at the start of the data only, so that a large file is not parsed twice."""
    head = text.decode(data[:SNIFFED_BYTES], "The file", "ignore").lower()
    return set(re.findall(r'(?<!\\)"(\w+)"\s*:', head))


def is_jsonl(data: bytes) -> bool:
    keys = opening_keys(data)
    return "text" in keys and not {"memory", "id", "hash"} <= keys  # mem0's metadata may have a `text`
