"""The console in Chromium."""

import json
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler

from playwright.sync_api import expect

from tests.support import browsers
from tests.support.browsers import MARKUP, card, press, settled, watched_page
from tests.support.lessons import QUOTE, teach
from tests.support.servers import HOST, serving
from tests.support.world import converge, only_in_long_run, texts, wait_until

VIEWS = (
    "needs-you", "memory", "memory?view=stale", "memory?view=brief", "learned", "decisions",
    "attention", "attention?view=digest", "attention?view=rules", "machines",
)  # fmt: skip
browser, web, page = browsers.browser, browsers.web, browsers.page


def test_logging_in_and_out(browser, web, a):
    with watched_page(browser, web.url) as page:
        page.goto("/#token=wrong")
        expect(page.get_by_role("alert")).to_contain_text("missing or wrong")
        page.goto(f"/#code={web.site.tokens.new_code()}")
        expect(page.get_by_text("Nothing needs you")).to_be_visible()
        assert page.url == f"{web.url}/" and page.title().startswith("amem")
        page.goto("/#token=outdated")
        page.reload()
        expect(page.get_by_text("Nothing needs you")).to_be_visible()
        press(page, "Log out")
        page.get_by_label("Or paste the link or token").fill(f"{web.url}/#token={web.token}")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Nothing needs you")).to_be_visible()
        (a.home / "serve.token").unlink()
        page.reload()
        expect(page.get_by_role("heading", name="Log in to your memory")).to_be_visible()


def test_questions_are_answered_by_keyboard_and_tier_0_is_left(a, page):
    with a.open(actor="claude") as memory:
        first = memory.decisions.ask("How many columns?", ["3", "1"], recommend="3", for_person=True)
        tier0 = memory.decisions.ask("Which plan?", ["Small", "Large"], recommend="Large", classes="spend")
        plain = memory.decisions.ask("Which colour?", ["Red", "Blue"], recommend="Blue", for_person=True)
        page.reload()
        expect(card(page, "How many columns?")).to_be_focused()
        page.keyboard.down("2")
        expect(card(page, "Which plan?")).to_be_focused()
        settled(page)
        page.keyboard.down("2")  # still held
        page.keyboard.up("2")
        press(page, "Take the recommendations")
        expect(page.get_by_role("dialog")).not_to_contain_text("Which plan?")
        page.keyboard.press("Enter")
        expect(page.get_by_role("article")).to_have_count(1)
        assert [memory.decisions.get(each.id).choice for each in (first, tier0, plain)] == ["1", None, "Blue"]

        press(page, "Answer in your own words")
        page.keyboard.type("Ask me in 1 week")
        page.keyboard.press("Control+Enter")
        expect(page.get_by_text("Nothing needs you")).to_be_visible()
        assert memory.decisions.get(tier0.id).choice == "Ask me in 1 week"


def test_what_was_learned_is_kept_edited_forgotten_or_seen(a, page):
    a.run("learn", "on", "--auto")
    for text in ("Deploys take an hour", "CI is slow", "Staging is gone", f"Logs rotate {MARKUP}"):
        teach(a, text, identity=text)
    teach(a, "Never rebase", kind="preference")
    page.goto("/#/learned")
    expect(page.get_by_role("heading", name="Learned since you looked 5")).to_be_visible()

    def act(text, label):
        entry = page.get_by_role("article").filter(has_text=text)
        expect(entry).to_contain_text(QUOTE)
        entry.get_by_role("button", name=label, exact=True).click()

    act("Deploys take", "Keep")
    expect(page.get_by_role("heading", name="Learned since you looked 4")).to_be_visible()
    act("Staging is gone", "Forget")
    expect(page.get_by_role("heading", name="Learned since you looked 3")).to_be_visible()
    for text in ("CI is slow", "Never rebase"):
        act(text, "Edit")
        expect(page.get_by_role("dialog")).to_be_visible()
        page.keyboard.type(" on Mondays")
        page.keyboard.press("Control+Enter")
        expect(page.get_by_role("article").filter(has_text=f"{text} on Mondays")).to_be_visible()
    press(page, "Mark as seen")
    expect(page.get_by_text("Learned since you looked")).to_have_count(0)
    kept = [note for note in a.json("learn", "list") if note["kept"]]
    assert texts(kept) == ["CI is slow on Mondays", "Deploys take an hour", "Never rebase on Mondays"]


def test_the_machines_page_has_a_section_for_each_space(a, page, remote, tmp_path):
    a.add("Written before its space")
    page.goto("/#/machines")
    expect(page.get_by_text("Sync is off, so memory stays")).to_be_visible()
    assert "space" not in page.get_by_role("main").inner_text().lower()
    with a.open() as memory:
        memory.spaces.add("work", match=["example.com/you/*", MARKUP], remote=str(remote))
    page.reload()
    work = page.locator("section", has=page.get_by_role("heading", name="Space work"))
    expect(work).to_contain_text("example.com/you/app")
    expect(work).to_contain_text(MARKUP)
    expect(page.get_by_text("amem space move work")).to_be_visible()
    expect(page.get_by_text("Sync is off, so memory stays")).to_have_count(0)
    press(page, "Sync now")
    expect(page.get_by_text("Sent 0 rows, and received 0.")).to_be_visible()


def test_the_machines_page_folds_away_all_but_the_latest_writers(a, page):
    a.add("From here")
    for number in range(11):
        (a.home / "log" / f"container{number}").mkdir()
    page.goto("/#/machines")
    shown = page.locator(".machine:visible")
    expect(shown).to_have_count(9)
    expect(shown.first).to_contain_text("This machine")
    page.get_by_text("3 earlier writers").click()
    expect(shown).to_have_count(12)


def test_candidates_disputes_tasks_and_machines(pair, page):
    a, b = pair
    note = a.add("Release on Tuesday")
    converge(a, b)
    for machine, day in ((a, "Wednesday"), (b, "Thursday")):
        with machine.open() as memory:
            memory.notes.edit(note.id, f"Release on {day}")
    converge(a, b)
    with a.open() as memory, a.open(actor="codex") as agent:
        agent.review.propose("A good idea")
        agent.review.propose("Something poor")
        memory.notes.add("Fix flaky tests", kind="preference", topic="ci.flaky", route="dispatch")
        agent.routing.push("Fix the stock test", topic="ci.flaky")
        agent.tasks.add("Tidy up", accept=["make", "two words"])

        expect(card(page, "Tidy up")).to_be_visible()
        settled(page)
        card(page, "A good idea").press("a")
        expect(card(page, "Something poor")).to_be_focused()
        settled(page)
        page.keyboard.press("r")
        press(page.locator(".side", has_text="Thursday"), "Keep this one")
        expect(card(page, "Tidy up")).to_contain_text('make "two words"')
        press(page, "Allow the command")
        press(page, "Approve with a check")
        page.get_by_label("Acceptance command").fill("pytest -q")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Nothing needs you")).to_be_visible()

        assert texts(a.notes(kind="finding")) == ["A good idea", "Release on Thursday"]
        approved = {task.title: task.accept for task in memory.tasks.list() if task.approved}
        assert approved == {"Fix the stock test": ["pytest", "-q"], "Tidy up": ["make", "two words"]}

        page.get_by_role("link", name="Machines").click()
        expect(card(page, "This machine")).to_contain_text(f"{memory.sync.status().waiting} rows")
        expect(card(page, "Known only on that machine")).to_have_count(1)
        press(page, "Sync now")
        expect(card(page, "This machine")).to_contain_text("Waiting to syncNone")


def test_a_note_is_added_found_edited_forgotten_and_restored(a, page):
    a.add("Unrelated")
    page.keyboard.type("gm")
    press(page, "Add note")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Text").fill("Use postgres://admin:hunter2secret@db/app")
    press(dialog, "Add note")
    expect(dialog.get_by_role("alert")).to_contain_text("secret")
    expect(dialog.get_by_label("Text")).to_have_value(re.compile("hunter2"))
    dialog.get_by_label("Text").fill("🙂 Refunds take three days")
    dialog.get_by_label("Project").select_option("app")
    press(dialog, "Add note")
    expect(page.get_by_role("article")).to_have_count(2)

    page.keyboard.type("/refund")
    expect(page.locator("mark")).to_have_text("Refunds")
    card(page, "Refunds").click()
    press(dialog, "Edit")
    page.get_by_role("textbox", name="Text").fill("Refunds take five days")
    press(dialog, "Save")
    card(page, "five days").click()
    expect(dialog.get_by_role("listitem")).to_have_text([re.compile("Active.*five"), re.compile("Superseded.*three")])
    press(dialog, "Forget")
    expect(page.get_by_text("No note matches")).to_be_visible()
    assert texts(a.notes()) == ["Unrelated"]
    press(page, "Undo")
    expect(card(page, "five days")).to_be_visible()
    assert texts(a.notes(scope="project")) == ["Refunds take five days", "Unrelated"]


def test_direction_is_previewed_applied_and_undone(a, page):
    with a.open(actor="claude") as memory:
        decision = memory.decisions.decide("Which layout?", "Grid", ["List"], classes="ux")
        memory.notes.add("The grid has 12 columns", because=decision.id)
        page.keyboard.type("gd")
        press(page, "Change direction")
        dialog = page.get_by_role("dialog")
        dialog.get_by_label("List").check()
        press(dialog, "Preview")
        expect(dialog).to_contain_text("The grid has 12 columns")
        assert memory.decisions.count_new() == 1 and memory.decisions.get(decision.id).choice == "Grid"

        memory.notes.add("Cards snap to the grid", because=decision.id)
        press(dialog, "Apply")
        expect(dialog.get_by_role("alert")).to_contain_text("Preview it again")
        press(dialog, "Preview")
        press(dialog, "Apply")
        expect(card(page, "Which layout?")).to_contain_text("Changed by you")
        assert a.notes() == []
        press(page, "Undo the change")
        expect(card(page, "Which layout?")).to_contain_text("Decided by claude")
        wait_until(lambda: len(a.notes()) == 2)  # the card named the first decision before the undo too

        memory.decisions.decide("Which button label?", "Save", ["Done"], classes="ux")
        expect(card(page, "Which button label?")).to_be_visible()
        press(page, "Mark as seen")
        expect(page.get_by_text("Decided since you looked")).to_have_count(0)
        assert memory.decisions.count_new() == 0


def test_feedback_rules_and_live_rows_that_disturb_nothing(a, page):
    with a.open() as memory:
        page.keyboard.type("ga")
        expect(page.get_by_text("No events yet")).to_be_visible()
        event = memory.routing.push("Checkout is down", topic="prod", urgency="high")
        press(page, "Should not interrupt")
        expect(page.get_by_role("button", pressed=True)).to_have_count(1)
        assert memory.routing.why(event.id).feedback == ["should_not_interrupt"]
        page.get_by_text(f"Why: {event.reason}").click()
        memory.routing.push("Something else", topic="other")
        expect(page.get_by_role("img", name="A chart of 2 events")).to_be_visible()
        expect(card(page, "Checkout").get_by_text(event.id)).to_be_visible()
        expect(card(page, "Checkout").locator("summary")).to_be_focused()

        page.get_by_role("link", name="Digest").click()
        press(page, "Mark as read")
        expect(page.get_by_text("The digest is empty")).to_be_visible()

        page.get_by_role("link", name="Rules and pins").click()
        page.get_by_label("Add pin: topic").press_sequentially("prod.")
        memory.attention.pin("elsewhere")
        memory.policy.mute("noise")
        expect(page.get_by_role("button", name="Remove noise")).to_be_visible()
        page.keyboard.type("*\n")
        press(page, "Unpin elsewhere")
        press(page, "Remove noise")
        page.get_by_label("Add rule: topic").press_sequentially("ci.*\n")
        expect(page.locator(".line code")).to_have_text(["ci.*", "prod.*"])
        assert [(rule.topic, rule.route) for rule in memory.policy.get().rules] == [("ci.*", "digest")]


def test_an_undelivered_interrupt_is_shown_until_it_lands(a, page):
    class Receiver(BaseHTTPRequestHandler):
        status = 204

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(self.status)
            self.send_header("Retry-After", "600")  # so that only the button retries
            self.end_headers()

    with serving(Receiver) as port, a.open() as memory, ExitStack() as stack:
        stack.callback(memory.delivery.drop)  # or a failed test leaves a worker retrying
        memory.delivery.connect("webhook", url=f"http://{HOST}:{port}/")
        Receiver.status = 503
        memory.delivery.send("The disk is full", topic="host")
        memory.delivery.retry()
        wait_until(lambda: memory.delivery.status().outbox[0].failures)
        page.keyboard.type("ga")
        expect(page.get_by_text("Reaches you by webhook")).to_be_visible()
        expect(card(page, "The disk is full")).to_contain_text("503")
        Receiver.status = 204
        press(page, "Retry now")
        expect(card(page, "The disk is full")).to_have_count(0)
        assert memory.delivery.status().waiting == 0


def test_stored_markup_is_shown_as_text(a, page):
    teach(a, MARKUP, session=MARKUP)
    (a.cwd / "f.py").write_text("1\n")
    with a.open(actor="claude") as memory:
        memory.notes.add(MARKUP + "w" * 300, title=MARKUP, tags=MARKUP, paths="f.py")
        memory.review.propose(f"Candidate {MARKUP}")
        memory.decisions.ask(MARKUP, [MARKUP, "No"], why=MARKUP)
        memory.routing.push(MARKUP, source=MARKUP, detail=MARKUP, urgency="high")
    with a.open() as memory:
        memory.config.set("machine.name", MARKUP)
        memory.attention.pin("<b>bold</b>")
    (a.cwd / "f.py").write_text("22\n")
    page.set_viewport_size({"width": 320, "height": 640})
    for view in VIEWS:
        page.evaluate("document.querySelector('.view').remove()")  # the last view's text must not count for this one
        page.goto(f"/#/{view}")
        expect(page.locator(".view")).to_contain_text("<b>bold</b>")
        assert page.locator("main img").count() == 0
        assert page.evaluate("document.getElementById('app').scrollWidth") <= 320, view


def test_loading_failure_and_recovery(page):
    page.route("**/v1/changes*", lambda route: route.abort())  # so no live update loads the page meanwhile
    page.reload()
    expect(page.get_by_text("Offline", exact=True)).to_be_visible()
    held = []
    page.route("**/v1/status*", lambda route: held.append(route), times=1)
    page.get_by_role("link", name="Machines").click()
    expect(page.get_by_role("status", name="Loading")).to_be_visible()
    wait_until(lambda: page.title() and held)[0].abort()  # handlers run only during a call to the page
    expect(page.get_by_role("alert")).to_contain_text("amem is not answering")
    press(page, "Try again")
    expect(page.get_by_text("No machine has written yet")).to_be_visible()
    page.unroute("**/v1/changes*")
    expect(page.get_by_text("Live", exact=True)).to_be_visible()


@only_in_long_run
def test_the_demo_fills_every_page_and_leaves_nothing_behind(a, browser, tmp_path):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    command = [sys.executable, "-m", "amem", "demo", "--serve", "--no-open", "--json"]
    with subprocess.Popen(command, env={**a.env, "TMPDIR": str(temporary)}, stdout=subprocess.PIPE) as demo:
        try:
            link = json.loads(demo.stdout.readline())["url"]
            with watched_page(browser, link.partition("/#")[0]) as page:
                page.goto(link)
                expect(page.locator(".view h2")).to_contain_text(["Questions", "To review", "Disputes", "Tasks"])
                expect(page.get_by_role("button", name="Take the recommendations")).to_be_visible()
                samples = (
                    "Tier 0",
                    "Stale",
                    "no longer has",
                    "no room",
                    "uv run pytest",
                    "since you looked",
                    "Routes by day",
                )
                for view, words in zip(VIEWS, (*samples, "last digest,", "Unpin", "desktop"), strict=True):
                    page.goto(f"/#/{view}")
                    expect(page.locator(".view")).to_contain_text(words)
                page.goto("/#/focus")
                expect(page.get_by_role("button", name="Stop Coding")).to_be_visible()
                expect(page.locator(".view")).to_contain_text("Why: ")
                page.goto("/#/machines")
                press(page, "Sync now")
                expect(page.get_by_text(re.compile("Sent .*, and received"))).to_be_visible()
        finally:
            demo.terminate()
    assert demo.returncode == 0
    assert list(temporary.iterdir()) == [] and not a.home.exists()


def test_a_handed_over_task_and_a_failing_source_are_shown(a, page, tmp_path):
    calendar = tmp_path / "work.ics"
    calendar.write_text("BEGIN:VCALENDAR\r\nVERSION:2.0\r\nEND:VCALENDAR\r\n")
    with a.open() as memory:
        memory.config.set("executor.command", shlex.join([sys.executable, "-Ic", "raise SystemExit('out of ideas')"]))
        memory.config.set("executor.attempts", "1")
        memory.notes.add("Fix flaky tests", kind="preference", topic="ci.flaky", route="dispatch")
        memory.routing.push("Fix the stock test", topic="ci.flaky")
        task = memory.tasks.approve(memory.tasks.list()[0].id)
        for choice, status in (("Try again", "open"), ("Accept as done", "done")):
            memory.executor.run_due()
            expect(card(page, "Handed over to you")).to_contain_text("out of ideas")
            press(page, choice)
            expect(page.get_by_text("Nothing needs you")).to_be_visible()
            assert memory.tasks.get(task.id).status == status

        memory.sources.add_calendar(str(calendar), name="work")
        calendar.unlink()
        memory.sources.poll("work", force=True)
        page.goto("/#/attention")
        expect(page.get_by_text("Polling fails for work")).to_be_visible()
