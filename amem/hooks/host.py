"""What a host sends to a hook, and the form in which it takes the answer."""

from __future__ import annotations

import json
import os
import sys
import time
import zlib

from amem.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from amem.base.home import Home

_INPUT_SECONDS = 0.4
_MAX_INPUT_BYTES = 1 << 20

_GEMINI_EVENTS = ("BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool", "PreCompress")
_FOLDERS = {f".{host}": host for host in ("claude", "codex", "gemini", "cursor", "copilot")}
# First what a host sets for its hooks alone, then what a host started from another's shell would inherit.
# Cursor, Gemini CLI and Copilot set CLAUDE_PROJECT_DIR too.
_MARKERS = {
    "CURSOR_PROJECT_DIR": "cursor",
    "CURSOR_VERSION": "cursor",
    "GEMINI_PROJECT_DIR": "gemini",
    "GEMINI_SESSION_ID": "gemini",
    "COPILOT_PROJECT_DIR": "copilot",
    "COPILOT_CLI": "copilot",
    "CLAUDE_PROJECT_DIR": "claude",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SESSION_ID": "codex",
    "GEMINI_CLI": "gemini",
    "CURSOR_AGENT": "cursor",
    "CLAUDECODE": "claude",
}
# Copilot's own names for the fields that others spell as Claude Code does.
_CAMEL_CASE = {
    "sessionId": "session_id",
    "hookEventName": "hook_event_name",
    "transcriptPath": "transcript_path",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
}


def _chunk(timeout: float) -> bytes:
    """More input; none at its end, or when the host leaves stdin open and says nothing."""
    if sys.platform == "win32":  # select() takes only sockets there
        from amem.base.deadline import run_within

        try:
            return run_within(timeout, lambda: os.read(0, 1 << 16))
        except OSError:  # the deadline's error is one
            return b""
    import select

    return os.read(0, 1 << 16) if select.select([0], [], [], timeout)[0] else b""


def _read_input() -> dict[str, Any]:
    deadline = time.monotonic() + _INPUT_SECONDS
    data = b""
    try:
        while not os.isatty(0) and len(data) < _MAX_INPUT_BYTES:
            chunk = _chunk(max(deadline - time.monotonic(), 0))
            data += chunk
            if not chunk or data.rstrip().endswith(b"}"):
                try:
                    # The call in amem.base.text.decode, whose import the warm hook does without.
                    fields = json.loads(data.decode(json.detect_encoding(data), "replace"))
                    return fields if isinstance(fields, dict) else {}
                except (ValueError, RecursionError):
                    if not chunk:
                        break
    except OSError:
        pass
    return {}


def _host_of_transcript(path: str) -> str:
    """By the host's folder, or by its layout if the user has moved that folder."""
    *folders, name = f"//{path}".replace("\\", "/").lower().split("/")
    if name.startswith("rollout-"):
        return "codex"
    if folders[-1] == "chats" and name.startswith("session-"):
        return "gemini"
    if folders[-2] == "projects" and folders[-1].startswith("-"):
        return "claude"
    if "github.copilot-chat" in folders:
        return "copilot"
    named = (_FOLDERS[folder] for folder in reversed(folders) if folder in _FOLDERS)
    return next(named, "claude" if folders[-2] == "projects" else "")


def checksum(value: object) -> str:
    return f"{zlib.crc32(ascii(value).encode()):08x}"


def session_file(home: Home, name: str) -> str:
    """A safe path for a session's file, whatever the host put in its id."""
    readable = "".join(c for c in name if c.isascii() and c.isalnum())[:80]
    return os.path.join(home.sessions, f"{readable}-{checksum(name)}")


class Event:
    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        for theirs, ours in _CAMEL_CASE.items():
            if theirs in fields:
                fields.setdefault(ours, fields[theirs])
        if "agentName" in fields:  # Copilot does not name this event, and sends it with the parent's session
            fields.setdefault("hook_event_name", "SubagentStart")
            fields["session_id"] = self.text("agent_id")
        self.name = self.text("hook_event_name")
        # Cursor names its events in camelCase, and runs a user's hooks outside the project.
        self.is_cursor = "cursor_version" in fields or (self.name[:1].islower() and "amem_host" not in fields)
        roots = fields.get("workspace_roots")
        root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
        self.cwd = files.from_url_path(self.text("cwd") or root or ".").replace("\0", "")
        # Set by the failure hook, once it has found an error in the command's output.
        self.is_failure = False

    @classmethod
    def read(cls) -> Event:
        return cls(_read_input())

    def text(self, field: str) -> str:
        value = self.fields.get(field)
        return value if isinstance(value, str) else ""

    @property
    def session(self) -> str:
        """The session's id, which Cursor calls a conversation's. Empty if the host sent none."""
        return self.text("session_id") or self.text("conversation_id")

    @property
    def host(self) -> str:
        """Which program sent this: the name that `amem setup` has for it. Empty if nothing tells.

        The payload counts before the environment, because one host may run in another's shell.
        """
        fields = self.fields
        if host := self.text("amem_host"):  # from a plugin that setup wrote
            return host
        if "sessionId" in fields or "hookEventName" in fields:
            return "copilot"
        if self.is_cursor:
            return "cursor"
        if self.name in _GEMINI_EVENTS:
            return "gemini"
        if host := _host_of_transcript(self.text("transcript_path")):
            return host
        if "turn_id" in fields or ("model" in fields and fields.get("transcript_path", "") is None):
            return "codex"
        if self.text("source") == "new":
            return "copilot"
        marked = (host for name, host in _MARKERS.items() if os.environ.get(name, "0") not in ("", "0"))
        if "timestamp" in fields:  # which neither Claude Code nor Codex sends
            unmarked = "gemini" if "transcript_path" in fields else "copilot"
            return next((host for host in marked if host in ("gemini", "copilot")), unmarked)
        return next(marked, "")

    @property
    def is_vs_code(self) -> bool:
        """Its host is copilot, like that of Copilot CLI."""
        return "hookEventName" in self.fields or "github.copilot-chat" in self.text("transcript_path").lower()

    @property
    def reaches_model(self) -> bool:
        """Whether the host passes this event's context on. What it drops must not count as shown."""
        return not (self.name == "UserPromptSubmit" and self.is_vs_code)

    @property
    def is_rehearsal(self) -> bool:
        """Whether `amem doctor` sent it."""
        return "amem_rehearsal" in self.fields

    @property
    def reaches_person(self) -> bool:
        """Whether the host shows a message. `amem doctor` does not."""
        if self.is_rehearsal:
            return False
        return self.is_vs_code or self.host not in ("cursor", "copilot", "opencode", "openclaw")

    def answer(self, default_name: str, context: str = "", for_person: str = "") -> str:
        """`context` goes to the model, and is returned as it was sent. With nothing to say, nothing is printed."""
        output: dict[str, Any] = {}
        if ("<" in context or ">" in context) and self.host == "gemini":
            from amem.base.privacy import agent_frame

            context = agent_frame.for_escaping_host(context)
        if context and self.is_cursor:
            output["additional_context"] = context
            if self.name == "beforeSubmitPrompt":
                output["continue"] = True
        elif context:
            output["hookSpecificOutput"] = {"hookEventName": self.name or default_name, "additionalContext": context}
            # Copilot CLI reads the nested one before a tool, and this one elsewhere. Codex rejects unknown keys.
            if self.host == "copilot":
                output["additionalContext"] = context
        if for_person and not self.is_cursor:
            output["systemMessage"] = for_person
        if output:
            # ASCII, so that no console encoding can damage it.
            data = memoryview(json.dumps(output).encode() + b"\n")
            while data:
                data = data[os.write(1, data) :]
        return context
