"""A home in a folder that Dropbox, Syncthing or the like syncs, and the copies that they leave."""

import shutil

import pytest

from tests.support.world import converge, files_holding, texts

NAMES = [
    "000001 (conflicted copy).jsonl",
    "000001 (Ana's conflicted copy 2026-03-04).jsonl",
    "000001 (Konflikt 2026-03-04 101112).jsonl",
    "000001.sync-conflict-20260304-101112-ABCDEFG.jsonl",
    "000001 2.jsonl",
    "000001-DESKTOP-4F7K2.jsonl",
    "000001 (1).jsonl",
    "Copy of 000001.jsonl",
    "000001.jsonl.conflict1",
]


def lose_conflict(segment, write, name=NAMES[0]):
    """What `write` appends to the segment survives only in a copy of it."""
    before = segment.read_bytes()
    result = write()
    shutil.copy(segment, segment.with_name(name))
    segment.write_bytes(before)
    return result


def findings(machine, **options):
    with machine.open() as memory:
        diagnosis = memory.upkeep.doctor(**options)
    return diagnosis.ok, [finding for finding in diagnosis.findings if finding.check in ("folder", "files")]


def purge(machine, note):
    with machine.open() as memory:
        memory.upkeep.purge(note.id, confirmed=True)


@pytest.mark.parametrize("name", NAMES)
def test_a_note_that_is_only_in_a_copy_is_read_and_doctor_merges_it(a, name):
    a.add("First", tier="short")
    lose_conflict(a.home / "local/000001.jsonl", lambda: a.add("Second", tier="short"), name)
    assert texts(a.notes()) == ["First", "Second"]
    ok, (copy, place) = findings(a)
    assert not ok
    assert "would lose 1 row" in copy.message
    assert "AMEM_HOME" in place.remedy
    assert findings(a, fix=True)[0]
    assert findings(a) == (True, [])
    assert texts(a.notes()) == ["First", "Second"]


def test_a_copy_that_arrives_reaches_a_warm_hook(a, b):
    a.add("Answer in Korean", kind="preference")
    b.add("Never use tabs", kind="preference")
    a.session_brief()
    shutil.copy(b.segments()[0], a.segments()[0].with_name(NAMES[3]))
    assert "Never use tabs" in a.session_brief()


@pytest.mark.parametrize("in_folder", [False, True])
def test_a_row_in_a_copy_syncs(pair, in_folder):
    a, b = pair
    a.add("First")
    converge(a, b)
    (segment,) = a.segments()
    lose_conflict(segment, lambda: a.add("Second"))
    if in_folder:
        (folder := segment.parent.with_name(f"{segment.parent.name} 2")).mkdir()
        segment.with_name(NAMES[0]).rename(folder / segment.name)
    a.add("Third")
    converge(a, b)
    assert texts(a.notes()) == texts(b.notes()) == ["First", "Second", "Third"]
    assert a.segments() == [segment]
    assert findings(a) == (True, [])


def test_a_torn_line_of_a_copy_is_kept_and_a_download_in_progress_is_left(a):
    a.add("One")
    (segment,) = a.segments()
    segment.with_name(NAMES[0]).write_bytes(segment.read_bytes() + b'{"id":"torn')
    (partial := segment.with_name(".syncthing.000001.jsonl.tmp")).write_bytes(b"half")
    assert findings(a, fix=True)[0]
    assert [path.read_bytes() for path in (a.home / "quarantine").iterdir()] == [b'{"id":"torn\n']
    assert partial.exists()


def copy_everything(home):
    for path in list(home.rglob("*")):
        if path.suffix in (".jsonl", ".db"):
            shutil.copy(path, path.with_stem(f"{path.stem} (conflicted copy)"))
            shutil.copy(path, path.with_name(f".{path.name}.~1f2e"))
    index = next(home.glob("index-v?.db"))
    shutil.copy(index, index.with_name(f"{index.stem}.sync-conflict-20260304-101112-ABCDEFG.db-wal"))
    for name in ("log", "local", "briefs"):
        if (home / name).exists():
            shutil.copytree(home / name, home / f"{name} 2")


def test_a_purge_erases_copies_here_and_where_it_arrives(pair):
    a, b = pair
    note = a.add("The zanzibar code")
    a.add("Kept")
    converge(a, b)
    for machine in pair:
        machine.session_brief()
        copy_everything(machine.home)
    purge(a, note)
    assert files_holding(a.home, "zanzibar") == []
    converge(a, b)
    assert files_holding(b.home, "zanzibar") == []
    assert texts(a.notes()) == texts(b.notes()) == ["Kept"]


@pytest.mark.parametrize("copy_is_older", [True, False])
def test_a_copy_that_arrives_after_a_purge_brings_nothing_back(a, copy_is_older):
    note = a.add("The zanzibar code")
    (segment,) = a.segments()
    old = segment.read_bytes()
    purge(a, note)
    shutil.copy(segment, copy := segment.with_name(NAMES[0]))
    (copy if copy_is_older else segment).write_bytes(old)
    assert a.notes() == []
    assert files_holding(a.home, "zanzibar") == []


def test_a_copy_of_the_index_that_arrives_after_a_purge_is_a_problem(a):
    note = a.add("The zanzibar code")
    old = next(a.home.glob("index-v?.db")).read_bytes()
    purge(a, note)
    (a.home / "index-v3 2.db").write_bytes(old)
    assert [finding.severity for finding in findings(a)[1]] == ["problem", "warning"]
    assert findings(a, fix=True)[0]
    assert files_holding(a.home, "zanzibar") == []


def test_a_move_and_a_removal_reach_copies_and_a_late_copy_undoes_neither(a):
    a.add("The zanzibar code")
    a.add("A zanzibar remark", tier="short")
    old = {path: path.read_bytes() for path in (*a.segments(), a.home / "local/000001.jsonl")}
    copy_everything(a.home)
    a.run("space", "add", "work", "--match", "example.com/you/*")
    a.run("space", "move", "work", "--yes")
    for _ in range(2):
        assert len(a.notes()) == 2
        assert {path.relative_to(a.home).parts[0] for path in files_holding(a.home, "zanzibar")} <= {
            "spaces",
            "briefs",
            next(a.home.glob("index-v?.db")).name,
        }
        for path, data in old.items():
            path.with_name(NAMES[4]).write_bytes(data)
    a.notes()
    a.run("space", "remove", "work", "--yes")
    assert a.notes() == []
    assert files_holding(a.home, "zanzibar") == []


def test_a_copied_folder_is_merged_by_doctor(a):
    a.add("Passing", tier="short")
    (a.home / "local").rename(a.home / "local 2")
    assert not findings(a)[0]
    assert findings(a, fix=True)[0]
    assert texts(a.notes()) == ["Passing"]
    assert not (a.home / "local 2").exists()


@pytest.mark.parametrize(
    ("marker", "service"),
    [
        (".stfolder", "Syncthing"),
        (".dropbox", "Dropbox"),
        (".sync_4f2a.db", "Nextcloud"),
        (".tmp.driveupload", "Google"),
    ],
)
def test_doctor_advises_against_a_synced_folder_before_any_harm(a, marker, service):
    a.add("One")
    (a.user_home / marker).touch()
    ok, (finding,) = findings(a)
    assert ok
    assert finding.message.startswith(service)


def test_the_settings_folder_of_dropbox_is_no_marker(a):
    a.add("One")
    (a.user_home / ".dropbox").mkdir()
    assert findings(a) == (True, [])
