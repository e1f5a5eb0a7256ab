"""The few notes that a hook adds in the middle of a session. Hooks run this often, so it imports little."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from amem.base.home import Home
from amem.base.privacy import agent_frame
from amem.base.privacy.display import SHORT_ID, count
from amem.knowledge.notes import queries
from amem.knowledge.notes.staleness import Freshness
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import LIVE
from amem.recall.brief import notices
from amem.recall.brief.lines import note_line, size
from amem.storage.index import connection
from amem.storage.log import listing

_BYTES = 2000
_FILE_NOTES = 6
_PROMPT_NOTES = 3
_FILE_ORDER = {"fail": 0, "contract": 0, "decision": 1}


class Audience(NamedTuple):
    project_keys: Sequence[str]
    # Short ids that this session has seen.
    shown: Collection[str]
    now: float
    freshness: Freshness | None = None
    # The key of the active profile.
    profile: str = ""

    @property
    def visible(self) -> queries.NoteWhere:
        live = queries.visible_from(self.project_keys).with_status(LIVE, self.now)
        return live.for_agents().without_other_profiles(self.profile)


class Reminder(NamedTuple):
    text: str = ""
    shown: Sequence[str] = ()


Finder = Callable[[sqlite3.Connection, Audience], Reminder]


def _compose(heading: str, notes: Iterable[StoredNote], audience: Audience, most: int, total: int = 0) -> Reminder:
    """`total` is how many `notes` would give, if those left out are worth mentioning."""
    lines: dict[str, str] = {}
    room, seen = _BYTES, set()
    for stored in notes:
        short_id, is_repeat = stored.id[:SHORT_ID], stored.dedup_key in seen
        seen.add(stored.dedup_key)
        if is_repeat or short_id in audience.shown:
            total -= 1
            continue
        line, _ = note_line(audience.freshness.mark(stored) if audience.freshness else stored, audience.now)
        if len(lines) == most or size(line) > room:
            break
        lines[short_id] = line
        room -= size(line)
    if not lines:
        return Reminder()
    more = f"Omitted: up to {count(total - len(lines), 'note')} (`amem list --path`).\n" if total > len(lines) else ""
    return Reminder(agent_frame.framed(heading, *lines.values(), more), [*lines])


def for_files(db: sqlite3.Connection, paths: Sequence[str], audience: Audience) -> Reminder:
    """Notes anchored to the files, `fail` and `contract` first."""
    found = queries.anchored_to(db, audience.visible, paths)
    seqs = [note.seq for note in sorted(found, key=lambda note: _FILE_ORDER.get(note.kind, 2))]
    notes = (queries.at_seq(db, seq, audience.now) for seq in seqs)
    heading = f"## Notes on {'this file' if len(paths) == 1 else 'these files'}\n"
    return _compose(heading, notes, audience, _FILE_NOTES, len(seqs))


def for_prompt(db: sqlite3.Connection, prompt: str, audience: Audience) -> Reminder:
    """The notes that are clearly relevant to the prompt. Usually there are none."""
    if not prompt.strip():
        return Reminder()
    from amem.knowledge.search import relevance

    seqs = relevance.clear_matches(db, prompt, audience.visible, audience.now, _PROMPT_NOTES, audience.profile)
    notes = (queries.at_seq(db, seq, audience.now) for seq in seqs)
    return _compose("## Notes that may bear on this prompt\n", notes, audience, _PROMPT_NOTES)


def with_news(db: sqlite3.Connection, audience: Audience, notes: Reminder) -> Reminder:
    """The answers and changes that this session has not heard, ahead of the notes."""
    news = notices.news(db, audience.project_keys, audience.now, notices.NEWS_BYTES, audience.shown)
    return Reminder(agent_frame.framed(news.text, agent_frame.body_of(notes.text)), [*news.ids, *notes.shown])


def from_current_index(home: Home, log_stamp: str, find: Finder, audience: Audience) -> Reminder | None:
    """None unless the index file can be read, and holds exactly this state of the log."""
    try:
        db = connection.connect(home.index, "mode=rw")
        try:
            db.execute("BEGIN")
            is_current = listing.stamp(connection.segments_held(db)) == log_stamp
            return find(db, audience) if is_current else None
        finally:
            db.close()
    except sqlite3.Error:
        return None
