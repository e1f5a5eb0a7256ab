"""Whether a prompt came from the user, or from a program that started the host."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from amem.hooks.host import Event

# What a host sets in its agent's shell, and a host that is started from there inherits. CLAUDECODE is missing, since
# an IDE's own terminal has it too.
_AGENT_SHELLS = {
    "CLAUDE_CODE_CHILD_SESSION": "claude",
    "CODEX_THREAD_ID": "codex",
    "GEMINI_CLI": "gemini",
    "CURSOR_AGENT": "cursor",
    "COPILOT_CLI": "copilot",
    "OPENCODE": "opencode",
    "OPENCLAW_SHELL": "openclaw",
    # Claude Code sets the first of these for its own hooks too. It sets this one only if it inherited the first.
    "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS": "program",
    "AMEM_EXECUTOR": "program",
}


def is_program(event: Event, env: Mapping[str, str]) -> bool:
    """True in a subagent, and in a host that another agent or amem's executor runs. `claude -p` alone is the user's."""
    if event.text("agent_id") or event.fields.get("amem_from_other"):
        return True
    shells = {host for name, host in _AGENT_SHELLS.items() if env.get(name, "0") not in ("", "0")}
    is_other_thread = "codex" in shells and env["CODEX_THREAD_ID"] != event.text("session_id")
    return is_other_thread or bool(shells - {event.host})
