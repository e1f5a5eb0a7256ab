"""The log under races, torn writes, full disks and other programs' edits."""

import os
import stat
import subprocess
import sys

import pytest

from amem.base import files
from amem.storage.log import rows, segments
from tests.support.refusals import refusal
from tests.support.world import DAY, LONG, converge, texts

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits, modes and folder syncs")
NOTE = {"text": "planted", "kind": "finding", "scope": "shared", "tier": "long"}


def counts(machine):
    with machine.open() as memory:
        status = memory.upkeep.status()
    return {"rows": status.rows, "unknown": status.unknown_rows, "damaged": status.damaged_lines}


def counts_that_survive_a_rebuild(machine):
    found = counts(machine)
    with machine.open() as memory:
        memory.upkeep.reindex()
    assert counts(machine) == found
    return found


def test_eight_processes_adding_at_once_lose_nothing(a):
    each = 50 if LONG else 10
    add = "with amem.Memory.open() as memory: memory.notes.add(f'{sys.argv[1]} {n}')"
    script = f"import amem, sys\nfor n in range({each}):\n  {add}"
    writers = [subprocess.Popen([sys.executable, "-c", script, str(n)], cwd=a.cwd, env=a.env) for n in range(8)]
    assert [writer.wait(300) for writer in writers] == [0] * 8
    assert texts(a.notes()) == sorted(f"{writer} {n}" for writer in range(8) for n in range(each))
    clocks = [row["clock"] for row in a.rows()]
    assert len(clocks) == 8 * each
    assert clocks == sorted(set(clocks))
    assert counts(a) == {"rows": 8 * each, "unknown": 0, "damaged": 0}


def test_a_line_cut_inside_a_character_costs_only_itself(pair):
    a, b = pair
    a.add("whole")
    a.add("日本語")
    (segment,) = a.segments()
    data = segment.read_bytes()
    segment.write_bytes(data[: data.rindex("本".encode()) + 1])
    assert counts(a)["damaged"] == 1
    a.add("after")
    assert counts_that_survive_a_rebuild(a) == {"rows": 2, "unknown": 0, "damaged": 1}
    converge(a, b)
    assert texts(a.notes()) == texts(b.notes()) == ["after", "whole"]


def test_a_row_that_lacks_only_its_newline_is_whole(a):
    a.add("first")
    (segment,) = a.segments()
    segment.write_bytes(segment.read_bytes()[:-1])
    assert texts(a.notes()) == ["first"]
    a.add("second")
    assert texts(a.notes()) == ["first", "second"]
    assert counts_that_survive_a_rebuild(a) == {"rows": 2, "unknown": 0, "damaged": 0}


def test_bytes_glued_to_an_unended_row_count_as_in_a_rebuild(a):
    a.add("first")
    (segment,) = a.segments()
    unended = segment.read_bytes()[:-1]
    segment.write_bytes(unended)
    assert counts(a)["rows"] == 1
    segment.write_bytes(unended + b"glued\n")
    assert counts_that_survive_a_rebuild(a) == {"rows": 0, "unknown": 0, "damaged": 1}


def test_a_row_seen_half_written_is_read_once_it_is_whole(a, memory):
    a.plant("note", NOTE)
    (segment,) = a.segments()
    whole = segment.read_bytes()
    segment.write_bytes(whole[:60])
    assert memory.notes.list() == []
    segment.write_bytes(whole)
    assert texts(memory.notes.list()) == ["planted"]
    assert counts(a)["damaged"] == 0


def test_a_row_held_twice_counts_once(a):
    a.add("once")
    (segment,) = a.segments()
    line = segment.read_bytes()
    segment.write_bytes(line * 2)
    (a.home / "log" / "other").mkdir()
    (a.home / "log" / "other" / "000001.jsonl").write_bytes(line)
    assert texts(a.notes()) == ["once"]
    assert counts_that_survive_a_rebuild(a) == {"rows": 1, "unknown": 0, "damaged": 0}


@posix
@pytest.mark.parametrize("room", [0, 100])
def test_a_full_disk_leaves_no_half_note(a, room):
    import resource

    a.add("before")
    (segment,) = a.segments()
    before = segment.read_bytes()
    full = {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + room,) * 2),
        "env": {"PYTHONDONTWRITEBYTECODE": "1"},  # Python would cache modules cut short
    }
    assert a.error("note", "add", "no room", **full)["code"] == "disk_full"
    assert segment.read_bytes() == before
    assert texts(a.json("search", "before", **full)) == ["before"]
    a.add("after")
    assert texts(a.notes()) == ["after", "before"]


@posix
def test_a_note_stands_when_only_the_index_has_no_room(a):
    import resource

    a.add("before")
    a.run(
        *("note", "add", "after"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        env={"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert texts(a.notes()) == ["after", "before"]


def test_awkward_text_from_stdin_is_stored_exactly(a):
    text = "one\u2028two\u0085three `date` $HOME 'single' \"double\" \\n\nnext line"
    assert a.json("note", "add", "-", stdin=text)["text"] == text
    assert a.error("note", "add", "-", stdin=" \n")["code"] == "empty_text"
    assert [row["payload"]["text"] for row in a.rows()] == texts(a.notes()) == [text]


@pytest.mark.parametrize(("mark", "end"), [(b"", b"\r\n"), (rows.BOM, b"\n"), (rows.BOM, b"\r\n")])
def test_a_segment_with_crlf_or_a_bom_loads_and_syncs(pair, mark, end):
    a, b = pair
    a.add("published")
    a.sync()
    a.add("waiting")
    (segment,) = a.segments()
    segment.write_bytes(mark + segment.read_bytes().replace(b"\n", end))
    a.add("later")
    converge(a, b)
    for machine in pair:
        assert texts(machine.notes()) == ["later", "published", "waiting"]
        assert counts(machine) == {"rows": 3, "unknown": 0, "damaged": 0}


def test_a_row_may_be_one_mebibyte_and_no_more(a):
    a.plant("note", NOTE, padding="")
    room = rows.MAX_ROW_BYTES - len(a.segments()[0].read_bytes().rstrip())
    a.plant("note", {**NOTE, "text": "fitting"}, padding="x" * room)
    a.plant("note", {**NOTE, "text": "too big"}, padding="x" * (room + 1))
    assert texts(a.notes()) == ["fitting", "planted"]
    assert counts(a)["damaged"] == 1
    assert refusal(rows.encode, "note", "", 1, "w", "person", {"text": "x" * rows.MAX_ROW_BYTES}).code == "too_large"


@pytest.mark.parametrize(("levels", "is_read"), [(64, True), (65, False), (100_000, False)])
def test_a_row_nested_too_deep_is_inert(a, levels, is_read):
    a.plant("note", NOTE, extra=0)
    (segment,) = a.segments()
    nest = b"[" * (levels - 1) + b"]" * (levels - 1)
    segment.write_bytes(rows.with_id(segment.read_bytes()[41:-1].replace(b'"extra":0', b'"extra":' + nest)) + b"\n")
    assert texts(a.notes()) == ["planted"] * is_read
    assert counts(a) == {"rows": 1, "unknown": int(not is_read), "damaged": 0}


@posix
def test_a_write_is_on_disk_before_it_is_acknowledged(a, memory, monkeypatch):
    durable = {}
    real = os.fsync

    def fsync(descriptor):
        real(descriptor)
        found = os.fstat(descriptor)
        durable[found.st_ino] = set(os.listdir(descriptor)) if stat.S_ISDIR(found.st_mode) else found.st_size

    monkeypatch.setattr(os, "fsync", fsync)
    monkeypatch.setattr(sys, "platform", "linux")  # macOS would use fcntl instead
    monkeypatch.setattr(segments, "CLOSE_AT_BYTES", 1000)
    for text, tier in [("new home", "long"), ("x" * 1000, "long"), ("new segment", "long"), ("new folder", "short")]:
        memory.notes.add(text, tier=tier)
        for path in [*a.home.rglob("*.jsonl"), a.home / "formats.json"]:
            assert durable[path.stat().st_ino] == path.stat().st_size
            while path != a.user_home:
                assert path.name in durable[path.parent.stat().st_ino]
                path = path.parent
    assert len(list(a.home.rglob("*.jsonl"))) == 3


def test_a_write_whose_fsync_fails_is_not_acknowledged(a, memory, monkeypatch):
    def failing(_):
        raise OSError(5, "Input/output error")

    memory.notes.add("before")
    monkeypatch.setattr(files, "flush", failing)
    assert refusal(memory.notes.add, "lost").code == "storage"
    assert texts(a.notes()) == ["before"]


@posix
def test_the_home_is_private_under_a_loose_umask(a, memory, remote):
    previous = os.umask(0o022)
    try:
        memory.notes.add("long")
        memory.upkeep.reindex()
        memory.notes.add("short", tier="short")
        a.sync(remote)
    finally:
        os.umask(previous)
    ours = [path for path in (a.home, *a.home.rglob("*")) if a.home / "sync.git" not in path.parents]
    assert any(path.name.endswith("-wal") for path in ours)
    modes = {path: stat.S_IMODE(path.stat().st_mode) for path in ours}
    assert {path: oct(mode) for path, mode in modes.items() if mode != (0o700 if path.is_dir() else 0o600)} == {}


def test_the_clock_follows_wall_time_but_never_goes_back(a):
    start = 1_800_000_000

    def clock_of_a_write(now):
        with a.open(clock=lambda: now) as memory:
            written = memory.notes.add(os.urandom(4).hex()).id
        return next(row["clock"] for row in a.rows() if row["id"] == written)

    assert clock_of_a_write(start) == start * 1000
    assert clock_of_a_write(start) == start * 1000 + 1
    assert clock_of_a_write(start - DAY) == start * 1000 + 2
    assert clock_of_a_write(start + 5) == (start + 5) * 1000
    a.plant("unknown.op", {}, clock=(start + DAY) * 1000)
    for absurd in ((start + 400 * DAY) * 1000, 2**63 - 1, 2**70, "soon"):
        a.plant("note", NOTE, clock=absurd)
    assert clock_of_a_write(start + 6) == (start + DAY) * 1000 + 1
