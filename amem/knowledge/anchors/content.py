"""Reading and hashing a file of a checkout, so that only a change to its content shows."""

import os
import stat
from functools import cached_property
from itertools import accumulate

from amem.base import files
from amem.base.hashing import blake2b
from amem.knowledge.anchors import Anchor
from amem.knowledge.anchors.check import Place

WHOLE_BYTES = 8 << 20
SHORT_BYTES = 128
_SAMPLE_BYTES = 1 << 20
_SALT_DIGITS = 16
_SEARCH_BYTES = 32 << 20


def _digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=32).digest()


def _salted(digest: bytes, salt: str) -> str:
    return salt + blake2b(salt.encode() + digest, digest_size=8).hexdigest()


def _matches(digest: bytes, recorded: str) -> bool:
    return _salted(digest, recorded[:_SALT_DIGITS]) == recorded


def is_file_of(digest: bytes, anchor: Anchor) -> bool:
    """Whether a `Content.digest` is that of the anchor's whole file."""
    return _matches(digest, anchor.get("file", anchor["hash"]))


class Content:
    """A file's bytes, with encoding and line ends normalised. A very large file is only sampled."""

    def __init__(self, data: bytes, sampled_from: int = 0) -> None:
        # Not amem.base.text: the file may be binary, and the hashes in the log depend on exactly these rules.
        if not sampled_from and data.startswith((b"\xff\xfe", b"\xfe\xff")):
            try:
                data = data.decode("utf-16").encode()
            except UnicodeError:
                pass  # binary after all
        self.has_lines = not sampled_from and b"\0" not in data
        if self.has_lines:
            data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n").removesuffix(b"\n")
        self.data = data
        self.size = sampled_from or len(data)
        self._starts: dict[int, dict[int, list[int]]] = {}

    @cached_property
    def lines(self) -> list[bytes]:
        return self.data.split(b"\n") if self.has_lines and self.data else []

    @cached_property
    def digest(self) -> bytes:
        return _digest(self.data)

    def span(self, start: int, end: int) -> bytes:
        return b"\n".join(self.lines[start - 1 : end])

    def _copies(self, place: Place) -> int:
        # With each line end doubled, copies that follow each other do not share one.
        span, whole = (b"\n%b\n" % d.replace(b"\n", b"\n\n") for d in (self.span(place.start, place.end), self.data))
        return whole.count(span)

    def anchor(self, place: Place) -> Anchor:
        salt = os.urandom(_SALT_DIGITS // 2).hex()
        anchor, size = Anchor(path=place.path, hash=_salted(self.digest, salt)), self.size
        if place.start:
            span = self.span(place.start, place.end)
            anchor.update({"start": place.start, "end": place.end, "file": anchor["hash"]})
            anchor["hash"], size = _salted(_digest(span), salt), len(span)
            if (copies := self._copies(place)) > 1:
                anchor["copies"] = copies
        if size >= SHORT_BYTES:
            anchor["size"] = size
        return anchor

    def is_file_of(self, anchor: Anchor) -> bool:
        return is_file_of(self.digest, anchor)

    def _starts_by_size(self, more: int) -> dict[int, list[int]]:
        """The first line of every span of `more` further lines, by the span's bytes."""
        if more not in self._starts:
            before = [0, *accumulate(map(len, self.lines))]
            found = self._starts[more] = {}
            for start, (first, last) in enumerate(zip(before, before[more + 1 :], strict=False), 1):
                found.setdefault(last - first + more, []).append(start)
        return self._starts[more]

    def has_in_place(self, anchor: Anchor) -> bool:
        """Whether the anchored content is this whole file, or is at the lines where it was."""
        _, start, end = Place.of(anchor)
        if not start:
            return self.is_file_of(anchor)
        return 0 < start <= end <= len(self.lines) and _matches(_digest(self.span(start, end)), anchor["hash"])

    def find(self, anchor: Anchor, path: str) -> Place | None:
        """Find the anchored content in this file, which is at `path`. If it occurs twice, the nearest place wins."""
        _, old, end = Place.of(anchor)
        if self.has_in_place(anchor):
            return Place(path, old, end)
        more = end - old
        if not (old and 0 <= more < len(self.lines)):
            return None
        by_size, wanted = self._starts_by_size(more), [anchor["size"]] if "size" in anchor else range(SHORT_BYTES)
        starts = [start for size in wanted for start in by_size.get(size, ())]
        starts.sort(key=lambda start: (abs(start - old), start))
        for start in starts[: _SEARCH_BYTES // (SHORT_BYTES * 4 + abs(anchor.get("size", 0)))]:
            if _matches(_digest(self.span(start, start + more)), anchor["hash"]):
                place = Place(path, start, start + more)
                # If there are fewer copies than before, this may be another copy, and the anchored one has changed.
                return place if self._copies(place) >= anchor.get("copies", 1) else None
        return None


def read(root: str, path: str) -> Content | None:
    """Read a regular file of the checkout, or return None for anything else. Raises OSError if it is unreadable."""
    if "\0" in path:
        return None
    full, inside = os.path.realpath(os.path.join(root, path)), os.path.join(root, "")
    if not full.startswith(inside) or ".git" in full[len(inside) :].lower().split(os.sep) or not os.path.isfile(full):
        return None
    # It may have become a pipe since, which would block an ordinary open.
    with open(os.open(full, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | files.BINARY), "rb") as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            return None
        if status.st_size <= WHOLE_BYTES:
            return Content(file.read(status.st_size))
        head = file.read(_SAMPLE_BYTES)
        file.seek(status.st_size - _SAMPLE_BYTES)
        return Content(b"%d %b%b" % (status.st_size, head, file.read(_SAMPLE_BYTES)), status.st_size)
