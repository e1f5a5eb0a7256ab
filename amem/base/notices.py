"""Messages that wait for the user's next session start. Each is a file, so that the hook needs no lock or index."""

from __future__ import annotations

import os

from amem.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from amem.base.home import Home, Space

_FOLDER = "notices"


def waiting(space: Space, name: str) -> dict[str, str]:
    return files.read_cache(space.path(_FOLDER, f"{name}.json"))


def leave(space: Space, name: str, message: str, **details: str) -> None:
    """Replaces a waiting notice of that name. It lies in the space that it is about, and is removed with it."""
    files.make_folder(space.path(_FOLDER))
    files.write_json(space.path(_FOLDER, f"{name}.json"), {**details, "message": message}, durable=True)


def take(home: Home) -> list[str]:
    """The waiting messages, which no later call returns."""
    messages = []
    for space in home.spaces():
        for name in sorted(files.names_in(space.path(_FOLDER))):
            path = space.path(_FOLDER, name)
            if not name.endswith(".json"):  # still being written
                continue
            if isinstance(message := files.read_cache(path).get("message"), str):
                messages.append(message)
            try:
                os.remove(path)
            except OSError:
                continue  # better told twice than never
    return messages
