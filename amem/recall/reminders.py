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
from amem.recall.brief.lines import note_line, size
from amem.storage.index import connection
from amem.storage.log import listing

_BYTES = 2000
_RULES_BYTES = 3000
_WHOLE_NOTE_BYTES = 1200
_FILE_NOTES = 6
_COMMAND_NOTES = 2
_PROMPT_NOTES = 3
_FAILURE_NOTES = 3
_FILE_ORDER = {"fail": 0, "contract": 0, "decision": 1}


class Audience(NamedTuple):
    project_keys: Sequence[str]
    # Short ids that this session has seen.
    shown: Collection[str]
    now: float
    freshness: Freshness | None = None
    # The key of the active profile.
    profile: str = ""
    # Whether the host loads a note's words itself, or they have left their instruction file.
    is_withheld: Callable[[StoredNote], bool] = lambda _: False
    # The folders of the files that this session has touched, from the project's root.
    folders: Sequence[str] = ()
    # The short ids among `shown` that it has since been told no longer apply.
    withdrawn: Collection[str] = ()
    # Whether the agent has written or fetched a note itself.
    is_in_context: Callable[[StoredNote], bool] = lambda _: False

    @property
    def visible(self) -> queries.NoteWhere:
        served = queries.served_in(self.project_keys, self.now).for_agents().without_signatures()
        return served.without_other_profiles(self.profile)

    def is_new(self, note: StoredNote) -> bool:
        """False if the session has seen it, or its host loads it from an instruction file, or it has left that file."""
        short_id = note.id[:SHORT_ID]
        if note.is_workflow_dump or short_id in self.shown or self.is_withheld(note):
            return False
        return short_id in self.withdrawn or not self.is_in_context(note)

    def after(self, earlier: "Reminder") -> "Audience":
        return self._replace(shown={*self.shown, *earlier.shown})


class Reminder(NamedTuple):
    text: str = ""
    shown: Sequence[str] = ()
    # Short ids that the session now knows not to apply.
    withdrawn: Sequence[str] = ()


Finder = Callable[[sqlite3.Connection, Audience], Reminder]


def _joined(*parts: Reminder) -> Reminder:
    text = agent_frame.framed(*(agent_frame.body_of(part.text) for part in parts))
    shown = [short_id for part in parts for short_id in part.shown]
    return Reminder(text, shown, [short_id for part in parts for short_id in part.withdrawn])


def _compose(heading: str, notes: Iterable[StoredNote], audience: Audience, most: int, total: int = 0) -> Reminder:
    """`total` is how many `notes` would give, if those left out are worth mentioning."""
    lines: dict[str, str] = {}
    room, seen = _BYTES, set()
    for stored in notes:
        is_repeat = stored.dedup_key in seen
        seen.add(stored.dedup_key)
        if is_repeat or not audience.is_new(stored):
            total -= 1
            continue
        if len(lines) == most:
            break
        marked = audience.freshness.mark(stored) if audience.freshness else stored
        line, _ = note_line(marked, audience.now, whole_up_to=_WHOLE_NOTE_BYTES)
        if size(line) > room:
            break
        lines[stored.id[:SHORT_ID]] = line
        room -= size(line)
    if not lines:
        return Reminder()
    more = f"Omitted: up to {count(total - len(lines), 'note')} (`amem list --path`).\n" if total > len(lines) else ""
    return Reminder(agent_frame.framed(heading, *lines.values(), more), [*lines])


def _rules_for_files(found: Iterable[StoredNote], audience: Audience) -> Reminder:
    """Any that do not fit come when such a file is next touched."""
    from amem.recall.brief import rules

    new = [rule for rule in {rule.dedup_key: rule for rule in found}.values() if audience.is_new(rule)]
    text, shown = rules.for_files(rules.in_order(new, audience.now), _RULES_BYTES)
    if left := len(new) - len(shown):
        text += f"Omitted: {count(left, 'preference')} (`amem list --path`).\n" * bool(shown)
    return Reminder(agent_frame.framed(text), [rule.id[:SHORT_ID] for rule in shown])


def _anchored(db: sqlite3.Connection, paths: Sequence[str], audience: Audience) -> list[queries.Summary]:
    """An unreviewed correction stands in for the note that it corrects, even if it names no file itself."""
    found = queries.anchored_to(db, audience.visible, paths)
    if corrected_by := {old: new for new, old, _ in queries.corrections(db, audience.project_keys)}:
        corrected = queries.anchored_to(db, queries.NoteWhere().only(corrected_by), paths)
        seqs = {corrected_by[note.seq] for note in corrected} - {note.seq for note in found} - corrected_by.keys()
        found[:0] = (queries.summary(db, seq) for seq in seqs)
    return found


def for_files(db: sqlite3.Connection, paths: Sequence[str], audience: Audience) -> Reminder:
    """The rules for these files, then the notes anchored to them, `fail` and `contract` first."""
    found = _anchored(db, paths, audience) if paths else []
    scoped = [queries.at_seq(db, note.seq, audience.now) for note in found if note.kind == "preference"]
    seqs = [
        note.seq for note in sorted(found, key=lambda note: _FILE_ORDER.get(note.kind, 2)) if note.kind != "preference"
    ]
    notes = (queries.at_seq(db, seq, audience.now) for seq in seqs)
    heading = f"## Notes on {'this file' if len(paths) == 1 else 'these files'}\n"
    rules = _rules_for_files(scoped, audience) if scoped else Reminder()
    return _joined(rules, _compose(heading, notes, audience, _FILE_NOTES, len(seqs)))


def _without_scoped_rules(notes: Iterable[StoredNote]) -> list[StoredNote]:
    return [note for note in notes if note.payload["kind"] != "preference" or "paths" not in note.payload]


def for_commands(db: sqlite3.Connection, commands: Sequence[Sequence[str]], audience: Audience) -> Reminder:
    if not commands:
        return Reminder()
    from amem.knowledge.search.commands import notes_on

    # Cut before those already shown are dropped, or each run of a command would bring two weaker notes.
    notes = _without_scoped_rules(notes_on(db, commands, audience.visible, audience.now))[:_COMMAND_NOTES]
    return _compose("## Notes on this command\n", notes, audience, _COMMAND_NOTES)


def for_prompt(db: sqlite3.Connection, prompt: str, audience: Audience) -> Reminder:
    """The notes that the prompt is likely to need. Often there are none."""
    if not prompt.strip():
        return Reminder()
    from amem.knowledge.search import prompts

    notes = prompts.needed(db, prompt, audience.visible, audience.now, audience.folders)
    return _compose("## Notes that may bear on this prompt\n", notes[:_PROMPT_NOTES], audience, _PROMPT_NOTES)


def _corrections(db: sqlite3.Connection, audience: Audience) -> Reminder:
    """What has become of the notes that this session was shown."""
    from amem.recall import outdated

    keys, visible = audience.project_keys, audience.visible
    found = outdated.among(db, audience.shown, audience.withdrawn, keys, visible, audience.now)
    # A note that was withdrawn is news again once it holds.
    to = audience._replace(shown={*audience.shown, *found.known}.difference(audience.withdrawn))
    notice = Reminder(agent_frame.framed(agent_frame.withdrawal_notice(found.untrue)), found.known, found.ended)
    return _joined(notice, _compose("## Corrections of earlier notes\n", found.current, to, len(found.current)))


def _updates(db: sqlite3.Connection, audience: Audience, prompt: str) -> Reminder:
    """What this session has not heard: answers, changes, decisions on its prompt, and corrections of its notes."""
    from amem.recall.brief import notices

    news = notices.news(db, audience.project_keys, audience.now, notices.NEWS_BYTES, audience.shown)
    news = notices.with_decisions(news, db, audience.project_keys, audience.now, _BYTES, prompt, audience.shown)
    return _joined(Reminder(news.text, news.ids), _corrections(db, audience))


def at_prompt(db: sqlite3.Connection, audience: Audience, *, prompt: str, paths: Sequence[str]) -> Reminder:
    """`paths` are the files that the prompt hands to the agent."""
    first = _updates(db, audience, prompt)
    first = _joined(first, for_files(db, paths, audience.after(first)))
    return _joined(first, for_prompt(db, prompt, audience.after(first)))


def at_tool_call(
    db: sqlite3.Connection, audience: Audience, *, commands: Sequence[Sequence[str]], paths: Sequence[str]
) -> Reminder:
    first = for_commands(db, commands, audience)
    return _joined(first, for_files(db, paths, audience.after(first)))


def at_failure(db: sqlite3.Connection, audience: Audience, *, signatures: Sequence[str]) -> Reminder:
    from amem.knowledge.notes.signatures import answering

    notes = (answering(db, signature, audience.project_keys, audience.now) for signature in signatures)
    return _compose("## This has failed before\n", filter(None, notes), audience, _FAILURE_NOTES)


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
