"""The console's notes in Chromium: typed words, forgetting, checkouts, and long lists."""

import os
import re
from datetime import date, timedelta

from playwright.sync_api import expect

from tests.support import browsers
from tests.support.browsers import card, press
from tests.support.world import converge, only_in_long_run, texts

browser, web, page = browsers.browser, browsers.web, browsers.page
pytestmark = only_in_long_run
DAY = 86_400


def edit(page, words):
    card(page, words).locator("button.open").click()
    press(page.get_by_role("dialog"), "Edit")
    return page.get_by_role("dialog", name="Edit note")


def test_typed_words_outlast_escape_and_a_newer_edit_is_shown_first(a, page):
    note = a.add("Deploy on Monday")
    page.goto("/#/memory")
    edit(page, "Monday").press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)

    dialog = edit(page, "Monday")
    dialog.get_by_label("Text").fill("Deploy on Friday")
    for _ in range(5):
        page.keyboard.press("Escape")
    press(dialog, "Keep editing")
    with a.open(actor="codex") as memory:
        memory.notes.edit(note.id, "Deploy on Tuesday", tags="ops")
    press(dialog, "Save")
    expect(dialog.locator(".newer")).to_contain_text("Deploy on Tuesday")
    assert texts(a.notes()) == ["Deploy on Tuesday"]
    press(dialog, "Save over it")
    expect(card(page, "Friday")).to_contain_text("#ops")

    press(page, "Add note")
    page.get_by_role("textbox", name="Text").fill("Never mind")
    press(page, "Close")
    press(page, "Discard")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_note_is_placed_and_moved_among_projects_and_spaces(a, web, page):
    web.site.start_in(str(a.cwd))
    with a.open() as memory:
        memory.spaces.add("work", match="example.com/elsewhere/*")
    page.goto("/#/memory")
    press(page, "Add note")
    page.get_by_role("textbox", name="Text").fill("Be brief")
    expect(page.get_by_label("Space")).to_be_hidden()
    press(page.get_by_role("dialog"), "Add note")

    dialog = edit(page, "Be brief")
    assert [note.scope for note in a.notes()] == ["project"]
    dialog.get_by_label("Text").fill("Be very brief")
    dialog.get_by_label("Project").select_option("")
    dialog.get_by_label("Space").select_option("work")
    press(dialog, "Save")
    expect(card(page, "Be very brief")).to_contain_text("shared")
    assert [(note.text, note.scope, note.space) for note in a.notes()] == [("Be very brief", "shared", "work")]


def test_an_edit_against_a_forget_names_both_machines_and_can_be_forgotten(pair, page):
    a, b = pair
    b.run("config", "set", "machine.name", "desktop")
    note = a.add("Release on Tuesday")
    converge(a, b)
    with a.open() as here, b.open() as there:
        here.notes.edit(note.id, "Release on Wednesday")
        there.notes.forget(note.id)
    converge(a, b)
    assert "was forgotten on desktop" in str(a.run("show", note.id).stdout)

    dispute = card(page, "Edited on one machine, forgotten on another")
    expect(dispute.locator(".side", has_text="Wednesday")).to_contain_text("(this machine)")
    press(dispute.locator(".side", has_text="Forgotten on desktop"), "Forget it")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert a.notes() == []
    page.goto("/#/memory?status=forgotten")
    expect(page.get_by_role("article")).to_have_text([re.compile("Wednesday")])


def test_the_checkout_is_named_chosen_and_followed_when_renamed(a, page):
    (a.cwd / "pay.py").write_text("import os\nRETRIES = 3\n")
    a.git("add", ".")
    a.git("commit", "-qm", "Pay")
    a.add("Three retries", paths="pay.py:2")
    a.git("worktree", "add", "-qb", "more", other := a.user_home / "more")
    (other / "pay.py").write_text("import os\nRETRIES = 50\n")
    page.goto("/#/memory?view=stale")
    expect(page.get_by_text("Nothing is stale")).to_be_visible()
    page.get_by_label("Checkout").select_option(label=f"more: {other} (more)")
    expect(card(page, "Three retries")).to_contain_text(str(other))

    press(card(page, "Three retries"), "Edit")
    expect(page.get_by_label("Files")).to_have_value("pay.py:2-2")
    page.get_by_label("Files").fill("pay.py:2-2\nREADME.md")
    press(page, "Save")
    expect(card(page, "README.md")).to_contain_text("pay.py:2-2")
    card(page, "README.md").locator("button.open").click()
    expect(page.get_by_role("dialog").get_by_label("Checkout")).to_be_visible()
    press(page.get_by_role("dialog"), "Still true")
    expect(page.get_by_text("Nothing is stale")).to_be_visible()
    assert [note.stale for note in (*a.notes(other), *a.notes())] == [False, True]

    a.git("worktree", "remove", "--force", other)
    os.rename(a.cwd, renamed := a.cwd.with_name("renamed"))
    page.reload()
    expect(card(page, "Three retries")).to_contain_text(str(renamed))


def test_lists_have_a_total_a_range_of_days_and_an_order(a, page):
    for days in (20, 10, 0):
        a.skew = -days * DAY
        with a.open(actor="claude") as memory:
            memory.notes.add(f"Aged {days} days")
            memory.decisions.ask(f"Aged {days} days?", ["Yes", "No"])
            memory.routing.push(f"Aged {days} days", topic=f"age.{days}")
    for path, noun in (("memory", "notes"), ("decisions", "questions"), ("attention", "events")):
        page.goto(f"/#/{path}?limit=1")
        expect(page.get_by_text(re.compile(f"^1 of . {noun}"))).to_be_visible()
        page.get_by_label("Order").select_option("oldest")
        expect(page.get_by_role("article").first).to_contain_text("Aged 20 days")
        day = str(date.today() - timedelta(days=10))
        page.get_by_label("From", exact=True).fill(day)
        page.get_by_label("To", exact=True).fill(day)
        expect(page.get_by_role("article").first).to_contain_text("Aged 10 days")
        expect(page.get_by_role("article").filter(has_not_text="Aged 10 days")).to_have_count(0)
