"""Reading a transcript from where the last read stopped."""

import os
import zlib
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from typing import IO

from pydantic import TypeAdapter, ValidationError

from amem.base import files, text
from amem.base.home import Home
from amem.knowledge.history.transcripts import Message, Reader, lines, opened, parse_record

_CHECKED_BYTES = 4096


@dataclass
class Bookmark:
    """Where the last read stopped.

    It only saves time: without it the file is read again, and stored turns are recognised by their origins.
    """

    keep_days: int
    offset: int = 0
    line: int = 0
    crc: int = 0  # of the bytes just before the offset, to notice a file that was rewritten
    # The origin of the last turn kept. If the home has lost that turn, the bookmark is void.
    last_origin: str = ""
    reader: Reader = field(default_factory=Reader)


_BOOKMARK = TypeAdapter(Bookmark)


def _path(home: Home, transcript: str) -> str:
    # Among the sessions' files, which the sweep removes once they lie idle.
    return os.path.join(home.sessions, f"transcript-{sha256(os.fsencode(transcript)).hexdigest()[:32]}.json")


def load(home: Home, transcript: str) -> Bookmark | None:
    try:
        bookmark = _BOOKMARK.validate_python(files.read_cache(_path(home, transcript)))
    except ValidationError:
        return None
    return bookmark if 0 <= bookmark.offset < 1 << 48 else None


def save(home: Home, transcript: str, bookmark: Bookmark) -> None:
    files.write_json(_path(home, transcript), asdict(bookmark))


@dataclass
class ReadResult:
    messages: list[Message]
    damaged_lines: list[int]
    bookmark: Bookmark


def _crc_before(stream: IO[bytes], offset: int) -> int:
    start = max(offset - _CHECKED_BYTES, 0)
    stream.seek(start)
    return zlib.crc32(stream.read(offset - start))


def read_from(transcript: str, bookmark: Bookmark) -> ReadResult:
    with opened(transcript) as stream:
        if _crc_before(stream, bookmark.offset) != bookmark.crc:
            bookmark = Bookmark(bookmark.keep_days)
            stream.seek(0)
        if not bookmark.offset:
            bookmark.reader = Reader.of(transcript)
        reading = ReadResult([], [], bookmark)
        for line in lines(stream):
            # The host may still be writing a line that has no end, so the bookmark stays before it.
            is_whole = line.endswith(b"\n")
            if is_whole:
                bookmark.offset, bookmark.line = stream.tell(), bookmark.line + 1
            if (record := parse_record(line)) is not None:
                reading.messages += (bookmark.reader if is_whole else deepcopy(bookmark.reader)).read(record)
            elif is_whole and text.decode(line, transcript, "replace").strip():
                reading.damaged_lines.append(bookmark.line)
            if not is_whole:
                break
        bookmark.crc = _crc_before(stream, bookmark.offset)
    return reading
