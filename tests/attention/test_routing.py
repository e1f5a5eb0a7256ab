"""The pipeline, stage by stage, and what is made of each route."""

import json
import subprocess
import sys
import time
from datetime import datetime

import pytest

from amem.admin import sweep
from amem.attention.routing.model import NoVerdictError
from amem.attention.routing.scene import Scene
from amem.attention.routing.vocabulary import DIMENSIONS, THRESHOLDS
from amem.base.git.repository import Repository
from amem.recall.brief import cache
from amem.storage.log import listing
from tests.support.events import feedback, never_asked, push, scoring, went
from tests.support.questions import ask, code_of
from tests.support.world import DAY, converge, files_holding, texts


def test_each_scene_interrupts_from_its_threshold_unless_it_is_uncertain(a):
    for name, threshold in THRESHOLDS.items():
        routes = [push(a, score=score, scene=Scene(name, 0.6)).route for score in (threshold, threshold - 0.01)]
        assert routes == ["interrupt", "digest"], name
    assert push(a, score=1, scene=Scene("idle", 0.59)).route == "digest"
    assert [push(a, score=score).route for score in (0.4, 0.39)] == ["digest", "drop"]


def test_a_scene_lasts_as_long_as_it_was_set_for(a):
    assert a.json("scene", "meeting", "--for", "1h30m")["threshold"] == 0.9
    assert push(a, score=0.8).route == "digest"
    a.skew = 91 * 60
    assert push(a, score=0.8).route == "interrupt"
    assert a.error("scene", "meeting", "--for", "soon")["code"] == "invalid_input"


def test_a_duplicate_is_dropped_for_a_day_counted_from_the_first(a):
    first = push(a, "Backup 7 failed", key="backup")
    assert went(push(a, "Other words", key="backup", judge=never_asked)) == ("drop", 1)
    push(a, "No key", source="cron")
    assert went(push(a, "No key", source="cron", topic="other", judge=never_asked)) == ("drop", 1)
    assert push(a, "No key", source="mail", topic="third").route == "digest"
    a.skew = DAY - 60
    assert first.id in push(a, key="backup").reason
    a.skew = DAY + 60
    assert push(a, key="backup").route == "digest"


def test_hard_rules_come_in_order_and_before_pins(a):
    night = datetime(2026, 7, 6, 2).timestamp()
    with a.open(clock=lambda: night) as memory:
        memory.policy.import_text("## Muted topics\n- ads.*\n\n## Rules\n- db -> interrupt\n- family.chat -> digest\n")
        memory.policy.set_quiet_hours("23:00-08:00", ["family"])
        memory.attention.pin("*")
        routed = {
            topic: memory.routing.push(f"News of {topic}", topic=topic, judge=never_asked)
            for topic in ("ads.shoes", "db", "family.chat", "family.urgent")
        }
        assert memory.routing.why(routed["ads.shoes"].id).rule
    assert [*map(went, routed.values())] == [("drop", 1), ("digest", 1), ("digest", 1), ("interrupt", 2)]


def test_ten_all_clears_and_one_blocking_question_make_one_interrupt(a, memory):
    quiet = [a_push.id for a_push in (memory.routing.push("All clear", source=f"agent-{n}") for n in range(10))]
    waiting = ask(a, for_person=True)
    assert ask(a).id == waiting.id
    events = [json.loads(line)["payload"] for line in (a.home / "local/activity/000001.jsonl").read_text().splitlines()]
    assert [event["route"] for event in events] == ["drop"] * 10 + ["interrupt"]
    assert {memory.routing.why(each).steps[-1].check for each in quiet} == {"says nothing"}
    assert push(a, "All clear except the database", score=0.9).route == "interrupt"
    assert push(a, "All clear", detail="The disk is full", score=0.9).route == "interrupt"


def test_a_waiting_question_is_never_dropped(a, memory):
    memory.policy.mute("amem.ask")
    waiting = ask(a, for_person=True)
    assert json.loads((a.home / "local/activity/000001.jsonl").read_text())["payload"]["route"] == "digest"
    assert [[each.id for each in memory.attention.digest().questions] for _ in range(2)] == [[waiting.id]] * 2


def test_a_near_duplicate_folds_for_ten_minutes_unless_its_numbers_or_outcome_differ(a, memory):
    text = "The nightly deploy of the billing service {} after {} attempts"
    first = push(a, text.format("failed", 3), source="one")
    assert went(push(a, text.format("failed", 3) + "!", source="two", judge=never_asked)) == ("drop", 3)
    for other in (text.format("failed", 4), text.format("succeeded", 3)):
        assert push(a, other).stage == 5
    assert push(a, text.format("failed", 3), source="three", topic="other").stage == 5
    assert {e.id: e.repeats for t in memory.attention.digest().topics for e in t.events}[first.id] == 1
    a.skew = 11 * 60
    assert push(a, text.format("failed", 3), source="four").stage == 5


@pytest.mark.parametrize(
    ("score", "signals", "wanted"),
    [
        (0.9, ["acted"], ("interrupt", 3)),
        (0.42, ["read"], ("digest", 3)),
        (0.42, ["should_interrupt"], ("interrupt", 3)),
        (0.9, ["should_not_interrupt"], ("digest", 3)),
        (0.9, ["dismissed_fast"], ("drop", 3)),
        (0.9, ["acted", "dismissed_fast"], ("interrupt", 5)),
        (0.9, ["timeout"], ("interrupt", 5)),
    ],
)
def test_an_event_like_earlier_ones_follows_their_feedback(a, score, signals, wanted):
    for number, signal in enumerate(signals):
        feedback(a, push(a, f"Invoice {number} from the hosting company is ready", score=score), signal)
    assert went(push(a, "Invoice 77 from the hosting company is ready", score=score)) == wanted
    assert push(a, "A parcel is waiting at the desk", score=score).stage == 5


@pytest.mark.parametrize("signal", ["read", "acted", "dismissed_fast"])
@pytest.mark.parametrize(
    ("routine", "later", "urgency", "stage"),
    [
        ("Disk of the mail server is at 61%", "Disk of the mail server is at 63%", None, 3),
        ("Disk of the mail server is at 61%", "Disk of the mail server is at 63%", "high", 5),
        ("Disk of the mail server is at 61%", "Disk of the mail server is at 99%", None, 5),
        ("3 failed logins on the gateway", "4 failed logins on the gateway", None, 3),
        ("3 failed logins on the gateway", "3,000 failed logins on the gateway", None, 5),
        ("Card charged $12.50 by the host", "Card charged $9,400 by the host", None, 5),
        ("Nightly schema migration failed on staging", "Nightly schema migration failed on production", None, 5),
    ],
)
def test_a_look_alike_that_may_be_graver_is_judged(a, signal, routine, later, urgency, stage):
    feedback(a, push(a, routine), signal)
    assert push(a, later, urgency=urgency).stage == stage


def test_a_look_alike_of_a_dispatched_event_is_dispatched(a):
    feedback(a, push(a, "Build 1 of the docs broke", judge=scoring(0.9, goal="Fix it")), "acted")
    assert went(push(a, "Build 2 of the docs broke", judge=never_asked)) == ("dispatch", 3)


@pytest.mark.parametrize("made", [{"score": 0.3, "remember": "zebrafinch ships"}, {"score": 0.5, "goal": "zebrafinch"}])
def test_an_event_is_shown_and_purged_with_its_repeats_and_what_was_made_of_it(a, made):
    routed, kept = push(a, "zebrafinch", judge=scoring(**made)), push(a)
    push(a, "zebrafinch")
    assert a.json("show", routed.id) == a.json("why", routed.id)
    with a.open() as memory:
        assert code_of(lambda: memory.upkeep.purge(routed.id)) == "confirmation_required"
        assert len(memory.upkeep.purge(routed.id, confirmed=True).purged) == 3
        assert memory.upkeep.purge(routed.id, confirmed=True).purged
        assert memory.routing.why(kept.id).route == "digest"
        assert memory.upkeep.doctor().ok
    assert files_holding(a.home, "zebrafinch") == []


def test_an_approved_task_outlives_the_purge_of_its_event(a, memory):
    routed = push(a, judge=scoring(0.5, goal="Fix it"))
    memory.tasks.approve(memory.routing.why(routed.id).task)
    assert "was approved" in a.run("purge", routed.id, "--yes").stderr
    assert [task.status for task in memory.tasks.list()] == ["open"]


def test_the_event_of_a_question_holds_none_of_its_words(a, memory):
    memory.decisions.ask("Do we ship zebrafinch?", for_person=True)
    assert (a.home / "local/activity/000001.jsonl").exists()
    assert files_holding(a.home / "local", "zebrafinch") == []


def test_a_matching_note_raises_relevance_and_is_cited(a, memory):
    note = a.add("We are waiting for the Zephyr SDK release")
    routed = push(a, "Zephyr SDK release announced", judge=scoring(0.44, tokens_in=120, tokens_out=30, cost=0.002))
    assert (routed.route, routed.score) == ("interrupt", pytest.approx(0.4576))
    why = memory.routing.why(routed.id)
    assert (why.cites, why.scores["relevance"], why.tokens_in, why.cost) == ([note.id], 0.528, 120, 0.002)
    assert [step.stage for step in why.steps] == [1, 1, 1, 1, 1, 2, 3, 4, 5]
    assert "120 tokens in" in a.run("why", routed.id[:8]).stdout


def test_curating_makes_a_short_note_and_dispatch_a_task_that_stays_here_until_approved(pair):
    a, b = pair
    assert push(a, judge=scoring(0.3, remember="zebrafinch ships in May")).route == "curate"
    assert [(note.tier, note.by) for note in a.notes()] == [("short", "amem")]
    assert push(a, judge=scoring(0.3, goal="Too minor")).route == "drop"
    assert push(a, judge=scoring(0.42, goal="Fix the zebrafinch test")).route == "dispatch"
    (task,) = a.json("task", "list")
    assert (task["status"], a.error("task", "claim", task["id"])["code"]) == ("proposed", "not_open")
    assert files_holding(a.home / "log", "zebrafinch") == []

    assert a.error("task", "approve", task["id"], env={"CLAUDECODE": "1"})["code"] == "person_required"
    a.run("task", "approve", task["id"])
    assert a.json("task", "claim")["id"] == task["id"]
    converge(a, b)
    assert [each["id"] for each in b.json("task", "list")] == [task["id"]]
    assert texts(b.notes()) == []


def test_while_the_judge_is_down_events_go_to_the_digest_and_status_says_so(a):
    def down(event, notes):
        raise NoVerdictError("it did not answer")

    assert went(push(a, judge=down, urgency="high")) == ("digest", 4)
    assert "did not answer" in a.run("status").stdout
    push(a)
    assert a.json("status")["judge_trouble"] is None


def test_a_long_summary_is_cut_and_kept_and_a_secret_is_blanked(a, memory):
    token = "gh" + "p_" + "a1B2" * 9
    whole = "The build failed. " * 20 + "End"
    why = memory.routing.why(push(a, whole, detail=f"with {token}", topic="CI Failed").id)
    assert (len(why.summary), why.detail.startswith(whole), why.topic) == (200, True, "ci_failed")
    assert files_holding(a.home, token) == []
    assert [code_of(lambda bad=bad: push(a, **bad)) for bad in ({"summary": " "}, {"detail": "x" * 70_000})] == [
        "empty_text",
        "too_large",
    ]


def test_json_lines_are_answered_one_by_one_and_a_bad_one_costs_only_itself(a):
    lines = '\ufeff{"summary": "Disk full", "key": 7}\r\n\n{"topic": "x"}\n{"summary": "Again", "key": "7"}\n'
    result = a.run("--json", "push", "--topic", "ops", stdin=lines, code=1)
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert [list(answer) for answer in answers] == [["id", "route", "stage", "score", "reason"]] * 2
    assert (answers[1]["route"], a.json("why", answers[0]["id"])["topic"]) == ("drop", "ops")
    assert "line 3" in json.loads(result.stderr)["error"]["message"]


def test_rival_pushes_of_one_key_get_through_once(a):
    a.add("Makes the home")
    argv = [sys.executable, "-m", "amem", "--json", "push", "Production is down", "--key", "k"]
    racers = [subprocess.Popen(argv, env=a.env, cwd=a.cwd, stdout=subprocess.PIPE) for _ in range(6)]
    assert sorted(json.loads(racer.communicate()[0])["stage"] for racer in racers) == [1] * 5 + [5]


def test_the_digest_has_all_since_the_last_one_by_topic(a):
    push(a, "Minor", topic="news")
    push(a, "Major", topic="ops", score=0.9)
    push(a, "Noise", topic="ads", score=0.1)
    decided = ask(a)
    for looked in (a.json("digest", "--peek"), a.json("digest", env={"CLAUDECODE": "1"}), a.json("digest")):
        assert [(t["topic"], [e["summary"] for e in t["events"]]) for t in looked["topics"]] == [
            ("ops", ["Major"]),
            ("news", ["Minor"]),
        ]
        assert [each["id"] for each in looked["decisions"]] == [decided.id]
    assert a.json("digest") == {"topics": [], "questions": [], "decisions": []}


def test_events_are_swept_and_what_was_learned_stays(a):
    routed = push(a, "zebrafinch", score=0.5)
    feedback(a, routed, "should_not_interrupt")
    a.skew = 31 * DAY
    with a.open() as memory:
        assert memory.upkeep.sweep().rows == 1
        assert code_of(lambda: memory.routing.why(routed.id)) == "not_found"
    assert files_holding(a.home / "local", "zebrafinch") == []
    assert push(a, score=1).score == pytest.approx(0.65)


def test_a_session_has_its_brief_while_a_sweep_is_under_way(a, monkeypatch):
    with a.open(clock=lambda: time.time() - 31 * DAY) as memory:
        memory.routing.push("An old event")
    a.add("Use pnpm")
    served = []

    def start_a_session(store):
        stamp = listing.stamp(listing.segments(store.home))
        served.append(cache.current(store.home, Repository.find(str(a.cwd)), stamp, time.time()))

    monkeypatch.setattr(sweep, "_shrink_index", start_a_session)
    with a.open() as memory:
        assert memory.upkeep.sweep().rows == 1
    assert "Use pnpm" in served[0].text


def test_replay_answers_each_case_before_the_next_and_touches_no_home(a):
    def case(seq, score, **more):
        judge = score and dict.fromkeys(DIMENSIONS, score)
        return {"type": "case", "seq": seq, "time": "12:00", "judge": judge, **more}

    script = [
        (
            {"type": "meta", "date": "2026-07-06", "quiet_hours": "23:00-08:00", "policy": "## Muted topics\n- ads"},
            None,
        ),
        (case(1, 0.5, event={"topic": "ci", "summary": "Red build"}, expected_route="interrupt"), "interrupt"),
        ({"type": "feedback", "seq": 1, "signal": "should_not_interrupt"}, None),
        (case(2, 0.5, event={"topic": "ci", "summary": "Slow linter"}, expected_route="interrupt"), "drop"),
        (case(3, None, event={"topic": "db", "summary": "Unjudged"}), "digest"),
        (case(4, 1, event={"topic": "db", "summary": "At night"}, date="2026-07-07", time="3:00"), "digest"),
        (case(5, 1, event={"topic": "ads", "summary": "Shoes"}), "drop"),
        ({"type": "meta"}, None),
        (case(1, 1, event={"topic": "ads", "summary": "Shoes"}), "interrupt"),
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "amem", "replay", "-"], env=a.env, text=True, **pipes) as process:
        for line, route in script:
            print(json.dumps(line), file=process.stdin, flush=True)
            if route:
                answer = json.loads(process.stdout.readline())
                assert (answer["seq"], answer["route"]) == (line["seq"], route)
        assert process.communicate() == ("", "1 of 2 routes were as expected.\n")
    assert not a.home.exists()
