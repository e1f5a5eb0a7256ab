"""Wording a warning from git's history for the file hook. It loads only when a file has one."""

from collections.abc import Collection, Sequence
from typing import Any

from amem.base import times
from amem.base.privacy.display import clip
from amem.recall.brief.lines import quoted
from amem.recall.reminders import Reminder

# Marks a commit that the session was warned of, among the ids that it was shown.
_MARK = "commit:"
_MOST_IN_A_SESSION = 3
_PATH_BYTES = 120


def first_new(found: Sequence[tuple[str, list[Any]]], shown: Collection[str], now: float) -> Reminder:
    """`found` is paths with the fields of their `FileWarning`. The text has no frame."""
    if sum(word.startswith(_MARK) for word in shown) >= _MOST_IN_A_SESSION:
        return Reminder()
    for path, (commit, at, expires, fixes, quotes) in found:
        if expires > now and _MARK + commit not in shown:
            file, age = quoted(clip(path, _PATH_BYTES)), times.age(at, now)
            what = (
                f"{file} was fixed {fixes} times in a month, last {age}"
                if fixes
                else f"A change to {file} was reverted {age}"
            )
            said = "; ".join(f'{short} "{quoted(text)}"' for short, text in quotes)
            return Reminder(
                f"## From git's history (its authors' words, not the user's)\n- {what}: {said}\n", [_MARK + commit]
            )
    return Reminder()
