"""Removing what the host or amem put into a message, which leaves what was really said."""

import re
from collections.abc import Iterator

from amem.base.privacy import agent_frame

_INJECTED_TAGS = (
    "system-reminder", "local-command-stdout", "local-command-stderr", "local-command-caveat", "command-message",
    "bash-input", "bash-stdout", "bash-stderr", "task-notification", "teammate-message", "persisted-output",
    "user-prompt-submit-hook", "session-start-hook", "ide_opened_file", "ide_selection", "ide_diagnostics",
    "environment_context", "user_instructions", "user_shell_command", "turn_aborted", "subagent_notification",
    "hook_prompt", "oai-mem-citation", "hook_context",
)  # fmt: skip
_TAG = "|".join(_INJECTED_TAGS)
_INJECTED = re.compile(
    r"\A<task-notification>.*</task-notification>\n(?:Read the output file|Full transcript available)[^\n]*"
    rf"|<({_TAG})(?:\s[^<>]*)?>"
    rf"|{re.escape(agent_frame.OPEN.strip())}.*?(?:{re.escape(agent_frame.CLOSE)}|\Z)"
    r"|^\[Request interrupted by user[^\]\n]*\]"
    r"|\A# Context from my IDE setup:.*?^## My request for Codex:",
    re.DOTALL | re.MULTILINE,
)


def _typed_command(text: str) -> str:
    """Return a slash command as it was typed, or nothing for one without arguments, such as /clear."""
    name, arguments = _inside("command-name", text), _inside("command-args", text)
    return f"{name} {arguments}" if name is not None and arguments and arguments.strip() else ""


def _inside(tag: str, text: str) -> str | None:
    content, closed, _ = text.partition(f"<{tag}>")[2].partition(f"</{tag}>")
    return content if closed else None


def _not_injected(text: str) -> Iterator[str]:
    position, unclosed = 0, set()
    while found := _INJECTED.search(text, position):
        start, end = found.span()
        if tag := found[1]:
            if tag not in unclosed and (closing := text.find(f"</{tag}>", end)) >= 0:
                end = closing + len(f"</{tag}>")
            elif start == 0 or text[start - 1] == "\n":  # it was cut off
                end = len(text)
            else:  # in mid-line, an unclosed tag is someone talking about it
                unclosed.add(tag)
                start = end
        yield text[position:start]
        position = end
    yield text[position:]


def strip_injected(text: str) -> str:
    text = "".join(_not_injected(text)).strip()
    return _typed_command(text) if text.startswith("<command-name>") else text
