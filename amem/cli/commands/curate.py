"""`amem forget|restore|resolve|promote|decay`"""

import click

from amem.base.privacy.display import count
from amem.cli import terminal
from amem.cli.base import allow_secret_option, command
from amem.cli.notelines import print_id, print_notes
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.vocabulary import SHORT_ID
from amem.memory import Memory


def _print_one(note: Note) -> None:
    print_notes([note])


@command("forget", print_notes)
@click.argument("id")
@click.option("--chain", is_flag=True, help="Forget every version, so that no earlier one comes back.")
def forget(memory: Memory, id: str, chain: bool) -> list[Note]:
    """Take a note out of briefs and search. It can be restored."""
    forgotten = memory.notes.forget(id, chain=chain)
    if forgotten:
        terminal.say(f"To undo: amem restore {forgotten[-1].id[:SHORT_ID]}")
    return forgotten


@command("restore", _print_one)
@click.argument("id")
def restore(memory: Memory, id: str) -> Note:
    """Bring back a forgotten or archived note."""
    return memory.notes.restore(id)


@command("resolve", _print_one)
@click.argument("id")
def resolve(memory: Memory, id: str) -> Note:
    """Settle a dispute by keeping this side."""
    return memory.notes.resolve(id)


@command("promote", print_id)
@click.argument("id")
@allow_secret_option
def promote(memory: Memory, id: str, allow_secret: bool) -> Note:
    """Make a short-tier note long-term, and print its new id."""
    return memory.notes.promote(id, allow_secret=allow_secret)


@command("decay", print_notes)
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--apply", is_flag=True, help="Archive them. Without this, only list them.")
@click.option("--all-projects", is_flag=True, help="Not only this project and the shared notes.")
def decay(memory: Memory, ids: tuple[str, ...], apply: bool, all_projects: bool) -> list[Note]:
    """Archive notes untouched for 90 days. Never a preference.

    An archived note is out of briefs and lists, and last in search.
    """
    notes = memory.notes.decay(ids, apply=apply, all_projects=all_projects)
    if not notes:
        terminal.say("There is nothing to archive.")
    elif apply:
        terminal.say(f"Archived {count(len(notes), 'note')}. `amem restore ID` brings one back.")
    else:
        terminal.say(f"--apply would archive {count(len(notes), 'note')}:")
    return notes
