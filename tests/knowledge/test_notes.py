import pytest

from tests.support.refusals import refusal
from tests.support.world import DAY, texts


def test_defaults_follow_the_folder(a):
    inside, outside = a.add("in"), a.add("out", cwd=a.user_home)
    assert (inside.kind, inside.scope, inside.tier, inside.status) == ("finding", "project", "long", "active")
    assert (inside.project, inside.by) == ("example.com/you/app", "person")
    assert (outside.scope, outside.project) == ("shared", None)
    assert texts(a.notes()) == ["in", "out"]
    assert texts(a.notes(cwd=a.user_home)) == ["out"]


@pytest.mark.parametrize(
    ("text", "fields", "code"),
    [
        (" \n", {}, "empty_text"),
        ("<private>all</private>", {}, "empty_text"),
        pytest.param("é" * (32 * 1024 + 1), {}, "too_large", id="over 64 KiB"),
        ("\udcff", {}, "bad_encoding"),
        ("x", {"title": "\udcff"}, "bad_encoding"),
        ("x", {"title": "t" * 1025}, "too_large"),
        ("x", {"kind": "idea"}, "invalid_input"),
        ("x", {"scope": "project"}, "no_project"),
        ("x", {"kind": "preference", "tier": "short"}, "ineligible"),
        ("x", {"supersedes": "abc"}, "not_found"),
    ],
)
def test_a_refused_note_makes_no_home(a, text, fields, code):
    assert refusal(a.add, text, cwd=a.user_home, **fields).code == code
    assert not a.home.exists()


def test_a_note_of_exactly_the_limit_is_stored(a):
    assert len(a.add("x" * 65_536).text) == 65_536


def test_adding_an_equal_returns_it_and_writes_nothing(a):
    first = a.add("same", paths=["a", "b"])
    assert a.add("same\n", paths=["b", "a"], title="ignored").id == first.id
    assert len(a.rows()) == 1
    assert "note edit" in a.notices[-1]


@pytest.mark.parametrize(
    "difference", [{"kind": "fail"}, {"scope": "shared"}, {"tier": "short"}, {"paths": "a"}, {"ref": "v1"}]
)
def test_what_makes_notes_unequal(a, difference):
    assert a.add("same").id != a.add("same", **difference).id
    assert len(a.notes()) == 2


def test_an_edit_keeps_what_it_does_not_change(memory):
    old = memory.notes.add("one", kind="contract", title="T", paths="a.py", tags="x,y", ref="v1")
    new = memory.notes.edit(old.id, "two")
    assert vars(new) == {**vars(old), "id": new.id, "at": new.at, "text": "two"}
    assert memory.notes.edit(new.id, "two").id == new.id
    bare = memory.notes.edit(old.id, title="", paths=[], tags="")
    assert (bare.text, bare.title, bare.paths, bare.tags) == ("two", None, [], [])


def test_move_between_scopes_and_projects(a, memory):
    other = a.repository("other", "https://example.com/you/other")
    note = memory.notes.add("travels")
    assert memory.notes.move(note.id, scope="shared").project is None
    assert memory.notes.move(note.id, project=str(other)).project == "example.com/you/other"
    assert (texts(a.notes()), texts(a.notes(cwd=other))) == ([], ["travels"])
    assert memory.notes.move(note.id, scope="project").project == note.project
    assert refusal(memory.notes.move, note.id).code == "invalid_input"
    assert refusal(memory.notes.move, note.id, project="nowhere").code == "unknown_project"


def test_any_unique_prefix_is_an_id(memory):
    ids = [memory.notes.add(f"note {n}").id for n in range(17)]
    initials = [note_id[0] for note_id in ids]
    assert memory.notes.get(ids[0][:10].upper()).id == ids[0]
    assert refusal(memory.notes.get, max(initials, key=initials.count)).code == "ambiguous_id"
    assert {refusal(memory.notes.get, typed).code for typed in ("", "%", "z", "日")} == {"not_found"}


def test_a_short_note_stays_here_and_expires(a, memory):
    note = memory.notes.add("scratch", tier="short")
    assert a.rows() == []
    a.skew = 13 * DAY
    assert texts(a.notes()) == ["scratch"]
    a.skew = 15 * DAY
    assert a.notes() == []
    assert [n.status for n in a.notes(status="expired")] == ["expired"]
    assert "promote" in refusal(memory.notes.restore, note.id).hint
    assert memory.notes.add("scratch", tier="short").id != note.id


def test_promote_is_one_synced_row_without_earlier_text(a, memory):
    draft = memory.notes.add("rough", tier="short")
    last = memory.notes.edit(draft.id, "polished")
    kept = memory.notes.promote(draft.id)
    (row,) = a.rows()
    assert row["payload"]["from"] == [last.id]
    assert "rough" not in str(row) and "supersedes" not in row["payload"]
    assert memory.notes.promote(draft.id).id == kept.id
    a.skew = 30 * DAY
    assert [(n.text, n.tier) for n in a.notes()] == [("polished", "long")]


def test_forgetting_a_promoted_note_does_not_bring_back_the_short_one(a, memory):
    memory.notes.forget(memory.notes.promote(memory.notes.add("x", tier="short").id).id)
    assert a.notes() == []


def test_a_short_note_cannot_replace_a_long_one(a):
    assert refusal(a.add, "new", tier="short", supersedes=a.add("old").id).code == "ineligible"


def test_decay_plans_then_archives_and_restore_restarts_the_count(a, memory):
    old = memory.notes.add("cache cache cache")
    rule = memory.notes.add("Be brief", kind="preference")
    a.skew = 89 * DAY
    assert memory.notes.decay() == []
    assert refusal(memory.notes.decay, old.id).code == "ineligible"
    fresh = memory.notes.add("a long note that mentions the cache only once")
    a.skew = 91 * DAY
    assert [(n.id, n.status) for n in memory.notes.decay()] == [(old.id, "active")]
    assert refusal(memory.notes.decay, [old.id, rule.id], apply=True).code == "ineligible"
    assert len(a.rows()) == 3

    assert [n.status for n in memory.notes.decay(apply=True)] == ["archived"]
    assert {n.id for n in a.notes()} == {rule.id, fresh.id}
    assert old.id not in memory.recall.brief().notes
    assert [hit.id for hit in memory.recall.search("cache")] == [fresh.id, old.id]
    assert memory.notes.restore(old.id).status == "active"
    assert memory.notes.decay() == []


def test_filters(a, memory):
    a.add("file", kind="decision", paths="src/db.py", tags="DB,perf")
    a.add("folder", paths="src", tags="db")
    a.add("glob", paths="src/**/*.py")
    a.add("neighbour", paths="src2/db.py")
    a.add("root", paths=".")
    memory.notes.forget(a.add("gone").id)
    a.add("elsewhere", cwd=a.repository("other"))
    a.skew = 10 * DAY
    a.add("shared", scope="shared", kind="fail")
    for filters, expected in [
        ({"kind": ["decision", "fail"]}, "file shared"),
        ({"scope": "shared"}, "shared"),
        ({"tags": "db"}, "file folder"),
        ({"tags": ["db", "PERF"]}, "file"),
        ({"paths": "src/db.py"}, "file folder glob root"),
        ({"paths": "src2"}, "neighbour root"),
        ({"status": "forgotten"}, "gone"),
        ({"since": "7d"}, "shared"),
        ({"all_projects": True, "status": "all", "kind": "finding"}, "elsewhere folder glob gone neighbour root"),
    ]:
        assert texts(a.notes(**filters)) == expected.split(), filters
    assert [n.text for n in memory.notes.list(limit=2)] == ["shared", "root"]
    for bad in ({"since": "soon"}, {"since": "01/02/2026"}, {"status": "dead"}, {"limit": -1}):
        assert refusal(memory.notes.list, **bad).code == "invalid_input"


def test_paths_are_stored_from_the_root(a):
    (a.cwd / "src").mkdir()
    note = a.add("x", cwd=a.cwd / "src", paths=["db.py", "../README.md", str(a.cwd / "docs")])
    assert note.paths == ["src/db.py", "README.md", "docs"]


def test_paths_may_be_pathlib_paths(a):
    assert (
        a.add("One", paths=a.cwd / "src/a.py").paths == a.add("Two", paths=[a.cwd / "src/a.py"]).paths == ["src/a.py"]
    )
