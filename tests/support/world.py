"""Machines for tests: each has its own HOME, amem home and git config, and runs the real amem."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import amem
from amem.base.actor import MARKERS
from amem.storage.log import rows
from tests.support import forks

# Read before the tests' own environment hides it.
LONG = os.environ.get("AMEM_TEST_LONG") == "1"
only_in_long_run = pytest.mark.skipif(not LONG, reason="AMEM_TEST_LONG=1 runs it")
DAY = 86_400
ORIGIN = "git@example.com:you/app.git"
_INHERITED_PREFIXES = (
    "AMEM_",
    "GIT_",
    "XDG_",
    "CLAUDE",
    "CODEX_",
    "GEMINI_",
    "CURSOR_",
    "COPILOT_",
    "OPENCODE",
    "OPENCLAW_",
    "SSH_",
)


def isolated_env(user_home):
    """The environment with nothing that leads to the real user's settings."""
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_INHERITED_PREFIXES) and name not in (*MARKERS, "EDITOR", "VISUAL", "NO_COLOR")
    }
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # compiling amem for every process would triple the suite's time
    return {
        **env,
        "HOME": str(user_home),
        "USERPROFILE": str(user_home),
        "AMEM_HOME": str(user_home / "amem"),
        "GIT_CONFIG_GLOBAL": str(user_home / ".gitconfig"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "AMEM_NO_AUTO_SYNC": "1",
    }


_FORKER = forks.Forker(isolated_env(Path(os.devnull)))


def end_workers(folder):
    """Ends the detached jobs of the homes in a test's folder, and in no other."""
    if sys.platform == "win32" or not any(folder.glob("*/*/locks/*.worker")):
        return
    listing = subprocess.run(["ps", "-A", "-ww", "-o", "pid=", "-o", "args="], capture_output=True, check=True).stdout
    for line in listing.splitlines():
        if os.fsencode(f" -m amem.background {folder}/") in line:
            with suppress(ProcessLookupError):
                os.kill(int(line.split()[0]), signal.SIGKILL)


def examples(in_long_run):
    """How many cases Hypothesis tries."""
    return in_long_run if LONG else in_long_run // 4


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


def texts(notes):
    """The sorted texts of notes from the API or from --json."""
    return sorted(note["text"] if isinstance(note, dict) else note.text for note in notes)


def files_holding(folder, text):
    return [path for path in Path(folder).rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


class Machine:
    def __init__(self, user_home):
        self.user_home = user_home
        user_home.mkdir(parents=True, exist_ok=True)
        self.home = user_home / "amem"
        self.env = isolated_env(user_home)
        self.skew = 0  # seconds added to the clock of `open()`
        self.notices = []
        self.cwd = self.repository("app", ORIGIN)

    def git(self, *arguments, cwd=None):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"]
        result = subprocess.run(
            ["git", *identity, *map(str, arguments)], cwd=cwd or self.cwd, env=self.env, capture_output=True
        )
        assert result.returncode == 0, result.stderr
        return result.stdout.decode(errors="replace").strip()

    def repository(self, name, origin=None):
        folder = self.user_home / name
        folder.mkdir(parents=True)
        self.git("init", "--quiet", cwd=folder)
        if origin:
            self.git("remote", "add", "origin", origin, cwd=folder)
        return folder

    @contextmanager
    def open(self, cwd=None, **options):
        """The Python API, which is much quicker than a process."""
        options = {"env": self.env, "clock": lambda: time.time() + self.skew, "notify": self.notices.append, **options}
        with amem.Memory.open(self.home, cwd or self.cwd, **options) as memory:
            yield memory

    def add(self, text, cwd=None, **fields):
        with self.open(cwd) as memory:
            return memory.notes.add(text, **fields)

    def notes(self, cwd=None, **filters):
        with self.open(cwd) as memory:
            return memory.notes.list(limit=0, **filters)

    def sync(self, remote=None):
        with self.open() as memory:
            if remote:
                memory.sync.init(str(remote), confirmed=True)
            return memory.sync.run()

    def run(self, *arguments, stdin=b"", cwd=None, env=None, code=0, **options):
        """The command line, in a process. Asserts the exit code, unless `code` is None."""
        arguments, cwd, env = [*map(str, arguments)], cwd or self.cwd, {**self.env, **(env or {})}
        stdin = stdin.encode() if isinstance(stdin, str) else stdin
        forked = None if LONG or options else _FORKER.run(arguments, stdin, cwd, env)
        result = forked or subprocess.run(
            [sys.executable, "-m", "amem", *arguments],
            input=stdin, cwd=cwd, env=env, capture_output=True, timeout=forks.SECONDS, **options,
        )  # fmt: skip
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert "Traceback" not in result.stderr, result.stderr
        assert code in (None, result.returncode), (result.returncode, result.stdout, result.stderr)
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run("--json", *arguments, **options).stdout)

    def error(self, *arguments, code=1, **options):
        """The `{code, message, hint}` of a command that must fail."""
        return json.loads(self.run("--json", *arguments, code=code, **options).stderr)["error"]

    def hook(self, name="session-start", cwd=None, env=None, **fields):
        """The hook's JSON answer; empty if it printed nothing."""
        event = {"cwd": str(cwd or self.cwd), "hook_event_name": "SessionStart", "source": "startup", **fields}
        return json.loads(self.run("hook", name, stdin=json.dumps(event), cwd=self.user_home, env=env).stdout or "{}")

    def session_brief(self, **options):
        return self.hook(**options).get("hookSpecificOutput", {}).get("additionalContext", "")

    def start_as_first_release(self):
        """Start the home with the floors that 0.1.0 gave it, so that every release can open it."""
        self.home.mkdir(exist_ok=True)
        floors = [{"scope": scope, "min_reader": "0.1.0", "since": "2026-01-02"} for scope in ("home", "curated")]
        (self.home / "formats.json").write_text(json.dumps({"floors": floors}))

    def segments(self):
        return sorted(self.home.glob("log/*/*.jsonl"))

    def rows(self):
        return [json.loads(line) for path in self.segments() for line in path.read_bytes().split(b"\n") if line]

    def plant(self, op, payload, folder="other", **fields):
        """Append a well-sealed row as another writer or version would, and return its id."""
        now = time.time()
        row = {
            "op": op,
            "at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(now)),
            "clock": int(now * 1000),
            "writer": folder,
            "by": "person",
            "nonce": os.urandom(12).hex(),
            "payload": payload,
            **fields,
        }
        line = rows.with_id(json.dumps(row, separators=(",", ":")).encode()[1:])
        path = self.home / "log" / folder / "000001.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(line + b"\n")
        return rows.claimed_id(line)


def bare_remote(machine, folder):
    machine.git("init", "--quiet", "--bare", folder)
    return folder


def converge(*machines):
    """A full round: afterwards each has what any of them had."""
    for machine in (*machines, *machines[:-1]):
        machine.sync()
