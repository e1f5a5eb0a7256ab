"""Adding and removing amem's MCP server in a host's settings, which are JSON or, for Codex, TOML."""

import re
import tomllib
from typing import Any

import tomlkit

from amem.admin.hosts.commands import PORTABLE, Launcher, amem_arguments
from amem.admin.hosts.jsonc import Document, Path

_IN_JSON = ("mcpServers",)
# The entries under this key have the command and its arguments in one list, and `environment` for `env`.
_IN_OPENCODE = ("mcp",)
_IN_TOML = "mcp_servers"
# Matches an amem table, from the blank line before it to its last setting. Later comments belong to what follows.
_TOML_TABLES = re.compile(
    r"(?m)(?:^\n)?^[ \t]*\[mcp_servers\.amem(?:\.[^\]\n]+)?\].*\n?(?:(?:[ \t]*(?:#.*)?\n)*[ \t]*[^\[#\s].*\n?)*"
)


def _is_ours(entry: object) -> bool:
    if not isinstance(entry, dict) or not isinstance(arguments := entry.get("args"), list):
        return False
    return amem_arguments([entry.get("command"), *arguments])[:1] == ["mcp"]


def _toml_servers(text: str) -> dict[str, Any]:
    servers = tomllib.loads(text).get(_IN_TOML, {})
    if not isinstance(servers, dict):
        raise ValueError(f"{_IN_TOML} is not a table")
    return servers


def _entry(text: str, *, toml: bool, key: Path) -> Any:
    entry = _toml_servers(text).get("amem") if toml else Document(text).get((*key, "amem"))
    if key == _IN_OPENCODE and isinstance(entry, dict) and isinstance(words := entry.get("command"), list) and words:
        return {"command": words[0], "args": words[1:], "env": entry.get("environment")}
    return entry


def _for_opencode(launcher: Launcher, changes: dict[str, Any]) -> dict[str, Any]:
    environment = {"environment": changes["env"]} if "env" in changes else {}
    return {"type": "local", "command": [*launcher.program, "mcp"], **environment} if changes else {}


def is_name_taken(text: str, *, toml: bool, key: Path = _IN_JSON) -> bool:
    entry = _entry(text, toml=toml, key=key)
    return entry is not None and not _is_ours(entry)


def _changes(launcher: Launcher, entry: dict[str, Any], *, toml: bool) -> dict[str, Any]:
    """The fields to set. Whatever else the user gave the entry stays."""
    wanted: dict[str, Any] = {"command": launcher.program[0], "args": [*launcher.program[1:], "mcp"]}
    env = entry.get("env") or {}
    if not isinstance(env, dict):
        raise ValueError("the env of the server amem is not a mapping")
    if launcher.home:
        wanted["env"] = {**env, "AMEM_HOME": launcher.home}
    elif "AMEM_HOME" in env:
        wanted["env"] = {name: value for name, value in env.items() if name != "AMEM_HOME"}
    if toml:  # Codex passes on only the variables that are named
        if not isinstance(named := entry.get("env_vars", []), list):
            raise ValueError("the env_vars of the server amem is not a list")
        needed = ["AMEM_OFF", "AMEM_KEY", *(["AMEM_HOME", "XDG_DATA_HOME"] if launcher == PORTABLE else [])]
        wanted["env_vars"] = [*named, *(name for name in needed if name not in named)]
    return {key: value for key, value in wanted.items() if entry.get(key) != value}


def new_entry(launcher: Launcher, *, toml: bool) -> dict[str, Any]:
    return _changes(launcher, {}, toml=toml)


def _parses_as(text: str, original: str, servers: dict[str, Any]) -> bool:
    """Whether `text` is `original` with these servers, and no other difference."""
    try:
        return {_IN_TOML: {}, **tomllib.loads(text)} == {**tomllib.loads(original), _IN_TOML: servers}
    except tomllib.TOMLDecodeError:
        return False


def _checked(text: str, original: str, servers: dict[str, Any]) -> str:
    if not _parses_as(text, original, servers):
        raise ValueError(f"{_IN_TOML} is written in a way that amem cannot edit safely")
    return text


def _set_in_toml(text: str, changes: dict[str, Any]) -> str:
    servers = _toml_servers(text)
    wanted = {**servers, "amem": {**servers.get("amem", {}), **changes}}
    if "amem" not in servers:
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        appended = text + gap + tomlkit.dumps({_IN_TOML: {"amem": changes}})
        if _parses_as(appended, text, wanted):
            return appended
    document: Any = tomlkit.parse(text)
    if "amem" not in servers:  # the servers are an inline table, which no later table may extend
        document[_IN_TOML]["amem"] = tomlkit.inline_table()
    document[_IN_TOML]["amem"].update(changes)
    return _checked(tomlkit.dumps(document), text, wanted)


def _remove_from_toml(text: str) -> str:
    others = {name: entry for name, entry in _toml_servers(text).items() if name != "amem"}
    # tomlkit would take the comments above the next table along.
    if _parses_as(cut := _TOML_TABLES.sub("", text), text, others):
        return cut
    document: Any = tomlkit.parse(text)
    del document[_IN_TOML]["amem"]
    return _checked(tomlkit.dumps(document), text, others)


def add(launcher: Launcher, text: str, *, toml: bool, key: Path = _IN_JSON) -> str:
    entry = _entry(text, toml=toml, key=key)
    if entry is not None and not _is_ours(entry):
        return text
    changes = _changes(launcher, entry or {}, toml=toml)
    if toml:
        return _set_in_toml(text, changes) if changes else text
    document = Document(text)
    for name, value in (_for_opencode(launcher, changes) if key == _IN_OPENCODE else changes).items():
        document.set((*key, "amem", name), value)
    return document.text


def remove(text: str, *, toml: bool, key: Path = _IN_JSON) -> str:
    if not _is_ours(_entry(text, toml=toml, key=key)):
        return text
    if toml:
        return _remove_from_toml(text)
    document = Document(text)
    document.remove((*key, "amem"))
    return document.text
