"""What a brief says beside its notes."""

import sqlite3
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from amem.base.privacy.display import clip, count
from amem.base.times import DAY
from amem.knowledge.notes import queries
from amem.knowledge.notes.vocabulary import LIVE
from amem.recall.brief.lines import quoted, size
from amem.work.decisions import summary

if TYPE_CHECKING:  # the prompt hook imports this module
    from amem.knowledge.projects.service import Project
    from amem.storage.store import Store

NEWS_BYTES = 2000
_NEWS_SECONDS = 7 * DAY
_MOST_NEWS = 20
_NEWS_HEADING = "## News on questions\n"
_MORE_NEWS = "More: `amem decisions`.\n"
_SHORTEST_NEWS = 48


class Notices(NamedTuple):
    """Warnings at the end of a brief."""

    lines: Sequence[str] = ()
    # When this would read differently, even if nothing were written.
    until: float = float("inf")


def sync_trouble(store: "Store") -> Notices:
    from amem.base.core_settings import SYNC_REMOTE

    if not (url := store.settings[SYNC_REMOTE]):
        return Notices()
    from amem.sync import state

    line, until = state.trouble(store.home, state.load(store.home, url), store.now())
    return Notices([line] if line else [], until)


def origin_changed(store: "Store", project: "Project | None") -> list[str]:
    if not (project and project.previous):
        return []
    there = queries.NoteWhere().in_projects([project.previous]).stored_as(LIVE)
    if not any(queries.newest(store.db(), there, store.now(), limit=1)):
        return []
    return [f"This checkout's origin changed. `amem project link` brings along the notes of {project.previous}."]


class News(NamedTuple):
    """A section on the questions that were lately answered or changed."""

    text: str = ""
    ids: Sequence[str] = ()
    until: float = float("inf")


def news(
    db: sqlite3.Connection, project_keys: Sequence[str], now: float, room: int, told: Collection[str] = ()
) -> News:
    """Newest first, in at most `room` bytes. What does not fit is left for the next time."""
    recent = summary.news(db, project_keys, now - _NEWS_SECONDS, _MOST_NEWS + 1)
    untold = [(news_id, f"- {quoted(line)}") for news_id, line, _ in recent[:_MOST_NEWS] if news_id not in told]
    room -= size(_NEWS_HEADING + _MORE_NEWS * (len(untold) > 1 or len(recent) > _MOST_NEWS))
    lines: dict[str, str] = {}
    for news_id, line in untold:
        if size(line) >= room and (lines or room < _SHORTEST_NEWS):
            break
        lines[news_id] = clip(line, room - 1) + "\n"
        room -= size(lines[news_id])
    if not lines:
        return News()
    more = _MORE_NEWS * (len(lines) < len(untold) or len(recent) > _MOST_NEWS)
    return News(_NEWS_HEADING + "".join(lines.values()) + more, [*lines], recent[-1][2] + _NEWS_SECONDS)


def question_reminders(db: sqlite3.Connection, project_keys: Sequence[str]) -> list[str]:
    """Messages for the user, about questions that were decided or are waiting."""
    new, waiting = summary.counts(db, project_keys)
    decided = f"{count(new, 'question')} decided since you looked. Run `amem decisions --new`."
    asked = f"{count(waiting, 'question')} waiting for you. Run `amem decisions --asked`."
    return [decided] * bool(new) + [asked] * bool(waiting)
