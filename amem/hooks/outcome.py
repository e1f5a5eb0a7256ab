"""Whether a shell command failed, and what it printed, in each host's way of saying so."""

from __future__ import annotations

import os

from amem.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from amem.hooks.host import Event

_TRANSCRIPT_TAIL_BYTES = 1 << 18
_OUTPUT_FIELDS = ("llmContent", "aggregated_output", "output", "stdout", "stderr")


def _passed_in_transcript(event: Event) -> bool:
    """Codex sends the output alone, but has by now written the exit code to the transcript."""
    path, call = event.text("transcript_path").replace("\0", ""), event.text("tool_use_id")
    if not (call and os.path.isfile(path)):
        return False
    try:
        tail = files.read(path, max(os.path.getsize(path) - _TRANSCRIPT_TAIL_BYTES, 0))
    except OSError:
        return False
    # Inside a JSON string these quotes would be escaped, so no output can pass for them.
    named = f'"{call}"'.encode(errors="replace")
    return any(
        named in line and line.partition(b'"exit_code":')[2].lstrip().startswith(b"0") for line in tail.split(b"\n")
    )


def failed_output(event: Event) -> str:
    """Empty if the command passed, or was refused or interrupted. If the host does not say, the output must tell."""
    fields = event.fields
    if fields.get("is_interrupt") or event.text("failure_type") == "permission_denied":
        return ""
    if error := event.text("error") or event.text("error_message"):
        return error
    if isinstance(result := fields.get("tool_result"), dict):
        # Copilot CLI calls any command that ran a success, and ends its output with the exit code.
        printed, _, ending = str(result.get("text_result_for_llm")).rpartition("\n<")
        return printed if "exit code " in ending and not ending.rstrip().endswith("exit code 0>") else ""
    if event.is_vs_code and "terminal" not in event.text("tool_name").lower():  # it ignores matchers
        return ""
    response = fields.get("tool_response")
    if not isinstance(response, dict):
        return "" if _passed_in_transcript(event) else event.text("tool_response")
    output = "\n".join(response[name] for name in _OUTPUT_FIELDS if isinstance(response.get(name), str))
    if "llmContent" not in response:
        return output if response.get("exit_code") else ""
    # Gemini CLI puts the exit code after the output, and only if it is not zero.
    printed, _, ending = output.rpartition("\nExit Code: ")
    is_failure = ending[:1].isdigit() and ending[0] != "0" and ending.count("\n") <= 4
    return printed.partition("Output: ")[2] if is_failure else ""
