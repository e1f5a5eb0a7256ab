"""`import --undo`, and acting on all that a filter matches."""

import json

import pytest

from amem import AmemError
from tests.support.world import texts

RULES = "# Rules\n\n- Always use tabs in Makefiles.\n- Never push to main.\n"


def lines(machine, name, *notes):
    (machine.cwd / name).write_text("".join(json.dumps(note) + "\n" for note in notes))
    return name


def waiting(memory):
    memory.exchange.refresh_sources()
    return sorted(candidate.text for candidate in memory.review.list())


def test_imports_are_taken_back_newest_first_and_what_they_replaced_returns(a, memory):
    a.add("mine")
    memory.exchange.import_path(lines(a, "n.jsonl", {"text": "port 80", "origin": "port"}))
    memory.exchange.import_path(lines(a, "n.jsonl", {"text": "port 81", "origin": "port"}, {"text": "new"}))
    before = a.rows()
    preview = memory.exchange.undo_import(dry_run=True)
    assert (sorted(texts(preview.forgotten)), texts(preview.restored)) == (["new", "port 81"], ["port 80"])
    assert a.rows() == before
    for _ in range(3):
        memory.exchange.undo_import()
        assert sorted(texts(a.notes())) == ["mine", "port 80"]
        assert memory.exchange.import_path("n.jsonl").imported == 2
        assert memory.exchange.import_path("n.jsonl").imported == 0
        assert sorted(texts(a.notes())) == ["mine", "new", "port 81"]
    memory.exchange.undo_import()
    memory.exchange.undo_import()
    assert texts(a.notes()) == ["mine"]
    assert a.error("import", "--undo")["code"] == "not_found"


def test_an_edit_stays_and_is_named_and_a_forgotten_note_stays_forgotten(a, memory):
    memory.exchange.import_path(lines(a, "n.jsonl", {"text": "one"}, {"text": "two"}, {"text": "three"}))
    ids = {note.text: note.id for note in a.notes()}
    memory.notes.edit(ids["one"], "one, corrected")
    memory.notes.forget(ids["two"])
    memory.exchange.import_path(lines(a, "other.jsonl", {"text": "other"}))
    (a.cwd / "n.jsonl").unlink()
    assert "one, corrected" in a.run("import", "--undo", "n.jsonl").stdout
    assert {note.text: note.status for note in a.notes()} == {"one, corrected": "active", "other": "active"}
    memory.exchange.import_path(lines(a, "n.jsonl", {"text": "one"}, {"text": "two"}, {"text": "three"}))
    assert sorted(texts(a.notes())) == ["one, corrected", "other", "three"]


def test_rules_stay_away_until_their_file_is_imported_on_purpose(a, memory):
    file = a.cwd / "CLAUDE.md"
    file.write_text(RULES)
    for _ in range(2):
        queued = memory.exchange.import_path("CLAUDE.md").queued
        assert queued == len(waiting(memory)) >= 2
        assert memory.review.accept(memory.review.list()[0].id).status == "active"
        file.write_text(file.read_text() + f"- Always run check {queued} first.\n")
        assert len(waiting(memory)) == queued
        undone = memory.exchange.undo_import()
        assert (len(undone.forgotten), len(undone.unqueued)) == (1, queued)
        file.write_text(file.read_text() + f"- Never deploy on day {queued}.\n")
        assert waiting(memory) == a.notes() == []


def test_a_rule_reworded_in_review_is_kept(a, memory):
    (a.cwd / "CLAUDE.md").write_text(RULES)
    memory.exchange.import_path(".")
    memory.review.accept(memory.review.list()[0].id, text="My own words")
    assert texts(memory.exchange.undo_import("CLAUDE.md").kept) == texts(a.notes()) == ["My own words"]


def test_rules_that_went_to_the_wrong_project_can_go_to_the_right_one(a, memory):
    other = a.repository("other", "https://example.com/other")
    for folder in (a.cwd, other):
        (folder / "AGENTS.md").write_text(RULES)
    memory.exchange.import_path("AGENTS.md")
    memory.exchange.undo_import()
    assert a.json("import", "AGENTS.md", cwd=other)["queued"] == 2


def test_rows_that_name_no_import_are_found_by_the_file(a, b, memory):
    for machine in (a, b):
        (machine.cwd / "notes.md").write_text("# Ports\n\nThe server listens on 80.\n")
        lines(machine, "n.jsonl", {"text": "one"})
    for name in ("notes.md", "n.jsonl"):
        b.run("import", name)
    a.add("mine")
    for row in b.rows():
        if row["op"] == "note":
            a.plant("note", {key: value for key, value in row["payload"].items() if key != "batch"})
    with pytest.raises(AmemError, match="no import left"):
        memory.exchange.undo_import()
    assert [len(memory.exchange.undo_import(name).forgotten) for name in ("notes.md", "n.jsonl")] == [1, 1]
    assert texts(a.notes()) == ["mine"]


def way_back(result):
    return result.stderr.partition("To undo: amem ")[2].split()


def test_forget_by_filter_asks_first_and_can_be_undone(a):
    for text in ("one", "two"):
        a.add(text, tags="old")
    a.add("three")
    assert a.error("forget", "--tag", "old")["code"] == "confirmation_required"
    assert len(a.json("forget", "--tag", "old", "--dry-run", "--yes")) == 2
    for unclear in ([], ["--yes"], ["--tag", "", "--yes"], ["abcd", "--tag", "old"]):
        a.run("forget", *unclear, code=2)
    assert len(a.notes()) == 3
    done = a.run("forget", "--tag", "old", "--yes")
    assert texts(a.notes()) == ["three"]
    a.run(*way_back(done))
    assert len(a.notes()) == 3


def test_review_by_filter_is_guarded_and_can_be_undone(a, memory):
    for text, kind in (("Use tabs", "preference"), ("Port is 80", "finding"), ("CI is slow", "finding")):
        memory.review.propose(text, kind=kind)
    accept = ("review", "accept", "--of-kind", "finding")
    assert a.error(*accept)["code"] == "confirmation_required"
    assert a.error(*accept, "--yes", env={"CODEX_THREAD_ID": "1"})["code"] == "person_required"
    done = a.run("review", "reject", "--kind", "finding", "--yes")
    assert waiting(memory) == ["Use tabs"]
    a.run(*way_back(done))
    done = a.run(*accept, "--yes")
    assert sorted(texts(a.notes())) == ["CI is slow", "Port is 80"]
    a.run(*way_back(done))
    assert a.notes() == []


def test_many_released_versions_are_one_warning_with_their_words(a):
    said = []
    with a.open(notify=said.append) as memory:
        for number in range(5):
            memory.notes.edit(memory.notes.add(f"old {number}").id, f"new {number}")
        memory.notes.forget_matching(kind="finding", apply=True)
    assert len(said) == 1 and said[0].count('"old ') == 3 and "and 2 more" in said[0]


def test_a_rule_that_was_queued_before_the_import_stays(a, memory):
    file = a.cwd / "CLAUDE.md"
    file.write_text(RULES)
    memory.exchange.import_path("CLAUDE.md")
    file.write_text(RULES + "- Always sign your commits.\n")
    assert len(waiting(memory)) == 3
    file.write_text(file.read_text() + "- Never vendor a library.\n")
    memory.exchange.import_path("CLAUDE.md")
    memory.review.accept_all([candidate.id for candidate in memory.review.list()])
    (taken,) = memory.exchange.undo_import().forgotten
    assert "vendor" in taken.text and len(a.notes()) == 3 and waiting(memory) == []


def test_one_warning_about_many_files_is_summed_up(a, memory):
    for number in range(10):
        (a.cwd / f"part{number}").mkdir()
        (a.cwd / f"part{number}" / "data.bin").write_text("x")
        (a.cwd / f"part{number}" / "CLAUDE.md").write_text(f"@data.bin\n\n- Always test part {number}.\n")
    memory.exchange.import_path(".")
    assert len(a.notices) == 4 and "10 like this" in a.notices[-1]
