"""Printing notes, one to a line, for a terminal or a pipe."""

import os
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from amem.base import times
from amem.base.home import PERSONAL, Home
from amem.base.privacy.display import SHORT_ID, clip, one_line, titled
from amem.cli import terminal
from amem.cli.terminal import styled
from amem.knowledge.notes.model import Note
from amem.knowledge.projects import checkouts

if TYPE_CHECKING:
    from amem.knowledge.notes.explain import NoteWithChain, Side
    from amem.knowledge.search.hits import Hit
    from amem.work.decisions.related import Related

_PIPED_BYTES = 1000
_NARROW = 60
_KIND_COLORS = {"preference": "magenta", "decision": "green", "contract": "blue", "fail": "red"}


def space_names() -> list[str]:
    return [space.name for space in Home.locate(os.environ).spaces()]


def shown_project(key: str | None) -> str:
    return one_line(checkouts.shown_name(Home.locate(os.environ), key)) if key else ""


def shown_space(note: Note) -> str:
    """Empty in a home with only `personal`, whose user need not know of spaces."""
    return note.space if len(space_names()) > 1 else ""


def _flags(note: Note, project: str) -> list[str]:
    flags = [note.status] * (note.status != "active") + ["stale"] * note.stale + ["short"] * (note.tier == "short")
    flags += [one_line(f"{note.topic} -> {note.route}")] * bool(note.route)
    flags += [one_line(f"profile {note.profile}")] * bool(note.profile)
    shared = "shared" if note.space == PERSONAL else f"shared, in {note.space}"
    return [*flags, *([shared] if note.scope == "shared" else [project] * bool(project))]


def side_line(side: "Side") -> str:
    if side.forgotten_on:
        return one_line(f"{side.id[:SHORT_ID]} was forgotten on {side.forgotten_on}.")
    return one_line(f"{side.id[:SHORT_ID]} was written on {side.machine}.")


def print_disputes(note: "NoteWithChain") -> None:
    if len(note.sides) > 1 or any(side.forgotten_on for side in note.sides):
        terminal.out("\nThe sides of its dispute:\n" + "\n".join(f"  {side_line(side)}" for side in note.sides))
        terminal.out("`amem resolve ID` keeps one, and `amem forget ID --chain` forgets the note.")
    for dispute in note.disputes:
        terminal.out("\n" + one_line(f"Disputed by {dispute.by} on {times.local_date(dispute.at)}: {dispute.reason}"))


def print_id(note: Note) -> None:
    terminal.out(note.id)
    # Say where it went: the default scope depends on the folder, and a preference in the wrong scope goes unnoticed.
    place = "all your projects" if note.scope == "shared" else shown_project(note.project)
    place += f", in the space {space}" if (space := shown_space(note)) else ""
    wider = note.kind == "preference" and note.scope != "shared"
    step = f" For all projects: amem note move {note.id[:SHORT_ID]} --scope shared" * wider
    terminal.remark(f"Stored as a {note.kind}{' note' * (note.kind == 'fail')} for {place}.{step}")


def print_related(related: Sequence["Related"], note_id: str | None = None) -> None:
    """On stderr, each with the command that replaces it. `note_id` is the note that would take its place."""
    if not related:
        return
    from amem.work.decisions.related_lines import describe, way_to_replace

    for each in related:
        terminal.say(describe(each))
        if each.conflicts or note_id:
            terminal.say(f"  {way_to_replace(each, note_id)}")


def _highlighted(hit: "Hit") -> str:
    line = hit.snippet
    for start, end in reversed(hit.highlights):
        line = line[:start] + styled(line[start:end], "cyan", bold=True) + line[end:]
    return line


def _text(note: Note, columns: int | None) -> str:
    whole = one_line(titled(note.title, note.text))
    hit: Any = note if hasattr(note, "snippet") else None
    if columns is None:
        # A pipe is usually read by an agent. Printing a short note whole saves it a call of `amem show`.
        return hit.snippet if hit and len(whole.encode()) > _PIPED_BYTES else clip(whole, _PIPED_BYTES)
    return _highlighted(hit) if hit else terminal.fit(whole, columns)


def print_notes(notes: Sequence[Note], after_each: Callable[[Any], None] = lambda _: None) -> None:
    columns = terminal.width()
    keys = {note.project for note in notes} - {None}
    projects = {key: shown_project(key) for key in keys} if len(keys) > 1 else {}
    for note in notes:
        age = times.age(times.seconds_of(note.at), time.time())
        parts = [
            (note.id[:SHORT_ID], "yellow"),
            (note.kind.ljust(10), _KIND_COLORS.get(note.kind)),
            (age.ljust(8), None),
        ]
        parts = parts[:1] if columns and columns < _NARROW else parts
        flags = "".join(f"[{flag}] " for flag in _flags(note, projects.get(note.project, "")))
        used = sum(len(part) + 2 for part, _ in parts)
        text = flags + _text(note, columns and max(columns - used - len(flags), 1))
        terminal.out("".join(f"{styled(part, color)}  " for part, color in parts) + text)
        after_each(note)
