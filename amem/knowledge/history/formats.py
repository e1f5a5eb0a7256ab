"""The lines of Claude Code's and Codex's transcripts."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from amem.base import times
from amem.base.actor import PERSON
from amem.errors import AmemError
from amem.knowledge.history import streams
from amem.knowledge.history.speech import spoken

Record = dict[str, Any]

_SUFFIXES = (".jsonl", ".jsonl.zst")
_LINES_TO_RECOGNISE = 200
_CLAUDE_SPEAKERS = {"user": PERSON, "assistant": "claude"}
_CLAUDE_NOT_SPEECH = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage", "toolUseResult")
_CODEX_SPEAKERS = {"user_message": PERSON, "agent_message": "codex", "UserMessage": PERSON, "AgentMessage": "codex"}


class Said(NamedTuple):
    # The same however often, and from whichever copy of the transcript, the turn is read.
    place: str
    by: str
    text: str
    session: str
    cwd: str
    at: int | None


def record_of(line: bytes) -> Record | None:
    try:
        # Not orjson: hosts cut texts inside a surrogate pair, and it refuses the whole line.
        value = json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _text(record: Record, field: str) -> str:
    value = record.get(field)
    return value.encode(errors="replace").decode().replace("\0", "") if isinstance(value, str) else ""


def _part(record: Record, field: str) -> Record:
    value = record.get(field)
    return value if isinstance(value, dict) else {}


def _content(message: Record) -> str:
    blocks = message.get("content")
    if not isinstance(blocks, list):
        return spoken(_text(message, "content"))
    texts = (b for b in blocks if isinstance(b, dict) and _text(b, "type").lower() in ("text", ""))
    return "\n\n".join(filter(None, (spoken(_text(block, "text")) for block in texts)))


def _time(record: Record) -> int | None:
    try:
        return times.parse_time(str(record.get("timestamp")))
    except AmemError:
        return None


@dataclass
class Reader:
    """Takes a transcript's records in order. Its fields are all that a later read needs to carry on."""

    session: str = ""
    cwd: str = ""
    is_subagent: bool = False
    messages: int = 0

    def read(self, record: Record) -> Said | None:
        said = self._codex(record) if "payload" in record else self._claude(record)
        return said if said and said.text else None

    def _place(self, record: Record) -> str:
        self.messages += 1
        return f"{self.session} {self.messages} {_text(record, 'timestamp')}"

    def _claude(self, record: Record) -> Said | None:
        self.session, self.cwd = _text(record, "sessionId") or self.session, _text(record, "cwd") or self.cwd
        by = _CLAUDE_SPEAKERS.get(_text(record, "type"))
        message = _part(record, "message")
        if not by or any(map(record.get, _CLAUDE_NOT_SPEECH)) or message.get("model") == "<synthetic>":
            return None
        # A resumed or forked session repeats earlier messages under their first uuid.
        place = _text(record, "uuid") or self._place(record)
        return Said(place, by, _content(message), self.session, self.cwd, _time(record))

    def _codex(self, record: Record) -> Said | None:
        kind, payload = _text(record, "type"), _part(record, "payload")
        if kind == "session_meta" and not self.session:  # a fork goes on to repeat its parent's
            self.session, self.is_subagent = _text(payload, "id"), "subagent" in _part(payload, "source")
        if kind in ("session_meta", "turn_context"):
            self.cwd = _text(payload, "cwd") or self.cwd
        # `response_item` lines repeat the events, mixed with injected context.
        if kind != "event_msg" or self.is_subagent:
            return None
        item = _part(payload, "item") if payload.get("type") == "item_completed" else payload
        if not (by := _CODEX_SPEAKERS.get(_text(item, "type"))):
            return None
        text = spoken(_text(item, "message")) or _content(item)
        return Said(self._place(record), by, text, self.session, self.cwd, _time(record))


def _is_hosts(record: Record) -> bool:
    if _text(record, "type") in _CLAUDE_SPEAKERS:
        return isinstance(record.get("message"), dict)
    return record.get("type") in ("session_meta", "event_msg") and isinstance(record.get("payload"), dict)


def recognises(file: str) -> bool:
    """Raises an AmemError for a file that cannot be read."""
    with streams.opened(file) as stream:
        records = map(record_of, islice(streams.lines(stream), _LINES_TO_RECOGNISE))
        return any(map(_is_hosts, filter(None, records)))


def files_under(folder: str) -> Iterator[str]:
    """The files that are named like transcripts, less those of subagents."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - {"subagents", "node_modules", ".git"})
        yield from (os.path.join(parent, name) for name in sorted(names) if name.lower().endswith(_SUFFIXES))


def is_transcript(path: str | os.PathLike[str]) -> bool:
    """Whether this is a transcript, or a folder with one somewhere below it."""
    path = os.fspath(path)
    for file in files_under(path) if os.path.isdir(path) else [path]:
        try:
            if os.path.isfile(file) and recognises(file):  # looking into a pipe would use it up
                return True
        except AmemError:
            continue
    return False
