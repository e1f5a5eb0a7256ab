"""An agent is corrected on one machine, and another agent on a second machine knows.

The script plays the user and the two hosts. Whatever amem prints comes from its real command line and hooks.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass

from amem.base.times import stamp
from amem.cli import terminal
from amem.cli.commands.demo.scratch import environment, failed, run_git, wait_for_jobs

_ORIGIN = "https://example.com/you/app.git"
_REMOTE = "../../memory.git"
_NAMES = {"A": "laptop", "B": "desktop"}
_CORRECTION = "remember: always use uv here, never pip"
_FAILING, _PASSING = "pytest", "uv run pytest"
_ERROR = "ModuleNotFoundError: No module named 'httpx'"


@dataclass
class Step:
    machine: str
    command: str
    output: str
    # What the script pretends has set off a hook. Empty for a command that the user types.
    scene: str = ""


class _Machine:
    def __init__(self, root: str, letter: str) -> None:
        self.letter, self.folder = letter, os.path.join(root, letter)
        self.project = os.path.join(self.folder, "app")
        run_git(root, "init", self.project)
        run_git(root, "-C", self.project, "remote", "add", "origin", _ORIGIN)
        self.type("config", "set", "machine.name", _NAMES[letter])

    def _run(self, arguments: tuple[str, ...], stdin: str = "") -> str:
        env = environment(self.folder)
        argv = [sys.executable, "-m", "amem", *arguments]
        result = subprocess.run(argv, cwd=self.project, env=env, input=stdin.encode(), capture_output=True, check=False)
        wait_for_jobs(env)
        # A hook exits 0 whatever happens, so its silence is the only sign of a fault. `stop` is always silent.
        if result.returncode or not (result.stdout or arguments == ("hook", "stop")):
            raise failed(shlex.join(["amem", *arguments]), result.stderr)
        return result.stdout.decode().rstrip()

    def type(self, *arguments: str) -> Step:
        return Step(self.letter, shlex.join(["amem", *arguments]), self._run(arguments))

    def hook(self, name: str, scene: str, **event: str) -> Step:
        """The step's output is what the user is told, or else what the agent is."""
        sent = json.dumps({"cwd": ".", **event})
        answer = json.loads(self._run(("hook", name), sent) or "{}")
        output = answer.get("systemMessage") or answer.get("hookSpecificOutput", {}).get("additionalContext", "")
        return Step(self.letter, f"echo {shlex.quote(sent)} | amem hook {name}", output, scene)


def _transcript(machine: _Machine, session: str) -> str:
    """Writes a session in Claude Code's format, in which the tests fail and then pass. Returns its path."""
    messages: list[tuple[str, object]] = [("user", "Run the tests")]
    for command, printed in ((_FAILING, f"Exit code 2\n{_ERROR}"), (_PASSING, "12 passed in 0.31s")):
        call = uuid.uuid4().hex
        result = {"type": "tool_result", "tool_use_id": call, "content": printed, "is_error": command == _FAILING}
        messages += [
            ("assistant", [{"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}]),
            ("user", [result]),
        ]
    about = {"sessionId": session, "cwd": machine.project, "timestamp": stamp(time.time())}
    path = os.path.join(machine.folder, f"{session}.jsonl")
    with open(path, "w", encoding="utf-8") as file:
        for role, content in messages:
            message = {"role": role, "content": content}
            print(json.dumps({**about, "type": role, "uuid": str(uuid.uuid4()), "message": message}), file=file)
    return path


def _story(root: str) -> Iterator[Step]:
    run_git(root, "init", "--bare", "memory.git")
    laptop, desktop = _Machine(root, "A"), _Machine(root, "B")
    yield laptop.type("learn", "on", "--auto")
    yield laptop.type("sync", "init", _REMOTE)
    yield desktop.type("sync", "init", _REMOTE)
    for session, scene in (
        ("first", f"Claude Code runs `{_FAILING}`, which fails, and then `{_PASSING}`."),
        ("second", "In a later session, it makes the same mistake."),
    ):
        path = _transcript(laptop, session)
        yield laptop.hook("stop", scene, hook_event_name="Stop", session_id=session, transcript_path=path)
    scene = f'Claude Code reaches for pip. You type "{_CORRECTION}".'
    yield laptop.hook("prompt", scene, hook_event_name="UserPromptSubmit", session_id="second", prompt=_CORRECTION)
    yield laptop.type("sync")
    yield desktop.type("sync")
    codex = {"session_id": "third", "transcript_path": "rollout-third.jsonl"}
    scene = "Codex starts its first session, and is told:"
    yield desktop.hook("session-start", scene, hook_event_name="SessionStart", source="startup", **codex)
    yield desktop.type("search", "why does pytest fail")


def _show(step: Step) -> None:
    name = _NAMES[step.machine]
    heading = f"{name}: {step.scene}" if step.scene else f"{name}$ {step.command}"
    terminal.out(terminal.styled(heading, bold=True) + (f"\n{step.output}\n" if step.output else ""))


def play(as_json: bool) -> list[Step]:
    steps = []
    with tempfile.TemporaryDirectory(prefix="amem-demo-") as root:
        for step in _story(root):
            steps.append(step)
            if not as_json:
                _show(step)
    return steps
