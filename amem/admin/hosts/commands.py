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
# PowerShell 5 has no `||`. This suits it and Git Bash, and to cmd.exe it is three more arguments, which a hook ignores.
_NEVER_FAILING_ON_WINDOWS = " ; exit 0"
_GROUP = ("{ ", "; }")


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

    def hook(self, name: str, *, grouped: bool = False) -> str:
        """A command that exits 0 even if amem is missing or broken, since hosts take a failure as a refusal.

        `grouped` is for a host that appends a here-document, which would otherwise go to `true`.
        """
        if os.name == "nt":
            return self.windows_hook(name)
        # Whoever else clones the project may have no amem, and should hear nothing of it.
        command = (_IF_INSTALLED if self == PORTABLE else "") + self.shell("hook", name) + _NEVER_FAILING
        return command.join(_GROUP) if grouped else command

    def windows_hook(self, name: str) -> str:
        program, *arguments = self.program
        # PowerShell takes a command that starts with a quote for a string, so the quotes start after the drive.
        drive, slash, rest = program.partition("/")
        if shlex.quote(program) != program:
            program = f'{drive}{slash}"{rest}"' if slash else f'"{program}"'
        return " ".join([program, *arguments, "hook", name]) + _NEVER_FAILING_ON_WINDOWS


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


def unguarded(command: str) -> str:
    """A hook's command without what any release's setup puts around it, so that its failure shows."""
    if command.startswith(_GROUP[0]) and command.endswith(_GROUP[1]):
        command = command.removeprefix(_GROUP[0]).removesuffix(_GROUP[1])
    return command.removeprefix(_IF_INSTALLED).removesuffix(_NEVER_FAILING).removesuffix(_NEVER_FAILING_ON_WINDOWS)


def can_fail(command: str) -> bool:
    return not command.removesuffix(_GROUP[1]).endswith((_NEVER_FAILING, _NEVER_FAILING_ON_WINDOWS))


def hook_call(handler: object) -> HookCall | None:
    """Parse a handler that runs one amem hook and nothing else. None for any other, such as the user's own pipeline."""
    if not isinstance(handler, dict) or not isinstance(command := handler.get("command"), str) or "args" in handler:
        return None
    try:
        words = shlex.split(unguarded(command))
    except ValueError:
        return None
    if words[:1] == ["env"]:
        del words[0]
    home = words.pop(0).partition("=")[2] if words and words[0].startswith("AMEM_HOME=") else ""
    match amem_arguments(words):
        case ["hook", str(name)] if re.fullmatch("[a-z-]+", name):
            return HookCall(name, home)
    return None
