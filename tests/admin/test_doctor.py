"""`amem doctor`: what it finds, what it says to do, and that --fix discards nothing."""

import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from tests.support.world import DAY, converge, texts


def doctor(machine, **options):
    with machine.open() as memory:
        return memory.upkeep.doctor(**options)


def found(machine, **options):
    findings = doctor(machine, **options).findings
    assert all(finding.remedy for finding in findings)
    return [(finding.check, "fixed" if finding.fixed else finding.severity) for finding in findings]


def test_a_home_in_use_is_healthy(pair):
    a, b = pair
    note = a.add("One", paths=["src/a.py"], tags=["x"])
    a.add("Passing", tier="short")
    for machine in pair:
        with machine.open() as memory:
            memory.exchange.import_notes([{"text": "Imported twice", "origin": "wiki:1"}])
    converge(b, a)
    with a.open() as memory:
        memory.notes.forget(memory.notes.edit(note.id, "Two").id)
    converge(a, b)
    assert found(a) == found(b) == []
    assert "ok       index" in a.run("doctor").stdout


def test_it_makes_no_home(a):
    assert a.json("doctor", "--fix")["ok"]
    assert not a.home.exists()


def test_a_line_torn_inside_a_character_is_named_and_its_bytes_are_kept(a):
    a.add("Whole")
    a.add("日本語")
    (segment,) = a.segments()
    data = segment.read_bytes()
    segment.write_bytes(data[: data.index("本".encode()) + 1])
    torn = segment.read_bytes().split(b"\n")[-1]
    a.add("After")

    (finding,) = a.json("doctor", code=1)["findings"]
    assert "1 damaged line: line 2 (torn" in finding["message"]
    assert a.json("doctor", "--fix")["ok"]
    assert [path.read_bytes() for path in (a.home / "quarantine").iterdir()] == [torn + b"\n"]
    assert found(a) == []
    assert texts(a.notes()) == ["After", "Whole"]


@pytest.mark.parametrize("whose", ["own", "other"])
def test_a_row_that_fails_its_id_is_refilled_from_the_remote(pair, whose):
    a, b = pair
    a.add("Original words")
    converge(a, b)
    a.add("Not sent yet")
    machine = a if whose == "own" else b
    (segment,) = machine.segments()
    segment.write_bytes(segment.read_bytes().replace(b"Original", b"Tampered"))
    assert "does not match its id" in doctor(machine).findings[0].message

    assert found(machine, fix=True) == [("rows", "fixed")]
    assert "Original words" in texts(machine.notes())
    assert b"Tampered" in next((machine.home / "quarantine").iterdir()).read_bytes()
    assert machine.segments() == [segment], "damage is no reason to become another writer"


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE notes SET status = 'forgotten'",
        "DELETE FROM note_tags",
        "INSERT INTO note_words(note_words) VALUES ('delete-all')",
        "UPDATE rows SET line = CAST(replace(CAST(line AS TEXT), 'pnpm', 'yarn') AS BLOB)",
    ],
)
def test_an_index_that_differs_from_a_rebuild_is_rebuilt(a, tampering):
    a.add("Use pnpm", tags=["js"])
    with closing(sqlite3.connect(next(a.home.glob("index-v*.db")))) as db, db:
        db.execute(tampering)
    assert found(a) == [("index", "problem")]
    assert found(a, fix=True) == [("index", "fixed")]
    with a.open() as memory:
        assert texts(memory.recall.search("pnpm", tags="js")) == ["Use pnpm"]


def test_a_changed_sidecar_and_loose_permissions_are_fixed(a):
    a.add("Use pnpm")
    sidecar = next(a.home.glob("briefs/*/brief-curated.json"))
    sidecar.write_text(sidecar.read_text().replace("pnpm", "yarn"))
    a.home.chmod(0o755)
    a.segments()[0].chmod(0o644)
    assert found(a, fix=True) == [("permissions", "fixed"), ("sidecars", "fixed")]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (a.home, a.segments()[0])] == [0o700, 0o600]
    assert found(a) == []


def test_what_only_the_person_can_mend_is_a_warning_with_a_remedy(a):
    a.add("One")
    a.plant("note.from-the-future", {}, clock=253_402_300_799_000)
    (a.segments()[0].parent / "notes.txt").touch(0o600)
    (a.home / "formats.json").unlink()
    a.skew = -DAY
    assert [finding for finding in found(a, fix=True) if finding[0] != "permissions"] == [
        (check, "warning") for check in ("floors", "files", "versions", "clock", "clock")
    ]
    assert doctor(a).ok
    assert not (a.home / "formats.json").exists()


def test_broken_settings_are_reported_once_and_the_other_checks_still_run(a):
    a.add("One")
    (a.home / "config.toml").touch(0o600)
    (a.home / "config.toml").write_text("[brief\n")
    with a.segments()[0].open("ab") as file:
        file.write(b"junk\n")
    assert found(a) == [("settings", "problem"), ("rows", "problem")]


def test_a_missing_git_and_a_missing_remote_are_problems(a, remote):
    a.sync(remote)
    shutil.rmtree(remote)
    assert found(a) == [("remote", "problem")]
    assert "git" in [finding["check"] for finding in a.json("doctor", env={"PATH": ""}, code=1)["findings"]]


@pytest.mark.parametrize("make", [lambda home: home.touch(), lambda home: home.symlink_to("unmounted")])
def test_a_home_that_is_no_folder_is_a_problem(a, make):
    a.home.parent.mkdir(parents=True, exist_ok=True)
    make(a.home)
    assert ("permissions", "problem") in found(a)
