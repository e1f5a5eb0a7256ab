"""`amem hook prompt` and `amem hook file`."""

from __future__ import annotations

import os
import time

from amem.base.git.repository import Repository
from amem.base.privacy import agent_frame
from amem.hooks import owed, touched
from amem.hooks.session import Session
from amem.knowledge.notes.staleness import Freshness
from amem.knowledge.projects.paths import anchor
from amem.recall import reminders
from amem.recall.brief import cache
from amem.recall.reminders import Audience, Finder, Reminder
from amem.storage.log import listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from amem.base.home import Home
    from amem.hooks.host import Event
    from amem.memory import Memory
    from amem.recall.brief.cache import SessionStart

_NOTHING = "", ""


def _remind(home: Home, event: Event, cwd: str, find: Finder, *, with_mode: bool = False) -> tuple[str, str]:
    preferences = owed.preferences(home, event)
    session, now = Session(home, event), time.time()
    repository, keys = Repository.find(cwd), list[str]()
    freshness = Freshness(home, lambda: (repository, keys))

    def audience(start: SessionStart) -> Audience:
        keys[:] = start.keys
        shown = session.shown().union(start.mode_shown if with_mode else ())
        return Audience(start.keys, shown, now, freshness, start.profile)

    def catch_up(memory: Memory) -> tuple[SessionStart, Reminder]:
        start = memory.recall.session_start()
        return start, Reminder() if start.off else memory.recall.remind(find, audience(start))

    # If the sidecars are current, the floors, settings and project are unchanged, and need no slow check.
    log_stamp = listing.current_stamp(home)
    start = cache.current(home, repository, log_stamp, now)
    if start and start.off:
        return _NOTHING
    reminder = reminders.from_current_index(home, log_stamp, find, audience(start)) if start else None
    if start is None or reminder is None:
        from amem.hooks.cold import with_memory

        start, reminder = with_memory(home, cwd, catch_up)
    freshness.save()
    session.remember(reminder.shown)
    switched = agent_frame.mode_change_notice(session.mode(), start.mode) if with_mode and not start.off else ""
    if switched:
        session.remember(start.mode_shown)
        session.remember_mode(agent_frame.mode_heading(start.mode))
    return agent_frame.framed(preferences, switched, agent_frame.body_of(reminder.text)), ""


def on_prompt(home: Home, event: Event) -> tuple[str, str]:
    # Gemini CLI puts what the start hook said in front of the first prompt.
    prompt = event.text("prompt").rpartition("</hook_context>")[2]
    typed = "" if event.text("source") == "system" else prompt
    return _remind(
        home,
        event,
        event.cwd,
        lambda db, to: reminders.with_news(db, to, reminders.for_prompt(db, typed, to)),
        with_mode=True,
    )


def on_file(home: Home, event: Event) -> tuple[str, str]:
    files = touched.files_of(event)
    if not files:
        return _NOTHING
    # The file's own repository counts, since an agent may reach beyond the one it started in.
    repository = Repository.find(os.path.dirname(files[0]))
    root = repository.root if repository else None
    paths = [anchor(file, event.cwd, root) for file in files]
    return _remind(home, event, root or event.cwd, lambda db, audience: reminders.for_files(db, paths, audience))
