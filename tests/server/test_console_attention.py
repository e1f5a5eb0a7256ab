"""In the console, what is listed of pins, rules, feedback and the monitor is what holds."""

from playwright.sync_api import expect

from tests.support import browsers
from tests.support.browsers import card, press
from tests.support.world import only_in_long_run

browser, web, page = browsers.browser, browsers.web, browsers.page
pytestmark = only_in_long_run


def test_the_digest_is_whole_and_its_feedback_is_told_listed_and_taken_back(a, page):
    with a.open() as memory:
        memory.attention.pin("prod.*")
        memory.routing.push("Cache is slow", topic="prod.cache", detail="p99 is high")
        a.run("ask", "Drop the production table?", "--option", "yes", "--option", "no", "--json", check=False)
        page.goto("/#/attention?view=digest")
        expect(card(page, "Drop the production table?")).to_contain_text("Answer in Needs you")
        event = card(page, "Cache is slow")
        event.locator("summary").click()
        expect(event.get_by_text("p99 is high")).to_be_visible()
        press(event, "Should not interrupt")
        expect(page.get_by_text("prod.cache is now an exception to your pin prod.*.")).to_be_visible()
        press(page, "Undo")
        expect(event.get_by_role("button", pressed=True)).to_have_count(0)
        press(event, "Mute topic")
        event.get_by_role("button", pressed=True).click()
        expect(page.get_by_text("prod.cache is no longer muted.")).to_be_visible()
        expect(event.get_by_role("button", pressed=True)).to_have_count(0)
        press(event, "Should not interrupt")
        expect(event.get_by_role("button", pressed=True)).to_have_count(1)

        memory.attention.pin("ci.deploy")
        page.get_by_role("link", name="Rules and pins").click()
        for route in ("digest", "drop"):
            page.get_by_label("Route", exact=True).select_option(route)
            page.get_by_label("Add rule: topic").press_sequentially("ci\n")
            expect(page.locator(".line", has_text="ci.deploy")).to_contain_text(f"sends these events to {route}")
        press(page, "Edit ci")
        page.keyboard.type("ci.lint\n")
        expect(page.get_by_text("Overridden", exact=True)).to_have_count(0)
        assert [(rule.topic, rule.route) for rule in memory.policy.get().rules] == [("ci.lint", "drop")]
        press(page, "Take back prod.cache")
        expect(page.get_by_text("Unpinned by your feedback")).to_have_count(0)
        assert memory.routing.push("Cache cluster lost", topic="prod.cache").route == "interrupt"


def test_focus_names_the_nudged_window_and_keeps_a_profile_whose_name_is_taken(a, page):
    with a.open() as memory:
        memory.focus.add("Coding", about="billing")
        memory.focus.start("Coding", duration="2h")
        memory.focus.block(app="Steam")
        nudge = memory.focus.observe("Steam", "Library").nudge
        memory.focus.observe("Evince", "paper.pdf")
        page.goto("/#/focus?view=rules")
        now = page.get_by_role("region", name="Now")
        expect(now).to_contain_text("ends in 2 hours")
        expect(now).to_contain_text("In front: Evince")
        expect(now.get_by_role("group", name="Steam")).to_contain_text(nudge)
        shown = memory.focus.allowable().id
        press(now.get_by_role("group", name="Steam"), "This is fine")
        expect(page.get_by_text("Steam is fine until")).to_be_visible()
        assert (memory.focus.allowable().app, memory.focus.fine(window=shown).app) == ("Evince", "Steam")

        press(page, "Edit block Steam")
        page.keyboard.type("steam*\n")
        expect(page.locator(".line")).to_have_count(1)
        expect(page.locator(".line")).to_contain_text("steam*")
        assert [(rule.app, rule.profile) for rule in memory.focus.rules()] == [("steam*", "coding")]

        page.get_by_role("link", name="Profiles").click()
        press(page, "Add a profile")
        page.get_by_label("About").fill("games")
        page.get_by_label("Name").press_sequentially("coding\n")
        expect(page.get_by_role("alert")).to_contain_text("already a profile named Coding")
        assert memory.focus.list()[1].about == "billing"
