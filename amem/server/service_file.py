"""The systemd unit or launchd plist that keeps `amem serve` running."""

import os
import plistlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from amem.errors import invalid

_LABEL = "amem.server"


class Unit(NamedTuple):
    text: str
    # Where to put it, and what to run then.
    steps: str


def _quoted(word: str) -> str:
    escaped = "".join(
        c if c.isprintable() and c not in '"\\' else "".join(f"\\x{b:02x}" for b in os.fsencode(c)) for c in word
    )
    return '"{}"'.format(escaped.replace("%", "%%"))


def _systemd(argv: Sequence[str], variables: Mapping[str, str]) -> Unit:
    # systemd expands $ in the arguments, but not in the program's path.
    command = " ".join([_quoted(argv[0]), *(_quoted(word).replace("$", "$$") for word in argv[1:])])
    lines = [
        "[Unit]", "Description=amem: console, delivery and upkeep", "",
        "[Service]", f"ExecStart={command}",
        *(f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()),
        "Restart=on-failure", "RestartSec=5", "KillMode=mixed", "",
        "[Install]", "WantedBy=default.target", "",
    ]  # fmt: skip
    steps = "Save it as ~/.config/systemd/user/amem.service, then: systemctl --user enable --now amem"
    return Unit("\n".join(lines), steps)


def _launchd(argv: Sequence[str], variables: Mapping[str, str]) -> Unit:
    job = {
        "Label": _LABEL,
        "ProgramArguments": list(argv),
        "EnvironmentVariables": dict(variables),
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
    }
    path = f"~/Library/LaunchAgents/{_LABEL}.plist"
    return Unit(plistlib.dumps(job).decode(), f"Save it as {path}, then: launchctl bootstrap gui/$(id -u) {path}")


def for_system(system: str, python: str, home: str, port: int | None, env: Mapping[str, str]) -> Unit:
    if system == "win32":
        raise invalid("Windows has neither systemd nor launchd.", "Have Task Scheduler run `amem serve` at log-on.")
    argv = [python, "-P", "-m", "amem", "serve", "--no-link", *(["--port", str(port)] if port is not None else [])]
    # A service gets a bare PATH, and has to find git, the executor and the notifier.
    variables = {"AMEM_HOME": home, "PATH": env.get("PATH", os.defpath)}
    return (_launchd if system == "darwin" else _systemd)(argv, variables)
