"""What a wrong clock may not delete, and what it may not leave stuck once it is right again."""

import os
import time

import pytest

from amem.knowledge.learned import marks, mode
from amem.storage import purge
from tests.support import transcripts
from tests.support.events import feedback, push
from tests.support.lessons import TEXT, teach
from tests.support.world import DAY, converge, files_holding, texts, wait_until

HOUR = 3600
jumps = pytest.mark.parametrize("jump", [HOUR, 100 * DAY, 400 * DAY], ids=["hour", "100 days", "400 days"])


def daily_sweep(machine, day):
    machine.skew = day * DAY
    with machine.open() as memory:
        return memory.upkeep.sweep(trust_clock=False)


@pytest.fixture
def used(a):
    """A home with a short-tier note, a captured turn, a learned note and a session's file."""
    a.add("A quokka for now", tier="short")
    with a.open() as memory:
        memory.learning.on(auto=True)
        memory.config.set("capture.transcripts", "true")
        memory.history.import_path(transcripts.write(a, transcripts.claude("user", "Why redis?", a.cwd)))
    teach(a)
    return a


def assert_whole(machine):
    with machine.open() as memory:
        assert texts(memory.notes.list()) == ["A quokka for now", TEXT]
        assert texts(memory.history.search("redis")) == ["Why redis?"]


@pytest.mark.parametrize("days", [100, 400, -9000])
def test_a_jump_removes_nothing(used, days):
    for day in (days, days + 1, days + 2, 0):
        report = daily_sweep(used, day)
        assert (report.rows, report.files, report.archived) == (0, [], [])
    assert_whole(used)


def test_a_session_start_long_after_the_last_sign_of_use_removes_nothing(a):
    a.skew = -100 * DAY
    with a.open() as memory:
        memory.without_upkeep().notes.add("For now", tier="short")
    (a.home / "sessions").mkdir(exist_ok=True)
    (session := a.home / "sessions" / "old").touch()
    for path in (a.home / "log", session):
        os.utime(path, (time.time() + a.skew,) * 2)
    a.hook()
    wait_until((a.home / "swept.json").exists)
    assert "The clock has jumped" in a.run("sweep").stderr
    assert (texts(a.notes()), session.exists()) == (["For now"], True)
    assert (a.json("sweep", "--trust-clock")["rows"], session.exists()) == (1, False)
    assert "Restored 1 row." in a.run("sweep", "--restore").stdout
    a.run("promote", a.json("list", "--status", "expired")[0]["id"])
    assert texts(a.json("list")) == ["For now"]


def test_a_long_holiday_is_believed_after_three_days(used):
    assert [daily_sweep(used, day).rows for day in (100, 101, 102, 103.1)] == [0, 0, 0, 2]


def test_a_home_that_is_seldom_used_is_swept_one_visit_late(used):
    assert [daily_sweep(used, day).rows for day in (20, 40, 100, 120)] == [0, 1, 0, 1]


def test_what_a_lasting_wrong_clock_removed_comes_back_when_it_is_right(used):
    daily_sweep(used, 100)
    report = daily_sweep(used, 104)
    assert (report.rows, len(report.archived)) == (2, 1)
    assert daily_sweep(used, 4).restored == 2
    assert_whole(used)


def test_a_row_that_was_swept_from_a_conflict_copy_can_be_restored(a):
    a.add("A quokka", tier="short")
    (a.home / "local" / "000001.jsonl").rename(a.home / "local" / "000001 (conflicted copy).jsonl")
    with a.open() as memory:
        a.skew = 15 * DAY
        assert memory.upkeep.sweep().rows == 1
    assert (daily_sweep(a, 0).restored, texts(a.notes())) == (1, ["A quokka"])


@pytest.mark.parametrize("junk", ["", "[]", '{"believed": "soon", "jumped_to": null, "archived": 3}'])
def test_a_damaged_record_of_the_clock_does_not_make_a_jump_believed(used, junk):
    (used.home / "swept.json").write_text(junk)
    assert daily_sweep(used, 100).rows == 0


@pytest.mark.parametrize("how", ["the swept note", "its promoted version", "the space"])
def test_purging_and_removing_a_space_reach_the_trash(a, how):
    with a.open() as memory:
        memory.spaces.add("work", match="example.com/you/*", confirmed=True)
        note = memory.notes.add("A quokka", tier="short")
        note = memory.notes.promote(note.id) if how == "its promoted version" else note
        a.skew = 15 * DAY
        assert memory.upkeep.sweep().rows == 1 and files_holding(a.home / "trash", "quokka")
    command = ("space", "remove", "work") if how == "the space" else ("purge", note.id[:8])
    assert a.error(*command)["code"] == "confirmation_required" and files_holding(a.home / "trash", "quokka")
    a.run(*command, "--yes")
    assert files_holding(a.home, "uokka") == []


@jumps
def test_the_digest_shows_what_came_after_one_read_in_the_future(a, jump):
    for a.skew, summary in ((jump, "From the future"), (0, "The build is slow"), (0, "A parcel came")):
        push(a, summary)
        with a.open() as memory:
            assert [event.summary for topic in memory.attention.digest().topics for event in topic.events] == [summary]


def profile_about(memory, about):
    memory.focus.add("deep", about=about)
    return [each.about for each in memory.focus.list() if each.name == "deep"] == [about]


def profile_switch(memory, name):
    memory.focus.add(name)
    return memory.focus.start(name).profile == name


def handoff(memory, text):
    memory.workspace.hand_off(text)
    return texts(memory.workspace.handoffs()) == [text]


def quiet_hours(memory, hours):
    memory.policy.set_quiet_hours(hours)
    return hours in repr(memory.policy.get())


# Each sets a value and tells whether it then holds.
SETTERS = [
    (lambda m, name: m.attention.set_scene(name).scene == name, "meeting", "deep_work"),
    (lambda m, on: bool(m.attention.set_shadow(on).shadow_until) == on, False, True),
    (lambda m, on: bool((m.attention.pin if on else m.attention.unpin)("ci")) == on, True, False),
    (lambda m, on: bool((m.focus.pause if on else m.focus.resume)().paused_until) == on, False, True),
    (lambda m, on: ((m.learning.on if on else m.learning.off)().mode == "on") == on, False, True),
    (lambda m, level: m.autonomy.set_level(level).level == level, "tryout", "careful"),
    (profile_about, "one", "another"),
    (profile_switch, "writing", "reading"),
    (handoff, "Half done", "Done"),
    (quiet_hours, "22:00-07:00", "23:00-08:00"),
]


@jumps
def test_what_was_set_in_the_future_can_be_changed(a, jump):
    with a.open() as memory:
        for a.skew, choice in ((jump, 0), (0, 1), (0, 0), (0, 1)):
            assert [n for n, (set_to, *values) in enumerate(SETTERS) if not set_to(memory, values[choice])] == []


@jumps
def test_another_machine_can_end_a_pin_from_the_future(pair, jump):
    a, b = pair
    a.skew = jump
    with a.open() as memory:
        memory.attention.pin("ci")
        memory.attention.pin("prod.*")
    converge(a, b)
    with b.open() as memory:
        assert [pin.topic for pin in memory.attention.unpin("ci")] == ["prod.*"]
    assert not feedback(b, push(b, topic="prod.disk"), "should_not_interrupt").pinned
    b.add("An ordinary row follows no clock that is over a year ahead")
    assert max(r["clock"] for r in b.rows() if r["op"] == "note") < (time.time() + 365 * DAY) * 1000


@jumps
def test_learning_can_be_redone_after_an_undo_in_the_future(a, jump):
    teach(a)
    a.skew = jump
    with a.open() as memory:
        memory.learning.undo("500d")
        a.skew = 0
        assert [len(memory.learning.redo().notes), len(memory.learning.undo("500d").notes)] == [1, 1]
        memory.learning.redo()
        assert marks.undone(memory._store.db()) == {}


@pytest.mark.parametrize("days", [100, 400])
def test_what_was_to_last_a_while_in_the_future_is_over(a, days):
    with a.open() as memory:
        task = memory.tasks.add("Write it")
        memory.focus.add("deep")
        memory.learning.off()
        a.skew = days * DAY
        memory.learning.on()
        memory.tasks.claim(task.id, holder="first")
        memory.focus.start("deep", duration="1h")
        memory.focus.pause()
        memory.attention.set_shadow(True)
        memory.attention.set_scene("meeting", duration="1h")
        a.skew = 2 * DAY
        scene, focus = memory.attention.scene(), memory.focus.state()
        assert (scene.scene, scene.shadow_until, focus.profile, focus.paused_until) == ("idle", None, "everyday", None)
        assert memory.tasks.claim(task.id, holder="second").holder == "second"
        now = time.time() + a.skew
        assert [int(now) in pause for pause in mode.pauses(memory._store.db(), now)] == [False]


@jumps
def test_clocks_that_follow_a_future_row_are_not_taken_for_times(a, jump):
    with a.open() as memory:
        a.skew = jump
        memory.attention.set_scene("meeting")
        a.skew = -60
        push(a, "Before the session")
        a.skew = 0
        memory.focus.add("deep", scene="deep_work")
        assert memory.focus.start("deep").scene == "deep_work"
        push(a, "During the session")
        assert [event.summary for topic in memory.focus.stop().held for event in topic.events] == ["During the session"]
        memory.upkeep.purge(memory.notes.add("A secret").id, confirmed=True)
        assert purge.last_time(memory._store.db()) <= time.time() + 1
