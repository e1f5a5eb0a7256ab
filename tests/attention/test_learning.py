"""Weights, pins, the daily adjustment and shadow mode."""

import json
import time

import pytest

from amem.attention.routing.scene import Scene
from amem.base import times
from tests.support.events import feedback, never_asked, push, went
from tests.support.world import DAY, converge

MEETING = Scene("meeting")


def weight(machine, topic="ci"):
    """One of the five equal weights, seen through the score of a perfect event."""
    return push(machine, score=1, topic=topic).score / 5


def pins(machine):
    with machine.open() as memory:
        return [(pin.topic, pin.learned) for pin in memory.attention.pins()]


def learn_pin(machine):
    for _ in range(2):
        assert pins(machine) == []
        feedback(machine, push(machine, scene=MEETING), "should_interrupt")
    assert pins(machine) == [("ci", True)]


@pytest.mark.parametrize(
    ("signal", "wanted"),
    [
        ("acted", 0.28),
        ("read", 0.24),
        ("should_interrupt", 0.34),
        ("dismissed_fast", 0.16),
        ("timeout", 0.19),
        ("should_not_interrupt", 0.13),
    ],
)
def test_each_signal_moves_its_topics_weights_at_its_rate_and_once(a, signal, wanted):
    routed = push(a, score=0.6)
    for _ in range(2):
        feedback(a, routed, signal)
    assert (weight(a), weight(a, "other")) == (pytest.approx(wanted), pytest.approx(0.2))


def test_weights_stay_within_their_range(a):
    for signal, bound in (("acted", 0.5), ("should_not_interrupt", 0.02)):
        for _ in range(9):
            feedback(a, push(a, score=1), signal)
        assert weight(a) == pytest.approx(bound)


def test_taps_that_the_weights_satisfy_do_not_pin(a):
    for routed in [push(a), push(a), push(a)]:
        feedback(a, routed, "should_interrupt")
    assert pins(a) == []


def test_a_learned_pin_interrupts_unjudged_until_the_first_should_not_interrupt(a):
    learn_pin(a)
    for signal in ("dismissed_fast", "timeout", "should_not_interrupt"):
        routed = push(a, judge=never_asked, scene=MEETING)
        assert went(routed) == ("interrupt", 2)
        feedback(a, routed, signal)
    feedback(a, push(a, scene=MEETING), "should_interrupt")
    assert pins(a) == []
    assert a.notes() == [], "learning never writes a preference"


def test_a_learned_pin_renews_itself_at_most_daily_and_lapses_unfired(a):
    learn_pin(a)
    a.run("pins", "add", "mine")
    a.skew = 29 * DAY
    for _ in range(3):
        push(a, judge=never_asked)
    assert [row["payload"]["action"] for row in a.rows() if row["op"] == "pin"] == ["add", "renew"]
    a.skew = 58 * DAY
    assert pins(a) == [("ci", True), ("mine", False)]
    a.skew = 60 * DAY
    assert pins(a) == [("mine", False)]


def test_a_pinned_glob_gives_way_for_one_topic(a):
    a.run("pins", "add", "prod.*")
    feedback(a, push(a, topic="prod.noise", judge=never_asked), "should_not_interrupt")
    assert [push(a, topic=topic).stage for topic in ("prod.noise", "prod.db")] == [5, 2]
    assert a.json("pins", "remove", "prod.*") == []
    assert a.error("pins", "remove", "prod.*")["code"] == "not_found"


def test_machines_learn_the_same_from_rows_that_hold_no_event_text(pair):
    a, b = pair
    feedback(a, push(a, "zebrafinch", detail="zebrafinch", source="zebrafinch", score=0.9), "acted")
    feedback(b, push(b), "dismissed_fast")
    converge(a, b)
    assert weight(a) == weight(b) != pytest.approx(0.2)
    assert "zebrafinch" not in json.dumps(b.rows())


def test_a_pin_removed_apart_from_its_adding_stays_removed_whatever_the_clocks_say(pair):
    a, b = pair
    a.run("pins", "add", "ci")
    a.run("pins", "remove", "ci")
    b.run("pins", "add", "ci")
    converge(a, b)
    assert pins(a) == pins(b) == []
    b.run("pins", "add", "ci")
    converge(b, a)
    assert pins(a) == [("ci", False)]


def test_muted_adds_a_rule_and_unknown_events_are_kept_and_an_agent_gives_no_feedback(a):
    routed = push(a)
    assert a.error("feedback", routed.id, "muted", env={"CLAUDECODE": "1"})["code"] == "person_required"
    feedback(a, routed, "muted")
    assert [note.kind for note in a.notes()] == ["preference"]
    assert went(push(a, judge=never_asked)) == ("drop", 1)
    assert a.json("feedback", "E-ffff", "acted")["topic"] is None
    assert a.rows()[-1]["payload"] == {"event": "ffff", "signal": "acted"}


def test_the_daily_adjustment_moves_all_thresholds_from_the_next_day_within_their_range(a):
    def thresholds():
        with a.open() as memory:
            return [memory.attention.set_scene(name).threshold for name in ("sleeping", "idle")]

    for number in range(3):
        feedback(a, push(a, score=0.9, topic=f"t{number}"), "dismissed_fast")
    assert thresholds() == [0.95, 0.45]
    a.skew = DAY
    assert thresholds() == [0.95, 0.47]
    for number in range(3):
        feedback(a, push(a, score=0.46, topic=f"u{number}"), "acted")
    a.skew = 2 * DAY
    assert thresholds() == [0.95, 0.46]


def test_the_daily_adjustment_goes_by_local_days(a, zone):
    def threshold(at):
        a.skew = times.seconds_of(at) - time.time()
        with a.open() as memory:
            return memory.attention.set_scene("idle").threshold

    zone("JST-9")
    for hour in ("08", "10", "12"):  # midnight in UTC falls between them
        threshold(f"2030-05-08T{hour}:00+09:00")
        feedback(a, push(a, score=0.9, topic=f"t{hour}"), "dismissed_fast")
    assert [threshold("2030-05-08T23:50+09:00"), threshold("2030-05-09T00:10+09:00")] == [0.45, 0.47]


@pytest.mark.parametrize("ending", ["days", "signals"])
def test_shadow_mode_only_records_until_it_ends(a, memory, ending):
    a.run("shadow", "on")
    routed = push(a, score=0.9)
    assert (routed.route, memory.routing.why(routed.id).shadow) == ("digest", True)
    if ending == "days":
        a.skew = 7 * DAY + 1
    for number in range(50 if ending == "signals" else 0):
        memory.attention.feedback(f"unknown{number}", "read")
    assert push(a, score=0.9).route == "interrupt"
