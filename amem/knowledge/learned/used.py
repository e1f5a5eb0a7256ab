"""Recording that a learned note was repeated or opened, which keeps it from archiving itself.

Hooks and reads call this, so it takes no lock and imports little. The next pass of learning writes the row.
"""

from __future__ import annotations

from amem.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from amem.base.home import Home

_FOLDER = "used"


def record(home: Home, note_id: str) -> None:
    """The id may be short, as a brief prints it. Repeating this, or naming a note that was not learned, is harmless."""
    try:
        files.make_folder(home.path(_FOLDER))
        files.touch(home.path(_FOLDER, note_id))
    except OSError:
        pass  # a read-only home archives nothing either


def recorded(home: Home) -> list[str]:
    return files.names_in(home.path(_FOLDER))


def clear(home: Home, note_ids: Iterable[str]) -> None:
    for note_id in note_ids:
        files.remove(home.path(_FOLDER, note_id))
