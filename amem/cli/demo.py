"""`amem demo`: two machines, one project and one remote, all in a temporary folder."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass

import click

from amem.cli import terminal
from amem.cli.base import json_option, wants_json
from amem.errors import AmemError
from amem.home import actor, git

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


def _environment(folder: str) -> dict[str, str]:
    """Nothing in it leads to a real home or to the user's git settings."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("AMEM_", "GIT_", "XDG_")) and name not in actor.MARKERS
    }
    scratch = {"HOME": folder, "USERPROFILE": folder, "AMEM_HOME": os.path.join(folder, "amem")}
    return {**inherited, **scratch, "GIT_CONFIG_NOSYSTEM": "1", "AMEM_NO_AUTO_SYNC": "1"}


def _failed(what: str, stderr: bytes) -> AmemError:
    return AmemError("demo_failed", f"`{what}` failed: {stderr.decode(errors='replace')}", "Check that git works.")


def _git(folder: str, *arguments: str) -> None:
    result = git.run(arguments, _environment(folder), cwd=folder)
    if result.returncode:
        raise _failed(f"git {arguments[0]}", result.stderr)


def _play(root: str, machine: str, arguments: list[str]) -> Step:
    is_hook = arguments[0] == "hook"
    result = subprocess.run(
        [sys.executable, "-m", "amem", *arguments],
        cwd=os.path.join(root, machine, "app"),
        env=_environment(os.path.join(root, machine)),
        input=json.dumps(_HOOK_INPUT).encode() if is_hook else b"",
        capture_output=True,
        check=False,
    )
    typed = shlex.join(["amem", *arguments])
    if result.returncode or not result.stdout:
        raise _failed(typed, result.stderr)
    if is_hook:
        typed = f"echo '{json.dumps(_HOOK_INPUT)}' | {typed}  # its additionalContext:"
        return Step(machine, typed, json.loads(result.stdout)["hookSpecificOutput"]["additionalContext"])
    return Step(machine, typed, result.stdout.decode().rstrip())


def play(as_json: bool) -> list[Step]:
    steps = []
    with tempfile.TemporaryDirectory(prefix="amem-demo-") as root:
        _git(root, "init", "--bare", "memory.git")
        for machine, name in (("A", "laptop"), ("B", "desktop")):
            _git(root, "init", f"{machine}/app")
            _git(root, "-C", f"{machine}/app", "remote", "add", "origin", _ORIGIN)
            _play(root, machine, ["config", "set", "machine.name", name])
        for machine, arguments in _STORY:
            steps.append(step := _play(root, machine, arguments))
            if not as_json:
                terminal.out(terminal.styled(f"{machine}$ {step.command}", bold=True) + f"\n{step.output}\n")
    return steps


@click.command(params=[json_option()])
def demo() -> None:
    """Watch a note travel between two machines. Touches no real home."""
    steps = play(wants_json())
    if wants_json():
        terminal.print_json(steps)
    else:
        terminal.say('That was a temporary folder, now removed. To start your own: amem note add "TEXT"')


vars(demo.callback)["returns"] = play  # the contract of --json, as in base.command
