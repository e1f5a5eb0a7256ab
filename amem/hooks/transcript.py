"""What a host's transcript shows that no event does: a compression, and which of amem's words the model still has."""

from __future__ import annotations

import json
import os

from amem.base import files
from amem.base.privacy import agent_frame

_MOST_BYTES = 32 << 20
# Hosts drop old tool results from a long context, so only the latest are relied on.
_RECENT_BYTES = 256 << 10
_CLOSING_WORDS = 4
# Quotes inside a message are escaped, so no prompt or tool output can hold these.
_CODEX_COMPACTED = b'"type":"compacted"'
_CLAUDE_COMPACTED = b'"subtype":"compact_boundary"'
_GEMINI_DELEGATES = b'"name":"invoke_agent"'
# Gemini CLI records its summary as the user's message, and follows it with a reply of its own.
_GEMINI_SUMMARY_END = "</state_snapshot>"
_GEMINI_REPLY = "Got it. Thanks for the additional context!"


def size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def read(path: str, start: int = 0) -> tuple[bytes, int]:
    """The whole lines from an offset on, and the offset of their end. None are read from what is not a plain file."""
    try:
        if not (end := size(path)):
            return b"", 0
        start = max(start if start <= end else 0, end - _MOST_BYTES)
        data = files.read(path, start)
    except OSError:
        return b"", start
    length = data.rfind(b"\n") + 1
    return data[:length], start + length


def said_by_amem(data: bytes) -> str:
    """The text of every frame in these lines."""
    said = ""
    for part in data.split(agent_frame.OPEN.rstrip().encode())[1:]:
        body, closed, _ = part.partition(agent_frame.CLOSE.encode())
        try:
            said += json.loads(b'"%b"' % body) if closed else ""
        except ValueError:
            pass  # it was cut short, and what closed it belongs to another message
    return said


def in_codex_context(path: str) -> str:
    """What amem said since the last compaction. A forked thread's transcript starts with a copy of its parent's."""
    return said_by_amem(read(path)[0].rpartition(_CODEX_COMPACTED)[2])


def recent(path: str) -> bytes:
    """The last lines of Claude Code's or Codex's transcript, back to the last compaction at most."""
    data = read(path, max(size(path) - _RECENT_BYTES, 0))[0]
    return data.rpartition(_CODEX_COMPACTED)[2].rpartition(_CLAUDE_COMPACTED)[2]


def has_note(data: bytes, note_id: str, text: str) -> bool:
    """Whether the agent wrote or fetched the note in these lines.

    Hooks give only short ids. The closing words tell a whole note from a listing or an excerpt.
    """
    if note_id.encode() not in data:
        return False
    closing = " ".join(text.rstrip().rpartition("\n")[2].split()[-_CLOSING_WORDS:])
    return json.dumps(closing, ensure_ascii=False)[1:-1].encode(errors="replace") in data


def _is_gemini_summary(message: object) -> bool:
    match message:
        case {"type": "user", "content": str(text) | [{"text": str(text)}]}:
            return text.rstrip().endswith(_GEMINI_SUMMARY_END)
        case {"type": "gemini", "content": str(text) | [{"text": str(text)}]}:
            return text == _GEMINI_REPLY
        case {"$set": {"messages": list(messages)}}:  # the whole history, written anew
            return any(map(_is_gemini_summary, messages))
    return False


def kept_by_gemini(data: bytes) -> str | None:
    """What amem said in the messages that the last compression kept. None if these lines show no compression."""
    last = {mark: data.rfind(mark) for mark in (_GEMINI_SUMMARY_END.encode(), _GEMINI_REPLY.encode())}
    while (found := max(last.values())) >= 0:
        end = data.rfind(b"\n", 0, found) + 1
        last = {mark: at if at < end else data.rfind(mark, 0, end) for mark, at in last.items()}
        try:
            if _is_gemini_summary(json.loads(data[end : data.find(b"\n", found)])):
                return agent_frame.without_entities(said_by_amem(data[end:]))
        except (ValueError, RecursionError):
            pass
    return None


def gemini_delegation(data: bytes) -> str:
    """The last message's id, if it calls a subagent, whose tool hooks look just like its parent's. Else empty."""
    last = data[data.rfind(b'\n{"id":') + 1 :]
    if _GEMINI_DELEGATES not in last:
        return ""
    return last.partition(b'"id":"')[2].partition(b'"')[0][:80].decode(errors="replace") or "subagent"
