"""Answering in Chromium: dangerous answers, the user's own words, and toasts."""

import pytest
from playwright.sync_api import expect

from tests.support import browsers
from tests.support.browsers import card, press, settled
from tests.support.questions import ask, change
from tests.support.world import texts

browser, web, page = browsers.browser, browsers.web, browsers.page
DROP = "Drop the production table"
PHONE = {"width": 375, "height": 667}


def ask_ordinary(machine, question="Which colour?"):
    return ask(machine, question, options=["Red", "Blue"], recommend="Red", for_person=True)


def ask_dangerous(machine):
    return ask(machine, "What about the old orders?", options=[DROP, "Leave it"], recommend=DROP, irreversible=True)


def test_a_repeated_key_answers_only_the_question_that_it_was_meant_for(a, memory, page):
    first = ask_ordinary(a)
    expect(card(page, "Which colour?")).to_be_focused()  # it arrived on an empty page
    second, dangerous = ask_ordinary(a, "Which shade?"), ask_dangerous(a)
    expect(card(page, DROP)).to_be_visible()
    settled(page)
    page.clock.install()
    page.clock.pause_at("2100-01-01")  # however slow the machine, the second press comes at once
    page.keyboard.press("1")
    expect(card(page, "Which shade?")).to_be_focused()
    page.keyboard.press("1")
    page.clock.resume()
    settled(page)
    page.keyboard.press("2")
    expect(card(page, DROP)).to_be_focused()
    settled(page)
    page.keyboard.press("1")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("it cannot be undone")
    page.keyboard.press("1")
    page.keyboard.press("Enter")
    expect(dialog).to_have_count(0)
    assert [memory.decisions.get(each.id).choice for each in (first, second, dangerous)] == ["Red", "Blue", None]
    card(page, DROP).get_by_role("button", name=DROP).click()
    press(dialog, "Confirm answer")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert memory.decisions.get(dangerous.id).choice == DROP


def test_a_click_does_nothing_on_a_card_that_has_just_taken_that_place(a, memory, page):
    memory.review.propose("A good idea")
    expect(card(page, "A good idea")).to_be_visible()
    page.clock.install()
    page.clock.pause_at("2100-01-01")
    asked = ask_ordinary(a)
    page.evaluate("import('/static/lib/route.js').then((route) => route.refresh())")
    for name in ("Red", "Accept"):
        box = page.get_by_role("button", name=name).bounding_box()
        page.mouse.click(box["x"] + 10, box["y"] + 10)
    page.clock.resume()
    settled(page)
    assert (memory.decisions.get(asked.id).status, len(memory.review.list())) == ("asked", 1)


def test_answer_it_leads_to_that_question(a, page):
    ask_dangerous(a), ask_ordinary(a)
    page.goto("/#/decisions")
    card(page, "Which colour?").get_by_role("link", name="Answer it").click()
    expect(page.locator(".question", has_text="Which colour?")).to_be_focused()


def test_risky_recommendations_are_left_and_a_dangerous_option_is_marked(a, memory, page):
    ask(a, "Which font?", irreversible=True), ask(a, "Which runner?", cost=30)
    mixed = ask(a, "What about the old orders?", options=["Leave it", DROP], recommend="Leave it", for_person=True)
    page.get_by_role("button", name=DROP).click()
    expect(page.get_by_role("dialog")).to_contain_text("deleting data")
    page.keyboard.press("Escape")
    expect(card(page, "Which runner?")).to_contain_text("Costs 30")
    taken = memory.decisions.take_recommendations([each.id for each in memory.decisions.waiting()])
    assert [(each.id, each.choice) for each in taken] == [(mixed.id, "Leave it")]


def test_the_change_dialog_adds_directions_and_takes_a_number_as_typed(a, memory, page):
    asked = ask_ordinary(a)
    memory.decisions.answer(asked.id, "Red", say="A dark one")
    page.goto("/#/decisions")
    dialog = page.get_by_role("dialog")
    press(page, "Change direction")
    expect(dialog.get_by_role("radio", name="Red")).to_be_checked()
    dialog.get_by_label("Direction for the agents").fill("Check the contrast")
    press(dialog, "Preview"), press(dialog, "Apply")
    expect(card(page, "Which colour?")).to_contain_text("Your directionsA dark oneCheck the contrast")
    press(page, "Change direction")
    dialog.get_by_label("Or a choice of your own").fill("2")
    press(dialog, "Preview")
    expect(dialog.get_by_role("listitem")).to_have_text(["A dark one", "Check the contrast"])
    press(dialog, "Apply")
    expect(page.locator(".toast")).to_contain_text("Changed to “2”.Which colour?")
    change(a, asked, "Blue")  # elsewhere, which makes the offer to undo untrue
    expect(page.locator(".toast")).to_have_count(0)


@pytest.mark.parametrize(("theirs", "stored"), [(None, "Mine"), ("Theirs", "Theirs")])
def test_an_edit_of_a_candidate_that_was_accepted_meanwhile_is_not_lost(a, memory, page, theirs, stored):
    candidate = memory.review.propose("Proposed").note
    press(page, "Edit first")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Text").fill("Mine")
    dialog.get_by_label("Title").fill("A title")
    memory.review.accept(candidate.id, text=theirs)
    press(dialog, "Accept")
    expect(page.get_by_text("accepted meanwhile")).to_be_visible()
    assert [(note.text, note.title) for note in a.notes()] == [(stored, None if theirs else "A title")]
    if theirs:
        expect(dialog.get_by_label("Text")).to_have_value("Mine")
        expect(dialog.get_by_role("alert")).to_contain_text("use “Edit” on the Memory page")


def test_a_toast_names_its_action_covers_nothing_and_answers_to_a_key(a, memory, page):
    page.set_viewport_size(PHONE)
    for text in ("First idea", "Second idea", "Third idea"):
        memory.review.propose(text)
    for text in ("First idea", "Second idea"):
        card(page, text).get_by_role("button", name="Reject").click()
        expect(page.locator(".toast")).to_have_text([f"Rejected.{text}Undou"])
    content, toast, menu = (page.locator(each).bounding_box() for each in ("#app", ".toast", "nav.pages"))
    assert content["y"] + content["height"] <= toast["y"] and toast["y"] + toast["height"] <= menu["y"]
    page.keyboard.press("u")
    expect(card(page, "Second idea")).to_be_visible()
    assert texts(memory.review.list()) == ["Second idea", "Third idea"]


def test_a_proposed_task_shows_its_event_and_takes_a_check_that_looks_secret(a, memory, page):
    memory.notes.add("Fix flaky tests", kind="preference", topic="ci.flaky", route="dispatch")
    event = memory.routing.push("Fix the stock test", topic="ci.flaky", source="buildbot", detail="Failed 3 of 10 runs")
    for words in ("buildbot", "Failed 3 of 10 runs"):
        expect(card(page, "Fix the stock test")).to_contain_text(words)
        assert words in a.run("task", "show", memory.routing.why(event.id).task).stdout
    press(page, "Approve with a check")
    page.get_by_label("Acceptance command").fill("check postgres://admin:hunter2secret@db/app")
    press(page.get_by_role("dialog"), "Approve")
    page.get_by_label("It is no secret").check()
    press(page.get_by_role("dialog"), "Approve")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert memory.tasks.list()[0].approved


def test_hints_name_the_consoles_controls(page):
    hints = {
        "Run `amem change K-1 --choice CHOICE`, which shows that work first.": (
            "Use “Change direction” on the Decisions page, which shows that work first."
        ),
        "Find it with `amem search` or `amem list --status all`.": "Find it with the Memory page.",
        "Give --app NAME or --title WORDS.": "Give “App” or “Title”.",
        "Shorten it. Leave out --tier short.": "Shorten it.",
        "To drop every version: amem forget 1a2b --chain": "To drop every version: “Forget” on the Memory page.",
        "Run `amem connect webhook --url URL`.": "Run `amem connect webhook --url URL`.",
        'It says "never pass --force".': 'It says "never pass --force".',
    }
    reword = "(hints) => import('/static/lib/hints.js').then((module) => hints.map((hint) => module.forConsole(hint)))"
    assert page.evaluate(reword, list(hints)) == list(hints.values())


def test_logging_out_clears_another_tab(a, page):
    ask_dangerous(a)
    page.get_by_role("button", name=DROP).click()
    other = page.context.new_page()
    other.goto("/")
    press(other, "Log out")
    expect(page.get_by_role("heading", name="Log in to your memory")).to_be_visible()
    assert DROP not in page.content()
