import pytest

from amem.errors import AmemError
from amem.knowledge.profiles import editing
from tests.support.desks import EDITOR, MORNING, NETFLIX
from tests.support.world import converge, wait_until

HOUR = 3600


def said(hook):
    return [message["summary"] for message in hook.taken]


def test_definitions_and_rules_sync_and_the_active_one_does_not(pair):
    a, b = pair
    with a.open() as memory:
        memory.focus.add("Coding", about="billing")
        memory.focus.start("coding")
        memory.focus.block(app="Steam")
        memory.focus.observe("Firefox", "A secret title")
    converge(a, b)
    with b.open() as memory:
        assert [(each.name, each.about, each.active) for each in memory.focus.list()] == [
            ("everyday", None, True),
            ("Coding", "billing", False),
        ]
        assert [(rule.app, rule.profile) for rule in memory.focus.rules()] == [("Steam", "coding")]
    assert {row["op"] for row in a.rows()} == {"profile", "focus.rule"}


def test_an_edit_beats_a_removal_made_apart_and_twin_rules_go_together(pair):
    a, b = pair
    with a.open() as here, b.open() as there:
        here.focus.add("Coding")
        converge(a, b)
        there.focus.add("coding", about="billing")
        here.focus.remove("Coding")
        rules = [memory.focus.block(app=app) for memory, app in ((here, "Steam"), (there, "steam"), (there, "mpv"))]
        converge(a, b)
        assert here.focus.list() == there.focus.list() and here.focus.list()[1].about == "billing"
        here.focus.remove_rule(rules[0].id)
        converge(a, b)
        assert there.focus.rules() == [rules[2]]


def test_a_row_from_elsewhere_switches_and_pauses_nothing(a, memory):
    memory.focus.add("Coding")
    a.plant("profile.switch", {"profile": "coding", "since": 0})
    a.plant("focus.pause", {"until": 1e12, "stint": "everyday"})
    state = memory.focus.state()
    assert (state.profile, state.paused_until) == ("everyday", None)


def test_it_sets_the_scene_over_an_earlier_one_and_under_a_later(desk):
    scene, attention = lambda: desk.memory.attention.scene().scene, desk.memory.attention
    attention.set_scene("leisure")
    desk.begin(duration="1h")
    assert scene() == "deep_work"
    attention.set_scene("social", duration="10m")
    assert scene() == "social"
    desk.now += 601
    assert scene() == "deep_work"
    desk.now += HOUR
    assert (scene(), desk.focus.state().profile) == ("idle", "everyday")


def test_what_was_held_back_arrives_once_at_the_end(hook, desk):
    desk.begin()
    held = [desk.memory.routing.push(text, topic="mail").id for text in ("Please review my plan", "Lunch is at noon")]
    assert desk.memory.routing.send_digest() is None and hook.taken == []
    assert [event.id for event in desk.focus.stop().held[0].events] == held
    assert desk.focus.stop().profile is None
    assert said(hook) == ["Held back during Coding: 2 events"]


def test_what_came_before_a_profile_is_counted_apart(hook, desk):
    desk.memory.routing.push("Lunch is at noon")
    desk.now += 60
    desk.begin()
    desk.memory.routing.push("Please review my plan")
    desk.focus.stop()
    assert said(hook) == ["Held back during Coding: 1 event. From before: 1 event"]


def test_a_timed_profile_warns_and_extends_once_while_focused(hook, desk):
    desk.begin(duration="50m")
    assert desk.workers == ["focus"]
    desk.memory.routing.push("Lunch is at noon")
    active = []
    for _ in range(60):
        desk.look(EDITOR, after=60)
        active.append(desk.focus.state().profile)
    assert active == ["Coding"] * 54 + ["everyday"] * 6
    assert said(hook) == [
        "Coding ends in 5 minutes.",
        "You are still focused, so Coding goes on for 10 minutes.",
        "Held back during Coding: 1 event",
    ]


@pytest.mark.parametrize("window", [None, NETFLIX])
def test_it_ends_on_time_for_someone_who_is_away_or_adrift(desk, window):
    desk.begin(duration="10m")
    desk.stay(EDITOR, 60)
    desk.now = MORNING + 540
    desk.stay(window, 55) if window else None
    desk.now = MORNING + 601
    assert desk.focus.state().profile == "everyday"


def test_a_worker_sees_it_to_its_end_with_no_server(a, hook):
    with a.open() as memory:
        memory.focus.start(memory.focus.add("Coding").name, duration="2s")
        memory.routing.push("Lunch is at noon")
    wait_until(lambda: "Held back during Coding: 1 event" in said(hook))


def test_a_daily_profile_holds_in_its_hours_until_it_is_stopped(desk):
    def at(hours):
        desk.now = MORNING + hours * HOUR
        return desk.focus.state().profile

    desk.focus.add("Coding", daily="09:00-12:00")
    desk.focus.add("Night", daily="22:00-01:00")
    assert [at(hours) for hours in (0.9, 1, 3.9, 4, 16.5, 17, 25)] == [
        "everyday",
        "Coding",
        "Coding",
        "everyday",
        "Night",
        "everyday",
        "Coding",
    ]
    desk.focus.start("Night", duration="30m")
    assert [at(25.2), at(26)] == ["Night", "Coding"]
    desk.focus.stop()
    assert [at(27), at(49)] == ["everyday", "Coding"]
    desk.focus.add("Coding", daily="")
    assert at(50) == "everyday"


def test_a_clock_that_is_set_back_ends_no_profile_and_prolongs_no_stop(desk):
    desk.begin()
    desk.now -= HOUR
    assert (desk.focus.state().profile, desk.focus.stop().minutes) == ("Coding", 0)
    desk.focus.add("Coding", daily="09:00-12:00")
    desk.now = MORNING + 26 * HOUR
    assert desk.focus.stop().profile == "Coding"
    desk.now -= 24 * HOUR
    assert desk.focus.state().profile == "Coding"


def test_hours_that_change_meanwhile_get_their_own_warning_and_extension(hook, desk):
    desk.focus.add("Coding", daily="08:00-09:00")
    desk.now = MORNING + 56 * 60
    desk.focus.tick()
    desk.focus.add("Coding", daily="08:00-09:10")
    for _ in range(15):
        desk.look(EDITOR, after=60)
    assert said(hook) == [
        "Coding ends in 4 minutes.",
        "Coding ends in 5 minutes.",
        "You are still focused, so Coding goes on for 10 minutes.",
    ]


def test_a_profile_removed_elsewhere_stays_off_when_it_is_added_again(a, memory):
    memory.focus.start(memory.focus.add("Coding").name)
    a.plant("profile", {"name": "Coding", "removed": True, "seen": [row["id"] for row in a.rows()]})
    assert memory.focus.state().profile == "everyday"
    assert not memory.focus.add("Coding").active


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("9:00 – 12:30", "09:00-12:30"), ("9-17", "09:00-17:00"), ("9am to 5 PM", "09:00-17:00"),
     ("22:00-24:00", "22:00-00:00"), ("9-5", None), ("1-5pm", None), ("09:00", None),
     ("25:00-26:00", None), ("09:00-09:00", None), ("9:60-10:00", None)],
)  # fmt: skip
def test_hours_are_read_as_meant_or_refused(typed, meant):
    if meant:
        assert editing.hours(typed) == meant
    else:
        with pytest.raises(AmemError, match="09:00-12:00"):
            editing.hours(typed)


def test_a_template_puts_agents_into_its_mode_only_while_it_is_on(a):
    for _ in range(2):
        a.run("focus", "add", "--template", "plain-language")
    assert "plain language" not in a.session_brief()
    a.run("focus", "start", "plain-language")
    assert a.session_brief().count("Answer in plain language") == 1
    a.run("focus", "stop")
    assert "plain language" not in a.session_brief()


def test_bad_input_says_what_to_do_and_makes_no_home(a, memory):
    focus = memory.focus
    calls = [
        lambda: focus.add(), lambda: focus.add("Everyday"), lambda: focus.add("x" * 61),
        lambda: focus.add("X", scene="work"),
        lambda: focus.start("Nope"), lambda: focus.block(), lambda: focus.allow(app="x", profile="Nope"), focus.fine,
        lambda: focus.observe(" "), lambda: focus.report("soon"), lambda: focus.pause("long"),
        lambda: focus.remove_rule(""),
    ]  # fmt: skip
    for call in calls:
        with pytest.raises(AmemError) as raised:
            call()
        assert raised.value.hint
    assert focus.state().profile == "everyday" and focus.report().timeline == [] and not a.home.exists()


def test_an_agent_may_not_switch(a):
    a.run("focus", "add", "Coding")
    assert a.error("focus", "start", "Coding", env={"CLAUDECODE": "1"})["code"] == "person_required"
