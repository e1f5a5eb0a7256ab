"""How a host starts amem, and how to tell such a command from anyone else's."""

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
    """Links are not resolved: an installer's link outlives the version that it points to."""
    installed = os.path.join(sysconfig.get_path("scripts"), "amem.exe" if os.name == "nt" else "amem")
    for script in (sys.argv[0], installed):
        if _is_amem(script) and os.path.isfile(script) and os.access(script, os.X_OK):
            return (os.path.abspath(script).replace(os.sep, "/"),)
    # -P: the user's project is the working folder, and must not be searched for modules.
    return (sys.executable.replace(os.sep, "/"), "-P", "-m", "amem")


def default_home(env: Mapping[str, str]) -> str:
    """The home of a process that inherits only the basics, as hosts' children may."""
    return Home.locate({name: env[name] for name in ("HOME", "LOCALAPPDATA") if name in env}).root


@dataclass(frozen=True)
class Launcher:
    program: tuple[str, ...]
    # Empty for the default one.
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
    """What follows the program, if that is amem."""
    if words and isinstance(words[0], str) and _is_amem(words[0]):
        return list(words[1:])
    for start in (["-m", "amem"], ["-P", "-m", "amem"]):
        if list(words[1 : len(start) + 1]) == start:
            return list(words[len(start) + 1 :])
    return []


def hook_call(handler: object) -> HookCall | None:
    """None unless the handler runs one amem hook and nothing else. A person's own pipeline is theirs."""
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
