"""What an edit or a forget must not lose, or bring back."""

import pytest

from amem.errors import RefusedError
from tests.support.world import converge, texts


def versions(memory, *words):
    note = memory.notes.add(words[0])
    return [note, *(memory.notes.edit(note.id, text) for text in words[1:])]


def test_forgetting_a_disputed_note_brings_no_older_text_back(a):
    with a.open() as memory:
        *_, last = versions(memory, "One", "Two", "Three")
        memory.notes.dispute(last.id, "It is four")
        memory.notes.forget(last.id)
    assert a.notes() == [] and texts(a.notes(status="forgotten")) == ["Three"]


def test_forgetting_a_side_takes_its_own_versions_and_leaves_the_other(pair):
    a, b = pair
    first = a.add("One")
    converge(a, b)
    with a.open() as here, b.open() as there:
        here.notes.edit(first.id, "Two")
        mine = here.notes.edit(first.id, "Three")
        there.notes.edit(first.id, "Theirs")
    converge(a, b)
    with a.open() as memory:
        memory.notes.forget(mine.id)
    converge(a, b)
    assert [(note.text, note.status) for note in (*a.notes(), *b.notes())] == [("Theirs", "active")] * 2


def test_a_forgotten_note_is_listed_once_and_restored_as_it_last_stood(a):
    with a.open() as memory:
        first, _, last = versions(memory, "One", "Two", "Three")
        for _ in range(2):
            memory.notes.forget(last.id, chain=True)
            assert texts(memory.notes.list(status="forgotten")) == ["Three"]
            assert memory.recall.search("one", status="forgotten") == []
            assert memory.notes.restore(first.id).text == "Three"
            assert memory.notes.count(status="forgotten") == 0


def test_an_edit_that_was_taken_back_does_not_stand_for_the_note(a):
    with a.open() as memory:
        first, mistake = versions(memory, "Right", "Wrong")
        memory.notes.forget(mistake.id)
        memory.notes.forget(first.id)
        assert texts(memory.notes.list(status="forgotten")) == ["Right"]
        assert memory.notes.restore(first.id).text == "Right"


def test_an_edit_can_insist_on_the_version_it_began_from(a):
    with a.open() as memory:
        first, last = versions(memory, "One", "Two")
        with pytest.raises(RefusedError, match="changed while you were editing"):
            memory.notes.edit(first.id, "Mine", if_current=True)
        assert memory.notes.edit(last.id, "Mine", if_current=True).text == "Mine"


@pytest.mark.parametrize("kept", ["pay.py", "pay.py:2-3", "./pay.py:L2-L3"])
@pytest.mark.parametrize("text", [None, "Fifty retries"])
def test_a_file_that_stays_keeps_its_lines_and_is_stale_until_reworded(a, kept, text):
    (a.cwd / "pay.py").write_text("import os\nRETRIES = 3\nWAIT = 1\n")
    (a.cwd / "new.py").write_text("pass\n")
    note = a.add("Three retries", paths="pay.py:2-3")
    (a.cwd / "pay.py").write_text("import os\nRETRIES = 50\nWAIT = 1\n")
    with a.open() as memory:
        edited = memory.notes.explain(memory.notes.edit(note.id, text, paths=[kept, "new.py"]).id)
    assert [each.anchor for each in edited.evidence.anchors] == ["pay.py:2-3", "new.py"]
    assert edited.stale == (text is None)


def test_list_has_a_total_an_end_date_and_oldest_first(a):
    for days in (20, 10, 0):
        a.skew = -days * 86_400
        a.add(f"Aged {days}")
    assert [note["text"] for note in a.json("list", "--before", "5d", "--oldest-first")] == ["Aged 20", "Aged 10"]
    assert "the newest 2 of 3" in str(a.run("list", "--limit", "2").stderr)


def test_equal_notes_count_once(pair):
    for machine in pair:
        machine.add("The same")
    converge(*pair)
    with pair[0].open() as memory:
        assert memory.notes.count() == 1


def test_a_moved_checkout_is_recorded_where_it_is_next_used(a):
    key = a.add("A note").project
    (a.user_home / "deeper").mkdir()
    moved = a.cwd.rename(a.user_home / "deeper" / "moved")
    a.notes(moved)
    with a.open(a.user_home) as memory:
        assert memory.projects.folders() == {key: str(moved)}
