"""Transcripts that wait for the detached capture job. The session-end hook imports this, so it stays light."""

import os
from collections.abc import Iterator

from amem.base import files
from amem.base.home import Home

_FOLDER = "to-capture"
_SUFFIX = ".path"


def add(home: Home, transcript: str) -> None:
    files.replace(home.path(_FOLDER, os.urandom(8).hex() + _SUFFIX), os.fsencode(transcript))


def drain(home: Home) -> Iterator[str]:
    """Yield each waiting transcript. Its entry is removed only after the caller is done, so a killed job loses none."""
    for name in files.names_in(home.path(_FOLDER)):
        if name.endswith(_SUFFIX):
            entry = home.path(_FOLDER, name)
            yield os.fsdecode(files.read(entry))
            files.remove(entry)
