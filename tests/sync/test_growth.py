"""Sync with many writers, and with more rows than should be held in memory."""

import json
import tracemalloc

import pytest

from amem.base.home import Home
from amem.storage import writer_id
from amem.storage.log import segments
from amem.sync import remote as remotes
from tests.support.syncing import configure
from tests.support.world import DAY, files_holding


def write_as_containers(machine, remote, numbers):
    for number in numbers:
        writer_id.writer(Home(str(machine.home)), renew=True)
        configure(machine, "machine.name", f"container-{number}")
        machine.skew += DAY
        machine.add(f"Note {number}")
        machine.sync(remote)


def test_many_writers_are_summarised_and_cost_no_more_runs_of_git(a, b, remote, tmp_path):
    trace = tmp_path / "trace"
    b.env["GIT_CONFIG_GLOBAL"] = str(config := tmp_path / "traced-config")
    config.write_text(f"[trace2]\neventTarget = {trace.as_posix()}\n")
    a.add("First")
    write_as_containers(a, remote, range(12))
    joined = b.run("sync", "init", str(remote)).stdout
    assert b.sync().received == 13
    names = [json.loads(line).get("name") for line in trace.read_text().splitlines()]
    assert names.count("cat-file") + names.count("ls-tree") == 3  # trees, cards and segments

    b.add("From b")
    assert [f"container-{number} " in joined for number in range(12)] == [False] * 6 + [True] * 6
    assert "and 7 more (6 on amem " in joined
    shown = b.run("sync", "status").stdout
    assert ("this machine" in shown, "and 8 more" in shown, "container-11" in shown) == (True, True, True)
    assert len(b.json("sync", "status")["writers"]) == 14


@pytest.fixture
def small_segments(monkeypatch):
    monkeypatch.setattr(segments, "CLOSE_AT_BYTES", 40_000)
    monkeypatch.setattr(remotes, "_CACHED_BYTES", 0)


def peak_of(call):
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("encrypt", [False, True])
def test_a_first_push_and_pull_never_hold_the_log_in_memory(a, b, remote, small_segments, encrypt):
    with a.open() as sender, b.open() as receiver:
        sender.sync.init(str(remote), encrypt=encrypt)
        receiver.sync.init(str(remote), key=a.run("space", "key", "personal").stdout.strip() if encrypt else None)
        sender.notes.add("So that every module is loaded before memory is traced")
        sender.sync.run()
        receiver.sync.run()
        sender.exchange.import_notes([{"text": f"Note {number}: " + "word " * 600} for number in range(1000)])
        pushed, push_peak = peak_of(sender.sync.run)
        pulled, pull_peak = peak_of(receiver.sync.run)
        assert (pushed.sent, pulled.received, receiver.sync.run().sent) == (1000, 1000, 0)
    log = sum(path.stat().st_size for path in a.home.glob("log/*/*"))
    assert max(push_peak, pull_peak) < log / 2


def test_a_purge_reaches_segments_that_are_read_more_than_once(a, b, remote, small_segments):
    with a.open() as memory:
        memory.exchange.import_notes([{"text": f"Note {number}: " + "word " * 600} for number in range(30)])
    note = a.add("The launch is on Tuesday")
    a.sync(remote)
    b.sync(remote)
    a.run("purge", note.id, "--yes")
    a.sync()
    b.sync()
    assert (files_holding(b.home, "launch is on"), b.sync().ignored) == ([], [])
    assert "launch is on" not in a.git("log", "--all", "--patch", cwd=remote)
