"""Working out a calendar's meetings in a process of its own.

Anyone who can send an invitation can write a rule that takes hours to follow, and only a process can be stopped.
"""

import faulthandler
import json
import subprocess
import sys
from collections.abc import Sequence

from amem.attention.sources.model import Booking, SourceError
from amem.base.extras import needing
from amem.errors import AmemError

SECONDS = 60
SERIES_SECONDS = 3.0


def bookings(data: bytes, emails: Sequence[str], start: float, end: float) -> tuple[list[Booking], int]:
    """As `ics.bookings`, within SECONDS."""
    asked = json.dumps([emails, start, end, SERIES_SECONDS]).encode() + b"\n" + data
    try:
        # -P: the working folder must not be searched for modules. The libraries' warnings quote the calendar.
        ran = subprocess.run(
            [sys.executable, "-P", "-m", __name__], input=asked, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            timeout=SECONDS, check=True, creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )  # fmt: skip
    except subprocess.SubprocessError:
        hint = "Look for events that repeat in an unusual way, or use a calendar with less history."
        raise SourceError("bad_source", f"Its meetings could not be worked out within {SECONDS} s.", hint) from None
    answer = json.loads(ran.stdout)
    if "error" in answer:
        raise SourceError(*answer["error"])
    return [Booking(*each) for each in answer["bookings"]], answer["skipped"]


def _answer() -> dict[str, object]:
    try:
        with needing("serve", "Polling"):
            from amem.attention.sources import ics
        asked = json.loads(sys.stdin.buffer.readline())
        found, skipped = ics.bookings(sys.stdin.buffer.read(), *asked)
    except AmemError as error:
        return {"error": [error.code, error.message, error.hint]}
    return {"bookings": found, "skipped": skipped}


if __name__ == "__main__":
    faulthandler.dump_traceback_later(SECONDS, exit=True)  # in case the amem that would stop it is killed
    json.dump(_answer(), sys.stdout)
