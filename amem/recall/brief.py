"""Fitting preferences and notes into a brief's budget."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from amem.notes.model import Stored
from amem.privacy.display import clip, count
from amem.recall import frame, rules, selection
from amem.recall.lines import NOTE_BYTES, note_line, quoted, size
from amem.recall.selection import Focus

_NOTES_HEADING = "## Notes\n"
_SHORTEST_LINE = 40
_SHORTEST_CUT_LINE = 100
_NOTICE_BYTES = 300
_MISSES_ALLOWED = 8


@dataclass
class Brief:
    text: str
    # The ids of what is shown.
    preferences: list[str]
    notes: list[str]
    # Whether anything was left out or cut short.
    truncated: bool
    # How many live preferences and notes were left out.
    omitted: int


class Request(NamedTuple):
    project_keys: Sequence[str]
    budget: int
    rule_share: float
    focus: Focus = Focus()
    notices: Sequence[str] = ()


class Sections(NamedTuple):
    preferences: str
    curated: str
    brief: Brief


def _footer(rules_left: int, notes_left: int) -> str:
    left = [count(number, noun) for number, noun in ((rules_left, "preference"), (notes_left, "note")) if number]
    return f"Omitted: {' and '.join(left)} (`amem list`, `amem search`).\n" if left else ""


def compose(db: sqlite3.Connection, live_rules: Sequence[Stored], request: Request, now: float) -> Sections:
    total = selection.count(db, request.project_keys, now)
    room = request.budget - size(f"{frame.OPEN}{frame.CLOSE}\n")  # printing it adds the line end
    share = min(request.budget * request.rule_share, room - size(_footer(len(live_rules), total)))
    slot = rules.fill(live_rules, request.budget, share)
    room -= size(slot.text) + size(_footer(len(slot.dropped), total))
    notices = ""
    for notice in request.notices:
        if room - size(notices) > _SHORTEST_LINE:
            notices += clip(f"Notice: {quoted(notice)}", min(_NOTICE_BYTES, room - size(notices) - 1)) + "\n"
    room -= size(notices) + size(_NOTES_HEADING)

    lines: dict[str, str] = {}
    taken = set()
    was_cut, misses = False, 0
    for stored in selection.ranked(db, request.project_keys, request.focus, now, request.budget // _SHORTEST_LINE):
        if stored.sameness in taken:
            total -= 1
            continue
        taken.add(stored.sameness)
        line, cut = note_line(stored, now, max(min(NOTE_BYTES, room), _SHORTEST_CUT_LINE))
        if size(line) <= room:
            lines[stored.id] = line
            room -= size(line)
            was_cut |= cut
        elif (misses := misses + 1) > _MISSES_ALLOWED:
            break

    notes_left = total - len(lines)
    curated = (_NOTES_HEADING if lines else "") + "".join(lines.values())
    curated += _footer(len(slot.dropped), notes_left) + notices
    omitted = len(slot.dropped) + notes_left
    shown_rules = [rule.id for rule in slot.shown]
    brief = Brief(frame.framed(slot.text, curated), shown_rules, [*lines], bool(omitted) or was_cut, omitted)
    return Sections(slot.text, curated, brief)
