"""Fitting preferences and notes into a brief's budget."""

import sqlite3
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from amem.base.privacy import agent_frame
from amem.base.privacy.display import clip, count
from amem.knowledge.handoffs.queries import StoredHandoff
from amem.knowledge.notes import near_duplicates, queries
from amem.knowledge.notes.live_sources import LiveSources
from amem.knowledge.notes.staleness import Freshness
from amem.knowledge.notes.stored import StoredNote
from amem.recall.brief import conflicts, rules
from amem.recall.brief.lines import NOTE_BYTES, note_line, quoted, size
from amem.recall.brief.notices import News, news, with_decisions
from amem.recall.brief.preferences import Slot, fill
from amem.recall.brief.ranking import Focus, Pool, Ranked
from amem.recall.brief.tasks import OpenTasks

_NOTES_HEADING = "## Notes\n"
_HANDOFF_SHARE = 0.3
_NEWS_SHARE = 0.3
# Enough for one whole choice with its direction.
_LEAST_NEWS_BYTES = 720
_SHORTEST_LINE = 40
_SHORTEST_CUT_LINE = 100
_NOTICE_BYTES = 300
_MISSES_ALLOWED = 8
# A note is shown whole up to this share of the budget. A longer one is shown by its opening.
_WHOLE_NOTE_SHARE = 1 / 6
_SCOPED_RULES_SHARE = 0.4
_CONFLICTS_SHARE = 0.25
_DECISIONS_SHARE = 0.1
_TASKS_SHARE = 0.15
_SCOPES_SHARE = 0.1
_TOPICS_SHARE = 0.05
_NOTES_NAMED = 30


class Request(NamedTuple):
    project_keys: Sequence[str]
    budget: int
    rule_share: float
    focus: Focus = Focus()
    notices: Sequence[str] = ()
    # Where the project's sidecars are, if anything may be kept there.
    folder: str | None = None
    tasks: OpenTasks = OpenTasks()


class Sections(NamedTuple):
    preferences: str
    curated: str
    rule_ids: list[str]
    note_ids: list[str]
    was_cut: bool
    omitted: int


class Scoped(NamedTuple):
    """The section on the rules that hold only for certain files."""

    text: str
    shown: list[StoredNote]
    left_out: int


class Parts(NamedTuple):
    """What fills a brief that has no handoff. One choice of notes then serves every branch."""

    budget: int
    slot: Slot
    scoped: Scoped
    # With their lines, best first.
    notes: list[tuple[StoredNote, str]]
    # The best of the others.
    next_best: list[StoredNote]
    was_cut: bool
    total: int
    notices: str
    news: News
    conflicts: list[conflicts.Pair]


def _footer(rules_left: int, notes_left: int, topics: str = "") -> str:
    left = [count(number, noun) for number, noun in ((rules_left, "preference"), (notes_left, "note")) if number]
    about = f" Topics: {topics}." if topics else ""
    return f"Omitted: {' and '.join(left)} (`amem list`, `amem search`).{about}\n" if left else ""


def _topics_bytes(budget: int) -> int:
    return int(budget * _TOPICS_SHARE)


def _choose(ranked: Ranked, room: int, budget: int, now: float) -> tuple[list[tuple[StoredNote, str]], bool, int]:
    """The notes that fit with their lines, whether any was cut, and how many equals were passed over."""
    chosen: list[tuple[StoredNote, str]] = []
    taken, said = set(), near_duplicates.SeenNotes()
    was_cut, misses, equals = False, 0, 0
    for stored in ranked:
        if stored.dedup_key in taken or stored.is_workflow_dump:
            equals += 1
            continue
        taken.add(stored.dedup_key)
        if stored.status != "disputed" and said.repeats(stored.payload):
            continue
        line, cut = note_line(stored, now, whole_up_to=int(budget * _WHOLE_NOTE_SHARE))
        if size(line) > room and not chosen:  # the best note in part is better than a brief with none
            line, cut = note_line(stored, now, max(min(NOTE_BYTES, room), _SHORTEST_CUT_LINE))
        if size(line) <= room:
            chosen.append((stored, line))
            room -= size(line)
            was_cut |= cut
        elif (misses := misses + 1) > _MISSES_ALLOWED:
            break
    return chosen, was_cut, equals


def _scoped(db: sqlite3.Connection, live: Sequence[StoredNote], request: Request, room: int) -> Scoped:
    """A brief for certain files has their rules, as the file hook would. Any other only says where there are some."""
    scoped = [rule for rule in live if not rules.holds_everywhere(rule)]
    if not (scoped and request.focus.paths):
        return Scoped(rules.scopes(scoped, min(room, int(request.budget * _SCOPES_SHARE))), [], len(scoped))
    preferences = queries.NoteWhere().of_kinds(["preference"])
    seqs = {rule.seq for rule in queries.anchored_to(db, preferences, request.focus.paths)}
    room = min(room, int(request.budget * _SCOPED_RULES_SHARE))
    text, shown = rules.for_files([rule for rule in scoped if rule.seq in seqs], room)
    return Scoped(text, shown, len(scoped) - len(shown))


def gather(
    db: sqlite3.Connection,
    live_rules: Sequence[StoredNote],
    request: Request,
    now: float,
    freshness: Freshness,
    sources: LiveSources,
) -> Parts:
    pool, budget = Pool(db, request.project_keys, now, freshness, sources), request.budget
    pairs = [pair for pair in conflicts.among(live_rules, request.folder) if not any(map(sources.has_left, pair))]
    total, live_rules = pool.count(request.focus), [rule for rule in live_rules if not sources.withholds(rule)]
    room = budget - size(f"{agent_frame.OPEN}{agent_frame.CLOSE}\n")  # printing it adds the line end
    share = min(budget * request.rule_share, room - size(_footer(len(live_rules), total)))
    slot = fill([freshness.mark(rule) for rule in live_rules if rules.holds_everywhere(rule)], budget, share)
    room -= size(slot.text) + size(_footer(len(slot.dropped), total))
    scoped = _scoped(db, live_rules, request, room)
    room -= size(scoped.text)
    in_force = [pair for pair in pairs if rules.holds_everywhere(pair[0]) or pair[0] in scoped.shown]
    warning = conflicts.section(in_force, min(room, int(budget * _CONFLICTS_SHARE)))
    slot, room = slot._replace(text=slot.text + warning), room - size(warning)
    latest = news(db, request.project_keys, now, min(room, max(int(budget * _NEWS_SHARE), _LEAST_NEWS_BYTES)))
    decisions_room = min(room - size(latest.text), int(budget * _DECISIONS_SHARE))
    latest = with_decisions(latest, db, request.project_keys, now, decisions_room, request.focus.intent or None)
    tasks = request.tasks.section(min(room - size(latest.text), int(budget * _TASKS_SHARE)))
    latest = News(latest.text + tasks, latest.ids, min(latest.until, request.tasks.until))
    room -= size(latest.text)
    notices = ""
    for notice in request.notices:
        if room - size(notices) > _SHORTEST_LINE:
            notices += clip(f"Notice: {quoted(notice)}", min(_NOTICE_BYTES, room - size(notices) - 1)) + "\n"
    room -= size(notices) + size(_NOTES_HEADING)

    ranked = pool.ranked(request.focus, budget // _SHORTEST_LINE)
    notes, was_cut, equals = _choose(ranked, room, budget, now)
    shown = {note.dedup_key for note, _ in notes}
    others = (note for note in ranked.unchecked() if note.dedup_key not in shown)
    return Parts(
        budget, slot, scoped, notes, [*islice(others, _NOTES_NAMED)], was_cut, total - equals, notices, latest, pairs
    )


def assemble(parts: Parts, now: float, branch_handoffs: Sequence[StoredHandoff] = ()) -> Sections:
    """A handoff, and the names of the topics left out, take their room from the last notes."""
    budget, slot, scoped, notes, next_best, was_cut, total, notices, latest, _ = parts
    fixed = f"{agent_frame.OPEN}{slot.text}{scoped.text}{latest.text}{notices}{agent_frame.CLOSE}\n"
    room = budget - size(fixed + _footer(len(slot.dropped), total))
    handed = ""
    if branch_handoffs:
        from amem.recall.brief import handoff

        handed, cut = handoff.section(branch_handoffs, now, min(room, max(int(budget * _HANDOFF_SHARE), NOTE_BYTES)))
        was_cut, room = was_cut or cut, room - size(handed)

    def section(kept: int) -> str:
        return (_NOTES_HEADING + "".join(line for _, line in notes[:kept])) * bool(kept)

    kept = len(notes)
    while kept and size(section(kept)) > room:
        kept -= 1
    topics = ""
    if slot.dropped or kept < total:
        from amem.recall.brief import topics as naming

        while kept > 1 and size(section(kept)) > room - _topics_bytes(budget):
            kept -= 1
        left_out = [*slot.dropped, *(note for note, _ in notes[kept:]), *next_best]
        topics_room = min(room - size(section(kept)), _topics_bytes(budget) + _SHORTEST_LINE) - size(" Topics: .")
        topics = naming.name(left_out[:_NOTES_NAMED], topics_room)
    curated = (
        scoped.text + latest.text + handed + section(kept) + notices + _footer(len(slot.dropped), total - kept, topics)
    )
    omitted = len(slot.dropped) + scoped.left_out + total - kept
    rule_ids, note_ids = [rule.id for rule in (*slot.shown, *scoped.shown)], [note.id for note, _ in notes[:kept]]
    return Sections(slot.text, curated, rule_ids, note_ids, was_cut, omitted)
