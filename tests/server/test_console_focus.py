"""The console's Focus page, its routes, and profiles on the other pages."""

import time
from datetime import date, datetime, timedelta

from playwright.sync_api import expect

from amem.attention.focus.model import Stretch
from amem.base import times
from amem.server.web.console import focus
from tests.support import browsers
from tests.support.browsers import MARKUP, card, press
from tests.support.world import only_in_long_run

browser, web, page = browsers.browser, browsers.web, browsers.page
pytestmark = only_in_long_run


def test_a_newcomer_adds_starts_pauses_and_stops_by_keyboard(a, page):
    keys = page.keyboard
    keys.type("gf")
    expect(page.get_by_text("No focus profiles yet")).to_be_visible()
    assert page.title() == "amem · Focus" and not (a.home / "log").exists()
    page.get_by_role("button", name="Add a profile").press("Enter")
    keys.type("Coding\n")
    page.get_by_role("button", name="Start a profile").press("Enter")
    keys.press("Tab")
    keys.type("soon\n")
    expect(page.get_by_role("alert")).to_contain_text("not a span of time")
    keys.press("Control+a")
    keys.type("50m\n")
    now = page.get_by_role("region", name="Now")
    expect(now).to_contain_text("ends in 50 minutes")
    expect(page.get_by_role("button", name="Stop Coding")).to_be_focused()

    with a.open() as memory:
        memory.focus.block(title="Reddit")
        assert memory.focus.observe("Firefox", "Reddit").nudge
        expect(card(page, "Reddit")).to_contain_text("blocks it")
        now.get_by_role("button", name="This is fine").press("Enter")
        expect(page.get_by_text("“Reddit” in Firefox is fine until")).to_be_visible()
        assert memory.focus.observe("Firefox", "Reddit").gate == "correction"

        keys.press("Tab")
        keys.type("\nreading up on WAL\n")
        expect(now).to_contain_text("reading up on WAL")
        keys.press("Tab")
        keys.type("\n5m\n")
        expect(now.get_by_role("button", name="Resume")).to_be_focused()
        assert memory.focus.state().paused_until and memory.focus.state().said == "reading up on WAL"
        keys.press("Enter")
        press(page, "Take back what you said")
        expect(now).not_to_contain_text("WAL")
        press(page, "Stop Coding")
        expect(now).to_contain_text("No profile is active")
        state = memory.focus.state()
        assert (state.profile, state.paused_until, state.said) == ("everyday", None, None)


def test_an_earlier_day_and_its_rules_show_strangers_text_as_text(a, page):
    now = (datetime.now() - timedelta(days=1)).replace(hour=12, minute=0, second=0).timestamp()
    with a.open(clock=lambda: now) as memory:
        memory.focus.add(MARKUP, about=MARKUP)
        memory.focus.start(MARKUP)
        memory.focus.allow(app="Code")
        memory.focus.block(title=MARKUP + "w" * 200)
        for app, title in [("Code", "a.py")] * 3 + [(MARKUP, MARKUP + "w" * 200)] * 2:
            memory.focus.observe(app, title)
            now += 60
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto("/#/focus")
    page.get_by_label("Day", exact=True).select_option(label="Yesterday")
    expect(page.locator(".lane p")).to_contain_text(["Focused 3 min", "Distracted 1 min"])
    assert page.locator(".track span").count() == 2
    page.get_by_label("Verdict", exact=True).select_option("distracted")
    expect(page.get_by_role("article")).to_have_count(1)
    for tab, shown in (("Day", "article"), ("Profiles", "article:has(button)"), ("Rules", ".line")):
        if tab != "Day":
            page.get_by_role("link", name=tab, exact=True).click()
        expect(page.locator(shown).last).to_contain_text(MARKUP)
        assert page.locator("main img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, tab

    with a.open() as memory:
        press(page, "Remove allow Code")
        expect(page.locator(".line")).to_have_count(1)
        assert [rule.effect for rule in memory.focus.rules()] == ["block"]
        press(page, "Undo")
        expect(page.locator(".line")).to_have_count(2)
        assert [rule.profile for rule in memory.focus.rules()] == [MARKUP] * 2


def test_profiles_are_edited_removed_and_restored_and_a_rule_is_added(a, page):
    dialog = page.get_by_role("dialog")
    with a.open() as memory:
        memory.focus.add("Writing", about="the manual", cadence="gentle")
        page.goto("/#/focus?view=profiles")
        press(page, "Edit")
        dialog.get_by_label("About").fill("the changelog")
        dialog.get_by_label("Scene").select_option("meeting")
        press(dialog, "Save")
        expect(card(page, "the changelog")).to_be_visible()
        press(page, "Remove")
        expect(page.get_by_role("article")).to_have_count(0)
        press(page, "Undo")
        expect(card(page, "the changelog")).to_be_visible()
        assert [(p.name, p.scene, p.cadence) for p in memory.focus.list()[1:]] == [("Writing", "meeting", "gentle")]

        memory.focus.start("Writing")
        page.get_by_role("link", name="Rules").click()
        press(page, "Add a rule")
        page.keyboard.type("Steam\n")
        expect(page.locator(".line")).to_contain_text("Steam")
        assert [(r.effect, r.app, r.profile) for r in memory.focus.rules()] == [("block", "Steam", None)]


def test_preferences_and_routing_rules_show_and_take_a_profile(a, page):
    with a.open() as memory:
        memory.focus.add("Deep Work")
        page.keyboard.type("gm")
        press(page, "Add note")
        dialog = page.get_by_role("dialog")
        page.keyboard.type("Tests first")
        expect(dialog.get_by_label("Focus profile")).to_be_hidden()
        dialog.get_by_label("Kind").select_option("preference")
        dialog.get_by_label("Focus profile").select_option("Deep Work")
        press(dialog, "Add note")
        for label, value, profile in (("Title", "Order", "deep work"), ("Kind", "finding", None)):
            card(page, "Only in deep work").click()
            press(dialog, "Edit")
            control = dialog.get_by_label(label)
            (control.fill if label == "Title" else control.select_option)(value)
            press(dialog, "Save")
            expect(page.get_by_role("article")).to_contain_text(value, ignore_case=True)
            assert [note.profile for note in a.notes()] == [profile]

        page.goto("/#/attention?view=rules")
        page.get_by_label("Focus profile").select_option("Deep Work")
        page.get_by_label("Add rule: topic").press_sequentially("ci.*\n")
        expect(page.locator(".line")).to_contain_text("Only in deep work")
        assert [rule.profile for rule in memory.policy.get().rules] == ["deep work"]


def test_a_long_day_is_drawn_with_few_marks_and_keeps_a_short_drift():
    def stretch(second, verdict):
        since, until = times.stamp(start + second), times.stamp(start + second + 5)
        return Stretch(since, until, 5, "Coding", "Code", "", verdict, None, "", None)

    start = int(time.time())
    day = [stretch(5 * n, "distracted" if n == 4000 else ("focused", None)[n % 2]) for n in range(8000)]
    marks = {mark.lane: (mark.since, mark.until) for mark in focus._marks(day)}
    assert len(focus._marks(day)) == 3
    assert marks["distracted"] == (day[4000].since, day[4000].until)
    assert marks["focused"] == (day[0].since, day[-2].until)


def test_bad_input_is_explained_and_changes_nothing(a, web):
    for day in ("0001-01-01", "9999-12-31", "1970-01-01", "2026-02-30", "soon", " ", "1e99"):
        assert web.get("/v1/focus", params={"day": day}).status_code in (200, 400), day
    for path, body in (
        ("start", {"name": "Unknown"}),
        ("start", {"name": "everyday", "duration": "9" * 400 + "y"}),
        ("pause", {"duration": "-1m"}),
        ("say", {"text": "x" * 501}),
        ("fine", {}),
        ("profiles", {}),
        ("profiles", {"name": "A", "daily": "25:00-26:00"}),
        ("profiles", {"template": "none"}),
        ("profiles/remove", {"name": "everyday"}),
        ("rules", {"effect": "block"}),
        ("rules", {"effect": "block", "app": "A", "profile": "Unknown"}),
        ("rules/ffff/remove", {}),
    ):
        response = web.post(f"/v1/focus/{path}", json=body)
        assert 400 <= response.status_code < 500 and response.json()["error"]["hint"], (path, body)
    assert not (a.home / "log").exists()
    assert web.get("/v1/focus").json()["days"][-1] == (date.today() - timedelta(days=7)).isoformat()
