"""Polling a calendar: fetch it if it has changed, and list the meetings of the coming days.

Recurrence rules are expanded in a subprocess, which runs this module. Anyone who can send an invitation can write a
rule that takes hours to expand, and only a process can be stopped.
"""

import faulthandler
import hashlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import Any

from amem.attention.sources import addresses
from amem.attention.sources.fetching import MAX_BYTES, Fetcher, too_large
from amem.attention.sources.model import Booking, Reading, Source, SourceError
from amem.attention.sources.state import mark
from amem.base.environment import without_keys
from amem.base.extras import requiring_extra
from amem.base.times import DAY
from amem.errors import AmemError

SECONDS = 60
SERIES_SECONDS = 3.0


def expand_bookings(data: bytes, emails: Sequence[str], start: float, end: float) -> tuple[list[Booking], int]:
    """Run `ics.bookings` in a subprocess, which is limited to SECONDS."""
    asked = json.dumps([emails, start, end, SERIES_SECONDS]).encode() + b"\n" + data
    try:
        # -P: the working folder must not be searched for modules. The libraries' warnings quote the calendar.
        ran = subprocess.run(
            [sys.executable, "-P", "-m", __name__], input=asked, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            env=without_keys(os.environ), timeout=SECONDS, check=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )  # fmt: skip
    except subprocess.SubprocessError:
        hint = "Look for events that repeat in an unusual way, or use a calendar with less history."
        raise SourceError("bad_source", f"Its meetings could not be worked out within {SECONDS} s.", hint) from None
    answer = json.loads(ran.stdout)
    if "error" in answer:
        raise SourceError(*answer["error"])
    return [Booking(*each) for each in answer["bookings"]], answer["skipped"]


def _subprocess_main() -> dict[str, object]:
    try:
        with requiring_extra("serve", "Polling"):
            from amem.attention.sources import ics
        asked = json.loads(sys.stdin.buffer.readline())
        found, skipped = ics.bookings(sys.stdin.buffer.read(), *asked)
    except AmemError as error:
        return {"error": [error.code, error.message, error.hint]}
    return {"bookings": found, "skipped": skipped}


if __name__ == "__main__":
    faulthandler.dump_traceback_later(SECONDS, exit=True)  # in case the amem that would stop it is killed
    json.dump(_subprocess_main(), sys.stdout)


_DAYS_AHEAD = 14


def _read_file(path: str) -> bytes:
    try:
        if not os.path.isfile(path):  # a pipe would never end
            raise SourceError("source_unreachable", "The file is not there.", "Put it back, or remove the source.")
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SourceError("source_unreachable", f"It cannot be read: {error.strerror}.", "Check the file.") from None
    if len(data) > MAX_BYTES:
        raise too_large()
    return data


def updated_memo(source: Source, data: bytes, memo: dict[str, Any], now: float) -> dict[str, Any]:
    """The memo of meetings for this calendar data, day and time zone. Returns `memo` itself if it is up to date."""
    today = now // DAY * DAY
    basis = mark(hashlib.sha256(data).digest(), source.emails, today, time.localtime(now).tm_gmtoff)
    if memo.get("basis") == basis:
        return memo
    bookings, skipped = expand_bookings(data, source.emails, today - DAY, today + (_DAYS_AHEAD + 1) * DAY)
    return {"basis": basis, "bookings": bookings, "skipped": skipped}


def read(source: Source, memo: dict[str, Any], conditions: dict[str, str], fetcher: Fetcher, now: float) -> Reading:
    if addresses.is_url(source.address):
        answer = fetcher.get(source.address, conditions)
        if answer.status == 304 and conditions:
            return Reading(conditions)
        if answer.status != 200:
            raise answer.failure(now)
        data, conditions = answer.body, answer.conditions()
    else:
        data = _read_file(source.address)
    fresh = updated_memo(source, data, memo, now)
    return Reading(conditions) if fresh is memo else Reading(conditions, memo=fresh, copy=data)
