"""Reading an input and sniffing its format. This is apart so that a JSONL import need not load the other formats."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from amem.base import streams, text
from amem.errors import InputError

SNIFFED_BYTES = 4096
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


def is_markdown(path: Path) -> bool:
    return path.suffix.lower() in (".md", ".markdown", ".mdc") or path.name == ".cursorrules"


def opening_keys(data: bytes) -> set[str]:
    """Return the JSON keys at the start of the data only, so that a large file is not parsed twice."""
    head = text.decode(data[:SNIFFED_BYTES], "The file", "ignore").lower()
    return set(re.findall(r'(?<!\\)"(\w+)"\s*:', head))


def is_jsonl(data: bytes) -> bool:
    keys = opening_keys(data)
    return "text" in keys and not {"memory", "id", "hash"} <= keys  # mem0's metadata may have a `text`
