"""Reading what the user and the agent said from a transcript of Claude Code, Codex or Gemini CLI."""

import json
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC
from hashlib import sha256
from itertools import islice
from typing import IO, Any, NamedTuple, cast

from amem.base import streams, text
from amem.base.actor import PERSON
from amem.base.when import dates
from amem.errors import AmemError, InputError
from amem.knowledge.history import gemini, prompts
from amem.knowledge.history.injected import strip_injected

Record = dict[str, Any]

_SUFFIXES = (".jsonl", ".jsonl.zst")
_LINES_TO_RECOGNISE = 200
_CLAUDE_SPEAKERS = {"user": PERSON, "assistant": "claude"}
_CLAUDE_NOT_SPEECH = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage", "toolUseResult")
_CODEX_SPEAKERS = {"user_message": PERSON, "agent_message": "codex", "UserMessage": PERSON, "AgentMessage": "codex"}
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
# Longer lines are images and tool output.
_LONGEST_LINE = 32 << 20


def unreadable(path: str, cause: object) -> InputError:
    return InputError("unreadable", f"{path} cannot be read: {cause}.", "Check the path, and that the file is whole.")


@contextmanager
def _decompressed(file: IO[bytes], path: str) -> Iterator[IO[bytes]]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        with zstd.ZstdFile(file) as stream:
            yield cast(IO[bytes], stream)
    except (zstd.ZstdError, EOFError) as error:
        raise unreadable(path, error) from error


@contextmanager
def opened(path: str) -> Iterator[IO[bytes]]:
    """Open a transcript as UTF-8 bytes, even if it is compressed or in UTF-16 or UTF-32."""
    try:
        with open(path, "rb") as file:
            start = file.read(len(_ZSTD_MAGIC))
            file.seek(0)
            if start == _ZSTD_MAGIC:
                with _decompressed(file, path) as stream:
                    yield stream
            else:
                with streams.utf8(file, path) as stream:
                    yield stream
    except OSError as error:
        raise unreadable(path, error.strerror or error) from error


def lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield each line with its line end, which only the last may lack. An overlong line comes out blank."""
    while line := stream.readline(_LONGEST_LINE):
        if len(line) == _LONGEST_LINE:
            while line and not line.endswith(b"\n"):
                line = stream.readline(_LONGEST_LINE)
            line = line[-1:]
        yield line


class Message(NamedTuple):
    # The same however often, and from whichever copy of the transcript, the turn is read.
    identity: str
    by: str
    text: str
    session: str
    cwd: str
    at: int | None
    # The part of a second after `at`.
    fraction: float = 0


def origin_of(identity: str) -> str:
    """A turn's origin, which names its place in a transcript and none of its words."""
    return f"turn:{sha256(identity.encode()).hexdigest()[:32]}"


def parse_record(line: bytes) -> Record | None:
    try:
        # Not orjson: hosts cut texts inside a surrogate pair, and it refuses the whole line.
        value = json.loads(text.decode(line, "The line", "replace"))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def string(record: Record, field: str) -> str:
    value = record.get(field)
    return value.encode(errors="replace").decode().replace("\0", "") if isinstance(value, str) else ""


def part(record: Record, field: str) -> Record:
    value = record.get(field)
    return value if isinstance(value, dict) else {}


def _content(message: Record) -> str:
    blocks = message.get("content")
    if not isinstance(blocks, list):
        return strip_injected(string(message, "content"))
    texts = (b for b in blocks if isinstance(b, dict) and string(b, "type").lower() in ("text", ""))
    return "\n\n".join(filter(None, (strip_injected(string(block, "text")) for block in texts)))


def time_of(record: Record) -> int | None:
    try:
        return dates.parse(str(record.get("timestamp")), zone=UTC)
    except AmemError:
        return None


def fraction_of(record: Record) -> float:
    found = re.search(r":\d\d(\.\d{1,6})", string(record, "timestamp"))
    return float(found[1]) if found else 0


def _is_from_program(record: Record) -> bool:
    """Newer versions of Claude Code say who sent a message that is not the user's, such as a peer or a timer."""
    return (
        string(part(record, "origin"), "kind") not in ("", "human")
        or prompts.typed("", string(record, "promptSource")) is None
    )


def _sent_mid_turn(record: Record) -> Record | None:
    """The message that was typed while Claude Code worked. No `user` line repeats it."""
    attachment = part(record, "attachment")
    if attachment.get("type") == "queued_command" and attachment.get("commandMode", "prompt") == "prompt":
        return (
            None if attachment.get("isMeta") or _is_from_program(attachment) else {"content": attachment.get("prompt")}
        )
    # One with a `commandUuid` is followed by its attachment, which tells more about the sender.
    is_absorbed = record.get("type") == "queue-operation" and record.get("reason") == "absorbed_mid_turn"
    return record if is_absorbed and "commandUuid" not in record else None


@dataclass
class Reader:
    """Turns a transcript's records, in order, into messages. Its fields are all the state that a later read needs."""

    session: str = ""
    cwd: str = ""
    is_subagent: bool = False
    messages: int = 0
    # Checksums of what was typed since the agent last spoke. The queue's line and an attachment may both hold it.
    mid_turn: tuple[int, ...] = ()
    # Set once a header has shown that the transcript is Gemini CLI's.
    conversation: gemini.Conversation | None = None

    @classmethod
    def of(cls, transcript: str) -> "Reader":
        return cls(cwd=gemini.project_root(transcript))

    def read(self, record: Record) -> list[Message]:
        if gemini.is_header(record):
            self.conversation = self.conversation or gemini.Conversation()
            self.session, self.is_subagent = string(record, "sessionId"), record.get("kind") == "subagent"
        if self.conversation:
            found = [] if self.is_subagent else [*self._gemini(self.conversation, record)]
        else:
            message = self._codex(record) if "payload" in record else self._claude(record)
            found = [message._replace(fraction=fraction_of(record))] if message else []
        return [each for each in found if each.text and not (each.by == PERSON and prompts.typed(each.text) is None)]

    def _gemini(self, conversation: gemini.Conversation, record: Record) -> Iterator[Message]:
        for message, is_users, words in conversation.read(record):
            self.cwd = self.cwd or string({"": conversation.workspace}, "")
            identity, said = f"{self.session} {string(message, 'id')}", strip_injected(string({"": words}, ""))
            by = PERSON if is_users else "gemini"
            yield Message(identity, by, said, self.session, self.cwd, time_of(message), fraction_of(message))

    def _place(self, record: Record) -> str:
        self.messages += 1
        return f"{self.session} {self.messages} {string(record, 'timestamp')}"

    def _claude(self, record: Record) -> Message | None:
        self.session, self.cwd = string(record, "sessionId") or self.session, string(record, "cwd") or self.cwd
        if any(map(record.get, _CLAUDE_NOT_SPEECH)):
            return None
        if queued := _sent_mid_turn(record):
            return self._queued(record, _content(queued))
        by = _CLAUDE_SPEAKERS.get(string(record, "type"))
        body = part(record, "message")
        if not by or body.get("model") == "<synthetic>" or (by == PERSON and _is_from_program(record)):
            return None
        self.mid_turn, said = (), _content(body)
        by = "claude" if said.startswith(prompts.PLAN) else by
        # A resumed or forked session repeats earlier messages under their first uuid.
        identity = string(record, "uuid") or self._place(record)
        return Message(identity, by, said, self.session, self.cwd, time_of(record))

    def _queued(self, record: Record, said: str) -> Message | None:
        if (checksum := zlib.crc32(said.encode())) in self.mid_turn:
            return None
        self.mid_turn += (checksum,)
        identity = string(record, "uuid") or f"{self.session} {string(record, 'timestamp')} {len(self.mid_turn)}"
        return Message(identity, PERSON, said, self.session, self.cwd, time_of(record))

    def _codex(self, record: Record) -> Message | None:
        kind, payload = string(record, "type"), part(record, "payload")
        if kind == "session_meta" and not self.session:  # a fork goes on to repeat its parent's
            # Beside subagents, Codex has threads of its own, and serves other agents over MCP.
            source = payload.get("source")
            self.session = string(payload, "id")
            self.is_subagent = source == "mcp" or not {"subagent", "internal"}.isdisjoint(part(payload, "source"))
        if kind in ("session_meta", "turn_context"):
            self.cwd = string(payload, "cwd") or self.cwd
        # `response_item` lines repeat the events, mixed with injected context.
        if kind != "event_msg" or self.is_subagent:
            return None
        item = part(payload, "item") if payload.get("type") == "item_completed" else payload
        if not (by := _CODEX_SPEAKERS.get(string(item, "type"))):
            return None
        text = strip_injected(string(item, "message")) or _content(item)
        return Message(self._place(record), by, text, self.session, self.cwd, time_of(record))


def _is_host_record(record: Record) -> bool:
    if gemini.is_header(record):
        return True
    if string(record, "type") in _CLAUDE_SPEAKERS:
        return isinstance(record.get("message"), dict)
    return record.get("type") in ("session_meta", "event_msg") and isinstance(record.get("payload"), dict)


def has_transcript_format(file: str) -> bool:
    """Whether the file starts like a host's transcript. Raises an AmemError if it cannot be read."""
    with opened(file) as stream:
        records = map(parse_record, islice(lines(stream), _LINES_TO_RECOGNISE))
        return any(map(_is_host_record, filter(None, records)))


def files_under(folder: str) -> Iterator[str]:
    """Yield the files that are named like transcripts, except those of subagents."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - {"subagents", "node_modules", ".git"})
        yield from (os.path.join(parent, name) for name in sorted(names) if name.lower().endswith(_SUFFIXES))


def is_transcript(path: str | os.PathLike[str]) -> bool:
    """Whether this is a transcript, or a folder with one somewhere below it."""
    path = os.fspath(path)
    for file in files_under(path) if os.path.isdir(path) else [path]:
        try:
            if os.path.isfile(file) and has_transcript_format(file):  # looking into a pipe would use it up
                return True
        except AmemError:
            continue
    return False
