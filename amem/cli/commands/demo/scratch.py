"""Machines that are only folders."""

import glob
import os
import time
from collections.abc import Mapping

from amem.base import actor
from amem.base.git import command
from amem.base.home import Home
from amem.base.locks import Lock
from amem.errors import AmemError

# The hosts' own variables name their real folders, and make a prompt look like that of a program.
_NOT_INHERITED = ("AMEM_", "GIT_", "XDG_", "CLAUDE", "CODEX_", "COPILOT_", "CURSOR_", "GEMINI_", "OPENCLAW", "OPENCODE")
_JOB_SECONDS = 30


def environment(folder: str) -> dict[str, str]:
    """Nothing in it leads to a real home, an agent's settings or the user's git settings."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_NOT_INHERITED) and name not in actor.MARKERS
    }
    scratch = {"HOME": folder, "USERPROFILE": folder, "AMEM_HOME": os.path.join(folder, "amem")}
    return {**inherited, **scratch, "GIT_CONFIG_NOSYSTEM": "1", "AMEM_NO_AUTO_SYNC": "1"}


def failed(what: str, stderr: bytes) -> AmemError:
    return AmemError("demo_failed", f"`{what}` failed: {stderr.decode(errors='replace')}", "Check that git works.")


def run_git(folder: str, *arguments: str) -> None:
    result = command.run(arguments, environment(folder), cwd=folder)
    if result.returncode:
        raise failed(f"git {arguments[0]}", result.stderr)


def _is_held(path: str) -> bool:
    lock = Lock(path, wait=0)
    if not lock.acquire():
        return True
    lock.release()
    return False


def wait_for_jobs(env: Mapping[str, str]) -> None:
    """So that the next step sees their work, and none writes to a folder that is being removed."""
    locks, deadline = glob.escape(os.path.dirname(Home.locate(env).lock("any"))), time.monotonic() + _JOB_SECONDS

    def is_wanted() -> bool:
        return bool(glob.glob(os.path.join(locks, "*.wanted*")))

    # Asked twice, since a worker may request another job just before it ends.
    while is_wanted() or any(map(_is_held, glob.glob(os.path.join(locks, "*.worker*")))) or is_wanted():
        if time.monotonic() > deadline:
            return
        time.sleep(0.02)
