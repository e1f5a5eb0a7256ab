"""The files that a tool call touches and the commands that it runs, in each host's way of naming them."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from amem.hooks.host import Event

_PATH_FIELDS = ("file_path", "filePath", "absolute_path", "notebook_path", "target_file", "path")
_COMMAND_FIELDS = ("command", "cmd", "patch", "patchText", "input")
_FOLDER_FIELDS = ("workdir", "dir_path", "working_directory", "cwd")
_PATCH_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")
# Hosts name their tools freely, but every one that changes a file has one of these in its name.
_EDITING_TOOLS = ("edit", "write", "replace", "patch", "create", "insert", "delete")
_MOST_FILES = 20
_MOST_WORDS = 200


def _patched(command: str) -> list[str]:
    """Codex has no file tools: it edits with a patch, and reads with the shell."""
    return [line.partition(":")[2].strip() for line in command.split("\n") if line.startswith(_PATCH_HEADERS)]


def files_among(words: list[str], cwd: str) -> list[str]:
    """A file may follow `--option=` or `REVISION:`, or be followed by `:line` or `::test`."""
    names = (
        name for word in words[:_MOST_WORDS] for name in dict.fromkeys([word, *word.replace("=", ":").split(":")[:2]])
    )
    return [path for name in names if name.isprintable() and os.path.isfile(path := os.path.join(cwd, name))]


class ToolCall:
    def __init__(self, event: Event) -> None:
        given = event.fields.get("tool_input")
        fields: dict[str, Any] = given if isinstance(given, dict) else {"command": given}
        folder = next((fields[name] for name in _FOLDER_FIELDS if isinstance(fields.get(name), str)), "")
        self._cwd = os.path.join(event.cwd, folder.replace("\0", ""))
        paths = [fields[name] for name in _PATH_FIELDS if isinstance(fields.get(name), str)]
        if isinstance(listed := fields.get("files"), list):
            paths += [path for path in listed if isinstance(path, str)]
        is_edit = any(word in event.text("tool_name").lower() for word in _EDITING_TOOLS)
        self._edited = [*paths] if is_edit and fields.get("command") != "view" else []
        self._scripts: list[tuple[str, list[tuple[list[str], str]]]] = []
        # Each as its words.
        self.commands: list[list[str]] = []
        for name in () if paths else _COMMAND_FIELDS:
            paths += self._read_command(fields.get(name))
        self.files = self._absolute(paths)

    def _absolute(self, paths: list[str]) -> list[str]:
        usable = [os.path.abspath(os.path.join(self._cwd, path)) for path in paths if path and path.isprintable()]
        return list(dict.fromkeys(usable))[:_MOST_FILES]

    def edited_files(self) -> list[str]:
        """Those that the call changes, creates or deletes, as far as its words show."""
        paths = [*self._edited]
        for line, commands in self._scripts:
            from amem.base import shell

            paths += [os.path.join(cwd, name) for words, cwd in commands for name in shell.written(words, line)]
        return self._absolute(paths)

    def _read_command(self, given: object) -> list[str]:
        parts = [part for part in (given if isinstance(given, list) else [given]) if isinstance(part, str)]
        if not parts:
            return []
        from amem.base import shell

        if patch := next((part for part in parts if "*** Begin Patch" in part), ""):
            before = shell.commands(patch.partition("*** Begin Patch")[0], self._cwd)  # such as `cd sub && apply_patch`
            patched = [os.path.join(before[-1][1] if before else self._cwd, path) for path in _patched(patch)]
            self._edited += patched
            return patched
        found = shell.commands(parts if len(parts) > 1 else parts[0], self._cwd)
        self._scripts.append((" ".join(parts), found))
        self.commands += [words for words, _ in found]
        return [path for words, cwd in found for path in files_among(words, cwd)]
