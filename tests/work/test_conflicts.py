"""Contradictions are noticed where a note is added, a question is asked, and a brief is built."""

import json
import shlex

import pytest

from tests.support.questions import ask, change, standing
from tests.support.world import DAY, converge, files_holding, texts

UV, PIP = "Always use uv, never pip", "Use pip, not uv"
REWORDED = "What should we use for date parsing?"
WARNING = "## Preferences that seem to conflict"


def marked(related):
    return [(each["id"], each["conflicts"]) for each in related]


def prompted(machine, session, prompt):
    return machine.session_brief(name="prompt", session_id=session, prompt=prompt)


def test_a_new_note_names_the_related_ones_and_marks_a_conflict(a):
    old = a.add("The dev server listens on port 3000")
    near = a.add("The dev server reloads templates")
    a.add("Releases go out on Tuesdays")
    a.add("The dev server listens on port 9000", cwd=a.repository("other", "https://example.com/you/other"))
    added = a.json("note", "add", "The dev server listens on port 8080")
    assert marked(added["related"]) == [(old.id, True), (near.id, False)]
    assert a.json("note", "add", "Invoices are numbered without gaps")["related"] == []


def test_a_conflict_that_words_do_not_show_is_returned_as_related(a):
    old = a.add("Sessions are kept in Redis")
    a.add("Releases go out on Tuesdays")
    assert marked(a.json("note", "add", "The whole session is a signed cookie")["related"]) == [(old.id, False)]


def test_a_conflict_in_one_clause_of_two_long_notes_is_marked(a):
    old = a.add("The importer streams rows in batches to keep memory flat on large ledgers. Never use pandas.")
    text = "Monthly reports group invoices by customer, region and currency before rendering charts. Use pandas."
    assert marked(a.json("note", "add", text)["related"]) == [(old.id, True)]


def test_a_conflict_in_other_wording_is_marked_on_a_note_but_not_in_the_brief(a):
    old = a.add("Use named exports everywhere", kind="preference")
    added = a.json("note", "add", "--kind", "preference", "A component should be the default export of its file")
    assert marked(added["related"]) == [(old.id, True)] and WARNING not in a.run("brief").stdout


def test_the_command_on_stderr_replaces_the_old_note_and_keeps_the_new_ones_fields(a):
    a.add(UV, kind="preference")
    run = a.run("note", "add", PIP, "--kind", "preference", "--tag", "python")
    assert len(run.stdout.split()) == 1 and "Seems to conflict with" in run.stderr and f'"{UV}"' in run.stderr
    a.run(*shlex.split(run.stderr.partition("To replace it: amem ")[2]))
    assert [(note.text, note.tags) for note in a.notes()] == [(PIP, ["python"])]
    assert WARNING not in a.run("brief").stdout


def test_a_note_does_not_conflict_with_what_it_replaces_or_what_was_forgotten(a):
    old, gone = a.add(UV), a.add("Never use pip")
    a.run("forget", gone.id)
    assert a.json("note", "add", PIP, "--supersedes", old.id)["related"] == []
    assert a.error("note", "edit", old.id, "--supersedes", gone.id)["code"] == "ineligible"
    assert texts(a.notes()) == [PIP]


def test_an_old_note_is_found_behind_many_that_share_its_words(a, memory):
    old = a.add("The worker is thread-safe")
    words = ("worker", "thread", "safe")
    memory.exchange.import_notes([{"text": f"Fact {n}x on {words[n % 3]}", "scope": "shared"} for n in range(300)])
    assert marked(a.json("note", "add", "The worker is not thread-safe")["related"]) == [(old.id, True)]


@pytest.mark.parametrize("text", ["***", '"', "`", "( ) : , not", "not " * 9000, "使用 uv", 'a" OR NEAR(', "e.g. -- -"])
def test_any_text_can_be_compared(a, text):
    a.add("Never use uv", kind="decision")
    ask(a, text, options=[text, "uv"], recommend=text)
    assert a.json("note", "add", "--", text)["text"] == text


def test_a_note_is_compared_with_answers(a):
    decided = ask(a)
    assert marked(a.json("note", "add", "Never use dateutil")["related"]) == [(decided.id, True)]


def test_one_question_in_two_wordings_does_not_get_two_choices(a):
    first = ask(a)
    assert ask(a, "Which library for parsing dates?").status == "decided"
    second = a.json("ask", REWORDED, "--option", "arrow", "--option", "dateutil", "--recommend", "arrow")
    assert (second["status"], second["holds"]) == ("asked", ["conflict"])
    assert (first.id, True) in marked(second["related"])
    assert first.question in a.run("show", second["id"]).stderr


def test_a_question_about_something_else_or_other_files_is_decided(a):
    ask(a, paths="api")
    assert ask(a, "Which library should parse the durations?", recommend="arrow").status == "decided"
    assert ask(a, REWORDED, recommend="arrow", paths="web").status == "decided"


def test_a_rejected_library_waits_through_a_sweep_and_a_bulk_answer(a, memory):
    note = a.add("We rejected arrow: it guesses time zones", kind="decision")
    held = ask(a, recommend="arrow")
    assert held.holds == ["conflict"]
    a.run("autonomy", "level", "tryout", "--as-person")
    a.run("sweep")
    assert memory.decisions.take_recommendations([held.id]) == [] and standing(a) == [("asked", None)]
    assert note.text in memory.decisions.waiting()[0].reasons[-1]
    assert ask(a, REWORDED).status == "decided"


def test_the_users_answer_overrides_the_older_decision(a, memory):
    a.add("We rejected arrow", kind="decision")
    memory.decisions.answer(ask(a, recommend="arrow").id, "arrow")
    assert ask(a, REWORDED, recommend="arrow").status == "decided"
    assert ask(a, "Which date parsing library?").holds == ["conflict"]


def test_the_users_note_overrides_what_was_decided_until_they_say_otherwise(a):
    ask(a)
    a.add("Use arrow to parse dates", kind="decision")
    assert ask(a, REWORDED, recommend="arrow").status == "decided"
    a.add("Never use arrow", kind="decision")
    assert ask(a, "Which date parsing library?", recommend="arrow").holds == ["conflict"]


def test_a_rule_that_has_left_its_file_conflicts_with_nothing(a):
    (rules := a.cwd / "AGENTS.md").write_text("- Never use arrow\n- Keep functions short\n")
    a.run("import", "AGENTS.md"), a.run("review", "accept", "--all", "--as-person")
    assert ask(a, recommend="arrow").holds == ["conflict"]
    rules.write_text("- Keep functions short\n")
    assert ask(a, REWORDED, recommend="arrow").status == "decided"


def test_a_purged_question_is_told_to_nobody(a):
    a.run("purge", ask(a, "Which library should parse the zebra dates?").id, "--yes", "--as-person")
    assert files_holding(a.home, "zebra") == []


def test_a_changed_choice_is_the_one_that_counts(a):
    change(a, ask(a), "arrow")
    assert ask(a, REWORDED).holds == ["conflict"]


def test_a_sweep_decides_only_one_of_two_opposite_questions_that_waited(a, memory):
    memory.autonomy.set_level("careful")
    ask(a), ask(a, REWORDED, recommend="arrow")
    memory.autonomy.set_level("standard")
    assert standing(a) == [("decided", "dateutil"), ("asked", None)]


def test_the_hold_syncs(pair):
    a, b = pair
    a.add("Never use arrow", kind="preference")
    ask(a, recommend="arrow")
    converge(a, b)
    b.run("sweep")
    assert standing(b) == [("asked", None)]


def test_a_finding_or_a_rule_for_other_files_holds_no_question(a):
    a.add("The tests do not use arrow")
    a.add("Never use arrow", kind="preference", paths="web")
    assert ask(a, recommend="arrow").status == "decided"


def test_a_decision_reaches_a_brief_for_a_week_and_then_only_a_prompt_on_it_once(a):
    decided = ask(a)
    assert f'"{decided.question}" decided "dateutil"' in a.session_brief(session_id="one")
    assert prompted(a, "one", "parse the dates with arrow") == ""
    assert prompted(a, "two", "rename the settings page") == ""
    assert decided.id in prompted(a, "two", "parse the dates with arrow")
    assert prompted(a, "two", "parse the dates with arrow") == ""
    a.skew = 8 * DAY
    with a.open() as memory:
        assert decided.id not in memory.recall.brief().text
        assert decided.id in memory.recall.brief("fix date parsing").text


def test_rules_that_conflict_are_dated_in_the_brief_and_the_user_is_told_once(a):
    a.skew = -40 * DAY
    old = a.add(UV, kind="preference", scope="shared")
    a.skew = 0
    new = a.add(PIP, kind="preference")
    first, second = a.hook(session_id="one"), a.hook(session_id="two")
    line = f'- "{PIP}" ({new.id[:8]}, {new.at[:10]}) and the older "{UV}" ({old.id[:8]}, {old.at[:10]})\n'
    assert line in a.session_brief() and line in a.run("brief").stdout
    assert "Two preferences seem to conflict" in first["systemMessage"] and "systemMessage" not in second
    assert len(a.run("brief", "--bytes", "512").stdout.encode()) <= 512


@pytest.mark.parametrize("fields", [{"text": "Never use pip"}, {"paths": "legacy"}, {"profile": "deep"}])
def test_rules_that_agree_or_hold_in_different_places_do_not_conflict(a, fields):
    a.run("focus", "add", "deep")
    a.add(UV, kind="preference")
    with a.open() as memory:
        note = memory.notes.add(**{"text": PIP, "kind": "preference", **fields})
        assert not any(each.conflicts for each in memory.recall.related(note))
    a.run("focus", "start", "deep")
    assert "conflict" not in json.dumps(a.hook())


@pytest.mark.parametrize("damage", [b"{", b'{"stamp": 1}', None])
def test_a_damaged_cache_of_conflicts_is_rebuilt(a, damage):
    a.add(UV, kind="preference"), a.add(PIP, kind="preference")
    cache = next(a.home.glob("briefs/*/conflicts.json"))
    cache.write_bytes(damage or json.dumps({**json.loads(cache.read_text()), "pairs": [["x"], 3]}).encode())
    assert WARNING in a.run("brief").stdout
