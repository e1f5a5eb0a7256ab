"""Purge: the text leaves every file that amem controls, and nothing brings it back."""

import json
import shutil

import pytest

import amem
from amem.storage import purge as purging
from tests.support.world import Machine, converge, files_holding, texts, wait_until

WORD = "zebrafinch"


def purge(machine, note_id):
    with machine.open() as memory:
        return memory.upkeep.purge(note_id, confirmed=True)


def in_git(machine, git_dir, *, reachable_only):
    """Whether an object holds the word. Objects are compressed, so searching the files would never find it."""
    if not git_dir.exists():
        return False
    git = ("--git-dir", git_dir)
    if reachable_only:
        return WORD in machine.git(*git, "log", "--all", "--patch", "--root", "--text")
    return WORD in machine.git(*git, "cat-file", "--batch-all-objects", "--batch")


def holds_text(machine):
    return bool(files_holding(machine.home, WORD)) or in_git(machine, machine.home / "sync.git", reachable_only=False)


@pytest.fixture
def leaked(pair):
    """A note of A's, with a second version by B, on both machines and the remote."""
    a, b = pair
    a.add("Keep this one")
    first = a.add(f"The door code is {WORD}", title=WORD, tags=[WORD])
    converge(a, b)
    with b.open() as memory:
        second = memory.notes.edit(first.id, f"The new door code is {WORD}")
    converge(b, a)
    assert all(holds_text(machine) and WORD in machine.session_brief() for machine in pair)
    return first, second


def test_purge_leaves_this_home_at_once_then_the_remote_then_the_other_machine(a, b, remote, leaked):
    for name in ("index-v0.db", "index-v7.db-wal"):
        (b.home / name).write_text(WORD)
    assert set(purge(b, leaked[0].id).purged) == {note.id for note in leaked}
    assert not holds_text(b)
    assert in_git(a, remote, reachable_only=True)

    b.sync()
    assert not holds_text(b)
    assert not in_git(a, remote, reachable_only=True)

    a.sync()
    assert not holds_text(a)
    assert texts(a.notes(status="all")) == texts(b.notes(status="all")) == ["Keep this one"]
    assert (a.sync().sent, b.sync().received) == (0, 0)


def test_a_stub_keeps_only_id_clock_and_links(a, leaked):
    purge(a, leaked[1].id)
    stubs = {row["id"]: row for row in a.rows() if row["op"] == "stub"}
    assert {tuple(row) for row in stubs.values()} == {("id", "op", "clock", "payload")}
    assert [stubs[note.id]["payload"] for note in leaked] == [{}, {"supersedes": [leaked[0].id]}]


def test_purge_needs_a_confirmation_and_the_person(a):
    note = a.add(WORD)
    assert a.error("purge", note.id)["code"] == "confirmation_required"
    agent = {"CLAUDECODE": "1"}
    assert a.error("purge", note.id, "--yes", env=agent)["code"] == "person_required"
    assert texts(a.notes()) == [WORD]

    result = a.run("purge", note.id[:8], "--yes", "--as-person", env=agent)
    assert "backups" in result.stderr
    assert not holds_text(a)
    assert a.json("purge", note.id[:8], "--yes")["purged"] == [note.id]
    assert a.error("show", note.id)["code"] == "not_found"


def test_an_edit_made_by_a_machine_that_was_away_is_purged_and_never_published(a, b, remote, leaked):
    purge(a, leaked[0].id)
    a.sync()
    with b.open() as memory:
        memory.notes.edit(leaked[1].id, f"Still {WORD}")
    b.sync()
    assert not in_git(a, remote, reachable_only=True)
    a.sync()
    assert not holds_text(a)
    assert not holds_text(b)
    assert texts(a.notes(status="all")) == ["Keep this one"]


def test_an_edit_that_reached_the_remote_before_the_purge_did_is_purged_too(a, b, remote, leaked):
    purge(a, leaked[0].id)
    with b.open() as memory:
        memory.notes.edit(leaked[1].id, f"Still {WORD}")
    converge(b, a)
    assert not any((holds_text(a), holds_text(b), in_git(a, remote, reachable_only=True)))


def test_a_restored_backup_does_not_bring_it_back_even_through_an_emptied_remote(a, b, remote, leaked, tmp_path):
    shutil.copytree(b.home, tmp_path / "backup")
    purge(a, leaked[0].id)
    converge(a, b)
    shutil.rmtree(b.home)
    shutil.copytree(tmp_path / "backup", b.home)
    shutil.rmtree(remote)
    a.git("init", "--bare", remote)
    b.sync()
    assert in_git(a, remote, reachable_only=True)

    converge(a, b)
    assert not any((holds_text(a), holds_text(b), in_git(a, remote, reachable_only=True)))
    assert texts(b.notes(status="all")) == ["Keep this one"]


def test_a_new_machine_gets_stubs_and_no_text(a, remote, leaked, tmp_path):
    purge(a, leaked[0].id)
    a.sync()
    c = Machine(tmp_path / "c")
    c.sync(remote)
    assert {row["id"] for row in c.rows() if row["op"] == "stub"} == {note.id for note in leaked}
    assert not holds_text(c)


def test_equals_a_promoted_local_version_and_damaged_remnants_go_too(a, b, remote):
    with a.open() as memory:
        kept = memory.notes.promote(memory.notes.add(WORD, tier="short").id)
    b.add(WORD)
    for machine in (b, a):
        machine.sync(remote)
    own = next(path for path in a.segments() if kept.id in path.read_text())
    torn = own.read_bytes()[:-30]
    assert WORD.encode() in torn
    (a.home / "quarantine").mkdir()
    (a.home / "quarantine" / "earlier").write_bytes(torn + b"\nunrelated\n")
    with own.open("ab") as file:
        file.write(torn)

    assert len(purge(a, kept.id).purged) == 3
    assert not holds_text(a)
    assert (a.home / "quarantine" / "earlier").read_bytes() == b"unrelated\n"


def test_neither_an_old_export_nor_the_original_source_imports_it_again(a):
    source = {"text": WORD, "origin": "wiki:door"}
    with a.open() as memory:
        memory.exchange.import_notes([source])
        memory.notes.add(f"also {WORD}")
        exported = memory.exchange.export()
        for note in memory.notes.list():
            memory.upkeep.purge(note.id, confirmed=True)
        assert memory.exchange.import_notes([source, *exported]).imported == 0
    assert not holds_text(a)


def test_an_origin_made_from_the_text_is_not_kept(a):
    with a.open() as memory:
        memory.exchange.import_notes([{"text": WORD}])
        digest = a.rows()[0]["payload"]["digest"]
        memory.upkeep.purge(memory.notes.list()[0].id, confirmed=True)
    assert digest not in json.dumps(a.rows())


def test_an_interrupted_purge_hides_the_note_and_the_next_write_sets_off_the_rest(a):
    note = a.add(WORD)
    with a.open() as memory:
        purging.begin(memory._store, [note.id])
    assert a.notes(status="all") == []
    assert holds_text(a)
    assert [finding["check"] for finding in a.json("doctor", code=1)["findings"]] == ["purges"]
    a.add("Anything")
    wait_until(lambda: not (a.home / "purge-pending").exists())
    assert not holds_text(a)


def test_a_long_lived_reader_lets_go_of_it(a):
    note = a.add(WORD)
    with a.open() as memory:
        assert memory.recall.search(WORD)
        purge(a, note.id)
        assert memory.recall.search(WORD) == []
    assert not holds_text(a)


def test_a_row_that_this_amem_cannot_read_can_be_purged(a):
    a.add("Keep this one")
    row_id = a.plant("note.from-the-future", {"text": WORD})
    assert purge(a, row_id[:8]).purged == [row_id]
    assert not holds_text(a)


def test_a_remote_that_forbids_rewriting_is_named_and_the_text_stays_out_of_this_home(a, remote, leaked):
    a.git("--git-dir", remote, "config", "receive.denyNonFastForwards", "true")
    purge(a, leaked[0].id)
    with pytest.raises(amem.AmemError, match="forced pushes"):
        a.sync()
    assert not holds_text(a)

    a.git("--git-dir", remote, "config", "receive.denyNonFastForwards", "false")
    a.sync()
    assert not in_git(a, remote, reachable_only=True)
