"""Commands that write notes: `amem note add|edit|move`."""

from __future__ import annotations

import os
from typing import Any

import click

from amem.cli.base import ANY_PATH, AdvancedOption, Group, allow_secret_option, command
from amem.cli.editing import edit_and_save, warn_if_over_budget
from amem.cli.note_add import AddedNote, add_note, piped_text, print_added
from amem.cli.notelines import print_id
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.vocabulary import KINDS, ROUTES, SCOPES, TIERS
from amem.memory import Memory

note = Group(
    "note",
    {
        "add": "note:add",
        "edit": "note:edit",
        "move": "note:move",
        "list": "recall:list_notes",
        "search": "recall:search",
        "show": "show:show",
        "forget": "curate:forget",
    },
    help="Add, edit or move a note or a preference.",
)

_kind = click.option("--kind", type=click.Choice(KINDS), help="What it is. A new note is a finding by default.")
_title = click.option("--title", help="A short heading, which counts for more in search.")
_paths = click.option("--path", "paths", multiple=True, type=ANY_PATH, help="A file, FILE:10-40 or folder. Repeatable.")
_tags = click.option("--tag", "tags", multiple=True, help="Repeatable, or separated by commas.")
_space = click.option("--space", metavar="NAME", help="The space of a shared note, if you have several.")
_topic = click.option(
    "--topic", cls=AdvancedOption, metavar="GLOB", help="With --route, makes a preference a routing rule."
)
_route = click.option(
    "--route", cls=AdvancedOption, type=click.Choice(ROUTES, case_sensitive=False), help="Where the topic's events go."
)
_profile = click.option(
    "--profile", cls=AdvancedOption, metavar="NAME", help="Apply a preference only in this focus profile."
)


@command("add", print_added)
@click.argument("text", required=False)
@_kind
@_title
@click.option("--scope", type=click.Choice(SCOPES), help="By default project, and shared outside a repository.")
@_space
@click.option("--tier", type=click.Choice(TIERS), help="A short note stays on this machine, for 14 days.")
@_paths
@_tags
@click.option("--ref", help="A commit, ticket or URL.")
@click.option("--supersedes", metavar="ID", multiple=True, help="The note that this one replaces.")
@click.option("--because", cls=AdvancedOption, metavar="ID", help="The decided question (K-…) that it follows from.")
@_topic
@_route
@_profile
@allow_secret_option
def add(memory: Memory, text: str | None, **fields: Any) -> AddedNote:
    """Store a note and print its id.

    Related notes and answers are named on stderr, and those that seem to conflict with it are marked.

    With - the text is read from stdin. With no text, a terminal opens $EDITOR.
    """
    return add_note(memory, text, fields)


@command("edit", print_id)
@click.argument("id")
@click.argument("text", required=False)
@_kind
@_title
@_paths
@_tags
@click.option("--supersedes", metavar="ID", multiple=True, help="Another note that this one replaces.")
@_topic
@_route
@_profile
@allow_secret_option
def edit(memory: Memory, id: str, text: str | None, allow_secret: bool, **given: Any) -> Note:
    """Change a note, as a new version that keeps the rest.

    --path and --tag replace the old ones, and an empty value removes them. A file that stays keeps its lines. With
    nothing to change, a terminal opens $EDITOR.
    """
    changes = {field: value for field, value in given.items() if value not in (None, ())}

    def save(id: str, new_text: str | None, **more: Any) -> Note:
        return warn_if_over_budget(memory, memory.notes.edit(id, new_text, allow_secret=allow_secret, **more))

    if text is not None or changes:
        return save(id, piped_text() if text == "-" else text, **changes)
    if not os.isatty(0):
        raise click.UsageError("Give the new text, - to read it from stdin, or a field to change.")
    opened = memory.notes.get(id)
    return edit_and_save(opened.text, lambda typed: save(opened.id, typed, if_current=True))


@command("move", print_id)
@click.argument("id")
@click.option("--scope", type=click.Choice(SCOPES), help="project means the one you are in.")
@click.option("--project", help="A checkout's folder, a remote URL or a project key.")
@_space
@allow_secret_option
def move(memory: Memory, id: str, **place: Any) -> Note:
    """Move a note to another scope or project."""
    return warn_if_over_budget(memory, memory.notes.move(id, **place))
