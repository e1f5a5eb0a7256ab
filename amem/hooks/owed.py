"""The preferences, or the rest of a brief, for a model that lacks them, where no session start will bring them."""

from __future__ import annotations

from amem.hooks import unheard
from amem.hooks.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from amem.base.home import Home
    from amem.hooks.host import Event
    from amem.recall.brief.cache import SessionStart

# Reading this much again is cheaper than adding to the session's record at every tool call.
_REREAD_BYTES = 64 << 10


def _follow_gemini(session: Session, event: Event, path: str) -> bool:
    """Note any compression since the last look. Returns whether the event may be a subagent's.

    Such an event is given the `agent_id` that other hosts send, so that what it is shown has a record of its own.
    """
    from amem.hooks import transcript

    start = session.read_up_to(path)
    if start is None:  # a resumed session's start names a file that is then discarded
        session.remember_read(path, transcript.size(path))
        return False
    data, end = transcript.read(path, start)
    if "tool_name" in event.fields and (delegation := transcript.gemini_delegation(data)):
        event.fields["agent_id"] = delegation
        return True
    kept = transcript.kept_by_gemini(data)
    if kept is not None:
        session.start_over()
        session.remember_lines(kept)
    if kept is not None or not 0 <= end - start <= _REREAD_BYTES:
        session.remember_read(path, end)
    return False


def text(home: Home, event: Event) -> str:
    """Unframed, and as a rule empty. Call it before reading the session's record, which a compression resets."""
    session, host, path = Session(home, event), event.host, event.text("transcript_path")
    if host == "gemini" and path and (event.text("agent_id") or _follow_gemini(session, event, path)):
        return ""
    # Codex skips SubagentStart until the user has trusted it, but a subagent's task is also a prompt.
    is_new_subagent = host == "codex" and event.text("agent_id") and "prompt" in event.fields and not session.shown()
    if is_new_subagent or session.is_owed():
        from amem.hooks.session_start import preferences_for

        return preferences_for(home, event, session)
    if session.has_partial_brief():
        from amem.hooks.session_start import rest_of_brief

        return rest_of_brief(home, event, session)
    return ""


def new_preferences(home: Home, event: Event, session: Session, start: SessionStart | None) -> str:
    """Those that have come since the session's brief, unframed. The active profile's are told with the profile."""
    if not session.has_brief():
        return ""
    if start and start.by_host:
        from amem.hooks.session_start import for_host

        start = for_host(home, event)
    new = unheard.of(start.preferences[len(start.mode) :], {}, session.shown()) if start else ""
    session.remember_lines(new)
    return new
