"""Reading and appending segment files. Whoever changes one holds the home's write lock."""

import os
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from amem.base import files
from amem.base.home import Home
from amem.storage.log import listing, rows
from amem.storage.log.listing import CLOSE_AT_BYTES as CLOSE_AT_BYTES


class Contents(NamedTuple):
    """A segment's lines by row id, in order and without line ends. A row that occurs twice is here once."""

    lines: dict[str, bytes]
    stubs: set[str]
    damaged: list[tuple[int, bytes]]  # line number, bytes


def parse_lines(raw_lines: Iterable[bytes]) -> Contents:
    contents = Contents({}, set(), [])
    for number, raw in enumerate(raw_lines, 1):
        line = rows.bare(raw)
        if row_id := rows.verified_id(line):
            contents.lines[row_id] = line
            contents.stubs.discard(row_id)
        elif rows.is_stub(line):
            if (row_id := rows.claimed_id(line)) not in contents.lines:
                contents.lines[row_id] = line
                contents.stubs.add(row_id)
        elif line.strip():
            contents.damaged.append((number, line))
    return contents


def read(home: Home, segment: str) -> Contents:
    return parse_lines(files.read(home.path(segment)).split(b"\n"))


def joined(lines: Iterable[bytes]) -> bytes:
    return b"".join(line + b"\n" for line in lines)


def append(home: Home, segment: str, lines: Sequence[bytes], *, flushed: bool = True) -> None:
    """On return the lines are on disk, if `flushed`. On an error none of them is, unless undoing failed too."""
    path = home.path(segment)
    files.make_folder(os.path.dirname(path), durable=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND | files.BINARY, 0o600)
    try:
        size = os.fstat(descriptor).st_size
        os.lseek(descriptor, max(size - 1, 0), os.SEEK_SET)
        # A crash may have left a torn line, which must not swallow the next row.
        torn = size > 0 and os.read(descriptor, 1) != b"\n"
        try:
            if size == 0:
                files.flush_folder(os.path.dirname(path))
            files.write_all(descriptor, b"\n" * torn + joined(lines))
            if flushed:
                files.flush(descriptor)
        except OSError:
            os.ftruncate(descriptor, size)
            raise
    finally:
        os.close(descriptor)
    if size >= CLOSE_AT_BYTES:  # refilled by a sync, which amem.storage.log.relisting must be able to tell
        os.utime(os.path.dirname(path))


def flush(home: Home, segment: str) -> None:
    try:
        descriptor = os.open(home.path(segment), os.O_RDWR | files.BINARY)
    except FileNotFoundError:  # a sweep or a purge has dealt with it since
        return
    try:
        files.flush(descriptor)
    finally:
        os.close(descriptor)


def append_to_folder(home: Home, folder: str, lines: Sequence[bytes], *, flushed: bool = True) -> list[str]:
    """Append to the folder's open segment, closing each at about 1 MiB. Returns the segments that grew."""
    names = set(files.names_in(home.path(folder)))
    number = 1
    # Count up from the first, so that a stray high number cannot use up the names.
    while f"{number + 1:06}.jsonl" in names:
        number += 1
    start, grown = 0, []
    while start < len(lines):
        segment = f"{folder}/{number:06}.jsonl"
        size, end = files.size_from_signature(files.signature(home.path(segment))), start
        while end < len(lines) and size < CLOSE_AT_BYTES:
            size += len(lines[end]) + 1
            end += 1
        if end > start:
            append(home, segment, lines[start:end], flushed=flushed)
            grown.append(segment)
        start, number = end, number + 1
    return grown


def rewrite(home: Home, segment: str, lines: Iterable[bytes]) -> None:
    files.replace(home.path(segment), joined(lines), durable=True)


def quarantine(home: Home, segment: str, lines: Iterable[bytes]) -> str:
    """Keep a segment's damaged lines in a new file, and return its path."""
    path = os.path.join(home.quarantine, f"{listing.quarantine_name(segment)}.{os.urandom(3).hex()}")
    files.replace(path, joined(lines), durable=True)
    return path


def drop(home: Home, segment: str, ids: Container[str]) -> int:
    """Take rows out of a local segment, leaving no stub. Returns how many it held."""
    contents = read(home, segment)
    kept = [line for row_id, line in contents.lines.items() if row_id not in ids]
    if len(kept) == len(contents.lines):
        return 0
    if kept or contents.damaged:
        rewrite(home, segment, [*kept, *(line for _, line in contents.damaged)])
    else:
        files.remove(home.path(segment))
    return len(contents.lines) - len(kept)
