"""Helpers for commands that write a note's text: the editor, and the warning for a preference that does not fit."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from amem.base import files
from amem.base.environment import KEY_VARIABLE
from amem.base.text import decode, unix_lines
from amem.cli import terminal
from amem.errors import AmemError, InputError
from amem.knowledge.notes.model import Note

if TYPE_CHECKING:
    from amem.memory import Memory

R = TypeVar("R")


def _run_editor(path: str) -> None:
    import click

    try:
        click.edit(filename=path, env={KEY_VARIABLE: ""})
    except click.ClickException as error:
        raise InputError("editor_failed", f"{error.message}.", "Check $VISUAL or $EDITOR.") from error


def edit_and_save(start: str, save: Callable[[str], R]) -> R:
    """Open `start` in the user's editor and pass the result to `save`. If that fails, the text is kept in a file."""
    import tempfile

    descriptor, path = tempfile.mkstemp(prefix="amem-note-", suffix=".md")
    files.write_all(descriptor, start.encode())
    os.close(descriptor)
    try:
        _run_editor(path)
        text = decode(files.read(path), path)
        stored = save(start if text.rstrip() == start.rstrip() else unix_lines(text).rstrip())
    except AmemError as error:
        if files.read(path).strip() in (b"", start.strip().encode()):
            files.remove(path)
            raise
        raise InputError(error.code, error.message, f"{error.hint} What you typed is in {path}.") from error
    files.remove(path)
    return stored


def warn_if_over_budget(memory: "Memory", stored: Note) -> Note:
    if stored.kind == "preference":
        try:
            if warning := memory.recall.fit_warning(stored):
                terminal.say(warning)
        except AmemError as error:  # the note is stored, so this must not look like a failure
            terminal.say(str(error))
    return stored
