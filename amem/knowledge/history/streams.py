"""A transcript file as UTF-8 lines, however it is stored."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

from amem.base import text
from amem.errors import InputError

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
# Longer lines are images and tool output.
_LONGEST_LINE = 32 << 20


def unreadable(path: str, cause: object) -> InputError:
    return InputError("unreadable", f"{path} cannot be read: {cause}.", "Check the path, and that the file is whole.")


@contextmanager
def _decompressed(file: IO[bytes], path: str) -> Iterator[IO[bytes]]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        with zstd.ZstdFile(file) as stream:
            yield cast(IO[bytes], stream)
    except (zstd.ZstdError, EOFError) as error:
        raise unreadable(path, error) from error


@contextmanager
def opened(path: str) -> Iterator[IO[bytes]]:
    try:
        with open(path, "rb") as file:
            start = file.read(len(_ZSTD_MAGIC))
            file.seek(0)
            if start == _ZSTD_MAGIC:
                with _decompressed(file, path) as stream:
                    yield stream
            elif b"\0" in start:  # saved again as UTF-16 or UTF-32
                yield io.BytesIO(text.decode(file.read(), path).encode(errors="replace"))
            else:
                yield file
    except OSError as error:
        raise unreadable(path, error.strerror or error) from error


def lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Each with its line end, which only the last may lack. An overlong one comes out blank."""
    while line := stream.readline(_LONGEST_LINE):
        if len(line) == _LONGEST_LINE:
            while line and not line.endswith(b"\n"):
                line = stream.readline(_LONGEST_LINE)
            line = line[-1:]
        yield line
