"""Gemini CLI's transcripts: a header, then messages, and `$set` and `$patch` lines that change what came before.

A message is written again whenever it gains a tool call or a result. What was said stays said, so a line that removes
or rewrites a message changes nothing here.
"""

import os
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from amem.base import files
from amem.knowledge.history import prompts

Record = dict[str, Any]

_SPEAKERS = ("user", "gemini")
_WORKSPACE = re.compile(
    r"\A<session_context>.*?^- \*\*Workspace Directories:\*\*\n +- ([^\n]+)", re.DOTALL | re.MULTILINE
)
_SUMMARY_END = "</state_snapshot>"
_SUMMARY_REPLY = "Got it. Thanks for the additional context!"
_ATTACHED_FILES = "--- Content from referenced files ---"
# What Gemini CLI itself sends in the user's name.
_NUDGE = "Please continue."
_NOT_TYPED = (
    "<session_context>", "This is the Gemini CLI.", "System: ", "[System: ", "Background execution update:",
    "I ran the following shell command:",
)  # fmt: skip


def is_header(record: Record) -> bool:
    return "sessionId" in record and "projectHash" in record


def project_root(transcript: str) -> str:
    """The folder that the session ran in, which Gemini CLI notes beside `chats`. Empty for any other transcript."""
    chats = os.path.dirname(transcript)
    marker = os.path.join(os.path.dirname(chats), ".project_root")
    try:
        is_there = os.path.basename(chats) == "chats" and os.path.isfile(marker)
        return os.fsdecode(files.read(marker)).replace("\0", "").strip() if is_there else ""
    except OSError:
        return ""


def _listed(value: object) -> list[Record]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _parts(content: object) -> list[Record]:
    items = content if isinstance(content, list) else [content]
    return _listed([{"text": each} if isinstance(each, str) else each for each in items])


def _texts(parts: list[Record]) -> list[str]:
    return [each["text"] for each in parts if isinstance(each.get("text"), str) and not each.get("thought")]


def messages_in(record: Record) -> list[Record]:
    """The messages that a line holds, whole or in part."""
    match record:
        case {"$set": {"messages": messages}} | {"projectHash": _, "messages": messages}:
            return _listed(messages)
        case {"$patch": dict(patch)}:
            return [patch, *_listed(patch.get("updates"))]
    return [record]


def _typed(message: Record) -> list[str]:
    sent = "".join(_texts(_parts(message.get("content")))).strip()
    if sent == _NUDGE or sent.startswith(_NOT_TYPED):  # whose `displayContent` repeats the user's last prompt
        return []
    # `displayContent` is the prompt before files, commands and hooks were put in.
    parts = _parts(message.get("displayContent") or message.get("content"))
    if any("functionResponse" in each for each in parts):  # what is typed during a turn travels with a tool's result
        return [hint for text in _texts(parts) if (hint := prompts.steering(text))]
    typed = []
    for text in map(str.strip, _texts(parts)):
        if text.startswith(_ATTACHED_FILES):
            break
        if not text.startswith(_NOT_TYPED):
            typed.append(prompts.steering(text) or text)
    return typed


@dataclass
class Conversation:
    """What a reader must know of the lines so far."""

    # By message id, its speaker while it has no words, and nothing once they have been read.
    speakers: dict[str, str] = field(default_factory=dict)
    checksums: list[int] = field(default_factory=list)
    # After its summary, a compression writes the messages that it keeps again, with new ids and times.
    is_replaying: bool = False
    workspace: str = ""

    def read(self, record: Record) -> Iterator[tuple[Record, bool, str]]:
        """Each message that has new words, whether it is the user's, and the words."""
        for message in messages_in(record):
            if not isinstance(message_id := message.get("id"), str):
                continue
            if (speaker := self.speakers.get(message_id, message.get("type"))) not in _SPEAKERS:
                continue
            whole = "".join(_texts(_parts(message.get("content")))).strip()
            if not self.workspace and (found := _WORKSPACE.match(whole)):
                self.workspace = found[1]
            if whole == _SUMMARY_REPLY or (speaker == "user" and whole.endswith(_SUMMARY_END)):
                self.speakers[message_id], self.is_replaying = "", message is record
                continue
            said = "\n\n".join(_typed(message)) if speaker == "user" else whole
            self.speakers[message_id] = "" if said or speaker == "user" else "gemini"
            checksum = zlib.crc32(said.encode(errors="replace"))
            may_be_copy = self.is_replaying or message is not record
            if said and not (may_be_copy and checksum in self.checksums):
                self.checksums.append(checksum)
                yield message, speaker == "user", said
        self.is_replaying &= "id" in record
