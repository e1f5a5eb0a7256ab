"""What a brief says beside its notes."""

import sqlite3
import zlib
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from amem.base import times
from amem.base.privacy.display import clip, count, one_line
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
# A decision is told to every session for a week, and for two months to one whose work it bears on.
_RELEVANT_SECONDS = 60 * DAY
_DECISIONS_READ = 60
_MOST_DECISIONS = 3
_DECISIONS_HEADING = "## Recent decisions\n"
_QUESTION_BYTES = 140
_CHOICE_BYTES = 100
_NEWS_HEADING = "## News on questions\n"
_MORE_NEWS = "More: `amem decisions`.\n"
_SHORTEST_NEWS = 48


class Notices(NamedTuple):
    """Warnings at the end of a brief."""

    lines: Sequence[str] = ()
    # When this would read differently, even if nothing were written.
    until: float = float("inf")


def sync_trouble(store: "Store") -> Notices:
    from amem.sync import auto

    broken = [*filter(None, map(auto.settings_trouble, store.home.added_spaces()))]
    if not (remotes := auto.remotes(store.home, store.settings)):
        return Notices(broken)
    from amem.sync import state

    listed = store.index.segments()
    found = [state.trouble(store.home, space, state.load(space, url), store.now(), listed) for space, url in remotes]
    return Notices(broken + [line for line, _ in found if line], min(until for _, until in found))


def origin_changed(store: "Store", project: "Project | None") -> list[str]:
    if not (project and project.previous):
        return []
    if warning := project.space_warning(store):
        return [warning]
    if not queries.has_live_notes(store.db(), project.previous):
        return []
    return [f"This checkout's origin changed. `amem project link` brings along the notes of {project.previous}."]


def fork_offer(store: "Store", project: "Project | None") -> dict[str, str]:
    """What to tell the user once, if this is a fork of a project that has notes."""
    if not (project and project.upstream) or project.previous:
        return {}
    there = queries.NoteWhere().in_projects(store.names_of_project(project.upstream)).stored_as(LIVE)
    if not any(queries.newest(store.db(), there, store.now(), limit=1)):
        return {}
    offer = f"This is a fork of {one_line(project.upstream)}, which has notes. To share them: amem project link"
    return {f"fork:{zlib.crc32(ascii((project.key, project.upstream)).encode()):08x}": offer}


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


def _told_as(settled: summary.Settled) -> str:
    """The id of its news, if it has any, so that a session hears it in one form only."""
    return settled["news_id"] or f"news{zlib.crc32(ascii((settled['id'], settled['choice'])).encode()):x}"


def _decision_line(settled: summary.Settled) -> str:
    who = "decided" if settled["status"] == "decided" else "the user chose"
    question, choice = (
        clip(quoted(settled["question"]), _QUESTION_BYTES),
        clip(quoted(settled["choice"]), _CHOICE_BYTES),
    )
    day = times.day_at(settled["at"])
    return f'- [{settled["id"]}, {day}] "{question}" {who} "{choice}"\n'


def _decisions(found: Iterable[summary.Settled], told: Collection[str], room: int, seconds: float) -> News:
    """The first few that fit. `seconds` is for how long a decision counts as recent."""
    text, ids, until = _DECISIONS_HEADING, list[str](), float("inf")
    for settled in found:
        if _told_as(settled) in told:
            continue
        if len(ids) == _MOST_DECISIONS or size(longer := text + _decision_line(settled)) > room:
            break
        text, until = longer, min(until, settled["at"] + seconds)
        ids.append(_told_as(settled))
    return News(text, ids, until) if ids else News()


def with_decisions(
    latest: News,
    db: sqlite3.Connection,
    project_keys: Sequence[str],
    now: float,
    room: int,
    work: str | None,
    told: Collection[str] = (),
) -> News:
    """The news, followed by the newest other decisions or, given a prompt or an intent as `work`, those on it."""
    seconds, most = (_NEWS_SECONDS, _MOST_NEWS) if work is None else (_RELEVANT_SECONDS, _DECISIONS_READ)
    if not (recent := summary.recently_settled(db, project_keys, now - seconds, most)):
        return latest
    if work is not None:
        from amem.recall.recent_decisions import bearing_on

        recent = bearing_on(work, recent)
    more = _decisions(recent, {*told, *latest.ids}, room, seconds)
    return News(latest.text + more.text, [*latest.ids, *more.ids], min(latest.until, more.until))


def question_reminders(db: sqlite3.Connection, project_keys: Sequence[str]) -> list[str]:
    """Messages for the user, about questions that were decided or are waiting."""
    new, waiting = summary.counts(db, project_keys)
    decided = f"{count(new, 'question')} decided since you looked. Run `amem decisions --new`."
    asked = f"{count(waiting, 'question')} waiting for you. Run `amem decisions --asked`."
    return [decided] * bool(new) + [asked] * bool(waiting)
