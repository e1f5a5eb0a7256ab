"""The JavaScript plugin through which a host without command hooks runs amem's."""

import json
import re
from importlib.resources import files

from amem.admin.hosts.commands import Launcher
from amem.admin.hosts.known import Host

_MARK = "// Written by `amem setup`. Delete this line to keep your own changes."
_SETTINGS = re.compile(r"^const AMEM = (\{.*\});$", re.MULTILINE)


def _source(host: Host, launcher: Launcher) -> str:
    seconds = {hook.name: hook.seconds for hook in host.hooks}
    settings = {"host": host.name, "program": launcher.program, "home": launcher.home, "seconds": seconds}
    common, own = ((files(__package__) / "js" / f"{name}.js").read_text("utf-8") for name in ("common", host.name))
    return f"{_MARK}\nconst AMEM = {json.dumps(settings)};\n\n{common}\n{own}"


def is_ours(text: str) -> bool:
    return not text or _MARK in text


def launcher_in(text: str) -> Launcher | None:
    """How the plugin starts amem. None if there is no plugin, or it does not say."""
    try:
        settings = json.loads(found[1]) if (found := _SETTINGS.search(text)) else {}
        return Launcher(tuple(map(str, settings["program"])), str(settings["home"])) if settings["program"] else None
    except (ValueError, KeyError, TypeError, RecursionError):
        return None


def as_settings(host: Host, text: str) -> str:
    """A flat hooks file with the commands that the plugin runs."""
    events: dict[str, list[dict[str, str]]] = {}
    if launcher := launcher_in(text):
        for hook in host.hooks:
            events.setdefault(hook.event, []).append({"command": launcher.hook(hook.name)})
    return json.dumps({"hooks": events})


def is_outdated(host: Host, text: str) -> bool:
    launcher = launcher_in(text)
    return _MARK in text and (launcher is None or text != _source(host, launcher))


def add(host: Host, launcher: Launcher, text: str) -> str:
    return _source(host, launcher) if is_ours(text) else text


def remove(host: Host, text: str) -> str:
    return "" if is_ours(text) else text
