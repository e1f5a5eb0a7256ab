"""Gathering what a judge is given about a window."""

from amem.attention.focus import record, statements
from amem.attention.focus.judge.case import Case
from amem.attention.focus.moment import Moment
from amem.attention.sources import agenda
from amem.base import times
from amem.base.home import Home
from amem.knowledge.notes import queries as notes
from amem.knowledge.notes.vocabulary import LIVE
from amem.knowledge.search import relevance

_NOTES_READ = 3
_LATELY_SECONDS = 30 * 60


def _notes_on(moment: Moment) -> list[str]:
    db, now, window, profile = moment.db, moment.now, moment.window, moment.profile.key
    live = notes.Where().with_status(LIVE, now).also(notes.FOR_AGENTS)
    asked = (window.page, statements.place(window) if window.is_broad or window.is_for_play else "")
    found = [seq for text in asked for seq in relevance.clear_matches(db, text, live, now, _NOTES_READ)]
    matching = [notes.at_seq(db, seq, now).payload for seq in dict.fromkeys(found)]
    return [note["text"] for note in matching if note.get("profile", profile) == profile]


def gather(home: Home, moment: Moment) -> tuple[Case, list[float]]:
    """The case, and when the statement and the meeting in it end."""
    said, meeting = moment.said, agenda.meeting(home, moment.now)
    case = Case(
        said=said["text"] if said else "",
        profile=moment.stint and moment.stint.profile,
        notes=_notes_on(moment),
        meeting=meeting.title if meeting else None,
        window=moment.window,
        lately=record.focused_since(moment.db, moment.now - _LATELY_SECONDS),
    )
    return case, [*([said["until"]] if said else []), *([times.seconds_of(meeting.until)] if meeting else [])]
