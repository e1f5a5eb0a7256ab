"""Dates, spans and hours: docs/search.md."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from datetime import date, timedelta

import pytest
from dateutil.parser import parserinfo
from hypothesis import given
from hypothesis import strategies as st

from amem import AmemError
from amem.base import times
from amem.base.when import dates, hours, periods, spans, spelled
from amem.mcp.tasks import TaskArguments
from scripts.previous_release import RELEASES, install

# A Monday in Los Angeles, just after the Sunday that had 23 hours.
NOW = times.seconds_of("2026-03-09T00:30:00-07:00")


@pytest.fixture(autouse=True)
def in_los_angeles(zone):
    zone("America/Los_Angeles")


WHOLE_DATES = {
    "2026-05-08T00:00-07:00": [
        "2026-05-08", "20260508", "2026-W19-5", "8 May 2026", "Friday, May 8th, 2026", "8th of MAY, 2026", "2026/5/8",
        "2026.05.08", "2026_05_08", "2026年5月8日", "08-May-2026", "2026 May 8", "2026-05-08 (revised)",
        "Accepted on 2026-05-08 by Victoria", "2026-05-08 (REST API)",
    ],
    "2026-12-25T00:00-08:00": ["25/12/2026", "12/25/2026", "25.12.2026", "25 Dece 2026", "2026 25 Dec"],
    "2026-05-08T18:00-07:00": [
        "2026-05-08T18:00", "2026-05-08 18:00:00", "May 8, 2026 at 6:00 p.m.", "6pm 8 May 2026",
        "2026/5/8 18:00 (approx)", "8 May 2026 6:00 pm PDT", "2026-05-08 18:00 America/Los_Angeles",
    ],
    "2026-05-08T18:00Z": [
        "2026-05-08T18:00:00Z", "2026-05-08t18:00:00.123z", "Fri, 08 May 2026 18:00:00 GMT", "1778263200",
        "1778263200000", "2026-05-08 18:00:00 +0000 UTC", "8 May 2026 10:00 am PST", "8 may 2026 2:00 pm edt",
        "Fri May 8 11:00:00 PDT 2026", "Fri May 8 20:00:00 2026 +0200", "8 May 2026 20:00 GMT+2",
        "2026-05-08T17:59:60Z", "8 May 2026 18:00 Coordinated Universal Time",
        "Fri May 08 2026 20:00:00 GMT+0200 (Central European Summer Time)", "2026-05-08 23:30 +05:30 IST",
        "2026-05-08T20:00:00+02:00[Europe/Paris]", "2026-05-09 03:00 asia/tokyo", "2026-05-08 12:00 CST -0600",
        "2026-05-08 20:00 (CEST)", "Fri May 8 10:00:00 2026 -0800",
    ],
    "2026-05-08T00:00Z": ["2026-05-08 UTC", "2026-05-08Z", "2026-05-08+00:00"],
}  # fmt: skip


@pytest.mark.parametrize(("typed", "meant"), [(typed, at) for at, forms in WHOLE_DATES.items() for typed in forms])
def test_a_whole_date_is_read_alike_with_and_without_a_clock(typed, meant):
    assert dates.parse(typed) == dates.parse(typed, NOW) == times.seconds_of(meant)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("today", "2026-03-09T00:00-07:00"), ("Yesterday", "2026-03-08T00:00-08:00"), ("now", "2026-03-09T00:30-07:00"),
     ("yesterday at 6pm", "2026-03-08T18:00-07:00"), ("last  week", "2026-03-02T00:00-08:00"),
     ("monday", "2026-03-09T00:00-07:00"), ("last monday", "2026-03-02T00:00-08:00"),
     ("last month", "2026-02-01T00:00-08:00"), ("March 20", "2025-03-20T00:00-07:00"),
     ("29 Feb", "2024-02-29T00:00-08:00"), ("May 2025", "2025-05-01T00:00-07:00"),
     ("2026-02", "2026-02-01T00:00-08:00"),
     ("last 3 days", "2026-03-06T00:00-08:00"), ("1d", "2026-03-07T23:30-08:00"), ("999y", "1970-01-01T00:00Z"),
     ("two hours ago", "2026-03-08T22:30-07:00"), ("last 2 hours", "2026-03-08T22:30-07:00")],
)  # fmt: skip
def test_a_relative_date_counts_from_the_clock_that_is_given(typed, meant):
    assert dates.parse(typed, NOW) == times.seconds_of(meant)
    with pytest.raises(AmemError):
        dates.parse(typed)


@pytest.mark.parametrize(
    "typed",
    ["", "5", "2026", "may", "mar", "sat", "soon", "18:00", "8 May 26", "01/02/2026", "31 April 2026", "2026-02-30",
     "2026-13-01", "2026 May 45", "May June 2026", "1969-12-01", "8 May 2026 25:00", "8 May 2026 13:00 am", "7 dayz",
     "8 May 2026 18:75", "not yesterday", "8 May 0026"],
)  # fmt: skip
def test_what_would_be_a_guess_is_refused_with_an_example(typed):
    with pytest.raises(AmemError) as refused:
        dates.parse(typed, NOW)
    assert "2026-05-08" in refused.value.hint or "YYYY-MM-DD" in refused.value.hint


@pytest.mark.parametrize("name", ["CST", "ist", "BST", "MESZ", "PT", "Pacific Time", "in New York", "Asia/Atlantis"])
def test_a_zone_that_is_not_certain_is_refused(name):
    with pytest.raises(AmemError, match="time zone"):
        dates.parse(f"8 May 2026 6:00 pm {name}")


def test_this_machines_own_abbreviation_is_certain(zone):
    zone("Asia/Kolkata")
    assert times.stamp(dates.parse("8 May 2026 6:00 pm IST")) == "2026-05-08T12:30:00Z"
    assert dates.parse("1970-01-01") == 0


def test_days_are_counted_on_the_calendar(zone):
    assert {dates.parse_day(typed, NOW) for typed in ("yesterday", "1d", "a day ago")} == {date(2026, 3, 8)}
    assert dates.parse_day("2026-03-08T02:00Z", NOW) == date(2026, 3, 7)
    assert [times.age(NOW - back, NOW) for back in (-times.DAY, 600, 3600)] == ["today", "today", "1d ago"]
    zone("America/Santiago")  # this day has no 00:00
    assert times.stamp(dates.parse("2026-09-06")) == "2026-09-06T04:00:00Z"


@given(st.dates(date(1970, 1, 2), date(9000, 1, 1)), st.sampled_from(["%F", "%d %B %Y", "%a, %b %d, %Y", "%Y/%m/%d"]))
def test_a_day_begins_where_the_day_before_ends(day, form):
    start = dates.parse(day.strftime(form), NOW)
    assert start == dates.parse(day.strftime(form))
    assert (times.day_at(start - 1), times.day_at(start)) == (day - timedelta(1), day)


@given(st.lists(st.sampled_from([*"0123456789 -+:/.,TZ\0²", "2026", "may", "pm", "PST", "ago", "last ", "999 years"])))
def test_any_text_is_read_or_refused(pieces):
    for read in (dates.parse, dates.parse_day, lambda text, _: spans.parse(text)):
        with suppress(AmemError):
            read("".join(pieces), NOW)


def test_the_names_that_search_knows_are_dateutils():
    for names in parserinfo.MONTHS:
        for name in names:
            assert periods.first_day(f"8 {name} 2026", date.max) == spelled.day(f"8 {name} 2026")


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [("500ms", 0.5), ("30 seconds", 30), ("30 secs", 30), ("5mins", 300), ("1H 30M", 5400), ("1.1h", 3960),
     ("an hour", 3600), ("2 hrs, 5 minutes and 1s", 7501), ("3mos", 90 * times.DAY), ("1 year", times.YEAR),
     ("30", None), ("0s", None), ("-5m", None), ("1h30", None), ("5 mear", None), ("101y", None), ("as", None)],
)  # fmt: skip
def test_a_unit_is_exact(typed, seconds):
    if seconds:
        assert spans.parse(typed) == seconds
    else:
        with pytest.raises(AmemError, match="not a span of time"):
            spans.parse(typed)


def test_a_time_of_day_has_minutes_or_a_half():
    typed = ("8:00", " 6 PM", "12am", "8", "24:00", "13am")
    assert [hours.read(each) for each in typed] == [480, 1080, 0, None, None, None]


def test_since_cuts_at_local_midnight(a, zone):
    lines = [{"text": "Before", "at": "2026-09-03T14:59:59Z"}, {"text": "After", "at": "2026-09-03T15:00:00Z"}]
    a.run("import", "-", stdin="\n".join(map(json.dumps, lines)))
    zone("Asia/Tokyo")
    listed = a.run("list", "--since", "2026-09-04").stdout
    assert "After" in listed and "Before" not in listed
    a.run("note", "add", "Fresh")
    assert "Fresh" in a.run("search", "fresh", "--since", "yesterday").stdout


def test_a_focus_report_is_of_the_local_day(a, zone):
    zone("Asia/Tokyo")
    assert a.json("focus", "report", "2026-09-04")["day"] == "2026-09-04"
    assert a.json("focus", "report", "2026-09-03T16:30:00Z")["day"] == "2026-09-04"


def test_spans_are_taken_by_flags_settings_and_tools(a):
    assert times.seconds_of(a.json("scene", "meeting", "--for", "30 seconds")["until"]) <= time.time() + 30
    a.run("focus", "pause", "--for", "500ms")
    time.sleep(0.5)
    assert a.json("focus")["paused_until"] is None
    for key, typed, stored in (("sync.timeout", "2m", 120), ("capture.keep_days", "2 weeks", 14)):
        a.run("config", "set", key, typed)
        assert a.run("config", "get", key).stdout.strip() == str(stored)
    assert "a span such as 5m" in a.error("config", "set", "serve.sync_minutes", "90s")["message"]
    assert [TaskArguments(action="claim", ttl=ttl).ttl for ttl in (90, "90", "1m30s")] == [90] * 3


def documents(a):
    (a.cwd / "day.md").write_text("---\ndate: 2026-05-08\n---\nA day\n")
    (a.cwd / "zone.md").write_text("---\ndate: 8 May 2026 6:00 pm PST\n---\nA zone\n")
    (a.cwd / "lines.jsonl").write_text('{"text": "A local time", "at": "2026-05-08 18:00"}\n')
    row = {"id": 1, "content": "A database row", "created_at": "2026-05-08 18:00:00"}
    (a.cwd / "engram.json").write_text(json.dumps({"sessions": [], "observations": [row]}))
    markdown = ("--from", "markdown")
    return [("day.md", *markdown), ("zone.md", *markdown), ("lines.jsonl",), ("engram.json", "--from", "engram")]


def test_imported_dates_are_local_unless_they_have_a_zone(a):
    for arguments in documents(a):
        a.run("import", *arguments)
    assert {note.text: note.at for note in a.notes()} == {
        "A day": "2026-05-08T07:00:00Z",
        "A zone": "2026-05-09T02:00:00Z",
        "A local time": "2026-05-09T01:00:00Z",
        "A database row": "2026-05-08T18:00:00Z",
    }


@pytest.mark.parametrize("name", ["America/Los_Angeles", "Asia/Tokyo"])
def test_what_the_first_release_imported_is_not_imported_again(a, zone, tmp_path, name):
    zone(name)
    install(release := tmp_path / "release", RELEASES[0])
    for arguments in documents(a):
        command = [sys.executable, "-m", "amem", "import", *arguments]
        subprocess.run(command, cwd=a.cwd, env={**a.env, "PYTHONPATH": str(release)}, check=True, capture_output=True)
    before = a.rows()
    assert "2026-05-08T00:00:00Z" in [row["at"] for row in before]
    for arguments in documents(a):
        a.run("import", *arguments)
    assert a.rows() == before
