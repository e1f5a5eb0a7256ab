"""`amem explain|stale|confirm|dispute`"""

import click

from amem.base.privacy.display import one_line, printable
from amem.base.times import local_clock
from amem.cli import terminal
from amem.cli.base import allow_secret_option, command
from amem.cli.notelines import print_disputes, print_notes
from amem.knowledge.notes.explain import AnchorState, Explanation, StaleNote
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.vocabulary import SHORT_ID
from amem.memory import Memory

_STATES = {
    "unhashed": "has no hash, and is never stale",
    "unchecked": "can be checked only in a checkout of its project",
    "unreadable": "cannot be read",
}


def _anchor_line(anchor: AnchorState) -> str:
    state = f"moved to {anchor.now}" if anchor.state == "moved" else _STATES.get(anchor.state, anchor.state)
    return one_line(f"{anchor.anchor}: {state}")


def _print_explanation(note: Explanation) -> None:
    evidence = note.evidence
    about = [
        ("id", note.id), ("kind", note.kind), ("status", note.status), ("stale", note.reason),
        ("project", note.project), ("written", local_clock(evidence.written)),
        ("by", evidence.agent + ", accepted in review" * evidence.reviewed), ("writer", evidence.writer),
        ("source", evidence.source), ("ref", note.ref), ("because", note.because),
        ("confirmed", evidence.confirmed and f"{local_clock(evidence.confirmed)} by {evidence.confirmed_by}"),
        ("branch", evidence.branch), ("commit", evidence.commit), ("title", note.title),
    ]  # fmt: skip
    anchors = "\n".join(map(_anchor_line, evidence.anchors))
    terminal.fields([*((label, one_line(value or "")) for label, value in about), ("anchors", anchors)])
    terminal.out(f"\n{printable(note.text).rstrip()}")
    print_disputes(note.disputes)
    terminal.out(terminal.styled("\nVersions, oldest first", bold=True))
    print_notes(note.chain)


@command("explain", _print_explanation)
@click.argument("id")
def explain(memory: Memory, id: str) -> Explanation:
    """Show a note's evidence, its versions and its state now."""
    return memory.notes.explain(id)


def _print_stale(notes: list[StaleNote]) -> None:
    print_notes(notes, lambda note: terminal.out(terminal.styled(f"  {one_line(note.reason)}", dim=True)))
    if notes:
        terminal.say("For each: `amem confirm ID` if it still holds, or else `amem note edit ID` or `amem forget ID`.")
    else:
        terminal.say("No note is stale here.")


@command("stale", _print_stale)
def stale(memory: Memory) -> list[StaleNote]:
    """List notes whose files have changed or gone in this checkout."""
    return memory.notes.stale()


def _print_one(note: Note) -> None:
    print_notes([note])


@command("confirm", _print_one)
@click.argument("id")
@click.option(
    "--path",
    "paths",
    multiple=True,
    type=click.Path(readable=False),
    help="Anchor it to this in place of its old paths. Repeatable; an empty value removes them.",
)
def confirm(memory: Memory, id: str, paths: tuple[str, ...]) -> Note:
    """Say that a note still holds: re-anchor it and reset its age."""
    return memory.notes.confirm(id, paths=paths or None)


@command("dispute", _print_one)
@click.argument("id")
@click.argument("reason", nargs=-1, required=True)
@allow_secret_option
def dispute(memory: Memory, id: str, reason: tuple[str, ...], allow_secret: bool) -> Note:
    """Mark a note that evidence contradicts, until it is resolved."""
    note = memory.notes.dispute(id, " ".join(reason), allow_secret=allow_secret)
    terminal.say(f"To keep it after all: amem resolve {note.id[:SHORT_ID]}")
    return note
