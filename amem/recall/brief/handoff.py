"""The slot for a branch's handoff, after the preferences. Imported only where there is one."""

import re
from collections.abc import Sequence

from amem.base import times
from amem.base.actor import PERSON
from amem.base.privacy.display import SHORT_ID, clip
from amem.knowledge.handoffs.marks import HEADING, MORE, RECAP
from amem.knowledge.handoffs.queries import StoredHandoff
from amem.recall.brief.lines import quoted, size

_SHORTEST_TEXT = 24
_SHORTEST_RECAP = 200


def _start(handoff: StoredHandoff, now: float, *, is_one_of_several: bool) -> str:
    by = f"by {re.sub(r'[^A-Za-z0-9_.-]', '', handoff.by)[:20]}"
    if handoff.is_recap:
        return f'{RECAP}{handoff.id[:SHORT_ID]} of a session {by}, {times.local_date(handoff.at)}] "'
    about = [f"{handoff.id[:SHORT_ID]} handoff", times.age(times.seconds_of(handoff.at), now)]
    about += [] if handoff.by == PERSON else [by]
    return f'- [{", ".join(about + ["concurrent"] * is_one_of_several)}] "'


def _text(handoff: StoredHandoff) -> str:
    return quoted(handoff.text.replace("\n", " | ") if handoff.is_recap else handoff.text)


def section(handoffs: Sequence[StoredHandoff], now: float, room: int) -> tuple[str, bool]:
    """At most `room` bytes, and whether anything was cut. Concurrent handoffs share the room."""
    written = [handoff for handoff in handoffs if not handoff.is_recap]
    lines = [(_start(h, now, is_one_of_several=len(written) > 1), _text(h)) for h in handoffs]
    whole = HEADING + "".join(f'{start}{text}"\n' for start, text in lines)
    if size(whole) <= room:
        return whole, False
    while lines:
        left = room - size(HEADING + MORE + "".join(f'{start}"\n' for start, _ in lines))
        # A recap only gets room that no written handoff needs, and a scrap of one is worth nothing.
        recaps = len(lines) - len(written)
        needed = sum(size(text) for _, text in lines[: len(written)]) + _SHORTEST_RECAP * recaps
        if left >= (needed if recaps > 0 and len(lines) > 1 else _SHORTEST_TEXT * len(lines)):
            clipped: dict[str, str] = {}
            if recaps > 0:
                clipped = dict(lines[: len(written)])
                left -= sum(map(size, clipped.values()))
            to_clip = sorted(lines[len(clipped) :], key=lambda line: size(line[1]))
            # Shortest first, so that what it does not need goes to the others.
            for done, (start, text) in enumerate(to_clip):
                clipped[start] = clip(text, left // (len(to_clip) - done))
                left -= size(clipped[start])
            return HEADING + "".join(f'{start}{clipped[start]}"\n' for start, _ in lines) + MORE, True
        lines.pop()
    return "", True
