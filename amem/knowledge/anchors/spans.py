"""Spans as they are typed, and where one lies after its own lines were edited."""

import re
from collections.abc import Mapping

from amem.errors import invalid
from amem.knowledge.anchors import Anchor, content
from amem.knowledge.anchors.content import Content
from amem.knowledge.anchors.model import Place

_MOST_LINES_COMPARED = 20_000


def typed(path: str, span: str, found: Content | None) -> Place:
    numbers = re.fullmatch(r"L?([0-9]{1,9})(?:-L?([0-9]{1,9}))?", span)
    start, end = (int(numbers[1]), int(numbers[2] or numbers[1])) if numbers else (0, 0)
    if not 1 <= start <= end:
        raise invalid(f"{path}:{span} is not a span of lines.", "Write it as FILE:10-40, counting from 1.")
    if not (found and found.has_lines):
        raise invalid(
            f"A span needs a text file of up to {content.WHOLE_BYTES >> 20} MiB in this checkout, and {path} is none.",
            "Check the path, or give it without the lines.",
        )
    if end > len(found.lines):
        raise invalid(f"{path} ends at line {len(found.lines)}, before line {end}.", "Give a span within the file.")
    return Place(path, start, end)


def edited(anchor: Anchor, now: Content, commit: str | None, root: str, env: Mapping[str, str]) -> Place | None:
    """The lines that took the span's place, by a diff with `commit`. None if git lacks the old ones, or none did."""
    from difflib import SequenceMatcher

    from amem.base.git import command

    if not (commit and re.fullmatch("[0-9a-f]{40,64}", commit)):
        return None
    blob = command.ask(root, env, "cat-file", "blob", f"{commit}:{anchor['path']}")
    old = Content((blob or "").encode())
    was = old.find(anchor, anchor["path"])
    if not was or max(len(old.lines), len(now.lines)) > _MOST_LINES_COMPARED:
        return None
    taken: list[int] = []
    for change, first, last, new_first, new_last in SequenceMatcher(None, old.lines, now.lines).get_opcodes():
        low, high = max(first, was.start - 1), min(last, was.end)
        if change == "equal" or last - first == new_last - new_first:
            taken += range(low - first + new_first, high - first + new_first)
        elif low < high:
            taken += range(new_first, new_last)
    return Place(was.path, taken[0] + 1, taken[-1] + 1) if taken else None
