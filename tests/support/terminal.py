"""Running amem at a pseudo-terminal."""

import os
import subprocess
import sys

import pytest


def at_terminal(machine, *arguments, typed="", **env):
    """The exit code, and all that a terminal was sent."""
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    env = {**machine.env, "TERM": "xterm", "TMPDIR": str(machine.user_home), **env}
    command = [sys.executable, "-m", "amem", *arguments]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, cwd=machine.cwd, env=env) as process:
        os.close(theirs)
        os.write(ours, typed.encode())
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
        except OSError:  # Linux's way to say that the other end closed
            pass
    os.close(ours)
    return process.returncode, shown.decode()
