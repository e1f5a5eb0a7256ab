"""Who is acting: the user, or an agent in the user's shell."""

from collections.abc import Mapping

from amem.errors import RefusedError

PERSON = "person"
AUTOMATIC = "amem"
EXECUTOR = "executor"
# Set for the programs that amem starts on a task.
EXECUTOR_MARKER = "AMEM_EXECUTOR"
MARKERS = {
    EXECUTOR_MARKER: EXECUTOR,
    "CODEX_THREAD_ID": "codex",
    "GEMINI_CLI": "gemini",
    "CURSOR_AGENT": "cursor",
    "COPILOT_CLI": "copilot",
    "OPENCODE": "opencode",
    "OPENCLAW_SHELL": "openclaw",
    "CLAUDECODE": "claude",
}


def from_environment(env: Mapping[str, str], *, at_terminal: bool) -> str:
    for marker, agent in MARKERS.items():
        # An IDE's own terminal has CLAUDECODE too, and there the user types.
        if marker == "CLAUDECODE" and at_terminal and not env.get("CLAUDE_CODE_CHILD_SESSION"):
            continue
        if env.get(marker, "0") not in ("", "0"):
            return agent
    return PERSON


def require_person(actor: str, action: str) -> None:
    if actor != PERSON:
        raise RefusedError(
            "person_required",
            f"Only the user may {action}, and an agent ({actor}) seems to be running this.",
            "Leave it to the user."
            if actor == EXECUTOR
            else "Run it in a terminal. If the user asked for exactly this, add --as-person.",
        )
