"""How long learning from real sessions takes, beside importing them. See docs/performance.md."""

import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from statistics import median

_ROUNDS = 3
_CASES = {
    "import": (
        ("config", "set", "capture.transcripts", "true"),
        ("config", "set", "capture.keep_days", "3650"),
        ("import",),
    ),
    "learn from": (("learn", "on", "--auto"), ("learn", "from")),
}


def _seconds(commands, home, sessions, app):
    """Of the last command, which is given the sessions."""
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "AMEM_HOME": str(home / "amem"), "AMEM_NO_AUTO_SYNC": "1"}
    for arguments in (*commands[:-1], (*commands[-1], sessions)):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "amem", *arguments], env=env, cwd=app, check=True, capture_output=True)
    return time.perf_counter() - start


def against_import(data):
    with tempfile.TemporaryDirectory(prefix="amem-learning-") as name:
        folder = Path(name).resolve()
        app, sessions = folder / "app", folder / "sessions"
        subprocess.run(["git", "init", "--quiet", app], check=True)
        sessions.mkdir()
        with tarfile.open(data / "sessions.tar.xz") as archive:
            for member in (each for each in archive if each.name.endswith(".jsonl")):
                text = archive.extractfile(member).read().replace(b"/home/dev/app", os.fsencode(app))
                (sessions / Path(member.name).name).write_bytes(text)
        rounds = [
            [_seconds(commands, folder / f"{case}-{number}", sessions, app) for case, commands in _CASES.items()]
            for number in range(_ROUNDS)
        ]
    importing, learning = map(median, zip(*rounds, strict=True))
    print(f"import {importing:.1f} s, learn from {learning:.1f} s: {learning / importing:.2f}x (target 2x)")
