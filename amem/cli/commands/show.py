"""`amem show`"""

import click

from amem.attention.routing.reports import Why
from amem.attention.routing.vocabulary import is_event_id
from amem.base.privacy.display import SHORT_ID, one_line, printable
from amem.base.times import local_clock
from amem.cli import terminal
from amem.cli.base import command
from amem.cli.commands.attention import print_why
from amem.cli.commands.decide import print_question
from amem.cli.notelines import print_disputes, print_notes, print_related, shown_project, shown_space
from amem.cli.tasklines import print_task
from amem.knowledge.history.model import Turn
from amem.knowledge.notes.explain import NoteWithChain
from amem.memory import Memory
from amem.work.decisions.model import Checkpoint
from amem.work.tasks.model import Task


def _print_note(note: NoteWithChain) -> None:
    terminal.fields([
        ("id", note.id), ("kind", note.kind), ("status", note.status), ("scope", note.scope),
        ("project", shown_project(note.project)), ("space", shown_space(note)), ("tier", note.tier),
        ("at", local_clock(note.at)), ("by", one_line(note.by)),
        ("paths", "\n".join(map(one_line, note.paths))), ("tags", one_line(", ".join(note.tags))),
        ("ref", one_line(note.ref or "")), ("title", one_line(note.title or "")),
        ("topic", one_line(note.topic or "")), ("route", one_line(note.route or "")),
        ("profile", one_line(note.profile or "")),
    ])  # fmt: skip
    terminal.out(f"\n{printable(note.text).rstrip()}")
    print_disputes(note)
    if note.stale:
        terminal.say(f"\nIt is stale. `amem explain {note.id[:SHORT_ID]}` says what changed.")
    if len(note.chain) > 1:
        terminal.out(terminal.styled("\nVersions, oldest first", bold=True))
        print_notes(note.chain)
    if note.status == "disputed":
        terminal.say("\nIt is disputed. Keep one side with `amem resolve ID`, or none with `amem forget ID --chain`.")


def _print_shown(shown: NoteWithChain | Turn | Checkpoint | Why | Task) -> None:
    if isinstance(shown, Task):
        print_task(shown)
        return
    if isinstance(shown, Why):
        print_why(shown)
        return
    if isinstance(shown, Checkpoint):
        print_question(shown)
        return
    if isinstance(shown, NoteWithChain):
        _print_note(shown)
        return
    terminal.fields([
        ("id", shown.id), ("kind", shown.kind), ("session", one_line(shown.session)),
        ("project", shown_project(shown.project)),
        ("at", local_clock(shown.at)), ("by", one_line(shown.by)),
    ])  # fmt: skip
    terminal.out(f"\n{printable(shown.text)}")


@command("show", _print_shown)
@click.argument("id")
def show(memory: Memory, id: str) -> NoteWithChain | Turn | Checkpoint | Why | Task:
    """Show a note with its versions, or whatever else has this id.

    Any unique prefix of an id will do. A superseded id leads to the version that replaced it.
    """
    if is_event_id(id):
        return memory.routing.why(id)
    if id.upper().startswith("T-"):
        return memory.tasks.get(id)
    note = memory.look_up(id)
    if isinstance(note, NoteWithChain) and not note.id.startswith(id.lower()):
        terminal.say(f"{id} leads to this version.")
    if isinstance(note, Checkpoint) and "conflict" in note.holds:
        print_related([each for each in memory.decisions.related(note.id) if each.conflicts])
    return note
