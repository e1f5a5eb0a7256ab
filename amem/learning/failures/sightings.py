"""Where an error was seen before: a small file for each signature in a project, on this machine only.

It holds hashes and the transcript's path, and nothing that was printed or said. Losing it only delays a note.
"""

import os
from collections.abc import Iterable
from typing import TypedDict

from amem.base import files, times
from amem.base.hashing import sha256_hex
from amem.base.home import SIGHTING_DAYS, Home
from amem.learning.session import Command, Session
from amem.storage.log.payload_check import checker

_MOST_SESSIONS = 6
_MOST_STEPS = 20


class Sighting(TypedDict):
    session: str
    steps: list[str]
    # Empty unless the error was overcome there.
    transcript: str
    read_at: int


def _hash(*texts: str) -> str:
    return sha256_hex("\0".join(texts).encode(errors="replace"))[:16]


def record(
    home: Home, session: Session, signature: str, commands: Iterable[Command], now: float, *, was_overcome: bool
) -> list[Sighting]:
    """Returns the sightings in other sessions. One that shares a step was resumed or forked, and is no other."""
    path = os.path.join(home.sightings, _hash(session.project or "", signature))
    stored = files.read_cache(path).get("sightings")
    known: list[Sighting] = stored if checker(list[Sighting])(stored) else []  # type: ignore[assignment]
    known = [each for each in known if now - each["read_at"] < SIGHTING_DAYS * times.DAY]
    own = Sighting(
        session=_hash(session.id or session.transcript),
        steps=[_hash(command.identity, command.line, command.output) for command in commands],
        transcript=session.transcript if was_overcome else "",
        read_at=int(now),
    )
    same = [each for each in known if each["session"] == own["session"] or {*each["steps"]} & {*own["steps"]}]
    others = [each for each in known if each not in same]
    own["steps"] = [*dict.fromkeys(step for each in (*same, own) for step in each["steps"])][:_MOST_STEPS]
    own["transcript"] = next(filter(None, (each["transcript"] for each in (own, *same))), "")
    if [{**each, "read_at": own["read_at"]} for each in same] != [own]:
        kept = sorted(others, key=lambda each: bool(each["transcript"]))[1 - _MOST_SESSIONS :]
        files.write_json(path, {"sightings": [*kept, own]})
    return others
