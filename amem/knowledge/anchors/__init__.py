"""Hashes of the files that notes are anchored to, and what has become of those files."""

from typing import NotRequired, TypedDict


class Anchor(TypedDict):
    """A file, or its lines from `start` to `end`, as it was when a note was written or confirmed."""

    path: str
    # A random salt and the hash made with it, 16 hex digits each.
    hash: str
    # In bytes. Left out for short content, which it would help to guess.
    size: NotRequired[int]
    start: NotRequired[int]
    end: NotRequired[int]
    # For a span, the hash of its whole file, by which a rename is recognised.
    file: NotRequired[str]
    # How often the file held the span's lines, if more than once.
    copies: NotRequired[int]
    # For a whole file, what it held of the note's own words. They stand in for the content where git lacks it.
    claims: NotRequired[list[list[str]]]
