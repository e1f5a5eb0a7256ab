"""Commands that keep notes accurate.

`amem explain|stale|confirm|dispute|forget|restore|resolve|promote|decay|consolidate`
"""

from typing import Any

import click

from amem.base.privacy.display import SHORT_ID, count, one_line, printable
from amem.base.times import local_clock
from amem.cli import terminal
from amem.cli.base import ANY_PATH, allow_secret_option, command
from amem.cli.filters import filter_options, is_confirmed, is_filtered, preview_options, say_way_back
from amem.cli.notelines import print_disputes, print_id, print_notes, shown_project, shown_space
from amem.knowledge.notes.explain import AnchorState, Explanation, LearnedFrom, StaleNote
from amem.knowledge.notes.model import Note
from amem.memory import Memory
from amem.recall.consolidation import Duplicates


def _print_groups(groups: list[Duplicates]) -> None:
    for number, group in enumerate(groups):
        if number:
            terminal.out("")
        print_notes([group.keep, *group.folded])


@command("consolidate", _print_groups)
@click.option("--apply", is_flag=True, help="Fold them. Without this, only list them.")
@click.option("--all-projects", is_flag=True, help="Include the notes of every project.")
def consolidate(memory: Memory, apply: bool, all_projects: bool) -> list[Duplicates]:
    """Fold duplicate notes into the newest of them. Preferences are never folded.

    The newest note takes over the others' paths and tags. Notes that differ by a negation, a number or a name are left
    alone.
    """
    groups = memory.recall.consolidate(apply=apply, all_projects=all_projects)
    folded = f"{count(sum(len(group.folded) for group in groups), 'note')} into the first of each group"
    if not groups:
        terminal.say("There is nothing to fold.")
    elif apply:
        terminal.say(f"Folded {folded}. `amem forget ID` on that one brings its group back.")
    else:
        terminal.say(f"--apply would fold {folded}:")
    return groups


def _print_one(note: Note) -> None:
    print_notes([note])


def _print_each(notes: Note | list[Note]) -> None:
    print_notes(notes if isinstance(notes, list) else [notes])


_ids_argument = click.argument("id", nargs=-1, required=True)


@command("forget", print_notes)
@click.argument("id", nargs=-1)
@click.option("--chain", is_flag=True, help="Forget every version, so that no earlier one comes back.")
@filter_options(limit=0)
@preview_options
def forget(memory: Memory, id: tuple[str, ...], chain: bool, dry_run: bool, yes: bool, **filters: Any) -> list[Note]:
    """Take notes out of briefs and search. They can be restored.

    Give ids, or the filters of `amem list`. With filters, it shows what matches and asks first.
    """
    if bool(id) == is_filtered(filters):
        raise click.UsageError("Give either ids, or filters such as --tag or --since.")
    if dry_run or not id:
        notes: list[Note] = [memory.notes.get(each) for each in id] if id else memory.notes.forget_matching(**filters)
        if not is_confirmed("forget", "note", notes, dry_run=dry_run, yes=yes):
            return notes
    forgotten = memory.notes.forget(id or [note.id for note in notes], chain=chain)
    say_way_back("restore", forgotten[-1:] if len(id) == 1 else forgotten)
    return forgotten


@command("restore", _print_each)
@_ids_argument
def restore(memory: Memory, id: tuple[str, ...]) -> Note | list[Note]:
    """Bring back forgotten or archived notes.

    With several ids, --json prints a list.
    """
    notes = memory.notes.restore_all(id)
    return notes if len(id) > 1 else notes[0]


@command("resolve", _print_one)
@click.argument("id")
def resolve(memory: Memory, id: str) -> Note:
    """Settle a dispute by keeping this version of the note."""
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
@click.option("--all-projects", is_flag=True, help="Include the notes of every project.")
def decay(memory: Memory, ids: tuple[str, ...], apply: bool, all_projects: bool) -> list[Note]:
    """Archive notes untouched for 90 days. Preferences are never archived.

    An archived note is left out of briefs and lists, and comes last in search.
    """
    notes = memory.notes.decay(ids, apply=apply, all_projects=all_projects)
    if not notes:
        terminal.say("There is nothing to archive.")
    elif apply:
        terminal.say(f"Archived {count(len(notes), 'note')}. `amem restore ID` brings one back.")
    else:
        terminal.say(f"--apply would archive {count(len(notes), 'note')}:")
    return notes


_STATES = {
    "unhashed": "has no hash, and is never stale",
    "unchecked": "can be checked only in a checkout of its project",
    "unreadable": "cannot be read",
}


def _anchor_line(anchor: AnchorState) -> str:
    state = f"moved to {anchor.now}" if anchor.state == "moved" else _STATES.get(anchor.state, anchor.state)
    if anchor.state == "changed":
        state += f" and moved to {anchor.now}" * bool(anchor.now) + ", but not in what the note names" * (
            not anchor.stale
        )
    return one_line(f"{anchor.anchor}: {state}")


def _print_diff(anchor: AnchorState) -> None:
    terminal.out(terminal.styled(f"\nChanges to {one_line(anchor.anchor)}", bold=True))
    if anchor.diff is None:
        terminal.out("They cannot be shown: git does not have the old content, or it is too long or not text.")
    for line in anchor.diff or ():
        terminal.out(terminal.styled(printable(line), {"-": "red", "+": "green"}.get(line[0], "cyan")))
    if anchor.diff_omitted:
        terminal.out(terminal.styled(f"and {count(anchor.diff_omitted, 'more changed line')}", dim=True))


def _learned_fields(source: LearnedFrom | None) -> list[tuple[str, str | None]]:
    if not source:
        return []
    quote = source.quote and f"{source.quote}  ({local_clock(source.at)})"
    return [("command" if source.how == "failure" else "words", quote), ("learned", local_clock(source.stored))]


def _print_explanation(note: Explanation) -> None:
    evidence = note.evidence
    about = [
        ("id", note.id), ("kind", note.kind), ("status", note.status), ("stale", note.reason),
        ("project", shown_project(note.project)), ("space", shown_space(note)),
        ("written", local_clock(evidence.written)),
        ("by", evidence.agent + ", accepted in review" * evidence.reviewed), ("writer", evidence.writer),
        ("source", evidence.source), *_learned_fields(evidence.learned), ("ref", note.ref), ("because", note.because),
        ("confirmed", evidence.confirmed and f"{local_clock(evidence.confirmed)} by {evidence.confirmed_by}"),
        ("branch", evidence.branch), ("commit", evidence.commit), ("title", note.title),
    ]  # fmt: skip
    anchors = "\n".join(map(_anchor_line, evidence.anchors))
    terminal.fields([*((label, one_line(value or "")) for label, value in about), ("anchors", anchors)])
    terminal.out(f"\n{printable(note.text).rstrip()}")
    print_disputes(note)
    for anchor in evidence.anchors:
        if anchor.state == "changed":
            _print_diff(anchor)
    terminal.out(terminal.styled("\nVersions, oldest first", bold=True))
    print_notes(note.chain)


@command("explain", _print_explanation)
@click.argument("id")
def explain(memory: Memory, id: str) -> Explanation:
    """Show a note's evidence, its versions, and the lines that have changed since."""
    return memory.notes.explain(id)


def _print_stale(notes: list[StaleNote]) -> None:
    print_notes(notes, lambda note: terminal.out(terminal.styled(f"  {one_line(note.reason)}", dim=True)))
    if any(note.stale for note in notes):
        terminal.say(
            "`amem explain ID` shows the changed lines. "
            "Then `amem confirm ID...` those that still hold, and `amem note edit ID` or `amem forget ID...` the rest."
        )
    else:
        terminal.say("No note is stale here.")


@command("stale", _print_stale)
@click.option("--all", "all_changes", is_flag=True, help="Also list notes whose files have changed in other ways.")
def stale(memory: Memory, all_changes: bool) -> list[StaleNote]:
    """List notes that speak of something that has changed or gone in this checkout."""
    return memory.notes.stale(all_changes=all_changes)


@command("confirm", _print_each)
@_ids_argument
@click.option(
    "--path",
    "paths",
    multiple=True,
    type=ANY_PATH,
    help="Anchor it to this in place of its old paths. Repeatable; an empty value removes them.",
)
def confirm(memory: Memory, id: tuple[str, ...], paths: tuple[str, ...]) -> Note | list[Note]:
    """Say that notes still hold: re-anchor them and reset their age.

    With several ids, --json prints a list.
    """
    notes = memory.notes.confirm_all(id, paths=paths or None)
    return notes if len(id) > 1 else notes[0]


@command("dispute", _print_one)
@click.argument("id")
@click.argument("reason", nargs=-1, required=True)
@allow_secret_option
def dispute(memory: Memory, id: str, reason: tuple[str, ...], allow_secret: bool) -> Note:
    """Mark a note that evidence contradicts, until it is resolved."""
    note = memory.notes.dispute(id, " ".join(reason), allow_secret=allow_secret)
    terminal.say(f"To keep it after all: amem resolve {note.id[:SHORT_ID]}")
    return note
