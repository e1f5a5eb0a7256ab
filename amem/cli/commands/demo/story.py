"""A note travels between two machines, through the real command line."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass

from amem.cli import terminal
from amem.cli.commands.demo.scratch import environment, failed, run_git

_ORIGIN = "https://example.com/you/app.git"
_HOOK_INPUT = {"cwd": ".", "hook_event_name": "SessionStart", "source": "startup"}
_DECISION = "Use WAL mode: readers must never block the writer"
_STORY = (
    ("A", ["note", "add", "--kind", "preference", "--scope", "shared", "Always answer in Korean"]),
    ("A", ["note", "add", "--kind", "decision", "--path", "src/db.py", _DECISION]),
    ("A", ["sync", "init", "../../memory.git"]),
    ("A", ["sync"]),
    ("B", ["sync", "init", "../../memory.git"]),
    ("B", ["sync"]),
    ("B", ["hook", "session-start"]),
    ("B", ["search", "why did we pick wal"]),
)  # fmt: skip


@dataclass
class Step:
    machine: str
    command: str
    output: str


def _play(root: str, machine: str, arguments: list[str]) -> Step:
    is_hook = arguments[0] == "hook"
    result = subprocess.run(
        [sys.executable, "-m", "amem", *arguments],
        cwd=os.path.join(root, machine, "app"),
        env=environment(os.path.join(root, machine)),
        input=json.dumps(_HOOK_INPUT).encode() if is_hook else b"",
        capture_output=True,
        check=False,
    )
    typed = shlex.join(["amem", *arguments])
    if result.returncode or not result.stdout:
        raise failed(typed, result.stderr)
    if is_hook:
        typed = f"echo '{json.dumps(_HOOK_INPUT)}' | {typed}  # its additionalContext:"
        return Step(machine, typed, json.loads(result.stdout)["hookSpecificOutput"]["additionalContext"])
    return Step(machine, typed, result.stdout.decode().rstrip())


def play(as_json: bool) -> list[Step]:
    steps = []
    with tempfile.TemporaryDirectory(prefix="amem-demo-") as root:
        run_git(root, "init", "--bare", "memory.git")
        for machine, name in (("A", "laptop"), ("B", "desktop")):
            run_git(root, "init", f"{machine}/app")
            run_git(root, "-C", f"{machine}/app", "remote", "add", "origin", _ORIGIN)
            _play(root, machine, ["config", "set", "machine.name", name])
        for machine, arguments in _STORY:
            steps.append(step := _play(root, machine, arguments))
            if not as_json:
                terminal.out(terminal.styled(f"{machine}$ {step.command}", bold=True) + f"\n{step.output}\n")
    return steps
