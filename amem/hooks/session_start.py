"""`amem hook session-start`: the brief for a session, and the preferences for a subagent."""

from __future__ import annotations

import os
import time

from amem.base import files, notices
from amem.base.git.repository import Repository
from amem.base.home import Home
from amem.base.privacy import agent_frame
from amem.errors import BacklogError
from amem.hooks import unheard
from amem.hooks.host import Event
from amem.hooks.session import Session
from amem.knowledge.commits import sidecar
from amem.recall.brief import cache
from amem.storage.log import listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from amem.recall.brief.cache import SessionStart
    from amem.recall.brief.prebuild import Pace

_TOLD_REMEMBERED = 500
_MOST_TOLD = 3


def _not_yet_told(home: Home, once: dict[str, str]) -> list[str]:
    path = home.path("told.json")
    told = files.read_cache(path) if once else {}
    fresh = [key for key in once if key not in told]
    pairs = [key for key in fresh if key.startswith("conflict ")]
    rules = [key for key in fresh if key not in pairs]
    if fresh:
        try:
            files.write_json(path, dict.fromkeys([*told, *rules, *pairs[:_MOST_TOLD]][-_TOLD_REMEMBERED:], True))
        except OSError:
            pass  # better told twice than never
    messages = [once[key] for key in rules[:_MOST_TOLD]]
    if len(rules) > _MOST_TOLD:
        messages.append(
            f"Agents wrote {len(rules)} new preferences in all. To see them: amem list --kind preference --limit 0"
        )
    messages += [once[key] for key in pairs[:_MOST_TOLD]]
    if len(pairs) > _MOST_TOLD:
        messages.append(f"Of {len(pairs)} such pairs, the rest will be named at later session starts.")
    return messages


def _prebuilt(home: Home, event: Event) -> SessionStart | None:
    repository = Repository.find(event.cwd)
    start = cache.current(home, repository, listing.current_stamp(home), time.time(), event.host)
    return start if start and start.holds_in(repository) and not start.has_unread_sources else None


def _built_in_time(home: Home, event: Event, pace: Pace) -> SessionStart | None:
    from amem.hooks.cold import build_brief

    try:
        return build_brief(home, event.cwd, event.host, pace)
    except BacklogError:
        return None


def _brief(home: Home, event: Event) -> SessionStart:
    if start := _prebuilt(home, event):
        return start
    from amem.hooks.cold import brief_or_preferences

    return brief_or_preferences(home, event.cwd, event.host)


def _without_own_recap(start: SessionStart, event: Event) -> str:
    if "\n- [recap " not in start.text:
        return start.text
    from amem.knowledge.handoffs.marks import without_recaps

    # A fork has another id than the session that it continues.
    own = None if event.text("source") == "fork" else event.text("session_id")
    return agent_frame.framed(without_recaps(agent_frame.body_of(start.text), own))


def _learn_inherited(home: Home, session: Session, event: Event) -> None:
    """A fork has no record of its own, but its model has heard what the parent's did."""
    if session.lines():
        return
    if event.host == "codex":
        from amem.hooks import transcript

        session.remember_lines(transcript.in_codex_context(event.text("transcript_path")))
    elif event.name == "SubagentStart" and event.text("agent_type") == "fork":
        session.inherit(Session(home, Event({**event.fields, "agent_id": ""})))


def _remember(session: Session, start: SessionStart, text: str) -> None:
    session.remember_lines(text)
    if start.mode and not session.mode():  # a resumed session learns from the prompt hook that its mode has ended
        session.remember_mode(agent_frame.mode_heading(start.mode))


def preferences_for(home: Home, event: Event, session: Session) -> str:
    """Those that the session has not heard, unframed. Notes are left to come with its prompts and files."""
    start = _brief(home, event)
    if start.off:
        return ""
    _learn_inherited(home, session, event)
    text = unheard.of(start.preferences, session.lines(), session.shown())
    _remember(session, start, text)
    session.settle()
    return text


def rest_of_brief(home: Home, event: Event, session: Session) -> str:
    """What a partial brief lacked, unframed. A tool call takes it only if it is ready, and a prompt works on it."""
    start = _prebuilt(home, event)
    if "prompt" in event.fields and not (start and not start.is_partial):
        start = _built_in_time(home, event, "usual")
    if not start or start.off:
        return ""
    text = unheard.of(_without_own_recap(start, event), session.lines(), session.shown())
    session.remember(start.shown)
    _remember(session, start, text)
    if not start.is_partial:
        session.remember_brief(is_partial=False)
    return text


def for_host(home: Home, event: Event) -> SessionStart | None:
    """The brief without what this host loads itself, if it can be had in time."""
    return _prebuilt(home, event) or _built_in_time(home, event, "hurried")


def _changes(home: Home, event: Event, session: Session, start: SessionStart) -> str:
    """What to tell a session that still has an earlier brief."""
    heard = session.lines()
    text = unheard.of(start.text, heard, session.shown())
    current = unheard.checksums(start.text)
    if missing := [key for key in heard if heard[key] and unheard.is_id(key) and key not in current]:
        from amem.hooks import withdrawn

        gone = withdrawn.among(home, event.cwd, missing)
        session.remember_withdrawn(gone)
        text = agent_frame.withdrawal_notice(gone) + text
    return agent_frame.framed(text)


def _request_jobs(home: Home, start: SessionStart) -> None:
    if start.auto_sync:
        from amem.sync import auto

        auto.request(home, os.environ, is_on=True)
    # The worker for undelivered messages may have gone with a restart.
    for job, is_due in (("sweep", home.is_sweep_due()), ("deliver", os.path.exists(home.undelivered))):
        if is_due:
            from amem.base import jobs

            jobs.request(home, os.environ, job)


def _tell_session(home: Home, event: Event, session: Session) -> tuple[str, str]:
    host, is_continued = event.host, event.text("source") in ("resume", "fork")
    if is_continued:
        _learn_inherited(home, session, event)
    else:
        session.forget()
    if host == "gemini" and (path := event.text("transcript_path")):
        from amem.hooks import transcript

        session.remember_read(path, transcript.size(path))
    start = _brief(home, event)
    if start.off:
        return "", ""
    start.text = _without_own_recap(start, event)
    # Gemini CLI drops the start hook's text from a session that it resumes. Of Copilot it is not known.
    has_brief = is_continued and host not in ("gemini", "copilot") and any(map(unheard.is_id, session.shown()))
    text = _changes(home, event, session, start) if has_brief else start.text
    session.remember(start.shown)
    _remember(session, start, text)
    session.remember_brief(is_partial=start.is_partial)
    cache.mark_used(home, start.keys[0] if start.keys else None)
    if is_continued and session.is_owed():
        session.settle()
    _request_jobs(home, start)
    sidecar.current(home, Repository.find(event.cwd), os.environ)  # so that the first file finds git's history read
    # A host that shows the person no message must not use up one that is told once.
    messages = start.messages + (notices.take(home) + _not_yet_told(home, start.once) if event.reaches_person else [])
    return text, "\n".join(f"amem: {message}" for message in messages)


def respond(home: Home, event: Event) -> tuple[str, str]:
    """What to tell the model, and what to tell the person."""
    if event.name == "SubagentStart" and not event.text("agent_id"):
        event.fields["session_id"] = ""  # or it would share its parent's record
    session = Session(home, event)
    if event.name != "SubagentStart" and not event.text("agent_id"):
        return _tell_session(home, event, session)
    if event.text("source") == "compact":
        session.forget()
    return agent_frame.framed(preferences_for(home, event, session)), ""
