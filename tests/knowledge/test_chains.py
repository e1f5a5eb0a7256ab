import pytest

from tests.support.refusals import refusal
from tests.support.world import converge, texts

NOTE = {"text": "from the future", "kind": "finding", "scope": "shared", "tier": "long"}


def state(machine):
    return sorted((note.text, note.status) for note in machine.notes())


def do(machine, action, *arguments, **options):
    with machine.open() as memory:
        return getattr(memory.notes, action)(*arguments, **options)


@pytest.fixture
def versions(memory):
    first = memory.notes.add("v1")
    return first, memory.notes.edit(first.id, "v2"), memory.notes.edit(first.id, "v3")


@pytest.fixture
def base(pair):
    note = pair[0].add("base")
    converge(*pair)
    return note


def test_an_old_id_leads_to_the_live_version(memory, versions):
    shown = memory.notes.get(versions[0].id)
    assert shown.id == versions[2].id
    assert [(v.text, v.status) for v in shown.chain] == [("v1", "superseded"), ("v2", "superseded"), ("v3", "active")]


def test_forgetting_the_last_version_releases_the_one_before(a, memory, versions):
    memory.notes.forget(versions[2].id)
    assert state(a) == [("v2", "active")]
    assert versions[1].id[:8] in a.notices[-1]
    assert "restore" in refusal(memory.notes.edit, versions[2].id, "v4").hint
    memory.notes.restore(versions[2].id)
    assert state(a) == [("v3", "active")]


def test_forgetting_an_old_id_takes_its_descendants(a, memory, versions):
    assert texts(memory.notes.forget(versions[1].id)) == ["v2", "v3"]
    assert state(a) == [("v1", "active")]


def test_forgetting_a_chain_is_one_row_and_can_be_undone(a, memory, versions):
    assert len(memory.notes.forget(versions[2].id, chain=True)) == 3
    assert memory.notes.forget(versions[2].id, chain=True) == []
    assert (state(a), len(a.rows())) == ([], 4)
    memory.notes.restore(versions[2].id)
    assert state(a) == [("v3", "active")]


def test_one_note_may_replace_several(a):
    a.add("both", supersedes=[a.add("one", kind="decision").id, a.add("two").id])
    assert [(note.text, note.kind) for note in a.notes()] == [("both", "decision")]


def test_two_offline_edits_are_disputed_until_resolved(a, b, base):
    ours = do(a, "edit", base.id, "ours")
    assert refusal(do, a, "resolve", ours.id).code == "not_disputed"
    do(b, "edit", do(b, "edit", base.id, "draft").id, "theirs")
    converge(a, b)
    assert state(a) == state(b) == [("ours", "disputed"), ("theirs", "disputed")]
    with b.open() as memory:
        assert memory.recall.brief().text.count("disputed") >= 2
    do(b, "resolve", ours.id)
    converge(a, b)
    assert state(a) == state(b) == [("ours", "active")]


@pytest.mark.parametrize("kept", ["base", "edited"])
def test_an_edit_and_a_forget_that_missed_each_other(a, b, base, kept):
    sides = {"base": base, "edited": do(a, "edit", base.id, "edited")}
    do(b, "forget", base.id)
    converge(a, b)
    assert state(a) == state(b) == [("base", "disputed"), ("edited", "disputed")]
    do(a, "resolve", sides[kept].id)
    converge(a, b)
    assert state(a) == state(b) == [(kept, "active")]


def test_forgetting_the_chain_ends_a_dispute(a, b, base):
    edited = do(a, "edit", base.id, "edited")
    do(b, "forget", base.id)
    converge(a, b)
    do(a, "forget", edited.id, chain=True)
    assert state(a) == []


def test_opposite_resolutions_lose_nothing(a, b, base):
    ours, theirs = do(a, "edit", base.id, "ours"), do(b, "edit", base.id, "theirs")
    converge(a, b)
    do(a, "resolve", ours.id)
    do(b, "resolve", theirs.id)
    converge(a, b)
    assert state(a) == state(b) == [("ours", "disputed"), ("theirs", "disputed")]
    do(a, "resolve", theirs.id)
    assert state(a) == [("theirs", "active")]


def test_the_same_edit_on_both_is_no_dispute(a, b, base):
    ours = do(a, "edit", base.id, "same")
    do(b, "edit", base.id, "same")
    converge(a, b)
    assert state(a) == state(b) == [("same", "active")]
    do(a, "edit", ours.id, "next")
    assert state(a) == [("next", "active")]


def test_equals_made_offline_show_once_and_change_together(pair):
    a, b = pair
    edited, forgotten = a.add("to edit"), a.add("to forget")
    b.add("to edit")
    b.add("to forget")
    converge(a, b)
    assert texts(b.notes()) == ["to edit", "to forget"]
    do(b, "edit", edited.id, "edited")
    do(b, "forget", forgotten.id)
    converge(a, b)
    assert state(a) == state(b) == [("edited", "active")]


@pytest.mark.parametrize(
    ("op", "payload", "fields"),
    [
        ("note.merge", NOTE, {}),
        ("note", {**NOTE, "kind": "hunch"}, {}),
        ("note", {**NOTE, "text": ["parts"]}, {}),
        ("note", NOTE, {"min_reader": "9.0.0"}),
    ],
)
def test_an_unknown_row_is_inert_yet_supersedes(a, memory, op, payload, fields):
    old = a.add("old")
    a.plant(op, {**payload, "supersedes": [old.id]}, **fields)
    assert [(note.text, note.status) for note in a.notes(status="all")] == [("old", "superseded")]
    assert memory.upkeep.status().unknown_rows == 1
    assert "Upgrade" in refusal(memory.notes.edit, old.id, "new").hint


def test_a_forget_for_a_newer_reader_forgets_nothing(a):
    a.plant("note.forget", {"targets": [a.add("stays").id]}, min_reader="9.0.0")
    assert state(a) == [("stays", "active")]


def test_unknown_fields_are_ignored(a):
    a.add("makes the home", tier="short")
    a.plant("note", {**NOTE, "mood": 3}, colour="red")
    assert texts(a.notes(scope="shared")) == [NOTE["text"]]
