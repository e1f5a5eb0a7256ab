"""Ranking notes for a brief, and fitting them and the preferences into its budget."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from amem.base import times
from amem.base.privacy import agent_frame
from amem.base.privacy.display import clip, count
from amem.knowledge.handoffs.queries import StoredHandoff
from amem.knowledge.notes import near_duplicates, queries
from amem.knowledge.notes.queries import SHARED
from amem.knowledge.notes.staleness import Freshness
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import LIVE
from amem.recall.brief.lines import NOTE_BYTES, note_line, quoted, size
from amem.recall.brief.notices import News, news
from amem.recall.brief.preferences import Slot, fill

# What must not be broken and what has failed before save an agent the most.
_KIND_WEIGHTS = {"contract": 1.0, "fail": 0.9, "decision": 0.8, "finding": 0.5}
_HALF_WEIGHT_AGE = 60 * times.DAY
_SHARED_WEIGHT = 0.85
_DISPUTED_BONUS = 1.0
_STALE_WEIGHT = 0.4
_FOCUS_BONUS = 1000.0


class Focus(NamedTuple):
    intent: str = ""
    paths: Sequence[str] = ()


def count_notes(db: sqlite3.Connection, project_keys: Sequence[str], now: float) -> int:
    return queries.count_live(db, project_keys, [*_KIND_WEIGHTS], now)


def _weight(kind: str, project: str, status: str, at: int, now: float) -> float:
    age = 10 * times.YEAR if at > now + times.YEAR else max(now - at, 0)
    freshness = 0.4 + 0.6 * _HALF_WEIGHT_AGE / (_HALF_WEIGHT_AGE + age)
    weight = _KIND_WEIGHTS[kind] * freshness * (_SHARED_WEIGHT if project == SHARED else 1)
    return weight + (_DISPUTED_BONUS if status == "disputed" else 0)


def ranked(
    db: sqlite3.Connection, project_keys: Sequence[str], focus: Focus, now: float, wanted: int, freshness: Freshness
) -> Iterator[StoredNote]:
    """At least the best `wanted`, read from the index without a pass over all notes."""
    candidates = [*queries.newest_of_each_kind(db, project_keys, _KIND_WEIGHTS, now, wanted)]
    bonus: dict[int, float] = {}
    live = queries.visible_from(project_keys).with_status(LIVE, now).without_preferences()
    if focus.intent or focus.paths:
        from amem.knowledge.search.for_work import for_work

        found = for_work(db, live, focus.intent, focus.paths, now, wanted)
        bonus = {seq: _FOCUS_BONUS * score / found[0][1] for seq, score in found}
        candidates += [queries.summary(db, seq) for seq in bonus]
    order = {
        seq: (bonus.get(seq) or _weight(kind, project, status, at, now), clock)
        for seq, kind, project, status, at, clock in candidates
    }
    # Only a note whose turn has come has its files checked. If it is stale, it waits for its lower place.
    waiting: list[tuple[float, StoredNote]] = []
    for seq in sorted(order, key=order.__getitem__, reverse=True):
        while waiting and waiting[0][0] > order[seq][0]:
            yield waiting.pop(0)[1]
        stored = freshness.mark(queries.at_seq(db, seq, now))
        if stored.stale:
            waiting.append((order[seq][0] * _STALE_WEIGHT, stored))
        else:
            yield stored
    yield from (stored for _, stored in waiting)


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
    slot: Slot
    # By id, best first.
    lines: dict[str, str]
    was_cut: bool
    total: int
    notices: str
    news: News


def _footer(rules_left: int, notes_left: int) -> str:
    left = [count(number, noun) for number, noun in ((rules_left, "preference"), (notes_left, "note")) if number]
    return f"Omitted: {' and '.join(left)} (`amem list`, `amem search`).\n" if left else ""


def gather(
    db: sqlite3.Connection, live_rules: Sequence[StoredNote], request: Request, now: float, freshness: Freshness
) -> Parts:
    total = count_notes(db, request.project_keys, now)
    room = request.budget - size(f"{agent_frame.OPEN}{agent_frame.CLOSE}\n")  # printing it adds the line end
    share = min(request.budget * request.rule_share, room - size(_footer(len(live_rules), total)))
    slot = fill([*map(freshness.mark, live_rules)], request.budget, share)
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
    taken, said = set(), near_duplicates.SeenNotes()
    was_cut, misses = False, 0
    wanted = request.budget // _SHORTEST_LINE
    for stored in ranked(db, request.project_keys, request.focus, now, wanted, freshness):
        if stored.dedup_key in taken:
            total -= 1
            continue
        taken.add(stored.dedup_key)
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


def assemble(parts: Parts, now: float, branch_handoffs: Sequence[StoredHandoff] = ()) -> Sections:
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
