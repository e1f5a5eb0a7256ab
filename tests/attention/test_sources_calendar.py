"""Calendars, and the layers of the scene."""

import sys
import time

import pytest

from amem.attention.sources import addresses
from amem.attention.sources.ics import bookings
from amem.base.times import seconds_of, stamp
from tests.support.origins import ics, origin
from tests.support.world import DAY, files_holding

MONDAY = "2027-03-08T00:00"
AT_NINE = "UID:1\nSUMMARY:Standup\nDTSTART:20270308T090000Z\nDTEND:20270308T100000Z\n"
WEEKLY = "UID:1\nDTSTART;TZID={}:20270301T090000\nDURATION:PT1H\nRRULE:FREQ=WEEKLY\n"
NEW_YORK = WEEKLY.format("America/New_York")


def starts(*events, head="", emails=(), skipped=0):
    """In the two weeks in which New York's clocks go forward."""
    monday = seconds_of(MONDAY)
    found, unread = bookings(ics(*events, head=head).encode(), emails, monday, monday + 13 * DAY)
    assert unread == skipped
    return [stamp(booking.start)[8:16] for booking in found]


def zone(offset):
    rule = f"DTSTART:16010101T000000\nTZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}"
    return f"BEGIN:VTIMEZONE\nTZID:Custom\nBEGIN:STANDARD\n{rule}\nEND:STANDARD\nEND:VTIMEZONE\n"


@pytest.mark.parametrize("name", ["America/New_York", "Eastern Standard Time", '"Eastern Standard Time"'])
def test_a_series_keeps_its_local_time_across_daylight_saving(name):
    assert starts(WEEKLY.format(name)) == ["08T14:00", "15T13:00"]


def test_each_calendar_defines_its_own_zones():
    assert starts(WEEKLY.format("Custom"), head=zone("+0530")) == ["08T03:30", "15T03:30"]
    assert starts(WEEKLY.format("Custom"), head=zone("-0100")) == ["08T10:00", "15T10:00"]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be set here")
def test_a_floating_time_is_the_calendars_or_else_the_machines(monkeypatch):
    floating = AT_NINE.replace("Z", "")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        found = [starts(floating, head=f"X-WR-TIMEZONE:{name}\n") for name in ("Europe/Paris", "Nowhere")]
    time.tzset()
    assert found == [["08T08:00"], ["08T00:00"]]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("DTSTART:20270309T170000Z\nDURATION:PT1H", ["09T17:00", "15T13:00"]),
        ("DTSTART:20270601T170000Z\nDURATION:PT1H", ["15T13:00"]),
        ("STATUS:CANCELLED", ["15T13:00"]),
    ],
)
def test_one_occurrence_is_moved_or_cancelled(change, expected):
    assert starts(f"UID:1\nRECURRENCE-ID:20270308T140000Z\n{change}", NEW_YORK) == expected


def test_excluded_dates_and_the_end_of_a_series():
    assert starts(NEW_YORK + "EXDATE;TZID=America/New_York:20270308T090000") == ["15T13:00"]
    assert starts(NEW_YORK.replace("WEEKLY", "WEEKLY;UNTIL=20270310T000000Z")) == ["08T14:00"]


def test_an_empty_rule_is_no_rule():
    assert starts(AT_NINE + "RRULE:") == ["08T09:00"]


def test_what_is_no_meeting():
    declined = AT_NINE + "ATTENDEE;PARTSTAT=DECLINED:MAILTO:Me@example.com"
    for event in (
        AT_NINE + "STATUS:CANCELLED",
        AT_NINE + "TRANSP:TRANSPARENT",
        AT_NINE + "X-MICROSOFT-CDO-BUSYSTATUS:FREE",
        "DTSTART;VALUE=DATE:20270308",
        "DTSTART:20270308T090000Z",
        "DTSTART:20270308T090000Z\nDURATION:P3D",
        declined,
    ):
        assert starts(event, emails=["me@example.com"]) == [], event
    assert starts(declined, head="X-WR-CALNAME:me@example.com\n") == []
    assert starts(declined, emails=["other@example.com"]) == ["08T09:00"]


@pytest.mark.parametrize(
    "bad",
    [
        "UID:2\nDTSTART:soon",
        "UID:2\nDTSTART;TZID=Mars/Olympus:20270308T120000\nDURATION:PT1H",
        "UID:2\nSUMMARY:No time",
        "UID:1\nRECURRENCE-ID:whenever\nDTSTART:20270308T120000Z",
        "UID:2\nDTSTART:20270308T120000Z\nRRULE:FREQ=SOMETIMES",
        "UID:2\nDTSTART:19900101T120000Z\nRRULE:FREQ=SECONDLY",
        "UID:2\nDTSTART:20270301T120000Z\nRRULE:FREQ=DAILY;INTERVAL=0",
        "UID:2\nDTSTART:20270308T120000Z\nBEGIN:VALARM",
    ],
)
def test_a_bad_event_costs_only_itself(bad):
    assert starts(bad, AT_NINE, skipped=1) == ["08T09:00"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\n", "\r", " \r\n\r\n"])
def test_files_as_they_are_saved(encoding, line_end):
    data = ics(AT_NINE.replace("Standup", "Café\\, then")).replace("\r\n", line_end).encode(encoding)
    data = data.replace(b"\xc3\xa9", b"\xc3\r\n \xa9")
    monday = seconds_of(MONDAY)
    title = "Caf\ufffd, then" if encoding == "cp1252" else "Café, then"
    assert [booking.title for booking in bookings(data, [], monday, monday + DAY)[0]] == [title]


def test_webcal_is_https():
    assert addresses.url_or_path("webcal://example.com/a.ics") == "https://example.com/a.ics"


@pytest.fixture
def at(a, memory):
    """Moves the clock to a time of that Monday, and gives the scene."""

    def move(time_of_day, days=0):
        a.skew = seconds_of(MONDAY[:11] + time_of_day) + days * DAY - time.time()
        return memory.attention.scene().scene

    move("08:00")
    return move


@pytest.fixture
def calendar(memory, at, tmp_path):
    path = tmp_path / "work.ics"
    path.write_bytes(ics(AT_NINE).encode())
    memory.sources.add_calendar(str(path))

    def rewrite(*events):
        path.write_bytes(ics(*events).encode())
        memory.sources.poll(force=True)

    return rewrite


def test_meetings_merge_and_set_the_scene_on_time_without_a_poll(a, memory, at, calendar):
    calendar(
        AT_NINE,
        "SUMMARY:Within\nDTSTART:20270308T091500Z\nDURATION:PT15M",
        "SUMMARY:After\nDTSTART:20270308T100000Z\nDURATION:PT30M",
    )
    assert (at("08:59"), memory.sources.meeting()) == ("idle", None)
    for moment, title in (("09:00", "Standup"), ("09:20", "Within"), ("09:40", "Standup"), ("10:00", "After")):
        assert at(moment) == "meeting"
        meeting = memory.sources.meeting()
        assert (meeting.title, meeting.until, memory.attention.scene().until) == (title, *["2027-03-08T10:30:00Z"] * 2)
    assert (at("10:30"), memory.sources.meeting()) == ("idle", None)
    assert {path.parent.name for path in files_holding(a.home, "Standup")} == {"calendar"}


def test_moving_cancelling_or_removing_ends_the_scene(memory, at, calendar):
    for end_it in (
        lambda: calendar(AT_NINE.replace("0308", "0309")),
        lambda: calendar(AT_NINE + "STATUS:CANCELLED"),
        lambda: memory.sources.remove("calendar"),
    ):
        calendar(AT_NINE)
        assert at("09:30") == "meeting"
        end_it()
        assert at("09:30") == "idle"


def test_an_unchanged_calendar_writes_no_rows(a, at, calendar):
    for moment in ("08:30", "09:30", "11:00"):
        at(moment)
        calendar(AT_NINE)
    assert sum(len(path.read_bytes().splitlines()) for path in a.home.glob("local/**/*.jsonl")) == 1


def test_by_hand_comes_before_a_meeting_and_that_before_a_profile_also_after_a_sweep(memory, at, calendar):
    at("08:00", days=-40)
    memory.routing.push("An event that the sweep will drop")
    at("08:00")
    memory.focus.start(memory.focus.add("Coding").name)
    memory.attention.set_scene("social", duration="90m")
    calendar(AT_NINE.replace("T10", "T11"))
    assert memory.upkeep.sweep().rows == 2
    assert [at(moment) for moment in ("09:15", "09:45", "11:00")] == ["social", "meeting", "deep_work"]


def test_idle_by_hand_ends_this_meeting_and_not_the_next(memory, at, calendar):
    memory.attention.set_scene("leisure")
    assert at("09:30") == "leisure"
    memory.attention.set_scene("idle")
    at("09:35")
    calendar(AT_NINE + "RRULE:FREQ=DAILY")
    assert [at("09:40"), at("09:40", days=1)] == ["idle", "meeting"]
    at("08:00", days=2)
    memory.attention.set_scene("idle", duration="3h")
    assert at("09:30", days=2) == "idle"


@pytest.mark.parametrize("later", [{"status": 503}, {"body": ics()[:-15]}, {"ETag": "same"}])
def test_a_calendar_that_is_down_broken_or_unchanged_works_from_its_copy(memory, at, later):
    with origin() as site:
        memory.sources.add_calendar(site.put("/c", ics(AT_NINE + "RRULE:FREQ=WEEKLY"), ETag="same"))
        site.put("/c", **later)
        at("08:00", days=70)
        assert bool(memory.sources.poll()[0].source.failure) == ("ETag" not in later)
    assert at("09:30", days=70) == "meeting"


# No such day ever comes, and the search for it goes on to the year 9999.
NEVER = "UID:2\nDTSTART:20270301T120000Z\nDURATION:PT1H\nRRULE:FREQ=HOURLY;BYMONTH=2;BYMONTHDAY=30"


@pytest.mark.skipif(sys.platform == "win32", reason="needs an interval timer")
def test_an_event_that_takes_too_long_costs_only_itself(memory, at, monkeypatch):
    monkeypatch.setattr("amem.attention.sources.calendar.SERIES_SECONDS", 0.5)
    at("08:00")
    with origin() as site:
        assert memory.sources.add_calendar(site.put("/c", ics(NEVER, AT_NINE))).skipped == 1
    assert at("09:30") == "meeting"


def test_a_calendar_that_takes_too_long_fails_its_poll_and_keeps_its_meetings(memory, at, monkeypatch):
    at("08:00")
    with origin() as site:
        memory.sources.add_calendar(site.put("/c", ics(AT_NINE)))
        monkeypatch.setattr("amem.attention.sources.calendar.SECONDS", 1)
        site.put("/c", ics(NEVER))
        assert "within 1 s" in memory.sources.poll(force=True)[0].source.failure.message
    assert at("09:30") == "meeting"
