"""Asking, the policy, and answering."""

import json
import subprocess
import sys

import pytest

from tests.support.questions import OPTIONS, QUESTION, ask, code_of, listed, standing
from tests.support.world import DAY, converge, wait_until

AGENT = {"CLAUDECODE": "1"}


def test_a_safe_question_is_decided_at_once(a):
    flags = ["--option", "dateutil", "--option", "arrow", "--recommend", "2", "--class", "tech", "--why", "Smaller"]
    checkpoint = a.json("ask", QUESTION, *flags, env=AGENT)
    assert checkpoint["id"].startswith("K-")
    wanted = {"status": "decided", "question": QUESTION, "options": OPTIONS, "choice": "arrow", "why": "Smaller"}
    assert checkpoint.items() >= {**wanted, "by": "claude", "classes": ["tech"], "holds": []}.items()
    assert a.json("decide", "Which name for the helper?", "--choice", "parse", "--class", "tech")["choice"] == "parse"


@pytest.mark.parametrize(
    ("inputs", "holds"),
    [
        ({"classes": "merge"}, ["tier0"]),
        ({"options": ["dateutil", "push it to main"], "recommend": "2"}, ["tier0"]),
        ({"why": "then we can DROP TABLE users"}, ["tier0"]),
        ({"classes": "structural"}, ["never"]),
        ({"irreversible": True, "for_person": True}, ["irreversible", "to_person"]),
        ({"recommend": None}, ["no_option"]),
        ({"cost": 26}, ["budget"]),
        ({"classes": "other"}, ["level"]),
    ],
)
def test_what_holds_a_question_at_the_freest_level_and_no_sweep_lifts_it(a, memory, inputs, holds):
    memory.autonomy.set_level("tryout")
    checkpoint = ask(a, **inputs)
    assert (checkpoint.status, checkpoint.choice, checkpoint.holds) == ("asked", None, holds)
    memory.autonomy.set_cap("daily", 1000)
    assert memory.upkeep.sweep().decided == []
    assert standing(a) == [("asked", None)]


def test_the_levels(a, memory):
    decided = {}
    for level in ("careful", "standard", "tryout"):
        memory.autonomy.set_level(level)
        asked = {name: ask(a, classes=name, key=level + name) for name in ("ux", "follow_up")}
        decided[level] = [name for name, checkpoint in asked.items() if checkpoint.status == "decided"]
    assert decided == {"careful": [], "standard": ["ux"], "tryout": ["ux", "follow_up"]}


def test_the_caps_count_what_was_decided_for_a_day_and_for_a_project(a, memory):
    memory.autonomy.set_cap("project", 40)
    other = a.repository("other", "https://example.com/you/other")

    def holds(key, cost, **options):
        return ask(a, key=key, cost=cost, **options).holds

    assert [holds("1", 20), holds("2", 6, cwd=other), holds("3", 5), holds("4", 0)] == [[], ["budget"], [], []]
    a.skew = 2 * DAY
    assert [holds("5", 20), holds("6", 20, cwd=other)] == [["budget"], []]


def test_a_reservation_holds_everywhere_in_a_project_or_at_a_path(a, memory):
    other = a.repository("other", "https://example.com/you/other")
    memory.autonomy.reserve("tech", path="src/core")
    cases = {"inside": "src/core/a.py", "around": "src", "beside": "src/core2/a.py"}
    assert {key: ask(a, key=key, paths=path).holds for key, path in cases.items()} == {
        "inside": ["owner"],
        "around": ["owner"],
        "beside": [],
    }
    assert ask(a, "Which library for `src/core/dates.py`?").holds == ["owner"]
    assert ask(a, cwd=other, paths="src/core/a.py").holds == []

    memory.autonomy.reserve("tech")
    memory.autonomy.allow("tech", project=True)
    assert (ask(a, key="here").holds, ask(a, cwd=other, key="x", question="Which name?").holds) == ([], ["owner"])
    assert code_of(lambda: memory.autonomy.allow("merge")) == "ineligible"


def test_a_scope_flag_before_the_subcommand_is_not_dropped(a):
    (rule,) = a.json("autonomy", "--path", "docs", "level", "tryout")["rules"]
    assert (rule["path"], a.json("autonomy")["level"]) == ("docs", "standard")


def test_a_policy_change_routes_again_with_the_saved_inputs(a, memory):
    memory.autonomy.set_level("careful")
    soft, hard = ask(a), ask(a, "Which name for the helper?", irreversible=True)
    assert ask(a, recommend="arrow").id == soft.id
    assert ask(a, "which name for  the helper").holds == ["irreversible", "level"]
    memory.autonomy.set_level("standard")
    assert [memory.decisions.get(each.id).choice for each in (soft, hard)] == ["dateutil", None]


def test_a_sweep_applies_a_policy_that_came_by_sync_and_the_stricter_of_two_holds(pair):
    a, b = pair
    a.run("autonomy", "level", "careful")
    b.run("autonomy", "level", "tryout")
    converge(a, b)
    waiting = ask(b)
    assert waiting.holds == ["level"]
    a.run("autonomy", "level", "standard")
    converge(a, b)
    assert b.json("sweep")["decided"] == [waiting.id]


def test_a_key_is_for_one_question(a, memory):
    first = ask(a, key="dates")
    assert ask(a, key="dates").id == ask(a).id == first.id
    assert ask(a, "Which name for the helper?", key="dates").holds == ["key_reused"]
    memory.autonomy.set_level("tryout")
    assert len(listed(a, asked=True)) == 1


def test_a_new_key_does_not_shed_what_holds_a_waiting_question(a):
    first = ask(a, key="one", irreversible=True, classes="infra")
    second = ask(a, key="two")
    assert (second.id != first.id, second.holds) == (True, ["tier0", "irreversible"])


def test_answering(a, memory):
    waiting = ask(a, for_person=True)
    assert "2: arrow" in a.error("answer", waiting.id, "pendulum")["hint"]
    answered = a.json("answer", waiting.id[:8].lower(), "ARROW", "--say", "and pin it")
    assert [answered[key] for key in ("status", "choice", "say", "by")] == ["answered", "arrow", "and pin it", "person"]
    assert ask(a).choice == "arrow"
    assert code_of(lambda: memory.decisions.answer(waiting.id, "1")) == "already_decided"
    own_words = memory.decisions.answer(ask(a, key="k", question="Which name?", recommend=None).id, say="Neither")
    assert own_words.choice == "Neither"


def test_answering_changing_and_autonomy_are_the_persons(a):
    waiting, decided = ask(a, for_person=True), ask(a, "Which name for the helper?")
    preview = a.json("change", decided.id, "--choice", "arrow", env=AGENT)["preview"]
    for command in (
        ("answer", waiting.id, "1"),
        ("change", decided.id, "--choice", "arrow", "--apply", preview),
        ("undo", decided.id),
        ("autonomy", "level", "tryout"),
    ):
        assert a.error(*command, env=AGENT)["code"] == "person_required"
        a.run(*command, "--as-person", env=AGENT)


def test_the_persons_answer_beats_a_sweep_elsewhere_whatever_the_clocks_say(pair):
    a, b = pair
    a.run("autonomy", "level", "careful")
    waiting = ask(a)
    converge(a, b)
    a.run("answer", waiting.id, "arrow")
    b.skew = 30 * DAY
    with b.open() as memory:
        memory.autonomy.set_level("standard")
    assert standing(b) == [("decided", "dateutil")]
    converge(a, b)
    assert standing(a) == standing(b) == [("answered", "arrow")]


@pytest.mark.parametrize(
    ("elsewhere", "wanted"),
    [
        ({}, ("decided", "dateutil")),
        ({"recommend": "arrow"}, ("disputed", None)),
        ({"irreversible": True}, ("asked", None)),
    ],
)
def test_two_offline_machines_ask_the_same_keyed_question(pair, elsewhere, wanted):
    a, b = pair
    ids = [ask(a, key="dates").id, ask(b, key="dates", **elsewhere).id]
    converge(a, b)
    assert standing(a) == standing(b) == [wanted]
    with b.open() as memory:
        assert memory.decisions.get(ids[0]) == memory.decisions.get(ids[1])
        memory.decisions.answer(ids[1], "dateutil")
    converge(b, a)
    assert standing(a) == [("answered", "dateutil")]


def test_new_is_what_was_decided_since_the_person_looked_even_if_it_arrives_late(pair):
    a, b = pair
    late = ask(b, key="late")
    first = ask(a, "Which name for the helper?")
    assert [each["id"] for each in a.json("decisions", "--new", env=AGENT)] == [first.id]
    assert [each.id for each in listed(a, new=True)] == [first.id]
    assert listed(a, new=True) == []
    converge(b, a)
    assert [each.id for each in listed(a, new=True)] == [late.id]


def test_wait_returns_when_an_answer_comes_from_another_machine(pair):
    a, b = pair
    env = {name: value for name, value in a.env.items() if name != "AMEM_NO_AUTO_SYNC"}
    argv = [sys.executable, "-m", "amem", "ask", QUESTION, "--option", "x", "--option", "y", "--wait", "90", "--json"]
    with subprocess.Popen(argv, cwd=a.cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as waiting:
        (arrived,) = wait_until(lambda: b.sync() and listed(b))
        b.run("answer", arrived.id, "y")
        b.sync()
        assert json.loads(waiting.stdout.read())["choice"] == "y"
    assert a.json("ask", "Another?", "--wait", "0.3")["status"] == "asked"


def test_bad_input_and_a_missing_floor_store_nothing(a):
    secret = "use gh" + "p_" + "a1B2" * 9
    for inputs, code in (
        ({"question": " "}, "empty_text"),
        ({"recommend": "pendulum"}, "invalid_input"),
        ({"cost": float("nan")}, "invalid_input"),
        ({"cost": -1}, "invalid_input"),
        ({"classes": "harmless"}, "invalid_input"),
        ({"why": "x" * 70_000}, "too_large"),
        ({"why": secret}, "secret"),
        ({"because": "K-ffff"}, "not_found"),
    ):
        assert code_of(lambda inputs=inputs: ask(a, **inputs)) == code
    assert not a.home.exists()
    a.add("Makes the home")
    (a.home / "formats.json").unlink()
    assert code_of(lambda: ask(a)) == a.error("autonomy", "level", "tryout")["code"] == "floor_required"


def test_a_number_is_no_position_among_options_that_are_numbers(a, memory):
    waiting = ask(a, "How many retries?", options=["3", "5"], recommend=None)
    assert code_of(lambda: memory.decisions.answer(waiting.id, "2")) == "invalid_input"
    memory.decisions.answer(waiting.id, "5")
    assert memory.decisions.change(waiting.id, "1").choice == "1"


def test_a_questions_allow_secret_does_not_cover_new_words_in_its_answer(a, memory):
    waiting = ask(a, options=[], recommend=None, allow_secret=True)
    assert code_of(lambda: memory.decisions.answer(waiting.id, "gh" + "p_" + "a1B2" * 9)) == "secret"


def test_a_sweep_heeds_the_inputs_of_every_machine_that_asked(pair):
    a, b = pair
    a.run("autonomy", "level", "careful")
    a.run("autonomy", "reserve", "tech", "--path", "core")
    converge(a, b)
    ask(a), ask(b, paths="core/dates.py")
    converge(a, b)
    a.run("autonomy", "level", "standard")
    assert standing(a) == [("asked", None)]


def test_a_background_sync_applies_the_policy_that_it_brings(pair):
    a, b = pair
    a.run("autonomy", "level", "careful")
    converge(a, b)
    ask(b)
    a.run("autonomy", "level", "standard")
    a.sync()
    b.hook(env={"AMEM_NO_AUTO_SYNC": ""})
    wait_until(lambda: standing(b) == [("decided", "dateutil")])


def test_show_and_search_know_checkpoints(a, memory):
    note, checkpoint = a.add("Dates are in UTC"), ask(a, for_person=True)
    ask(a, cwd=a.repository("other", "https://example.com/you/other"))
    memory.decisions.answer(checkpoint.id, say="Use pendulum")
    hits = a.json("search", "dates")
    assert [hit["id"] for hit in hits] == [note.id, checkpoint.id] and hits[0].keys() == hits[1].keys()
    assert f"{checkpoint.id}  [answered] {QUESTION} → Use pendulum" in a.run("search", "pendulum").stdout
    assert a.json("show", checkpoint.id[:8])["choice"] == "Use pendulum"
    assert "amem change" in a.error("forget", checkpoint.id)["hint"]
    a.skew = 2 * DAY
    wanted = [({"kind": "finding"}, 1), ({"all_projects": True}, 3), ({"limit": 1}, 1), ({"since": "1d"}, 0)]
    assert [(filters, len(memory.recall.search_all("dates", **filters))) for filters, _ in wanted] == wanted
