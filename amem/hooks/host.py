"""What a host sends to a hook, and the form in which it takes the answer."""

from __future__ import annotations

import json
import os
import sys
import time

from amem.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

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


class Event:
    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.name = self.text("hook_event_name")
        # Cursor names its events in camelCase, and runs a user's hooks outside the project.
        self.is_cursor = "cursor_version" in fields or self.name[:1].islower()
        roots = fields.get("workspace_roots")
        root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
        self.cwd = files.from_url_path(self.text("cwd") or root or ".").replace("\0", "")

    @classmethod
    def read(cls) -> Event:
        return cls(_read_input())

    def text(self, field: str) -> str:
        value = self.fields.get(field)
        return value if isinstance(value, str) else ""

    @property
    def host(self) -> str:
        """Which program sent this: claude, codex, gemini, cursor or copilot. Empty if nothing tells.

        The payload counts before the environment, because one host may run in another's shell.
        """
        fields = self.fields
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

    def answer(self, default_name: str, context: str = "", for_person: str = "") -> None:
        """`context` goes to the model. With nothing to say, nothing is printed."""
        output: dict[str, Any] = {}
        if context and self.is_cursor:
            output["additional_context"] = context
            if self.name == "beforeSubmitPrompt":
                output["continue"] = True
        elif context:
            output["hookSpecificOutput"] = {"hookEventName": self.name or default_name, "additionalContext": context}
        if for_person and not self.is_cursor:
            output["systemMessage"] = for_person
        if output:
            # ASCII, so that no console encoding can damage it.
            data = memoryview(json.dumps(output).encode() + b"\n")
            while data:
                data = data[os.write(1, data) :]
