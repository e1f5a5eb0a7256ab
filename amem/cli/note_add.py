"""`amem note add`. Its usual forms run without click, which would add a sixth to their time."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from amem.base.text import decode
from amem.cli import running, terminal
from amem.cli.editing import edit_and_save, warn_if_over_budget
from amem.cli.notelines import print_id, print_related
from amem.errors import AmemError
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.vocabulary import KINDS, SCOPES, TIERS

if TYPE_CHECKING:
    from amem.memory import Memory
    from amem.work.decisions.related import Related

_MAX_INPUT_BYTES = 1 << 20
# The options that `parse` knows: those given once, with their choices if they have any, and the repeatable ones.
_SINGLE: dict[str, tuple[str, ...]] = {"--kind": KINDS, "--scope": SCOPES, "--tier": TIERS, "--title": (), "--ref": ()}
_REPEATABLE = {"--path": "paths", "--tag": "tags", "--supersedes": "supersedes"}


def piped_text() -> str:
    data = sys.stdin.buffer.read(_MAX_INPUT_BYTES + 1) if sys.stdin else b""
    if len(data) > _MAX_INPUT_BYTES:
        from amem.knowledge.notes.write import too_large

        raise too_large()
    return decode(data, "The input")


@dataclass(init=False, eq=False, repr=False)  # every `note add` would pay for generating them, or a docstring
class AddedNote(Note):
    """A note that was stored, and the few notes and answers that bear on it."""

    related: list[Related]

    def __init__(self, note: Note, related: list[Related]) -> None:
        vars(self).update(vars(note), related=related)


def print_added(added: AddedNote) -> None:
    print_id(added)
    print_related(added.related, added.id)


def add_note(memory: Memory, text: str | None, fields: dict[str, Any]) -> AddedNote:
    if text is None and os.isatty(0):
        stored = edit_and_save("", lambda typed: memory.notes.add(typed, **fields))
    else:
        stored = memory.for_one_command().notes.add(piped_text() if text in (None, "-") else str(text), **fields)
    warn_if_over_budget(memory, stored)
    related = []
    with suppress(AmemError):  # the note is stored, so this must not look like a failure
        related = memory.recall.related(stored)
    return AddedNote(stored, related)


def parse(arguments: list[str]) -> dict[str, Any] | None:
    """The text and fields that click would read from what follows `note add`. None for any form that is left to it."""
    fields: dict[str, Any] = {}
    rest = iter(arguments)
    for argument in rest:
        if argument in _SINGLE or argument in _REPEATABLE:
            value, choices = next(rest, "-"), _SINGLE.get(argument)
            if value.startswith("-") or (choices and value not in choices):
                return None
            if name := _REPEATABLE.get(argument):
                fields[name] = (*fields.get(name, ()), value)
            else:
                fields[argument[2:]] = value
        elif argument != "--json":
            if "text" in fields or (argument.startswith("-") and argument != "-"):
                return None
            fields["text"] = argument
    return fields if "text" in fields else None


def run(arguments: list[str], fields: dict[str, Any]) -> None:
    def work(as_json: bool) -> int:
        try:
            with terminal.deferring_messages(as_json), running.open_memory() as memory:
                added = add_note(memory, fields.pop("text"), fields)
                (terminal.print_json if as_json else print_added)(added)
        except BrokenPipeError:
            os._exit(1)  # in silence, as click does when the reader has gone
        return 0

    running.run(arguments, work)
