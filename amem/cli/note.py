"""`amem note add|edit|move`"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any

import click

from amem.cli import terminal
from amem.cli.base import Group, allow_secret_option, command
from amem.cli.notelines import print_id
from amem.errors import AmemError, InputError
from amem.home import files, textfiles
from amem.memory import Memory
from amem.notes.model import KINDS, SCOPES, TIERS, Note

_MAX_INPUT_BYTES = 1 << 20

note = Group(
    "note",
    {
        "add": "note:add",
        "edit": "note:edit",
        "move": "note:move",
        "list": "recall:list_notes",
        "search": "recall:search",
        "show": "recall:show",
        "forget": "curate:forget",
    },
    help="Add, edit or move a note or a preference.",
)

_kind = click.option("--kind", type=click.Choice(KINDS), help="What it is. A new note is a finding by default.")
_title = click.option("--title", help="A short heading, which counts for more in search.")
_paths = click.option(
    "--path", "paths", multiple=True, type=click.Path(readable=False), help="A file or folder it is about. Repeatable."
)
_tags = click.option("--tag", "tags", multiple=True, help="Repeatable, or separated by commas.")


def _piped_text() -> str:
    data = sys.stdin.buffer.read(_MAX_INPUT_BYTES + 1) if sys.stdin else b""
    if len(data) > _MAX_INPUT_BYTES:
        from amem.notes.compose import too_large

        raise too_large()
    return textfiles.decode(data, "The input")


def _run_editor(path: str) -> None:
    try:
        click.edit(filename=path)
    except click.ClickException as error:
        raise InputError("editor_failed", f"{error.message}.", "Check $VISUAL or $EDITOR.") from error


def _through_editor(start: str, save: Callable[[str], Note]) -> Note:
    """What the person typed stays in its file until it is stored."""
    import tempfile

    descriptor, path = tempfile.mkstemp(prefix="amem-note-", suffix=".md")
    files.write_all(descriptor, start.encode())
    os.close(descriptor)
    try:
        _run_editor(path)
        text = textfiles.decode(files.read(path), path)
        stored = save(start if text.rstrip() == start.rstrip() else textfiles.unix_lines(text).rstrip())
    except AmemError as error:
        if files.read(path).strip() in (b"", start.strip().encode()):
            files.remove(path)
            raise
        raise InputError(error.code, error.message, f"{error.hint} What you typed is in {path}.") from error
    files.remove(path)
    return stored


def _warned(memory: Memory, stored: Note) -> Note:
    if stored.kind == "preference":
        try:
            if warning := memory.recall.fit_warning(stored):
                terminal.say(warning)
        except AmemError as error:  # the note is stored, so this must not look like a failure
            terminal.say(str(error))
    return stored


@command("add", print_id)
@click.argument("text", required=False)
@_kind
@_title
@click.option("--scope", type=click.Choice(SCOPES), help="By default project, and shared outside a repository.")
@click.option("--tier", type=click.Choice(TIERS), help="A short note stays on this machine, for 14 days.")
@_paths
@_tags
@click.option("--ref", help="A commit, ticket or URL.")
@click.option("--supersedes", metavar="ID", multiple=True, help="The note that this one replaces.")
@allow_secret_option
def add(memory: Memory, text: str | None, **fields: Any) -> Note:
    """Store a note and print its id.

    With - the text is read from stdin. With no text, a terminal opens $EDITOR.
    """
    if text is None and os.isatty(0):
        return _warned(memory, _through_editor("", lambda typed: memory.notes.add(typed, **fields)))
    return _warned(memory, memory.notes.add(_piped_text() if text in (None, "-") else str(text), **fields))


@command("edit", print_id)
@click.argument("id")
@click.argument("text", required=False)
@_kind
@_title
@_paths
@_tags
@allow_secret_option
def edit(memory: Memory, id: str, text: str | None, allow_secret: bool, **given: Any) -> Note:
    """Supersede a note, keeping what you do not change.

    --path and --tag replace the old ones, and an empty value removes them. With nothing to change, a
    terminal opens $EDITOR.
    """
    changes = {field: value for field, value in given.items() if value not in (None, ())}

    def save(new_text: str | None) -> Note:
        return _warned(memory, memory.notes.edit(id, new_text, allow_secret=allow_secret, **changes))

    if text is not None or changes:
        return save(_piped_text() if text == "-" else text)
    if not os.isatty(0):
        raise click.UsageError("Give the new text, - to read it from stdin, or a field to change.")
    return _through_editor(memory.notes.get(id).text, save)


@command("move", print_id)
@click.argument("id")
@click.option("--scope", type=click.Choice(SCOPES), help="project means the one you are in.")
@click.option("--project", help="A checkout's folder, a remote URL or a project key.")
@allow_secret_option
def move(memory: Memory, id: str, scope: str | None, project: str | None, allow_secret: bool) -> Note:
    """Move a note to another scope or project."""
    return _warned(memory, memory.notes.move(id, scope=scope, project=project, allow_secret=allow_secret))
