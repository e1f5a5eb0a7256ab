"""Reading a span of lines as the user types it, and following one whose own lines were edited."""

import re

from amem.errors import invalid
from amem.knowledge.anchors import Anchor, content
from amem.knowledge.anchors.check import Place
from amem.knowledge.anchors.content import Content

MOST_LINES_COMPARED = 20_000


def parse_span(path: str, span: str, found: Content | None) -> Place:
    """Parse a span as the user typed it, such as `10-40`, and check that the file has those lines."""
    numbers = re.fullmatch(r"L?([0-9]{1,9})(?:-L?([0-9]{1,9}))?", span)
    start, end = (int(numbers[1]), int(numbers[2] or numbers[1])) if numbers else (0, 0)
    if not 1 <= start <= end:
        raise invalid(f"{path}:{span} is not a span of lines.", "Write it as FILE:10-40, counting from 1.")
    if not (found and found.has_lines):
        raise invalid(
            f"A span needs a text file of up to {content.WHOLE_BYTES >> 20} MiB in this checkout: {path} is not one.",
            "Check the path, or give it without the lines.",
        )
    if end > len(found.lines):
        raise invalid(f"{path} ends at line {len(found.lines)}, before line {end}.", "Give a span within the file.")
    return Place(path, start, end)


def find_edited_span(anchor: Anchor, old: Content, now: Content) -> Place | None:
    """Find the lines that replaced an edited span, by a diff with the old file. None if nothing replaced them."""
    from difflib import SequenceMatcher

    was = old.find(anchor, anchor["path"])
    if not was or max(len(old.lines), len(now.lines)) > MOST_LINES_COMPARED:
        return None
    taken: list[int] = []
    for change, first, last, new_first, new_last in SequenceMatcher(None, old.lines, now.lines).get_opcodes():
        low, high = max(first, was.start - 1), min(last, was.end)
        if change == "equal" or last - first == new_last - new_first:
            taken += range(low - first + new_first, high - first + new_first)
        elif low < high:
            taken += range(new_first, new_last)
    return Place(was.path, taken[0] + 1, taken[-1] + 1) if taken else None
