"""Reading input of any size in bounded memory."""

import codecs
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from amem.base import text
from amem.errors import InputError

_CHUNK_BYTES = 1 << 20


@contextmanager
def _spooled(chunks: Iterator[bytes]) -> Iterator[IO[bytes]]:
    from tempfile import SpooledTemporaryFile

    with SpooledTemporaryFile(16 * _CHUNK_BYTES) as copy:
        for chunk in chunks:
            copy.write(chunk)
        copy.seek(0)
        yield copy


@contextmanager
def seekable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """The stream if it is a file at its start, or else a temporary copy of what is left of it."""
    if stream.seekable() and stream.tell() == 0:
        yield stream
    else:
        with _spooled(iter(lambda: stream.read(_CHUNK_BYTES), b"")) as copy:
            yield copy


def _transcoded(start: bytes, stream: IO[bytes], source: str) -> Iterator[bytes]:
    decoder, line = codecs.getincrementaldecoder(json.detect_encoding(start))(), 1
    chunk = start
    try:
        while chunk:
            decoded = decoder.decode(chunk)
            line += decoded.count("\n")
            yield decoded.encode()
            chunk = stream.read(_CHUNK_BYTES)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        raise text.bad_encoding(error, source, line) from error


@contextmanager
def as_utf8(start: bytes, stream: IO[bytes], source: str) -> Iterator[IO[bytes]]:
    """A temporary copy in UTF-8 of text in UTF-16 or -32, whose `start` has already been read from the stream."""
    with _spooled(_transcoded(start, stream, source)) as copy:
        yield copy


@contextmanager
def utf8(file: IO[bytes], source: str) -> Iterator[IO[bytes]]:
    """A seekable file from its start, in UTF-8 whatever it was saved in."""
    file.seek(0)
    start = file.read(4)
    if text.is_utf8(start):
        file.seek(0)
        yield file
    else:
        with as_utf8(start, file, source) as copy:
            yield copy


def lines(stream: IO[bytes], longest: int) -> Iterator[bytes | None]:
    """Yield each line without its end, which is any that `text.unix_lines` knows, and None for an overlong one."""
    rest, is_overlong = b"", False
    while chunk := stream.read(_CHUNK_BYTES):
        data = rest + chunk
        # The next chunk may complete a line end that has begun.
        held = data[max(len(data.rstrip(b"\r")), len(data) - 3) :]
        data = data.removesuffix(held)
        if b"\r" in data:
            data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        *whole, rest = data.split(b"\n")
        for line in whole:
            yield None if is_overlong or len(line) > longest else line
            is_overlong = False
        if len(rest) > longest:
            rest, is_overlong = b"", True
        rest += held
    if is_overlong or rest:
        yield None if is_overlong else rest.rstrip(b"\r")


def read_whole(file: IO[bytes], source: str, most: int, hint: str) -> bytes:
    """All of a seekable file, which is refused unread if it has more than `most` bytes."""
    if (size := file.seek(0, 2)) > most:
        raise InputError("too_large", f"{source} is over {most >> 20} MiB, the limit for its format.", hint)
    file.seek(0)
    return file.read(size)
