"""Telling what was said from what a host, or amem itself, put into the same message."""

import re

from amem.base.privacy import agent_frame

_INJECTED_TAGS = (
    "system-reminder", "local-command-stdout", "local-command-stderr", "local-command-caveat", "command-message",
    "bash-input", "bash-stdout", "bash-stderr", "task-notification", "teammate-message", "persisted-output",
    "user-prompt-submit-hook", "session-start-hook", "ide_opened_file", "ide_selection", "ide_diagnostics",
    "environment_context", "user_instructions", "user_shell_command", "turn_aborted", "subagent_notification",
    "hook_prompt", "oai-mem-citation",
)  # fmt: skip
_TAG = "|".join(_INJECTED_TAGS)
_INJECTED = re.compile(
    rf"<({_TAG})(?:\s[^<>]*)?>.*?</\1>"
    rf"|^<(?:{_TAG})(?:\s[^<>]*)?>.*"  # cut off. In mid-line, an unclosed tag is someone talking about it.
    rf"|{re.escape(agent_frame.OPEN.strip())}.*?(?:{re.escape(agent_frame.CLOSE)}|\Z)"
    r"|^\[Request interrupted by user[^\]\n]*\]"
    r"|\A# Context from my IDE setup:.*?^## My request for Codex:",
    re.DOTALL | re.MULTILINE,
)


def _typed_command(text: str) -> str:
    """A slash command as it was typed; nothing for a bare one, such as /clear."""
    name, arguments = (re.search(rf"(?s)<command-{part}>(.*?)</command-{part}>", text) for part in ("name", "args"))
    return f"{name[1]} {arguments[1]}" if name and arguments and arguments[1].strip() else ""


def spoken(text: str) -> str:
    text = _INJECTED.sub("", text).strip()
    return _typed_command(text) if text.startswith("<command-name>") else text
