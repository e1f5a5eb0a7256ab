"""Transcripts that wait for the detached job that learns. Hooks import this, so it stays light."""

from __future__ import annotations

import os
import zlib

from amem.base import files, jobs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from amem.base.home import Home

JOB = "learn"
_FOLDER = "to-learn"
_TURN, _END = ".turn", ".end"


def add(home: Home, env: Mapping[str, str], transcript: str, *, has_ended: bool) -> None:
    path = os.fsencode(transcript)
    name = f"{zlib.crc32(path):08x}-{os.urandom(4).hex()}{_END if has_ended else _TURN}"
    files.replace(home.path(_FOLDER, name), path)
    jobs.request(home, env, JOB)


def drain(home: Home) -> Iterator[tuple[str, bool]]:
    """Each transcript once, and whether its session has ended. A killed job loses none: entries go only afterwards."""
    entries: dict[str, list[str]] = {}
    for name in files.names_in(home.path(_FOLDER)):
        if name.endswith((_TURN, _END)):
            entries.setdefault(os.fsdecode(files.read(entry := home.path(_FOLDER, name))), []).append(entry)
    for transcript, own in entries.items():
        yield transcript, any(entry.endswith(_END) for entry in own)
        for entry in own:
            files.remove(entry)
