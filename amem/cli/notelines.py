"""Notes as lines in a terminal or a pipe."""

import time
from collections.abc import Sequence

from amem.cli import terminal
from amem.cli.terminal import styled
from amem.home import times
from amem.notes.model import SHORT_ID
from amem.notes.note import Note
from amem.privacy.display import clip, one_line

_PIPED_BYTES = 1000
_NARROW = 60
_KIND_COLORS = {"preference": "magenta", "decision": "green", "contract": "blue", "fail": "red"}


def _flags(note: Note, *, with_project: bool) -> list[str]:
    flags = [note.status] * (note.status != "active") + ["short"] * (note.tier == "short")
    return [*flags, *(["shared"] if note.scope == "shared" else [one_line(note.project or "")] * with_project)]


def print_id(note: Note) -> None:
    terminal.out(note.id)


def print_notes(notes: Sequence[Note]) -> None:
    columns = terminal.width()
    with_project = len({note.project for note in notes} - {None}) > 1
    for note in notes:
        age = times.age(time.time() - times.seconds_of(note.at))
        parts = [
            (note.id[:SHORT_ID], "yellow"),
            (note.kind.ljust(10), _KIND_COLORS.get(note.kind)),
            (age.ljust(8), None),
        ]
        parts = parts[:1] if columns and columns < _NARROW else parts
        flags = "".join(f"[{flag}] " for flag in _flags(note, with_project=with_project))
        text = flags + one_line(f"{note.title}: {note.text}" if note.title else note.text)
        used = sum(len(part) + 2 for part, _ in parts)
        text = terminal.fit(text, columns - used) if columns else clip(text, _PIPED_BYTES)
        terminal.out("".join(f"{styled(part, color)}  " for part, color in parts) + text)
