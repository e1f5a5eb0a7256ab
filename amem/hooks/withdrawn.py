"""Which lines of a resumed session's earlier brief have since been forgotten, replaced or taken out of their file."""

from collections.abc import Sequence

from amem.base.home import Home
from amem.errors import BacklogError, NotFoundError
from amem.hooks.cold import with_memory
from amem.knowledge.notes.vocabulary import SERVED
from amem.memory import Memory


def _holds(memory: Memory, short_id: str) -> bool:
    try:
        note = memory.notes.get(short_id)
    except NotFoundError as error:  # a purged note, or a handoff
        return error.code == "ambiguous_id"
    return note.id.startswith(short_id) and note.status in SERVED and not memory.recall.has_left_its_file(note.id)


def among(home: Home, cwd: str, short_ids: Sequence[str]) -> list[str]:
    """A line that has left the brief may only have lost its place, so the index decides."""
    try:
        return with_memory(home, cwd, lambda memory: [short for short in short_ids if not _holds(memory, short)])
    except BacklogError:
        return []  # the next resume asks again
