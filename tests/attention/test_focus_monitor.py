import json
from itertools import groupby

import pytest

from amem.attention.focus.judge.model import Ruling
from amem.base.times import DAY
from tests.support.desks import EDITOR, NETFLIX, UNKNOWN
from tests.support.model_server import judge_model
from tests.support.origins import ics
from tests.support.world import files_holding


def browser(title):
    return ("Google-chrome", f"{title} - Google Chrome")


def saying(verdict):
    def judge(case):
        judge.cases.append(case)
        return Ruling(verdict, "so it seems", "test")

    judge.cases = []
    return judge


def steps(observations):
    return [step for step, _ in groupby((each.verdict, each.gate) for each in observations)]


def test_a_focused_window_is_judged_once_whatever_its_counters(desk):
    desk.begin()
    seen = [desk.look(("Code", f"{'● ' * (n % 2)}({n}) invoice.py 00:{n:02}")) for n in range(20)]
    assert steps(seen) == [(None, "unstable"), ("focused", None), ("focused", "cache")]
    desk.begin("Writing")
    assert steps(desk.stay(("Code", "invoice.py"), 10))[1] == ("focused", None)


def test_tolerated_is_never_cached_and_its_recheck_overrides_the_cooldown(desk):
    desk.begin(cadence="gentle")
    judge = saying("tolerated")
    assert [each.gate for each in desk.stay(UNKNOWN, 40, judge=judge)] == ["unstable", None, *["cooldown"] * 5, None]
    desk.stay(EDITOR, 25)
    assert [each.gate for each in desk.stay(UNKNOWN, 10, judge=judge)] == ["unstable", None]


@pytest.mark.parametrize(("cadence", "seconds"), [("sharp", 5), ("balanced", 10), ("gentle", 20)])
def test_the_cooldown_goes_by_cadence_and_a_block_overrides_it(desk, cadence, seconds):
    desk.begin(cadence=cadence)
    desk.focus.block(app="steam")
    desk.stay(EDITOR, 10)
    gates = [desk.look(("kitty", "make"), after=1).gate for _ in range(seconds)]
    assert gates == ["unstable"] * 3 + ["cooldown"] * (seconds - 4) + [None]
    assert desk.look(("Steam.exe", ""), after=1).verdict == "distracted"


def test_the_gates_come_in_their_order(desk):
    steam, focus = ("Steam", "Library"), desk.focus
    focus.allow(app="Steam")
    assert desk.look(steam).gate == "allow"
    focus.block(title="library")
    assert desk.look(("Steam", "Librarything")).gate == "allow"
    assert (desk.look(steam).gate, desk.look(steam).gate, desk.look(EDITOR).gate) == (
        "block",
        "nudge_open",
        "nudge_open",
    )
    focus.pause("1m")
    assert (desk.look(steam).gate, desk.look(browser("amem · Needs you")).gate) == ("paused", "own_window")
    assert desk.look(steam, after=90).gate == "block"
    assert desk.look(("Code", "amem - Visual Studio Code"), after=90).gate == "unstable"


@pytest.mark.parametrize(
    ("window", "bare", "narrowed"),
    [
        (EDITOR, "focused", "focused"),
        (("Code", "netflix.py"), "focused", "focused"),
        (browser("itertools — Python 3.13 documentation"), "focused", "tolerated"),
        (browser("Invoices | Stripe API Reference"), "focused", "focused"),
        (browser("Netflix/zuul · GitHub"), "focused", "tolerated"),
        (browser("Steam - Wikipedia"), "tolerated", "tolerated"),
        (browser("Debugging memory leaks, a conference talk - YouTube"), "tolerated", "tolerated"),
        (browser("How invoices went wrong - YouTube"), "unclear", "focused"),
        (browser("今日の動画 - YouTube"), "unclear", "unclear"),
        (("Slack", "random (Channel) - Acme - Slack"), "tolerated", "tolerated"),
        (("Spotify", "Funny songs"), "tolerated", "tolerated"),
        (UNKNOWN, "unclear", "unclear"),
        (browser("(2) Funniest cats compilation - YouTube"), "distracted", "distracted"),
        (NETFLIX, "distracted", "distracted"),
        (("steam_app_570", "Dota 2"), "distracted", "distracted"),
    ],
)
def test_the_built_in_judge(desk, window, bare, narrowed):
    assert desk.verdict(window) != "distracted"
    desk.begin()
    assert desk.verdict(window) == bare
    desk.begin(about="the invoice exporter")
    assert desk.verdict(window) == narrowed


def test_the_first_minutes_and_a_glance_are_let_go(desk):
    desk.focus.start(desk.focus.add("Coding").name)
    assert not any(each.nudge for each in desk.stay(NETFLIX, 295))
    desk.stay(EDITOR, 60)
    seen = desk.stay(NETFLIX, 45)
    assert [each.verdict for each in seen if each.verdict] == ["tolerated", "distracted"]


def test_sources_count_in_their_order(desk, tmp_path):
    def meeting(at):
        (path := tmp_path / "work.ics").write_text(ics(f"DTSTART:20260601T{at}00\nDURATION:PT10M"), newline="")
        desk.memory.sources.add_calendar(str(path))

    show = browser("Tiny kitchen disasters - Netflix")
    desk.begin()
    meeting("0805")
    assert desk.verdict(show) == "tolerated"
    desk.now += 600
    assert desk.verdict(show) == "distracted"
    desk.memory.notes.add("The subtitle bug reproduces with Tiny kitchen disasters")
    assert desk.verdict(show) == "tolerated"
    desk.focus.add("Coding", about="subtitles, and no Netflix")
    assert desk.verdict(show) == "distracted"
    desk.focus.block(title="Netflix")
    desk.focus.say("Checking subtitles on Netflix", duration="5m")
    assert desk.verdict(show) == "focused"
    assert desk.look(show, after=60).gate == "block"
    desk.focus.allow(app="Slack")
    desk.focus.say("Deep in the parser, keep me off Slack, Reddit or mail")
    assert desk.verdict(("Slack", "general")) == "distracted"
    desk.focus.say("on a lunch break")
    assert desk.verdict(show) == "tolerated"


def test_words_that_the_judge_cannot_place_still_count_before_the_window_for_a_while(desk):
    desk.begin()
    desk.focus.say("a customer's recording shows the crash")
    assert desk.verdict(NETFLIX) == "tolerated"
    desk.now += 600
    assert desk.verdict(NETFLIX) == "distracted"
    desk.focus.say("No Reddit today")
    assert desk.verdict(NETFLIX) == "distracted"


def test_a_title_with_the_name_of_the_work_in_it_is_let_be(desk):
    desk.begin()
    for name in ("cart.py", "tax.py"):
        desk.verdict(("Code", f"{name} - quokka - Visual Studio Code"))
    assert desk.verdict(browser("my honest take on quokka - Twitch")) == "tolerated"
    assert desk.verdict(browser("my honest take on wombats - Twitch")) == "distracted"


def test_nudges_escalate_vary_and_hold_no_title(hook, desk):
    desk.begin()
    nudges = [each.nudge for each in desk.stay(browser("Zebra crossing - Netflix"), 450) if each.nudge]
    assert [message["summary"] for message in hook.taken] == nudges
    assert [message["level"] for message in hook.taken] == ["desktop", "silent", "vibrate", "vibrate", "vibrate"]
    assert len(set(nudges[:4])) == 4 and "Zebra" not in json.dumps(hook.taken)


def test_no_nudge_on_evidence_that_has_gone_stale(a, desk):
    def meanwhile(action):
        def judge(_):
            with a.open(clock=lambda: desk.now) as other:
                action(other.focus)
            return Ruling("distracted", "so it seems")

        return judge

    desk.begin()
    assert desk.verdict(NETFLIX, still_in_front=lambda: False) == "tolerated"
    for action in (lambda f: f.observe(*EDITOR), lambda f: f.say("Testing"), lambda f: f.fine(), lambda f: f.stop()):
        assert desk.verdict(NETFLIX, judge=meanwhile(action)) == "tolerated"
        desk.now += 1000
    assert desk.focus.report().nudges == 0


def test_three_unclears_ask_once_and_only_in_a_named_profile(desk):
    assert not any(each.nudge for each in desk.stay(UNKNOWN, 300))
    desk.begin()
    unclear = [each for each in desk.stay(UNKNOWN, 500) if each.verdict]
    assert [bool(each.nudge) for each in unclear] == [False, False, True] + [False] * 6


def test_fine_covers_an_app_but_in_a_browser_only_the_title(desk):
    desk.begin()
    desk.focus.block(app="Steam")
    assert desk.look(("Steam", "Library")).nudge
    desk.look(("kitty", "zsh"))
    assert desk.focus.fine("Testing our game").title is None
    assert desk.look(("Steam", "Store")).reason == "you said that it is fine: Testing our game"
    assert desk.verdict(NETFLIX) == "distracted"
    assert desk.focus.fine().title == NETFLIX[1]
    assert (desk.look(NETFLIX).gate, desk.verdict(("Firefox", "Twitch"))) == ("correction", "distracted")
    assert desk.look(("Steam", "Store"), after=900).gate == "block"


def test_fine_drops_the_cached_verdict(desk):
    desk.stay(EDITOR, 15)
    desk.focus.fine()
    desk.now += 900
    assert [each.gate for each in desk.stay(EDITOR, 10)] == ["unstable", None]


def test_repeated_focus_earns_a_short_rule_and_by_title_in_a_browser(desk):
    desk.begin()
    docs = browser("asyncio — Python documentation")
    for name in ("a.py", "b.py", "c.py"):
        desk.verdict(("Code", name))
        desk.verdict(docs)
        desk.now += 1800
    assert [(rule.app, rule.title) for rule in desk.focus.rules()] == [
        ("code", None),
        ("google chrome", docs[1].lower()),
    ]
    assert (desk.look(("Code", "d.py")).gate, desk.look(docs).gate) == ("allow", "allow")
    assert desk.verdict(browser("Netflix")) == "distracted"
    desk.focus.remove_rule(desk.focus.rules()[1].id)
    assert [rule.app for rule in desk.focus.rules()] == ["code"]
    desk.focus.block(app="Code", title="game")
    assert desk.look(("Code", "game.py"), after=100).gate == "block"
    desk.now += 4 * 3600
    assert [rule.effect for rule in desk.focus.rules()] == ["block"]


def test_no_whole_app_is_learned_beside_a_block_by_title(desk):
    desk.begin()
    desk.focus.block(title="game")
    for name in ("a.py", "b.py", "c.py"):
        desk.verdict(("Code", name))
    assert len(desk.focus.rules()) == 1


@pytest.fixture
def model(desk):
    state = {"asked": [], "status": 200, "answer": {"verdict": "distracted", "confidence": 0.9, "reason": "A game."}}

    def answer(_, request):
        state["asked"].append(json.dumps(request, ensure_ascii=False))
        return state["answer"] if state["status"] == 200 else state["status"]

    with judge_model(desk.memory, answer):
        desk.begin()
        yield state


def test_a_model_sees_titles_only_when_that_is_allowed(desk, model):
    desk.memory.notes.add("The zebra crossing level leaks memory")
    assert desk.verdict(("Frobnicator", "Zebra crossing level")) == "distracted"
    desk.verdict(browser("Zebra crossing level"))
    assert len(model["asked"]) == 1 and "Frobnicator" in model["asked"][0] and "ebra" not in model["asked"][0]
    desk.memory.config.set("focus.send_titles", True)
    model["answer"]["confidence"] = 0.5
    assert desk.verdict(browser("Zebra crossing level, part two")) == "unclear"
    assert "part two" in model["asked"][1] and "leaks memory" in model["asked"][1]


def test_an_unreachable_judge_never_nudges_asks_or_changes_a_setting(a, desk, model):
    model["status"], before = 404, (a.home / "config.toml").read_bytes()
    seen = desk.stay(("Steam", "Library"), 300)
    assert {each.verdict for each in seen} == {None, "unclear"} and not any(each.nudge for each in seen)
    assert "the judge is down" in seen[1].reason and (a.home / "config.toml").read_bytes() == before


def test_titles_are_screened_and_swept_and_some_are_never_kept(a, desk):
    token = "ghp_" + "a1B2" * 9
    desk.stay(("kitty", f"zebra: curl -H {token} \x1b[2J \ud800"), 10)
    desk.stay(("Firefox", "Giraffe — Mozilla Firefox Private Browsing"), 10)
    desk.focus.fine("zebra")
    desk.focus.pause()
    desk.stay(("Okapi", "okapi"), 10)
    assert not any(files_holding(a.home, text) for text in (token, "iraffe", "kapi"))
    desk.now += 6 * DAY
    desk.memory.upkeep.sweep()
    assert files_holding(a.home, "zebra")
    desk.now += DAY + 60
    assert desk.focus.report("2026-06-01").timeline == []
    desk.memory.upkeep.sweep()
    desk.memory.close()
    assert files_holding(a.home, "zebra") == []


def test_a_title_dated_ahead_by_a_wrong_clock_is_swept_too(a, desk):
    desk.now += 300 * DAY
    desk.look(("kitty", "zebra"))
    desk.now -= 300 * DAY
    desk.memory.upkeep.sweep()
    desk.memory.close()
    assert files_holding(a.home, "zebra") == []


def test_the_report_is_a_timeline_in_which_tolerated_is_neutral(a, desk):
    desk.begin()
    for window, seconds in ((EDITOR, 300), (("Slack", "general"), 200), (NETFLIX, 135), (EDITOR, 5)):
        desk.stay(window, seconds)
    report = desk.focus.report()
    assert [(each.app, each.verdict, each.seconds, bool(each.nudge)) for each in report.timeline] == [
        ("Code", "focused", 300, False), ("Slack", "tolerated", 200, False), ("Firefox", "tolerated", 35, False),
        ("Firefox", "distracted", 90, True), ("Firefox", "distracted", 10, True), ("Code", None, 0, False),
    ]  # fmt: skip
    assert (report.focused_share, report.nudges) == (0.75, 2)
    assert report.timeline[3].reason == "netflix is entertainment"
    assert sum(len(path.read_bytes().splitlines()) for path in a.home.glob("local/activity/*")) < 40


def test_observe_on_the_command_line(a):
    a.run("focus", "block", "--app", "Steam")
    seen = a.json("focus", "observe", "--app", "Steam", "--title", "\x1b[2J")
    assert set(seen) == {"verdict", "gate", "reason", "nudge"} and (seen["verdict"], seen["gate"]) == (
        "distracted",
        "block",
    )
    assert "\x1b" not in (shown := a.run("focus", "report").stdout) and "blocks it; nudged" in shown
