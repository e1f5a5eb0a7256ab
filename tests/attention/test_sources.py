"""Feeds and GitHub, and what all sources share."""

import gzip
import json
import logging
import subprocess
import sys
import time

import pytest

from amem.attention.routing.service import Routing
from amem.attention.sources import addresses, fetching, polling
from amem.base import times
from tests.support.origins import events, ics, item, origin, rss
from tests.support.refusals import refusal
from tests.support.world import DAY, files_holding

SECRET = "k3y4a8f0c2e6b1d7a9x5"
FIRST_PAGE = "/notifications?per_page=50"


@pytest.fixture
def site():
    with origin() as opened:
        yield opened


@pytest.fixture
def changes(a, memory, site):
    """Follows a feed through its versions, and gives the summaries that were pushed."""

    def follow(first, *later, **headers):
        memory.sources.add_feed(site.put("/feed", first), name="blog")
        for version in later:
            site.put("/feed", version, **headers)
            assert memory.sources.poll(force=True)[0].source.failure is None
        return [event["summary"] for event in events(a)]

    return follow


def posts(numbers, guid="id", link="https://example.com/"):
    return [item(f"Post {n}", guid=guid and f"{guid}{n}", link=link and f"{link}{n}") for n in numbers]


def test_only_what_is_new_and_due_is_pushed_and_requests_are_conditional(a, memory, site):
    modified = "Thu, 01 Jan 2026 00:00:00 GMT"
    memory.sources.add_feed(site.put("/feed", rss(*posts(range(40))), ETag='"1"', Last_Modified=modified), name="Blog")
    assert memory.sources.poll() == [] and len(site.requests) == 1
    a.skew = 1801
    assert [polled.events for polled in memory.sources.poll()] == [0]
    assert (site.requests[-1]["If-None-Match"], site.requests[-1]["If-Modified-Since"]) == ('"1"', modified)
    site.put("/feed", rss(*posts([41, 40, *range(40)])), ETag='"2"')
    a.skew = -DAY  # a clock that is set back
    assert [polled.events for polled in memory.sources.poll()] == [2]
    assert [(e["summary"], e["topic"], e["source"], e["detail"]) for e in events(a)] == [
        (f"Post {n}", "feed.blog", "blog", f"https://example.com/{n}") for n in (40, 41)
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (posts([1, 2]), [item("Edited", guid="id2"), *posts([3, 1])]),
        (posts([1, 2], guid=""), [item("Edited", link="https://example.com/2"), *posts([3, 1], guid="")]),
        (posts([1, 2], guid="", link=""), posts([2, 3, 1], guid="", link="")),
        ([item("Post 1", guid="same")], [item("Post 3", guid="same"), item("Post 1", guid="same")]),
        ([item("Post 1", link="http://x/")], [item("Post 3", link="http://x/")]),
        ([item("Post 3", guid="a")], [item("Post 3", guid="b"), item("Post 3", guid="a")]),
        (posts([1]), posts([3, 3, 1])),
        (posts(range(4, 60)), posts(range(3, 60), guid="new")),
        (posts(range(4, 60)), posts(range(3, 60), guid="new", link="https://moved.example/")),
        ([], [item(description="Post 3")]),
    ],
)
def test_one_new_entry_is_one_event_whatever_else_changes(changes, before, after):
    assert changes(rss(*before), rss(*after), rss(), rss(*before), rss(*after)) == ["Post 3"]


def test_a_burst_is_told_together(a, changes):
    pushed = changes(rss(*posts([0])), rss(*posts(range(30, -1, -1))), rss(*posts(range(100, 150))))
    assert pushed == ["21 more entries in blog", *(f"Post {n}" for n in range(22, 31)), "50 new entries in blog"]
    assert "Post 149 https://example.com/149" in events(a)[-1]["detail"]


def test_html_becomes_plain_text_and_plain_text_stays(a, changes):
    atom = """<feed xmlns="http://www.w3.org/2005/Atom">
        <entry><id>2</id><title>Vec&lt;T&gt; &amp; more</title></entry>
        <entry><id>1</id><title type="html">&lt;b>Big&lt;/b>ger &amp;amp; better</title><link href="/one"/>
        <content type="html"><![CDATA[<p>One</p><script>x()</script><p>Two&nbsp;&#x202e;</p>]]></content>
        </entry></feed>"""
    assert changes(rss(), atom) == ["Bigger & better", "Vec<T> & more"]
    assert events(a)[0]["detail"].endswith("/one\n\nOne Two \ufffd")


@pytest.mark.parametrize(
    ("encoding", "declared", "content_type", "title"),
    [
        ("shift_jis", True, "text/xml", "日本語の記事"),
        ("koi8-r", False, "text/xml; charset=koi8-r", "Новость"),
        ("utf-16", True, "text/html", "Café"),
        ("utf-8-sig", False, "text/plain", "Café"),
        ("cp1252", False, "application/rss+xml", "Café’s"),
    ],
)
def test_encodings(changes, encoding, declared, content_type, title):
    body = (f'<?xml version="1.0" encoding="{encoding}"?>' * declared + rss(item(title))).encode(encoding)
    assert changes(rss(), gzip.compress(body), Content_Type=content_type, Content_Encoding="gzip") == [title]


@pytest.mark.parametrize("crash_after_push", [True, False])
def test_a_crash_neither_loses_nor_doubles(a, memory, site, monkeypatch, crash_after_push):
    memory.sources.add_feed(site.put("/feed", rss()))
    site.put("/feed", rss(*posts([3, 2, 1])), ETag="new")
    push = Routing.push

    def crashing(self, summary, **fields):
        if summary != "Post 2" or crash_after_push:
            push(self, summary, **fields)
        if summary == "Post 2":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Routing, "push", crashing)
        memory.sources.poll(force=True)
    a.skew = 3 * DAY
    memory.sources.poll()
    assert [event["summary"] for event in events(a)] == ["Post 1", "Post 2", "Post 3"]


def test_a_second_poller_leaves_a_source_to_the_first(a, memory, site):
    memory.sources.add_feed(site.put("/feed", rss()))
    rivals = []

    def answer_after_a_rival(handler):
        with a.open() as rival:
            rivals.append(rival.sources.poll())
        handler.wfile.write(rss(*posts([1])).encode())

    site.put("/feed", answer_after_a_rival)
    a.skew = DAY
    memory.sources.poll()
    assert (rivals, len(events(a)), len(site.requests)) == ([[]], 1, 2)


def test_a_failing_source_backs_off_alone_and_recovers(a, memory, site):
    for name in ("bad", "damaged", "good"):
        memory.sources.add_feed(site.put(f"/{name}", rss()), name=name)
    (a.home / "sources/damaged/source.json").write_text("{")
    site.put("/bad", status=500)
    site.put("/good", rss(*posts([1])))
    waits = []
    for _ in range(8):
        memory.sources.poll(force=True)
        bad = memory.sources.list()[0]
        waits.append(times.seconds_of(bad.next_poll) - times.seconds_of(bad.last_poll))
    assert waits == [60, 120, 240, 480, 960, 1920, 3600, 3600]
    assert (bad.failure.times, len(events(a))) == (8, 1)
    assert "bad, damaged." in memory.sources.trouble()
    memory.sources.remove("damaged")
    site.put("/bad", rss())
    a.skew = 3601
    memory.sources.poll()
    assert memory.sources.trouble() is None


def drip(handler):
    for _ in range(200):
        handler.wfile.write(b" ")
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("page", "code"),
    [
        ({"body": "<html><body>Log in</body></html>"}, "bad_source"),
        ({"body": rss(*posts([1, 2]))[:-30]}, "bad_source"),
        ({"body": b""}, "bad_source"),
        ({"status": 304}, "source_refused"),
        ({"status": 302, "Location": f"/{SECRET}"}, "source_refused"),
        ({"status": 302, "Location": "gopher:feed"}, "source_refused"),
        ({"body": b" " * 5000}, "too_large"),
        ({"body": gzip.compress(b" " * 500_000), "Content_Encoding": "gzip"}, "too_large"),
        ({"body": gzip.compress(rss().encode())[:-9], "Content_Encoding": "gzip"}, "source_unreachable"),
        ({"body": rss(), "Content_Length": 999}, "source_unreachable"),
        ({"body": drip}, "source_unreachable"),
    ],
)
def test_adding_checks_the_source_and_keeps_nothing_of_a_bad_one(a, memory, site, monkeypatch, page, code):
    monkeypatch.setattr(fetching, "MAX_BYTES", 4000)
    monkeypatch.setattr(polling, "FETCH_SECONDS", 0.3 if page.get("body") is drip else 20)
    error = refusal(memory.sources.add_feed, site.put(f"/{SECRET}", **page))
    assert error.code == code and SECRET not in str(error)
    assert not a.home.exists()


def test_a_body_is_never_taken_for_a_path(memory, site, tmp_path):
    (tmp_path / "local.xml").write_text(rss())
    assert refusal(memory.sources.add_feed, site.put("/feed", str(tmp_path / "local.xml"))).code == "bad_source"


def test_bad_input_and_agents_are_refused(a, memory, site):
    url, sources = site.put("/feed", rss()), memory.sources
    for address in ("", "feed.xml", "file:///feed.xml", "http://", "http://[", f"{url}\nx", "http://localhost:x/"):
        assert refusal(sources.add_feed, address).code == "invalid_input"
    for options in ({"name": "../up"}, {"every": "5s"}, {"urgency": "now"}, {"topic": "t" * 300}):
        assert refusal(sources.add_feed, url, **options).code == "invalid_input"
    assert refusal(sources.add_github, "two words", api=site.url).code == "invalid_input"
    assert refusal(addresses.api, "http://example.invalid").code == "invalid_input"
    sources.add_feed(url, name="blog")
    assert refusal(sources.add_feed, site.put("/other", rss()), name="blog").code == "name_taken"
    assert refusal(sources.remove, "..").code == "not_found"
    with a.open(actor="claude") as agent:
        assert refusal(agent.sources.add_feed, url).code == "person_required"
        assert refusal(agent.sources.remove, "blog").code == "person_required"
    assert (sources.add_feed(url).name, len(sources.list())) == ("blog", 1)


def test_a_private_url_is_in_one_private_file_and_nowhere_else(a, memory, site, caplog):
    caplog.set_level(logging.DEBUG)
    url = site.put(f"/feed?token={SECRET}", rss())
    added = a.run("source", "add", "feed", "-", "--name", "private", stdin=f"{url}\r\n")
    site.put(f"/feed?token={SECRET}", rss(item("Episode", link=f"https://example.com/{SECRET}/1")))
    assert memory.sources.poll(force=True)[0].events == 1
    assert SECRET not in added.stdout + added.stderr + repr(memory.sources.list()) + caplog.text
    (holder,) = files_holding(a.home, SECRET)
    assert holder.name == "source.json" and (sys.platform == "win32" or holder.stat().st_mode & 0o077 == 0)
    memory.sources.remove("private")
    assert files_holding(a.home, SECRET) == []


def test_credentials_follow_a_redirect_only_within_their_origin(memory, site):
    with origin() as other:
        site.put("/feed", status=301, Location="/moved")
        site.put("/moved", status=302, Location=other.put("/feed", rss()))
        site.put(FIRST_PAGE, status=307, Location=other.put("/list", "[]"))
        memory.sources.add_feed(site.url.replace("//", "//me:p%40ss@") + "/feed")
        memory.sources.add_github(SECRET, api=site.url)
        site.put(FIRST_PAGE, threads([1]), Link=f'<{other.url}/list>; rel="next"')
        assert memory.sources.poll("github", force=True)[0].source.failure.code == "bad_source"
    assert [r["Authorization"] for r in site.requests[:3]] == [*["Basic bWU6cEBzcw=="] * 2, f"Bearer {SECRET}"]
    assert [r["Authorization"] for r in other.requests] == [None, None]


def test_only_a_due_poll_needs_the_extra(a, memory, site):
    memory.sources.add_calendar(site.put("/c", ics("DTSTART:20200101T000000Z\nDURATION:PT1H\nRRULE:FREQ=DAILY")))
    script = """
import sys, amem
sys.modules.update(dict.fromkeys(["httpx", "feedparser", "icalendar", "recurring_ical_events"]))
sources = amem.Memory.open().sources
sources.meeting()
print(len(sources.list()), sources.poll(), sources.poll(force=True)[0].source.failure.code)
"""
    ran = subprocess.run([sys.executable, "-c", script], env=a.env, capture_output=True, text=True)
    assert ran.stdout == "1 [] missing_extra\n", ran.stderr


def threads(numbers, reason="review_requested", day=1, extra=()):
    listed = [
        {
            "id": str(n),
            "reason": reason,
            "updated_at": times.stamp(1_800_000_000 + day * DAY + n),
            "subject": {"title": f"Change {n}", "url": f"https://api.example/repos/you/app/pulls/{n}"},
            "repository": {"full_name": "you/app", "html_url": "https://git.example/you/app"},
        }
        for n in numbers
    ]
    return json.dumps([*extra, *listed])


def test_github_tells_each_update_once_at_the_pace_that_it_asks_for(a, memory, site):
    site.put(FIRST_PAGE, threads([1]), Last_Modified="then")
    memory.sources.add_github(SECRET, api=site.url)
    site.put(FIRST_PAGE, threads([1]), Last_Modified="then", X_Poll_Interval=300)
    a.skew = 61
    assert memory.sources.poll()[0].events == 0 and site.requests[-1]["If-Modified-Since"] == "then"
    site.put(FIRST_PAGE, threads([2], day=2, extra=[None, {"id": 9}]), Link=f'<{site.url}/2>; rel="next"')
    site.put("/2", threads([1], "brand_new", day=2))
    a.skew = 300
    assert memory.sources.poll() == []
    a.skew = 362
    assert memory.sources.poll()[0].events == 2 and site.requests[-1]["If-Modified-Since"] is None
    assert memory.sources.poll(force=True)[0].events == 0
    assert [(e["summary"], e["topic"], e["detail"]) for e in events(a)] == [
        ("Brand new in you/app#1: Change 1", "github.brand_new", "https://git.example/you/app/pull/1"),
        ("Review requested in you/app#2: Change 2", "github.review_requested", "https://git.example/you/app/pull/2"),
    ]


def test_old_threads_beyond_the_last_page_read_are_no_news(a, memory, site):
    for page in range(12):
        site.put(f"/{page}" if page else FIRST_PAGE, threads([50 - page]), Link=f'</{page + 1}>; rel="next"')
    memory.sources.add_github(SECRET, api=site.url)
    assert len(site.requests) == 10
    site.put(FIRST_PAGE, threads([51, 39, 38]))
    assert memory.sources.poll(force=True)[0].events == 1


@pytest.mark.parametrize("primary", [True, False])
def test_a_rate_limit_holds_even_for_a_poll_that_is_asked_for(a, memory, site, primary):
    site.put(FIRST_PAGE, "[]")
    memory.sources.add_github(SECRET, api=site.url)
    spent = {"X_RateLimit_Remaining": 0, "X_RateLimit_Reset": int(time.time()) + 900}
    site.put(FIRST_PAGE, status=403, **(spent if primary else {"Retry_After": 900}))
    for a.skew in (0, 800):
        assert memory.sources.poll(force=True)[0].source.failure.code == "rate_limited"
    assert len(site.requests) == 2
    site.put(FIRST_PAGE, threads([1]))
    a.skew = 901
    assert memory.sources.poll()[0].events == 1


def test_a_new_token_loses_nothing_that_came_meanwhile(a, memory, site):
    site.put(FIRST_PAGE, threads([1]))
    memory.sources.add_github(SECRET, api=site.url)
    site.put(FIRST_PAGE, f"Bad token {SECRET}", status=401)
    assert "refused the token" in memory.sources.poll(force=True)[0].source.failure.message
    site.put(FIRST_PAGE, threads([2, 1]))
    memory.sources.add_github("another", api=site.url)
    assert memory.sources.poll()[0].events == 1
    assert site.requests[-1]["Authorization"] == "Bearer another" and files_holding(a.home, SECRET) == []


def test_a_burst_on_github_is_listed_and_buries_no_other_reason(a, memory, site):
    site.put(FIRST_PAGE, "[]")
    memory.sources.add_github(SECRET, api=site.url)
    site.put(FIRST_PAGE, threads(range(2, 42), "security_alert", extra=json.loads(threads([1]))))
    assert [memory.sources.poll(force=True)[0].events for _ in range(2)] == [11, 0]
    rest, review, *newest = events(a)
    assert (rest["summary"], rest["urgency"]) == ("31 more GitHub notifications: security alert", "high")
    assert len(rest["detail"].splitlines()) == 31 and review["topic"] == "github.review_requested"
    assert [event["summary"][-2:] for event in newest] == [str(n) for n in range(33, 42)]


def test_news_belongs_to_no_project_and_a_bare_guid_is_no_link(a, memory, changes):
    assert memory.projects.current()
    assert changes(rss(*posts([1], link="")), rss(*posts([2, 1], link=""))) == ["Post 2"]
    assert [(event.get("project"), event.get("detail", "")) for event in events(a)] == [(None, "")]


@pytest.mark.parametrize(
    ("said", "code"), [("You have exceeded a secondary rate limit.", "rate_limited"), ("Forbidden", "source_refused")]
)
def test_githubs_secondary_limit_is_told_from_a_refused_token(memory, site, said, code):
    site.put(FIRST_PAGE, "[]")
    memory.sources.add_github(token=SECRET, api=site.url)
    body = gzip.compress(json.dumps({"message": said}).encode())
    site.put(FIRST_PAGE, body, 403, X_RateLimit_Remaining=4000, Content_Encoding="gzip")
    assert memory.sources.poll(force=True)[0].source.failure.code == code
    memory.sources.poll(force=True)
    assert len(site.requests) == (2 if code == "rate_limited" else 3)


@pytest.mark.parametrize(("kind", "body"), [("feed", rss()), ("calendar", ics())], ids=["feed", "calendar"])
def test_a_source_that_is_gone_is_left_alone_for_a_day(a, memory, site, kind, body):
    getattr(memory.sources, f"add_{kind}")(site.put("/it", body))
    site.put("/it", status=410)
    assert memory.sources.poll(force=True)[0].source.failure.code == "source_gone"
    a.skew = DAY / 2
    assert memory.sources.poll() == []
    site.put("/it", body)
    assert memory.sources.poll(force=True)[0].source.failure is None
