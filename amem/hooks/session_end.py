"""`amem hook stop` and `amem hook session-end`. Hosts wait for them, so they only ask for detached work."""

from __future__ import annotations

import os
import time

from amem.base import files, jobs
from amem.base.git.repository import Repository
from amem.recall.brief import cache
from amem.storage.log import listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from amem.base.home import Home
    from amem.hooks.host import Event
    from amem.recall.brief.cache import SessionStart


def _transcript(event: Event) -> str:
    """Empty if the host named no file."""
    path = os.path.join(event.cwd, os.path.expanduser(event.text("transcript_path").replace("\0", "")))
    return os.path.abspath(path) if os.path.isfile(path) else ""


def _known_start(home: Home, event: Event) -> SessionStart | None:
    """Without a current sidecar the project and the settings are slow to work out, and the jobs check them anyway."""
    return cache.current(home, Repository.find(event.cwd), listing.current_stamp(home), time.time())


def _turn(event: Event) -> dict[str, str]:
    """What the host says of the turn that has ended, which its transcript may lack."""
    if not (reply := event.text("last_assistant_message") or event.text("prompt_response")):
        return {}
    about = {"host": event.host, "session": event.text("session_id"), "cwd": os.path.abspath(event.cwd)}
    return {**about, "prompt": event.text("prompt"), "reply": reply}


def _learn(home: Home, event: Event, start: SessionStart | None, *, has_ended: bool) -> None:
    if (not start or (start.learns and not start.off)) and (transcript := _transcript(event)):
        from amem.hooks import sender
        from amem.learning import waiting

        if is_programs := not event.text("agent_id") and sender.is_program(event, os.environ):
            files.replace(waiting.program_mark(home, transcript), b"")
        waiting.add(home, os.environ, transcript, has_ended=has_ended, turn={} if is_programs else _turn(event))


def on_stop(home: Home, event: Event) -> tuple[str, str]:
    """At each turn's end, so that a session that is killed counts too."""
    _learn(home, event, _known_start(home, event), has_ended=False)
    return "", ""


def respond(home: Home, event: Event) -> tuple[str, str]:
    from amem.base.settings import Settings
    from amem.knowledge.history import pending
    from amem.knowledge.history.settings import CAPTURE_TRANSCRIPTS
    from amem.sync import auto

    start = _known_start(home, event)
    if start and start.off:
        return "", ""
    _learn(home, event, start, has_ended=True)
    settings = Settings.load(home.config)
    if settings[CAPTURE_TRANSCRIPTS] and (transcript := _transcript(event)):
        pending.add(home, transcript)
        jobs.request(home, os.environ, "capture")
    auto.request(home, os.environ, is_on=auto.is_on(home, settings))
    return "", ""
