"""The files that a tool call touches, in each host's way of naming them."""

from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from amem.hooks.host import Event

_PATH_FIELDS = ("file_path", "absolute_path", "notebook_path", "target_file", "path")
_COMMAND_FIELDS = ("command", "cmd", "patch", "input")
_MOST_FILES = 20
_MOST_WORDS = 200


def _in_command(command: str, cwd: str) -> list[str]:
    """Codex has no file tools: it edits with a patch, and reads with the shell."""
    if "*** Begin Patch" in command:
        return re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.*\S)", command)
    words = re.findall(r"""'([^'\n]+)'|"([^"\n]+)"|([^\s'";|&<>()]+)""", command)[:_MOST_WORDS]
    return [word for word in map("".join, words) if os.path.isfile(os.path.join(cwd, word))]


def files_of(event: Event) -> list[str]:
    """Absolute paths."""
    given = event.fields.get("tool_input")
    fields = given if isinstance(given, dict) else {"command": given}
    paths = [fields[name] for name in _PATH_FIELDS if isinstance(fields.get(name), str)]
    for name in () if paths else _COMMAND_FIELDS:
        value = fields.get(name)
        for command in value if isinstance(value, list) else [value]:
            if isinstance(command, str):
                paths += _in_command(command, event.cwd)
    usable = [path for path in paths if path and path.isprintable()]
    return list(dict.fromkeys(os.path.abspath(os.path.join(event.cwd, path)) for path in usable))[:_MOST_FILES]
