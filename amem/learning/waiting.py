"""Transcripts that wait for the detached job that learns. Hooks import this, so it stays light."""

from __future__ import annotations

import json
import os
import time
import zlib

from amem.base import files, jobs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from amem.base.home import Home

JOB = "learn"
_FOLDER = "to-learn"
_TURN, _END = ".turn", ".end"


def program_mark(home: Home, transcript: str) -> str:
    """A flag file: a program started this session. Only its hooks can tell, and its transcript does not."""
    return os.path.join(home.sessions, f"program-{zlib.crc32(os.fsencode(os.path.basename(transcript))):08x}")


def add(
    home: Home, env: Mapping[str, str], transcript: str, *, has_ended: bool, turn: Mapping[str, str] | None = None
) -> None:
    path = os.fsencode(transcript)
    name = f"{time.time_ns():020}-{os.urandom(4).hex()}{_END if has_ended else _TURN}"
    files.replace(home.path(_FOLDER, name), path + b"\0" + json.dumps(turn or {}).encode())
    jobs.request(home, env, JOB)


def drain(home: Home) -> Iterator[tuple[str, bool, bytes]]:
    """Each transcript once, whether its session has ended, and its last `turn` as JSON.

    A killed job loses none: entries go only afterwards.
    """
    entries: dict[str, list[str]] = {}
    turns: dict[str, bytes] = {}
    for name in sorted(files.names_in(home.path(_FOLDER))):
        if name.endswith((_TURN, _END)):
            path, _, turn = files.read(entry := home.path(_FOLDER, name)).partition(b"\0")
            entries.setdefault(transcript := os.fsdecode(path), []).append(entry)
            if turn != b"{}":
                turns[transcript] = turn
    for transcript, own in entries.items():
        yield transcript, any(entry.endswith(_END) for entry in own), turns.get(transcript, b"")
        for entry in own:
            files.remove(entry)


def is_empty(home: Home) -> bool:
    return not any(name.endswith((_TURN, _END)) for name in files.names_in(home.path(_FOLDER)))
