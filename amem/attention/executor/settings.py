"""The settings of the executor, which only the user changes."""

from amem.attention.executor import command
from amem.base.settings import Setting, Span, whole_number
from amem.base.times import DAY

COMMAND: Setting[str] = Setting(
    "executor.command",
    "",
    'The program that works on approved dispatch tasks, such as "claude -p {prompt}". If empty, nothing runs.',
    'a command line such as "claude -p {prompt}", without pipes or redirections. {prompt} is the only placeholder, '
    "may stand once, as a whole argument, and cannot be a shell's script; without it the prompt goes on stdin",
    command.is_valid_template,
    guarded=True,
)
KIND: Setting[str] = Setting(
    "executor.kind",
    "command",
    "What works on approved dispatch tasks: executor.command, or OpenClaw through files in openclaw.folder.",
    "command or openclaw",
    lambda kind: kind in ("command", "openclaw"),
    guarded=True,
)
ATTEMPTS = whole_number("executor.attempts", 3, "Tries at a task before it goes to you.", 1, 20)
TIMEOUT = Span("executor.timeout", 1800, "Seconds that the program may take for one attempt.", 1, DAY)
ATTEMPTS.guarded = TIMEOUT.guarded = True
