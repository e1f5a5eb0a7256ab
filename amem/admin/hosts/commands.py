"""Building the command with which a host starts amem, and recognizing such a command in a host's settings."""

import os
import re
import shlex
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from amem.base.home import Home

_IF_INSTALLED = "! command -v amem >/dev/null || "
_NEVER_FAILING = " || true"


def this_program() -> tuple[str, ...]:
    """The command that starts this amem. Symlinks are not resolved, since an installer's link survives upgrades."""
    installed = os.path.join(sysconfig.get_path("scripts"), "amem.exe" if os.name == "nt" else "amem")
    for script in (sys.argv[0], installed):
        if _is_amem(script) and os.path.isfile(script) and os.access(script, os.X_OK):
            return (os.path.abspath(script).replace(os.sep, "/"),)
    # -P: the user's project is the working folder, and must not be searched for modules.
    return (sys.executable.replace(os.sep, "/"), "-P", "-m", "amem")


def default_home(env: Mapping[str, str]) -> str:
    """The home that amem would use with a minimal environment, which is all that a host may pass on."""
    return Home.locate({name: env[name] for name in ("HOME", "LOCALAPPDATA") if name in env}).root


@dataclass(frozen=True)
class Launcher:
    program: tuple[str, ...]
    # Empty for the default home.
    home: str = ""

    def shell(self, *arguments: str) -> str:
        pin = ["env", f"AMEM_HOME={self.home}"] if self.home and os.name != "nt" else []
        return shlex.join([*pin, *self.program, *arguments])

    def hook(self, name: str, *, failure_blocks: bool) -> str:
        command = self.shell("hook", name)
        if self == PORTABLE:  # whoever else clones the project may have no amem
            return _IF_INSTALLED + command
        return command + _NEVER_FAILING if failure_blocks and os.name != "nt" else command


PORTABLE = Launcher(("amem",))


class HookCall(NamedTuple):
    name: str
    # Empty unless the command names one.
    home: str


def _is_amem(program: str) -> bool:
    return re.split(r"[/\\]", program)[-1].lower() in ("amem", "amem.exe")


def amem_arguments(words: Sequence[object]) -> list[object]:
    """The arguments of a command line that runs amem. Empty for any other program."""
    if words and isinstance(words[0], str) and _is_amem(words[0]):
        return list(words[1:])
    for start in (["-m", "amem"], ["-P", "-m", "amem"]):
        if list(words[1 : len(start) + 1]) == start:
            return list(words[len(start) + 1 :])
    return []


def hook_call(handler: object) -> HookCall | None:
    """Parse a handler that runs one amem hook and nothing else. None for any other, such as the user's own pipeline."""
    if not isinstance(handler, dict) or not isinstance(command := handler.get("command"), str) or "args" in handler:
        return None
    try:
        words = shlex.split(command.removeprefix(_IF_INSTALLED).removesuffix(_NEVER_FAILING))
    except ValueError:
        return None
    if words[:1] == ["env"]:
        del words[0]
    home = words.pop(0).partition("=")[2] if words and words[0].startswith("AMEM_HOME=") else ""
    match amem_arguments(words):
        case ["hook", str(name)] if re.fullmatch("[a-z-]+", name):
            return HookCall(name, home)
    return None
