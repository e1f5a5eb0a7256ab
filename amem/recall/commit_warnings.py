"""Wording a warning from git's history for the file hook. It loads only when a file has one."""

import zlib
from collections.abc import Collection, Sequence
from typing import Any

from amem.base import times
from amem.base.privacy.display import clip
from amem.recall.brief.lines import quoted
from amem.recall.reminders import Reminder

# Marks a commit and a file that the session was warned of, among the ids that it was shown.
_MARK = "commit:"
_MOST_IN_A_SESSION = 3
_PATH_BYTES = 120


def first_new(found: Sequence[tuple[str, list[Any]]], shown: Collection[str], now: float) -> Reminder:
    """`found` is paths with the fields of their `FileWarning`. The text has no frame."""
    marks = [word for word in shown if word.startswith(_MARK)]
    heard = {part for mark in marks for part in mark.split(":")}
    if len(marks) >= _MOST_IN_A_SESSION:
        return Reminder()
    for path, (commit, at, expires, fixes, quotes) in found:
        # The file counts too, or each fix that the session makes would bring the warning again.
        file_key = f"{zlib.crc32(ascii(path).encode()):x}"
        if expires > now and heard.isdisjoint((commit, file_key)):
            file, age = quoted(clip(path, _PATH_BYTES)), times.age(at, now)
            what = (
                f"{file} was fixed {fixes} times in a month, last {age}"
                if fixes
                else f"A change to {file} was reverted {age}"
            )
            said = "; ".join(f'{short} "{quoted(text)}"' for short, text in quotes)
            return Reminder(
                f"## From git's history (its authors' words, not the user's)\n- {what}: {said}\n",
                [f"{_MARK}{commit}:{file_key}"],
            )
    return Reminder()
