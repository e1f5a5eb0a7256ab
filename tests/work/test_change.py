"""Changing direction: preview, apply and undo."""

import json
import subprocess
import sys

import pytest

from tests.support.questions import QUESTION, ask, change, code_of, standing
from tests.support.world import converge, files_holding, texts


def commit(machine, path, message):
    (machine.cwd / path).write_text(message)
    machine.git("add", path)
    machine.git("commit", "-m", message)
    return machine.git("rev-parse", "HEAD")


def tasks(machine):
    return sorted(
        (task["title"].split()[0], task["status"]) for task in machine.json("task", "list", "--status", "all")
    )


@pytest.fixture
def decided(a):
    """A decision from which a note, a task, a second decision with a note of its own, and commits followed."""
    commit(a, "dates.py", "Before")
    root = ask(a, paths="dates.py")
    by_ref = commit(a, "other.py", "Recorded by a note")
    commit(a, "more.py", f"Recorded by its message\n\nCheckpoint: {root.id}")
    commit(a, "dates.py", "In the same file")
    commit(a, "unrelated.py", "Unrelated")
    second = ask(a, "Which name for the wrapper?", because=root.id)
    with a.open(actor="codex") as memory:
        older = memory.notes.add("Dates are parsed by hand")
        note = memory.notes.add("We use dateutil", because=root.id, ref=by_ref[:10], supersedes=older.id)
        memory.notes.edit(note.id, "We use dateutil 2")
        memory.notes.add("The wrapper is thin", because=second.id, tier="short")
        memory.tasks.add("Migrate the parser", because=root.id)
    return root


def test_the_preview_shows_what_followed_and_changes_nothing(a, decided):
    before = a.rows()
    preview = a.json("change", decided.id, "--choice", "2")
    assert texts(preview["notes"]) == ["The wrapper is thin", "We use dateutil 2"]
    assert [task["title"] for task in preview["tasks"]] == ["Migrate the parser"]
    assert [each["question"] for each in preview["checkpoints"]] == ["Which name for the wrapper?"]
    assert sorted((c["action"], c["subject"]) for c in preview["commits"]) == [
        ("check", "In the same file"),
        ("revert", "Recorded by a note"),
        ("revert", "Recorded by its message"),
    ]
    assert (preview["choice"], preview["replan"], a.rows()) == ("arrow", ["claude", "codex"], before)
    assert preview["preview"] in a.run("change", decided.id, "--choice", "arrow").stderr


def test_one_synced_row_takes_it_all_back_and_undo_returns_it(a, b, remote, decided):
    head, rows = a.git("rev-parse", "HEAD"), len(a.rows())
    preview = a.json("change", decided.id, "--choice", "arrow")["preview"]
    assert a.json("change", decided.id, "--apply", preview)["checkpoint"]["status"] == "changed"
    assert (len(a.rows()), a.git("rev-parse", "HEAD")) == (rows + 1, head)
    for machine in (a, b):
        machine.sync(remote)
        assert sorted(standing(machine)) == [("asked", None), ("changed", "arrow")]
        assert texts(machine.notes()) == ["Dates are parsed by hand"]
        assert tasks(machine) == [("Check", "open"), ("Migrate", "cancelled"), ("Revert", "open"), ("Revert", "open")]
    assert ask(a).choice == "arrow"
    assert a.json("sweep")["decided"] == []

    a.run("undo", decided.id)
    converge(a, b)
    assert standing(b) == [("decided", "dateutil")] * 2
    assert texts(a.notes()) == ["The wrapper is thin", "We use dateutil 2"]
    assert [title for title, status in tasks(b) if status == "open"] == ["Migrate"]
    assert a.error("undo", decided.id)["code"] == "nothing_to_undo"
    assert a.json("doctor")["ok"] and b.json("doctor")["ok"]


@pytest.mark.parametrize("choice", ["dateutil", None])
def test_the_same_choice_with_more_direction_undoes_nothing(a, decided, choice):
    done = change(a, decided, choice, say="Keep it behind one function")
    assert (done.checkpoint.status, done.checkpoint.choice) == ("changed", "dateutil")
    assert done.checkpoint.say == "Keep it behind one function"
    assert (len(a.notes()), tasks(a), done.commits) == (2, [("Migrate", "open")], [])


@pytest.mark.parametrize("moved", ["note", "commit", "choice"])
def test_a_preview_goes_stale_when_the_facts_move(a, memory, decided, moved):
    preview = memory.decisions.change(decided.id, "arrow").preview
    if moved == "note":
        a.add("One more", because=decided.id)
    elif moved == "commit":
        commit(a, "dates.py", "Later")
    choice = "pendulum" if moved == "choice" else "arrow"
    assert code_of(lambda: memory.decisions.change(decided.id, choice, apply=preview)) == "stale_preview"


def test_of_two_applies_at_once_one_wins(a, memory, decided):
    previews = {choice: memory.decisions.change(decided.id, choice).preview for choice in ("arrow", "pendulum")}
    start = [sys.executable, "-m", "amem", "--json", "change", decided.id]
    racers = [
        subprocess.Popen([*start, "--choice", c, "--apply", p], env=a.env, cwd=a.cwd, stdout=-1, stderr=-1)
        for c, p in previews.items()
    ]
    errors = sorted(racer.communicate()[1] for racer in racers)
    assert sorted(racer.returncode for racer in racers) == [0, 1]
    assert json.loads(errors[-1])["error"]["code"] == "already_changed"


def test_two_changes_on_two_machines_are_disputed_until_answered(pair):
    a, b = pair
    checkpoint = ask(a)
    converge(a, b)
    change(a, checkpoint, "arrow")
    change(b, checkpoint, "pendulum")
    converge(a, b)
    (disputed,) = b.json("decisions", "--asked")
    assert (disputed["status"], sorted(s["choice"] for s in disputed["sides"])) == ("disputed", ["arrow", "pendulum"])
    b.run("answer", checkpoint.id, "pendulum")
    converge(b, a)
    assert standing(a) == [("answered", "pendulum")]


def test_undo_returns_to_the_answer_before_and_lasts_ten_minutes(a):
    checkpoint = ask(a, for_person=True)
    assert a.error("change", checkpoint.id, "--choice", "arrow")["code"] == "ineligible"
    a.run("answer", checkpoint.id, "dateutil")
    change(a, checkpoint)
    with a.open() as memory:
        a.skew = 601
        assert code_of(lambda: memory.decisions.undo(checkpoint.id)) == "undo_expired"
        a.skew = 590
        assert (undone := memory.decisions.undo(checkpoint.id)).status == "answered"
    assert [outcome.action for outcome in undone.history] == ["answered", "changed", "undone"]


def test_a_follower_that_the_policy_held_is_not_decided_on_the_old_premise(a, memory):
    root = ask(a)
    memory.autonomy.set_level("careful")
    follower = ask(a, "Which name for the wrapper?", because=root.id)
    change(a, root)
    memory.autonomy.set_level("standard")
    assert memory.decisions.get(follower.id).holds == ["taken_back"]


def test_a_candidate_that_followed_is_rejected_and_undo_queues_it_again(a, memory):
    root = ask(a)
    candidate = memory.review.propose("We use dateutil", because=root.id).note
    assert texts(change(a, root).notes) == [candidate.text]
    assert memory.review.list() == [] and candidate.id not in json.dumps(a.rows())
    memory.decisions.undo(root.id)
    assert texts(memory.review.list()) == [candidate.text]


def test_because_survives_an_edit_and_is_explained(a, memory):
    root = ask(a)
    edited = memory.notes.edit(a.add("We use dateutil", because=root.id).id, "We use dateutil 2")
    assert root.id in a.run("explain", edited.id).stdout


def test_a_purge_erases_a_checkpoint_and_revives_nothing(a, b, remote, decided):
    change(a, decided, say="Ask Bluebird")
    before = texts(a.notes()), tasks(a)
    a.sync(remote), b.sync(remote)
    assert "the question" in a.error("purge", decided.id)["message"]
    for _ in range(2):
        a.run("purge", decided.id, "--yes")
    converge(a, b)
    assert (texts(a.notes()), tasks(a)) == before
    for machine in (a, b):
        assert (standing(machine), tasks(machine)) == ([("asked", None)], before[1])
        assert not files_holding(machine.home, QUESTION) and not files_holding(machine.home, "Bluebird")
        assert machine.json("doctor")["ok"]


def test_a_purge_takes_an_answer_that_arrives_late(pair):
    a, b = pair
    waiting = ask(a, for_person=True)
    converge(a, b)
    b.run("answer", waiting.id, "--say", "Ask Bluebird")
    b.sync()
    a.run("purge", waiting.id[2:], "--yes")
    converge(a, b)
    assert files_holding(a.home, "Bluebird") == files_holding(b.home, "Bluebird") == []


def test_purging_a_change_disputes_no_follower_that_was_answered_around_it(a, memory):
    root = ask(a)
    follower = ask(a, "Which name for the wrapper?", because=root.id, for_person=True)
    memory.decisions.answer(follower.id, "dateutil")
    change(a, root)
    memory.decisions.answer(follower.id, "arrow")
    memory.upkeep.purge(root.id, confirmed=True)
    assert standing(a) == [("answered", "arrow")]
