"""Fitting preferences and notes into a brief's budget."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from amem.base.privacy import agent_frame
from amem.base.privacy.display import clip, count
from amem.knowledge.notes import near_duplicates
from amem.knowledge.notes.staleness import Freshness
from amem.knowledge.notes.vocabulary import Stored
from amem.recall.brief import rules, selection
from amem.recall.brief.lines import NOTE_BYTES, note_line, quoted, size
from amem.recall.brief.notices import News, news
from amem.recall.brief.selection import Focus

if TYPE_CHECKING:
    from amem.knowledge.handoffs.queries import StoredHandoff

_NOTES_HEADING = "## Notes\n"
_HANDOFF_SHARE = 0.3
_NEWS_SHARE = 0.3
# Enough for one whole choice with its direction.
_LEAST_NEWS_BYTES = 720
_SHORTEST_LINE = 40
_SHORTEST_CUT_LINE = 100
_NOTICE_BYTES = 300
_MISSES_ALLOWED = 8


@dataclass
class Brief:
    """What an agent is told, and what had no room."""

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


class Parts(NamedTuple):
    """What fills a brief that has no handoff. One choice of notes then serves every branch."""

    budget: int
    slot: rules.Slot
    # By id, best first.
    lines: dict[str, str]
    was_cut: bool
    total: int
    notices: str
    news: News


def handoffs(db: sqlite3.Connection, project_keys: Sequence[str], now: float) -> "dict[str, list[StoredHandoff]]":
    """By branch. Every write comes here, and most homes have none, so that is found out before any import."""
    if not db.execute("SELECT 1 FROM handoffs WHERE expires > ?", (now,)).fetchone():
        return {}
    from amem.knowledge.handoffs import queries

    return queries.for_briefs(db, project_keys, now)


def _footer(rules_left: int, notes_left: int) -> str:
    left = [count(number, noun) for number, noun in ((rules_left, "preference"), (notes_left, "note")) if number]
    return f"Omitted: {' and '.join(left)} (`amem list`, `amem search`).\n" if left else ""


def gather(
    db: sqlite3.Connection, live_rules: Sequence[Stored], request: Request, now: float, freshness: Freshness
) -> Parts:
    total = selection.count(db, request.project_keys, now)
    room = request.budget - size(f"{agent_frame.OPEN}{agent_frame.CLOSE}\n")  # printing it adds the line end
    share = min(request.budget * request.rule_share, room - size(_footer(len(live_rules), total)))
    slot = rules.fill([*map(freshness.mark, live_rules)], request.budget, share)
    room -= size(slot.text) + size(_footer(len(slot.dropped), total))
    news_room = min(room, max(int(request.budget * _NEWS_SHARE), _LEAST_NEWS_BYTES))
    latest = news(db, request.project_keys, now, news_room)
    room -= size(latest.text)
    notices = ""
    for notice in request.notices:
        if room - size(notices) > _SHORTEST_LINE:
            notices += clip(f"Notice: {quoted(notice)}", min(_NOTICE_BYTES, room - size(notices) - 1)) + "\n"
    room -= size(notices) + size(_NOTES_HEADING)

    lines: dict[str, str] = {}
    taken, said = set(), near_duplicates.Said()
    was_cut, misses = False, 0
    wanted = request.budget // _SHORTEST_LINE
    for stored in selection.ranked(db, request.project_keys, request.focus, now, wanted, freshness):
        if stored.sameness in taken:
            total -= 1
            continue
        taken.add(stored.sameness)
        if stored.status != "disputed" and said.repeats(stored.payload):
            continue
        line, cut = note_line(stored, now, max(min(NOTE_BYTES, room), _SHORTEST_CUT_LINE))
        if size(line) <= room:
            lines[stored.id] = line
            room -= size(line)
            was_cut |= cut
        elif (misses := misses + 1) > _MISSES_ALLOWED:
            break

    return Parts(request.budget, slot, lines, was_cut, total, notices, latest)


def assemble(parts: Parts, now: float, branch_handoffs: "Sequence[StoredHandoff]" = ()) -> Sections:
    """A handoff takes its room from the last notes."""
    budget, slot, lines, was_cut, total, notices, latest = parts
    handed = ""
    if branch_handoffs:
        from amem.recall.brief import handoff

        room = budget - size(
            f"{agent_frame.OPEN}{slot.text}{_footer(len(slot.dropped), total)}{notices}{agent_frame.CLOSE}\n"
        )
        room -= size(latest.text)
        handed, cut = handoff.section(branch_handoffs, now, min(room, max(int(budget * _HANDOFF_SHARE), NOTE_BYTES)))
        was_cut, lines = was_cut or cut, dict(lines)
        while lines and size(handed + _NOTES_HEADING + "".join(lines.values())) > room:
            lines.popitem()

    notes_left = total - len(lines)
    curated = latest.text + handed + (_NOTES_HEADING if lines else "") + "".join(lines.values())
    curated += _footer(len(slot.dropped), notes_left) + notices
    omitted = len(slot.dropped) + notes_left
    shown_rules = [rule.id for rule in slot.shown]
    brief = Brief(agent_frame.framed(slot.text, curated), shown_rules, [*lines], bool(omitted) or was_cut, omitted)
    return Sections(slot.text, curated, brief)
