"""Machines that are only folders."""

import os

from amem.base import actor
from amem.base.git import command
from amem.errors import AmemError


def environment(folder: str) -> dict[str, str]:
    """Nothing in it leads to a real home or to the user's git settings."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("AMEM_", "GIT_", "XDG_")) and name not in actor.MARKERS
    }
    scratch = {"HOME": folder, "USERPROFILE": folder, "AMEM_HOME": os.path.join(folder, "amem")}
    return {**inherited, **scratch, "GIT_CONFIG_NOSYSTEM": "1", "AMEM_NO_AUTO_SYNC": "1"}


def failed(what: str, stderr: bytes) -> AmemError:
    return AmemError("demo_failed", f"`{what}` failed: {stderr.decode(errors='replace')}", "Check that git works.")


def run_git(folder: str, *arguments: str) -> None:
    result = command.run(arguments, environment(folder), cwd=folder)
    if result.returncode:
        raise failed(f"git {arguments[0]}", result.stderr)
