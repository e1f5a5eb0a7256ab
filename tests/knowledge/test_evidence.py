"""Notes record their evidence, and go stale only when the content behind them changes."""

import json
import os

import pytest

from amem.errors import AmemError
from tests.support.world import DAY, converge, files_holding

SOURCE = "".join(f"value_{number} = compute({number}, 'a line of some length')\n" for number in range(1, 31))


@pytest.fixture
def file(a):
    path = a.cwd / "pay.py"
    path.write_text(SOURCE)
    a.git("add", ".")
    a.git("commit", "-m", "Add")
    return path


def reasons(memory):
    found = [note.reason for note in memory.notes.stale()]
    assert sum(note.stale for note in memory.notes.list()) == len(found)
    return found


def place(memory, note):
    (anchor,) = memory.notes.explain(note.id).evidence.anchors
    return anchor.state, anchor.now


def refusal(action, *arguments, **options):
    with pytest.raises(AmemError) as raised:
        action(*arguments, **options)
    return raised.value.code


def test_explain_gives_the_evidence(a, memory, file):
    note = memory.notes.add("Cents", paths=["pay.py:3-5", "later.py", "*.py", "."])
    evidence = memory.notes.explain(note.id).evidence
    assert note.paths == ["pay.py", "later.py", "*.py", "."]
    assert (evidence.branch, evidence.commit, evidence.agent) == ("main", a.git("rev-parse", "HEAD"), "person")
    assert [anchor.state for anchor in evidence.anchors] == ["unchanged", *["unhashed"] * 3]
    assert "pay.py:3-5: unchanged" in a.run("explain", note.id).stdout
    assert len(memory.notes.list(paths="pay.py:3-5")) == 1


@pytest.mark.parametrize("path", ["pay.py", "pay.py:3-9", "pay.py:3"])
def test_what_is_no_change(memory, file, path):
    note = memory.notes.add("Cents", paths=path)
    for data in (SOURCE.replace("\n", "\r\n").encode("utf-8-sig"), SOURCE.encode("utf-16"), SOURCE.rstrip().encode()):
        file.write_bytes(data)
        assert reasons(memory) == []
    (file.parent / "src").mkdir()
    moved = file.rename(file.parent / "src" / "money.py")
    assert reasons(memory) == []
    assert place(memory, note)[1].startswith("src/money.py")
    confirmed = memory.notes.confirm(note.id)
    assert confirmed.paths == ["src/money.py"]
    moved.write_text(SOURCE.replace("value_3 ", "other_3 "))
    assert [reason.endswith("has changed") for reason in reasons(memory)] == [True]


def test_a_span_is_followed_when_it_moves_and_when_it_is_edited(memory, file):
    note = memory.notes.add("Cents", paths="pay.py:3-5")
    file.write_text("import os\n\n" + SOURCE + "more = 1\n")
    assert place(memory, note) == ("moved", "pay.py:5-7")
    file.write_text("import os\n\n" + SOURCE.replace("value_4 ", "extra = 1\nvalue_4 "))
    assert reasons(memory) == ["pay.py:3-5 has changed"]
    assert memory.notes.confirm(note.id).id == note.id
    assert place(memory, note) == ("unchanged", "pay.py:5-8")


@pytest.mark.parametrize("path", ["pay.py:9-3", "pay.py:0-3", "pay.py:3-99", "pay.py:3-", "pay.py:a-b", "no.py:1-2"])
def test_a_bad_span_stores_nothing(a, memory, file, path):
    with pytest.raises(AmemError, match=r"\.py"):
        memory.notes.add("Cents", paths=path)
    assert not a.home.exists()


def test_a_gone_file_needs_another_anchor(memory, file):
    note = memory.notes.add("Cents", paths="pay.py")
    file.unlink()
    assert reasons(memory) == ["pay.py is gone"]
    assert refusal(memory.notes.confirm, note.id) == "anchor_gone"
    assert memory.notes.confirm(note.id, paths="").paths == []
    assert reasons(memory) == []


def test_only_new_words_or_paths_take_new_evidence(memory, file):
    note = memory.notes.add("Cents", paths="pay.py", tier="short")
    candidate = memory.review.propose("Mills", paths="pay.py:1-2").note
    file.write_text("changed\n")
    memory.notes.move(memory.notes.promote(memory.notes.edit(note.id, tags="money").id).id, scope="shared")
    memory.review.accept(candidate.id)
    assert len(reasons(memory)) == 2
    memory.notes.edit(note.id, "Whole cents")
    memory.notes.edit(candidate.id, paths="pay.py")
    assert reasons(memory) == []


def test_another_project_cannot_judge(a, file):
    notes = [a.add("Cents", paths="pay.py", scope=scope) for scope in ("project", "shared")]
    file.write_text("changed\n")
    assert [note.stale for note in a.notes()] == [True, True]
    for folder in (a.repository("other", "https://example.com/other"), a.user_home):
        with a.open(folder) as memory:
            assert [note.stale for note in memory.notes.list(all_projects=True)] == [False, False]
            assert [refusal(memory.notes.confirm, note.id) for note in notes] == ["ineligible"] * 2


def test_stale_notes_are_marked_and_rank_lower(a, memory, file):
    fresh = memory.notes.add("Amounts of money in invoices are rounded")
    stale = memory.notes.add("Amounts are cents", paths="pay.py")
    assert memory.recall.search("amounts")[0].id == memory.recall.brief().notes[0] == stale.id
    assert "stale" not in a.session_brief()
    file.write_text("changed\n")
    hits = memory.recall.search("amounts")
    assert [hit.id for hit in hits] == memory.recall.brief().notes == [fresh.id, stale.id]
    assert hits[1].stale and hits[1].explain["stale"] < 0
    assert ", stale]" in a.session_brief()
    assert "[stale]" in a.run("list").stdout
    touched = a.hook("file", session_id="s", tool_name="Read", tool_input={"file_path": str(file)})
    assert ", stale]" in json.dumps(touched)


def test_each_worktree_gets_its_own_marks(a, file):
    a.add("Cents", paths="pay.py")
    other = a.user_home / "other"
    a.git("worktree", "add", other)
    (other / "pay.py").write_text("changed\n")
    assert [", stale]" in a.session_brief(cwd=cwd) for cwd in (a.cwd, other, a.cwd)] == [False, True, False]
    warm = a.run("hook", "session-start", stdin=json.dumps({"cwd": str(a.cwd)}), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "sqlite3" not in warm.stderr and "amem.knowledge.anchors" not in warm.stderr


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs pipes and symlinks")
def test_pipes_and_files_outside_the_checkout_are_never_read(a, memory, file):
    note = memory.notes.add("Cents", paths="pay.py")
    outside = file.rename(a.user_home / "outside.py")
    file.symlink_to(outside)
    assert reasons(memory) == ["pay.py is gone"]
    file.unlink()
    os.mkfifo(file)
    assert reasons(memory) == ["pay.py is gone"]
    payload = a.rows()[0]["payload"]
    for path in ("../outside.py", str(outside)):
        hashes = [{**payload["evidence"]["hashes"][0], "path": path}]
        planted = a.plant("note", {**payload, "paths": [path], "evidence": {"hashes": hashes}})
        assert memory.notes.explain(planted).evidence.anchors[0].state == "unreadable"
    assert memory.notes.get(note.id).stale


def test_a_huge_file_is_sampled(memory, file):
    os.truncate(file, 1 << 30)
    memory.notes.add("Big", paths="pay.py")
    assert reasons(memory) == []
    os.truncate(file, (1 << 30) + 1)
    assert reasons(memory) == ["pay.py has changed"]


def test_evidence_gives_away_little_and_never_trips_the_screen(a, memory, file):
    memory.config.set("privacy.deny", "bluebird")
    a.git("switch", "-c", "bluebird")
    for text in ("One", "Two"):
        memory.notes.add(text, paths="pay.py:1")
    one, two = (row["payload"]["evidence"] for row in a.rows())
    assert "branch" not in one and "size" not in one["hashes"][0]
    assert one["hashes"][0]["hash"] != two["hashes"][0]["hash"]


def test_confirm_syncs_and_resets_age(pair, file):
    a, b = pair
    a.skew = -100 * DAY
    note = a.add("Cents", paths="pay.py")
    a.skew = 0
    for machine in pair:
        (machine.cwd / "pay.py").write_text("changed\n")
    with a.open() as memory:
        assert len(memory.notes.decay()) == 1
        memory.notes.confirm(note.id)
    converge(a, b)
    with b.open() as memory:
        assert [(found.id, found.stale, found.at > note.at) for found in memory.notes.list()] == [
            (note.id, False, True)
        ]
        assert memory.notes.decay() == []


def test_a_dispute_lasts_until_resolve(pair):
    a, b = pair
    note = a.add("Cents")
    a.run("dispute", note.id, "Refunds take dollars")
    converge(a, b)
    assert "Refunds take dollars" in b.run("show", note.id).stdout
    with b.open() as memory:
        edited = memory.notes.edit(note.id, "Mostly cents")
        memory.notes.restore(memory.notes.forget(edited.id)[0].id)
        assert memory.notes.confirm(note.id).status == "disputed"
        assert memory.notes.resolve(edited.id).status == "active"
        assert refusal(memory.notes.dispute, note.id, " ") == "empty_text"
    converge(b, a)
    assert [found.status for found in a.notes()] == ["active"]


def test_a_purge_takes_a_reason_that_it_had_not_seen(pair):
    a, b = pair
    note = a.add("Cents")
    converge(a, b)
    with a.open() as one, b.open() as two:
        one.notes.dispute(note.id, "Ask zebra")
        two.notes.dispute(note.id, "Ask zebra again")
        one.upkeep.purge(note.id, confirmed=True)
    assert not files_holding(a.home, "zebra")
    converge(a, b)
    assert not files_holding(a.home, "zebra") and not files_holding(b.home, "zebra")


def test_a_disputed_short_note_still_expires(a, memory):
    memory.notes.dispute(memory.notes.add("Staging is down", tier="short").id, "It is up")
    a.skew = 15 * DAY
    assert memory.notes.list() == memory.recall.brief().notes == []
    assert len(memory.notes.list(status="expired")) == 1


def test_an_exported_note_is_anchored_by_its_first_confirm(a, b, memory, file):
    memory.notes.add("Cents", paths="pay.py:1-2")
    (b.cwd / "pay.py").write_text("other\n")
    with b.open() as other:
        other.exchange.import_notes(list(memory.exchange.export()))
        assert reasons(other) == []
        other.notes.confirm(other.notes.list()[0].id)
        (b.cwd / "pay.py").write_text("changed\n")
        assert reasons(other) == ["pay.py has changed"]


def test_a_short_span_is_followed_into_a_renamed_and_edited_file_unless_that_may_be_chance(a, memory, file):
    file.write_text(SOURCE + "pass\n")
    note = memory.notes.add("Cents", paths="pay.py:3-4")
    memory.notes.add("Nothing to do", paths="pay.py:31")
    file.unlink()
    (a.cwd / "money.py").write_text("import os\n" + SOURCE + "pass\n")
    assert reasons(memory) == ["pay.py:31-31 is gone"]
    assert place(memory, note) == ("moved", "money.py:4-5")
    (a.cwd / "other.py").write_text("import sys\n" + SOURCE)
    assert place(memory, note)[0] == "gone"


def test_an_edited_span_is_not_taken_to_have_moved_to_its_twin(memory, file):
    settings = "[staging]\ntimeout = 30\n[production]\ntimeout = 30\n"
    file.write_text(settings)
    note = memory.notes.add("Staging waits 30 seconds", paths="pay.py:2")
    file.write_text("# Limits\n" + settings)
    assert place(memory, note) == ("moved", "pay.py:3-3")
    file.write_text(settings.replace("30", "60", 1))
    assert reasons(memory) == ["pay.py:2-2 has changed"]
