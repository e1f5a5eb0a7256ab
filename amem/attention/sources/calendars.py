"""A calendar's poll: a fresh copy if there is one, and the meetings of the coming days."""

import hashlib
import os
import time
from typing import Any

from amem.attention.sources import addresses, expanding
from amem.attention.sources.fetching import MAX_BYTES, Fetcher, too_large
from amem.attention.sources.marks import mark
from amem.attention.sources.model import Reading, Source, SourceError
from amem.base.times import DAY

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


def worked_out(source: Source, data: bytes, memo: dict[str, Any], now: float) -> dict[str, Any]:
    """The memo for this copy, today and in this time zone. `memo` itself if it is that already."""
    today = now // DAY * DAY
    basis = mark(hashlib.sha256(data).digest(), source.emails, today, time.localtime(now).tm_gmtoff)
    if memo.get("basis") == basis:
        return memo
    bookings, skipped = expanding.bookings(data, source.emails, today - DAY, today + (_DAYS_AHEAD + 1) * DAY)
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
    fresh = worked_out(source, data, memo, now)
    return Reading(conditions) if fresh is memo else Reading(conditions, memo=fresh, copy=data)
