"""The slot for a branch's handoff, after the preferences. Imported only where there is one."""

import re
from collections.abc import Sequence

from amem.base import times
from amem.base.actor import PERSON
from amem.base.privacy.display import SHORT_ID, clip
from amem.knowledge.handoffs.queries import StoredHandoff
from amem.recall.brief.lines import quoted, size

_HEADING = "## Handoff\n"
_MORE = "In full: `amem handoff`.\n"
_SHORTEST_TEXT = 24


def _start(handoff: StoredHandoff, now: float, *, is_one_of_several: bool) -> str:
    about = [f"{handoff.id[:SHORT_ID]} handoff", times.age(times.seconds_of(handoff.at), now)]
    about += [] if handoff.by == PERSON else [f"by {re.sub(r'[^A-Za-z0-9_.-]', '', handoff.by)[:20]}"]
    return f'- [{", ".join(about + ["concurrent"] * is_one_of_several)}] "'


def section(handoffs: Sequence[StoredHandoff], now: float, room: int) -> tuple[str, bool]:
    """At most `room` bytes, and whether anything was cut. Concurrent handoffs share the room."""
    lines = [(_start(h, now, is_one_of_several=len(handoffs) > 1), quoted(h.text)) for h in handoffs]
    whole = _HEADING + "".join(f'{start}{text}"\n' for start, text in lines)
    if size(whole) <= room:
        return whole, False
    while lines:
        left = room - size(_HEADING + _MORE + "".join(f'{start}"\n' for start, _ in lines))
        if left >= _SHORTEST_TEXT * len(lines):
            clipped = {}
            # Shortest first, so that what it does not need goes to the others.
            for done, (start, text) in enumerate(sorted(lines, key=lambda line: size(line[1]))):
                clipped[start] = clip(text, left // (len(lines) - done))
                left -= size(clipped[start])
            return _HEADING + "".join(f'{start}{clipped[start]}"\n' for start, _ in lines) + _MORE, True
        lines.pop()
    return "", True
