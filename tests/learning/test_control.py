"""Turning learning on, seeing what it did, and taking it back."""

from dataclasses import replace

import pytest

from amem.knowledge.search.rewording import rewords
from amem.learning import lessons, run, waiting
from amem.learning.lessons import Lesson
from amem.learning.session import Session
from tests.learning.test_answers import OPTIONS, QUESTION, answered
from tests.support.lessons import PROJECT, QUOTE, TEXT, teach
from tests.support.terminal import at_terminal
from tests.support.transcripts import claude, write
from tests.support.world import DAY, converge, files_holding, texts


def turn_on(machine, *, auto=True):
    with machine.open() as memory:
        memory.learning.on(auto=auto)


def sweep_after(machine, days):
    machine.skew = days * DAY
    with machine.open() as memory:
        return memory.upkeep.sweep().archived


def test_the_choice_syncs_and_setup_tells_of_it_until_it_is_made(pair):
    a, b = pair
    assert "It reads:" in a.run("setup", "claude", "--apply").stdout
    assert a.json("learn")["mode"] == "off" and not a.json("learn")["chosen"]
    assert a.error("learn", "on", env={"CLAUDECODE": "1"})["code"] == "person_required"
    code, shown = at_terminal(a, "setup", "claude", typed="auto\n")
    assert code == 0 and "Learn from sessions?" in shown
    converge(a, b)
    assert b.json("learn")["mode"] == "auto" and "amem setup" in b.run("learn").stderr
    assert "It reads:" not in b.run("setup", "codex", "--apply").stdout
    assert not b.run("learn").stderr


def test_a_no_to_setup_on_a_new_machine_does_not_turn_the_others_off(pair):
    a, b = pair
    turn_on(a)
    assert "Learning is off" in at_terminal(b, "setup", "claude", "--apply", typed="n\n")[1]
    assert "It reads:" not in b.run("setup", "claude").stdout
    converge(a, b)
    assert a.json("learn")["mode"] == b.json("learn")["mode"] == "auto"


@pytest.mark.parametrize("auto", [False, True])
def test_a_note_names_its_source_and_is_dated_by_it(a, auto):
    turn_on(a, auto=auto)
    note = teach(a, days_ago=40)
    assert note.status == ("active" if auto else "unreviewed") and teach(a, days_ago=40) is None
    (listed,) = a.json("learn", "list", "--since", "1h")
    assert listed["id"] == note.id and listed["at"] == listed["learned"]["at"] < listed["learned"]["stored"]
    shown = a.run("explain", note.id).stdout
    assert "session first" in shown and QUOTE in shown
    assert ", learned" in a.session_brief() and "today" not in a.session_brief()
    assert len(a.json("learn", "list", "--new")) == 1 and a.json("learn", "list", "--new") == []


def test_with_auto_agents_store_notes_but_no_rule_and_a_veto_holds(a):
    rule = a.add("Always answer briefly", kind="preference")
    turn_on(a)
    assert teach(a, kind="preference").status == "unreviewed"
    assert teach(a, "Answers may be long", identity="2", replaces=rule.id).status == "unreviewed"
    with a.open(actor="claude") as memory:
        propose = memory.review.propose
        assert propose("Never rebase", kind="preference").outcome == "queued"
        assert propose("Talk a lot", kind="finding", supersedes=rule.id).outcome == "queued"
        stored = propose("The gateway refuses refunds after 180 days")
        assert stored.outcome == "stored" and stored.note.id in [note.id for note in memory.learning.list(new=True)]
        memory.notes.forget(stored.note.id)
        assert propose("After 180 days the gateway refuses a refund.").outcome == "rejected"


def test_sync_and_status_name_what_stays_and_auto_offers_to_store_it(pair):
    a, b = pair
    turn_on(a, auto=False)
    teach(a), teach(a, "Never rebase", kind="preference", identity="2")
    for command in (["sync"], ["status"], ["sync", "status"]):
        shown = a.run(*command).stdout
        assert "2 candidates on this machine only" in shown and "amem review accept --all" in shown
    assert "--accept-waiting" in a.run("learn", "on", "--auto").stdout
    assert a.json("learn", "on", "--auto", "--accept-waiting")["candidates"] == 1
    converge(a, b)
    assert texts(b.notes()) == [TEXT]


def test_sync_first_learns_what_the_background_job_has_not_reached(pair, monkeypatch):
    a, b = pair
    turn_on(a)
    monkeypatch.setattr(waiting.jobs, "request", lambda *_: None)
    with a.open() as memory:
        waiting.add(memory._store.home, a.env, str(answered(a)), has_ended=True)
    a.run("sync"), b.sync()
    assert [question["choice"] for question in b.json("decisions")] == ["SQLite"]


def test_a_transcript_that_trips_a_learner_blocks_no_other(a, monkeypatch):
    turn_on(a)
    monkeypatch.setattr(waiting.jobs, "request", lambda *_: None)
    monkeypatch.setattr(run.reading, "read", lambda _: [][0])
    with a.open() as memory:
        waiting.add(memory._store.home, a.env, str(answered(a)), has_ended=True)
        memory.learning.learn_waiting()
        assert waiting.is_empty(memory._store.home) and "IndexError" in memory.learning.state().problem


def test_reviewing_on_one_machine_settles_the_other(pair):
    a, b = pair
    turn_on(a, auto=False)
    converge(a, b)
    a.run("review", "accept", teach(a).id)
    a.run("review", "reject", teach(a, "Staging is rebuilt nightly", identity="2").id)
    teach(b)
    converge(a, b)
    assert teach(b, "Staging is rebuilt nightly", identity="2") is None
    assert b.json("review", "list") == [] and texts(b.notes()) == [TEXT]


@pytest.mark.parametrize("auto", [False, True])
def test_what_was_turned_down_is_not_learned_again(a, auto):
    turn_on(a, auto=auto)
    a.run("forget", teach(a).id)
    a.run("project", "link", "https://example.com/you/renamed")
    assert teach(a, project="example.com/you/renamed") is None
    again = "The integration tests always need a running Redis on port 6380."
    assert teach(a, again, identity="2", project="example.com/you/renamed") is None
    assert teach(a, TEXT.replace("6380", "6381"), identity="3")


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("Use pnpm, not npm", "Always use pnpm instead of npm.", True),
        ("Run the linter before committing", "Before you commit, run the linter", True),
        ("Use npm, never use pnpm", "Use pnpm, never use npm", False),
        ("Prefer tabs over spaces", "Prefer spaces over tabs", False),
        ("Squash commits when merging", "Don't squash commits when merging", False),
        ("Install the packages with pnpm", "Install the packages with yarn", False),
    ],
)
def test_rewording(one, other, is_same):
    assert rewords({"text": one}, {"text": other}) == is_same


@pytest.mark.parametrize("auto", [False, True])
def test_undo_takes_back_notes_answers_and_recaps_and_redo_returns_them(a, auto):
    turn_on(a, auto=auto)
    old = a.add("The tests need nothing")
    teach(a, days_ago=40, replaces=old.id)
    with a.open() as memory:
        kept = memory.learning.keep(teach(a, "Staging is rebuilt nightly", identity="2").id)
    write(a, claude("user", "Rewrite the zebra parser", a.cwd, gitBranch="main"))
    answered(a)
    path = write(a, claude("assistant", "It is half done.", a.cwd))
    a.run("learn", "from", path)
    assert "zebra" in a.session_brief()
    assert a.error("learn", "undo", "--since", "soonish", code=None)["code"]
    assert len(a.json("learn", "undo", "--since", "1h", "--dry-run")["notes"]) == 1

    undone = a.json("learn", "undo", "--since", "1h")
    assert (texts(undone["notes"]), undone["answers"], undone["recaps"]) == ([TEXT], 1, 1)
    a.run("learn", "from", path)
    assert teach(a) is None and a.json("decisions") == []
    assert "zebra" not in a.session_brief() and "SQLite" not in a.session_brief()
    assert texts(a.notes()) == texts([old, kept])

    assert "1 note, 1 answer" in a.run("learn", "redo").stdout
    assert TEXT in texts(a.json("learn", "list")) and len(a.json("decisions")) == 1
    a.run("learn", "undo", "--since", "1h")
    with a.open(actor="codex") as memory:
        asked = memory.decisions.ask(QUESTION, ["Redis", OPTIONS[1]], recommend="Redis", for_person=True)
        assert asked.choice is None


@pytest.mark.parametrize("auto", [False, True])
def test_an_unused_note_archives_itself(a, auto):
    turn_on(a, auto=auto)
    unused = teach(a, days_ago=200)
    opened, repeated = teach(a, "Deploys take an hour", identity="2"), teach(a, "CI is slow", identity="3", days_ago=2)
    teach(a, "Never rebase", kind="preference", identity="4")
    a.run("show", opened.id)
    assert teach(a, repeated.text, identity="3", session="second") is None
    assert sweep_after(a, 30) == [] and sweep_after(a, 61) == [unused.id]
    with a.open() as memory:
        assert memory.notes.get(unused.id).status == "archived"
        assert len(memory.exchange.export()) == 3 * auto
    assert teach(a, session="third") is None and sweep_after(a, 200) == []
    assert TEXT in texts(a.json("learn", "list"))


def test_a_use_on_one_machine_holds_on_the_other(pair):
    a, b = pair
    turn_on(a)
    a.run("show", teach(a).id), a.run("sync"), b.sync()
    assert sweep_after(b, 61) == []


@pytest.mark.parametrize("purged", ["turn", "quoted note", "itself"])
def test_it_goes_with_its_source_and_is_not_learned_again(a, purged):
    turn_on(a)
    path = write(a, claude("user", QUOTE, a.cwd))
    (step,) = run.reading.read(str(path)).steps
    with a.open() as memory:
        lesson = Lesson("model", "1", "finding", TEXT, QUOTE, [step])
        session = Session("s", "claude", "", [step], project=PROJECT)
        target = lessons.keep(memory._store, session, lesson).id
        memory.notes.edit(target, f"{TEXT}, as ever")
        if purged == "turn":
            memory.config.set("capture.transcripts", "true")
            memory.history.import_path(path)
            target = memory.history.search("redis")[0].id
        elif purged == "quoted note":
            target = memory.notes.add("start redis on 6380").id
        memory.upkeep.purge(target, confirmed=True)
        assert lessons.keep(memory._store, session, lesson) is None
        if purged == "turn":
            assert lessons.keep(memory._store, session, replace(lesson, identity="other words")) is None
    assert not files_holding(a.home, "integration tests")


def test_project_off_holds_for_a_deleted_checkout_and_wherever_the_shell_goes(a):
    turn_on(a)
    secret = a.repository("secret", "git@example.com:you/secret.git")
    a.run("project", "off", cwd=secret)
    path = write(a, claude("user", "Fix it", secret), claude("user", "And the rest", a.user_home))
    secret.rename(a.user_home / "moved")
    report = a.json("learn", "from", path)
    assert (report["sessions"], report["skipped"]) == (0, 1)


@pytest.mark.parametrize("had_it", [False, True])
def test_a_purge_takes_another_machines_own_candidate_of_the_lesson(pair, had_it):
    a, b = pair
    for machine in pair:
        turn_on(machine, auto=False)
    teach(a)
    candidate = teach(b)
    with b.open() as memory:
        note = memory.review.accept(candidate.id)
    if had_it:
        converge(b, a)
    b.run("purge", note.id, "--yes")
    converge(b, a)
    assert not files_holding(a.home, TEXT) and teach(a) is None
