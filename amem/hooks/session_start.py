"""`amem hook session-start`: the brief, from the sidecars when they are current."""

from __future__ import annotations

import os
import time

from amem.base import files, jobs
from amem.base.git.repository import Repository
from amem.base.home import Home
from amem.base.privacy import agent_frame
from amem.errors import BacklogError
from amem.hooks.session import Session
from amem.recall.brief import cache
from amem.storage.log import listing
from amem.sync import auto

TYPE_CHECKING = False
if TYPE_CHECKING:
    from amem.hooks.host import Event

_TOLD_REMEMBERED = 500


def _not_yet_told(home: Home, once: dict[str, str]) -> list[str]:
    path = home.path("told.json")
    told = files.read_cache(path) if once else {}
    fresh = [key for key in once if key not in told]
    if fresh:
        try:
            files.write_json(path, dict.fromkeys([*told, *fresh][-_TOLD_REMEMBERED:], True))
        except OSError:
            pass  # better told twice than never
    return [once[key] for key in fresh]


def respond(home: Home, event: Event) -> tuple[str, str]:
    """What to tell the model, and what to tell the person."""
    session = Session(home, event)
    if event.text("source") not in ("resume", "fork"):  # otherwise the model still has what it was shown
        session.forget()
    repository = Repository.find(event.cwd)
    start = cache.current(home, repository, listing.current_stamp(home), time.time())
    if not (start and start.holds_in(repository)):
        from amem.hooks.cold import with_memory

        try:
            start = with_memory(home, event.cwd, lambda memory: memory.recall.session_start())
        except BacklogError as error:
            return agent_frame.framed(
                f"Notice: {error} `amem brief` then prints this session's brief.\n"
            ), f"amem: {error}"
    if start.off:
        return "", ""
    session.remember(start.shown)
    if start.mode and not session.mode():  # a resumed session learns from the prompt hook that its mode has ended
        session.remember_mode(agent_frame.mode_heading(start.mode))
    auto.request(home, os.environ, is_on=start.auto_sync)
    if home.is_sweep_due():
        jobs.request(home, os.environ, "sweep")
    if os.path.exists(home.undelivered):  # its worker may have gone with a restart
        jobs.request(home, os.environ, "deliver")
    # Neither Cursor nor `amem doctor` shows the person a message, so they must not use up one that is told once.
    is_unseen = event.is_cursor or "amem_rehearsal" in event.fields
    messages = start.messages + ([] if is_unseen else _not_yet_told(home, start.once))
    return start.text, "\n".join(f"amem: {message}" for message in messages)
