"""Preferences that seem to conflict: a section of the brief, and a message for the user.

Every write rebuilds the brief, and few change its rules, so the pairs are kept until one does.
"""

import os
import zlib
from collections.abc import Sequence
from contextlib import suppress

from amem.base import files, times
from amem.base.privacy.display import SHORT_ID, clip, one_line
from amem.knowledge.notes.stored import StoredNote
from amem.recall.brief.lines import quoted, size
from amem.version import VERSION

# The newer rule comes first.
Pair = tuple[StoredNote, StoredNote]

_CACHE = "conflicts.json"
_HEADING = "## Preferences that seem to conflict (ask the user which holds)\n"
_RULE_BYTES = 100
_MOST_KEPT = 20
_MOST_SHOWN = 3


def among(rules: Sequence[StoredNote], folder: str | None) -> list[Pair]:
    """`folder` has the project's sidecars. Without one, nothing is kept."""
    if len(rules) < 2:
        return []
    by_id = {rule.id: rule for rule in rules}
    stamp = f"{VERSION} {zlib.crc32(' '.join(rule.id + rule.status for rule in rules).encode())}"
    kept = files.read_cache(os.path.join(folder, _CACHE)) if folder else {}
    if kept.get("stamp") == stamp:
        with suppress(KeyError, TypeError, ValueError):  # the file is damaged
            return [(by_id[newer], by_id[older]) for newer, older in kept["pairs"]]
    from itertools import islice

    from amem.knowledge.conflicts.rules import conflicting

    found = islice(conflicting(rules), _MOST_KEPT)
    pairs = [(a, b) if (a.touched, a.row["clock"]) >= (b.touched, b.row["clock"]) else (b, a) for a, b in found]
    if folder:
        with suppress(OSError):  # a read-only home compares them each time
            files.write_json(os.path.join(folder, _CACHE), {"stamp": stamp, "pairs": [[a.id, b.id] for a, b in pairs]})
    return pairs


def _dated(rule: StoredNote) -> str:
    text = clip(one_line(rule.payload["text"]), _RULE_BYTES)
    return f'"{text}" ({rule.id[:SHORT_ID]}, {times.day_at(rule.touched)})'


def section(pairs: Sequence[Pair], room: int) -> str:
    text = _HEADING
    for newer, older in pairs[:_MOST_SHOWN]:
        if size(longer := f"{text}- {quoted(f'{_dated(newer)} and the older {_dated(older)}')}\n") <= room:
            text = longer
    return "" if text == _HEADING else text


def announcements(pairs: Sequence[Pair]) -> dict[str, str]:
    """By a key for each pair, what to tell the user."""
    return {
        "conflict " + " ".join(sorted((newer.id, older.id))): (
            f"Two preferences seem to conflict: {_dated(newer)} and {_dated(older)}. "
            f"To keep only the first: amem note edit {newer.id[:SHORT_ID]} --supersedes {older.id[:SHORT_ID]}"
        )
        for newer, older in pairs
    }
