"""The user's directions add up, and an undo reverses only the change that it names."""

from tests.support.questions import ask, change, code_of
from tests.support.world import converge


def test_directions_add_up_for_people_and_agents(a, memory):
    asked = ask(a, for_person=True)
    memory.decisions.answer(asked.id, "arrow", say="Pin it")
    preview = memory.decisions.change(asked.id, say="Wrap it")
    assert (preview.directions, preview.withdrawn_directions) == (["Pin it", "Wrap it"], [])
    changed = change(a, asked, None, say="Wrap it").checkpoint
    assert (changed.directions, changed.say) == (["Pin it", "Wrap it"], "Pin it\nWrap it")
    assert ask(a).say == "Pin it\nWrap it"
    assert 'adding "Pin it" and "Wrap it"' in a.run("brief").stdout
    shown = a.run("show", asked.id).stdout
    assert shown.count("Pin it") == shown.count("Wrap it") == 2  # as a direction, and in the history
    assert memory.decisions.undo(asked.id).directions == ["Pin it"]


def test_the_newest_direction_reaches_agents_however_many_came_before(a):
    decided = ask(a)
    for said in (*(f"Step {number} {'long ' * 80}" for number in range(4)), "Wrap it"):
        change(a, decided, None, say=said)
    assert '"Wrap it" to 2 earlier' in a.run("brief").stdout


def test_another_choice_withdraws_directions_and_its_preview_says_so(a, memory):
    asked = ask(a, for_person=True)
    memory.decisions.answer(asked.id, "dateutil", say="Pin it")
    assert "withdraws" in a.run("change", asked.id, "--choice", "arrow").stdout
    done = change(a, asked, "arrow")
    assert (done.withdrawn_directions, done.checkpoint.say) == (["Pin it"], None)
    back = change(a, asked, "dateutil").checkpoint
    assert (back.directions, back.history[0].say) == ([], "Pin it")


def test_two_machines_that_answer_alike_keep_both_directions(pair):
    asked = ask(pair[0], for_person=True)
    converge(*pair)
    for machine, said in zip(pair, ("Pin it", "Wrap it"), strict=True):
        machine.run("answer", asked.id, "arrow", "--say", said)
    converge(*pair)
    for machine in pair:
        again = machine.json("answer", asked.id, "arrow")
        assert (again["status"], sorted(again["directions"])) == ("answered", ["Pin it", "Wrap it"])


def test_settling_a_dispute_keeps_the_directions_of_the_side_that_is_chosen(pair):
    a, b = pair
    asked = ask(a, for_person=True)
    converge(a, b)
    a.run("answer", asked.id, "arrow", "--say", "Pin it")
    b.run("answer", asked.id, "dateutil", "--say", "Wrap it")
    converge(a, b)
    shown = a.run("show", asked.id).stdout
    assert all(words in shown for words in ("disputed", "Pin it", "Wrap it"))
    assert a.json("answer", asked.id, "arrow", "--say", "Test it")["directions"] == ["Pin it", "Test it"]


def test_an_export_carries_every_direction(a, b, memory, tmp_path):
    asked = ask(a, for_person=True)
    memory.decisions.answer(asked.id, "arrow", say="Pin it")
    change(a, asked, None, say="Wrap it")
    (tmp_path / "all.jsonl").write_text(a.run("export", "--include", "all").stdout)
    b.run("import", str(tmp_path / "all.jsonl"))
    assert [each["directions"] for each in b.json("decisions", "--all-projects")] == [["Pin it", "Wrap it"]]


def test_an_undo_that_names_its_change_leaves_a_later_one_alone(a, memory):
    decided = ask(a)
    first, second = change(a, decided), change(a, decided, "pendulum")
    assert code_of(lambda: memory.decisions.undo(decided.id, change=first.preview)) == "already_changed"
    assert a.json("undo", decided.id, "--change", second.preview)["choice"] == "arrow"
