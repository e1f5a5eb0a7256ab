"""Telling what the user typed from what else a host hands to its prompt hook."""

import re

# A host wraps its own messages in tags with compound names, which HTML and a person's own markup do not have.
_ENVELOPE = re.compile(r"\s*<([a-z]+(?:[-_][a-z]+)+)(?:\s[^<>]{0,500})?>")
# These come with a prompt of the user's. Any other envelope makes the whole message a program's.
_CONTEXT = ("ide_", "hook_context", "system-reminder", "command-message", "environment_context")
_TYPED = ("command-name", "command-args", "user_query")
_NOTICES = (
    "[Request interrupted", "[SYSTEM NOTIFICATION", "Stop hook feedback:", "Operation stopped by hook",
    "This session is being continued",
)  # fmt: skip
_STEERING = "User steering update:\n<user_input>"
_REMEMBER = "remember"
# How Claude Code hands the agent its own plan, once the user has approved it.
PLAN = "Implement the following plan:\n\n"
# Claude Code's word for a prompt that no one has just typed. `sdk` is missing, since `claude -p` is the user's.
_AUTOMATIC_SOURCES = ("system", "loop_wakeup", "schedule_wakeup", "poll_event")


def steering(prompt: str) -> str | None:
    """What the user typed during a turn of Gemini CLI, which wraps it in an instruction."""
    if not prompt.startswith(_STEERING):
        return None
    return prompt.removeprefix(_STEERING).rpartition("</user_input>")[0].strip() or None


def typed(prompt: str, source: str = "") -> str | None:
    """The user's own words, or None if this is a notification or another program's message."""
    if source in _AUTOMATIC_SOURCES or prompt.lstrip().startswith(_NOTICES):
        return None
    prompt = steering(prompt) or prompt
    words, position = [], 0
    while opening := _ENVELOPE.match(prompt, position):
        closing = f"</{opening[1]}>"
        # A brief may quote the closing tag of the envelope that Gemini CLI puts it in.
        end = (prompt.rfind if opening[1] == "hook_context" else prompt.find)(closing, opening.end())
        if end < 0:
            break
        if opening[1] in _TYPED:
            words.append(prompt[opening.end() : end])
        elif not opening[1].startswith(_CONTEXT):
            return None
        position = end + len(closing)
    said = " ".join([*words, prompt[position:]]).strip()
    return said if said or not position else None


def to_remember(prompt: str) -> str | None:
    """What follows "remember:" at the start of the user's words. None for any other prompt."""
    word, rest = prompt[: len(_REMEMBER)], prompt[len(_REMEMBER) :].lstrip(" ")
    return rest[1:].strip() if word.lower() == _REMEMBER and rest.startswith((":", "：")) else None
