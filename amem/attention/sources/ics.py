"""The meetings in an iCalendar file. Each event is parsed separately, so that a bad one is simply skipped."""

import math
import re
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime
from typing import Any
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events

from amem.attention.sources.model import Booking, SourceError
from amem.base.privacy.display import clip, one_line
from amem.base.text import decode, is_utf8, unix_lines
from amem.base.times import DAY

_MOST_TIMES_A_DAY = 48
_NOT_BUSY = {
    "STATUS": "CANCELLED",
    "TRANSP": "TRANSPARENT",
    "X-MICROSOFT-CDO-BUSYSTATUS": "FREE",
    "X-MICROSOFT-CDO-ALLDAYEVENT": "TRUE",
}


def _unfolded(data: bytes) -> str:
    if is_utf8(data):
        data = re.sub(rb"(?<!\r)\r*\n[ \t]", b"", data)  # a fold may fall inside a character
    text = decode(data, "The calendar", "replace")  # as icalendar does: a damaged title must not cost the meeting
    lines = re.sub(r"\n[ \t]", "", unix_lines(text)).split("\n")
    text = "\n".join(filter(None, map(str.strip, lines)))
    if not (re.search(r"(?im)^BEGIN:VCALENDAR$", text) and re.search(r"(?im)^END:VCALENDAR$", text)):
        hint = "Give the calendar's address in iCal format, or an .ics file."
        raise SourceError("bad_source", "That is not a whole iCalendar file.", hint)
    return text


def _blocks(text: str, name: str) -> Iterator[str]:
    for rest in re.split(rf"(?im)^BEGIN:{name}$", text)[1:]:
        inside = re.split(rf"(?im)^END:(?:{name}|VCALENDAR)$", rest, maxsplit=1)[0]
        yield f"BEGIN:{name}{inside}END:{name}\n"


def _header(text: str, name: str) -> str:
    found = re.search(rf"(?im)^{name}(?:;[^:\n]*)?:(.*)$", text)
    return found[1].strip() if found else ""


def _is_far_off(block: str, start: float, end: float) -> bool:
    """Whether a single event lies outside the period. Most of a calendar does, and is not worth parsing."""
    day = re.search(r"(?im)^DTSTART\b.*:(\d{8})(T\d{6}Z?)?$", block)
    if not day or re.search(r"(?im)^(RRULE|RDATE|RECURRENCE-ID)\b", block):
        return False
    first, last = (time.strftime("%Y%m%d", time.gmtime(at)) for at in (start - 2 * DAY, end + 2 * DAY))
    return not first <= day[1] <= last


def _all(event: Any, name: str) -> list[Any]:
    value = event.get(name, [])
    return value if isinstance(value, list) else [value]


def _is_too_costly(rule: Any) -> bool:
    """Whether a recurrence rule would take hours to expand, since occurrences are counted from the first one."""
    times_a_day = math.prod(len(rule.get(part, [0])) for part in ("BYHOUR", "BYMINUTE", "BYSECOND"))
    frequency = rule["FREQ"][0]
    too_fine = frequency in ("SECONDLY", "MINUTELY") or (frequency == "HOURLY" and "BYSETPOS" in rule)
    return too_fine or times_a_day > _MOST_TIMES_A_DAY or rule.get("INTERVAL", [1])[0] < 1


def _is_understood(moment: Any) -> bool:
    """Whether a date was parsed whole. The library drops an unknown time zone, which would shift the meeting."""
    lost_its_zone = isinstance(moment.dt, datetime) and moment.params.get("TZID") and not moment.dt.tzinfo
    return isinstance(moment.dt, date) and not lost_its_zone


def _event(block: str) -> Any:
    event: Any = icalendar.Event.from_ical(block.encode())
    # icalendar 6 drops a property that it cannot read, and the event would be kept at the wrong times.
    if any(name in ("DTSTART", "DTEND", "DURATION", "RECURRENCE-ID", "RRULE") for name, _ in event.errors):
        raise ValueError("unreadable")
    if "DTSTART" not in event:  # a cancellation may name only the occurrence
        event["DTSTART"] = event["RECURRENCE-ID"]
    for name in ("DTSTART", "DTEND", "RECURRENCE-ID"):
        if name in event and not _is_understood(event[name]):
            raise ValueError(name)
    if not event.get("RRULE"):  # some exporters write an empty one on every event
        event.pop("RRULE", None)
    if any(map(_is_too_costly, _all(event, "RRULE"))):
        raise ValueError("RRULE")
    return event


def _booking(event: Any, emails: set[str]) -> Booking | None:
    start, end = event["DTSTART"].dt, event["DTEND"].dt
    if not (isinstance(start, datetime) and isinstance(end, datetime)):
        return None
    if any(str(event.get(name, "")).upper() == value for name, value in _NOT_BUSY.items()):
        return None
    for attendee in _all(event, "ATTENDEE"):
        known_as = {str(attendee).lower().removeprefix("mailto:"), str(attendee.params.get("EMAIL", "")).lower()}
        if known_as & emails and str(attendee.params.get("PARTSTAT", "")).upper() == "DECLINED":
            return None
    # A time without a zone is taken as this machine's.
    booking = Booking(start.timestamp(), end.timestamp(), clip(one_line(str(event.get("SUMMARY", ""))), 200))
    return booking if 0 < booking.end - booking.start < DAY else None


def _define_zones(text: str) -> str:
    """Register the calendar's time zones, and return its default zone if it names a known one."""
    icalendar.timezone.tzp.use("zoneinfo")  # forgets the zones of other calendars, which may use the same names
    for block in _blocks(text, "VTIMEZONE"):
        with suppress(Exception):  # its name may be known all the same
            icalendar.Timezone.from_ical(block.encode())
    try:
        return ZoneInfo(_header(text, "X-WR-TIMEZONE")).key
    except (KeyError, ValueError, OSError):
        return ""


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Raise TimeoutError after `seconds`. Windows has no such timer, so there only the whole calendar has a limit."""

    def give_up(*_: object) -> None:
        raise TimeoutError

    if seconds and sys.platform != "win32":
        signal.signal(signal.SIGALRM, give_up)
        signal.setitimer(signal.ITIMER_REAL, seconds, seconds)  # again, should a library swallow the first
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    else:
        yield


def bookings(
    data: bytes, emails: Sequence[str], start: float, end: float, series_seconds: float = 0
) -> tuple[list[Booking], int]:
    """The meetings between two times, and the number of events that could not be read.

    `series_seconds` limits the work on each event. It takes over SIGALRM, so it is for a process of its own.
    """
    text = _unfolded(data)
    zone = _define_zones(text)
    # Google names a person's main calendar by their address.
    own = {email.lower() for email in (*emails, _header(text, "X-WR-CALNAME")) if "@" in email}
    found: list[Booking] = []
    series: dict[object, list[Any]] = defaultdict(list)
    skipped = 0
    for number, block in enumerate(_blocks(text, "VEVENT")):
        try:
            if not _is_far_off(block, start, end):
                with _time_limit(series_seconds):
                    event = _event(block)
                series[str(event.get("UID", "")) or number].append(event)
        except Exception:  # the libraries raise errors of many kinds
            skipped += 1
    for events in series.values():
        calendar = icalendar.Calendar({"X-WR-TIMEZONE": zone} if zone else {})
        calendar.subcomponents.extend(events)
        try:
            span = (datetime.fromtimestamp(at, UTC) for at in (start, end))
            with _time_limit(series_seconds):
                occurrences = recurring_ical_events.of(calendar).between(*span)
                found += filter(None, [_booking(each, own) for each in occurrences])
        except Exception:
            skipped += 1
    return sorted(found), skipped
