"""Telling whose recap a line of a brief is. One brief serves every session, so the start hook takes out its own."""

import zlib

HEADING = "## Handoff\n"
MORE = "In full: `amem handoff`.\n"
RECAP = "- [recap "


def session_mark(session: str) -> str:
    """The short id of a session's recaps."""
    return f"{zlib.crc32(session.encode(errors='replace')):08x}"


def without_recaps(brief: str, session: str | None) -> str:
    """Without that session's recap, or for None without any."""
    own = RECAP + ("" if session is None else session_mark(session))
    before, _, rest = brief.partition(HEADING)
    lines = rest.split("\n")
    end = next(place for place, line in enumerate(lines) if not line.startswith(("- [", MORE.strip())))
    kept = "".join(f"{line}\n" for line in lines[:end] if not line.startswith(own))
    return before + (HEADING + kept if kept.startswith("- [") else "") + "\n".join(lines[end:])
