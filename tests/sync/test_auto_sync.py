"""Sync without being asked, through real detached workers."""

import os
import select
import subprocess
import sys
import time

import pytest

from amem import background
from amem.base import jobs
from amem.base.home import Home
from tests.support.refusals import refusal
from tests.support.syncing import configure, finish, idle, on_remote, script, status
from tests.support.world import DAY, texts, wait_until


class Line:
    """Stands in for ssh: reaches the remote on this disk, counts calls, and can be down or stall pushes."""

    def __init__(self, folder):
        folder.mkdir()
        self.down, self.stalled, self._calls = folder / "down", folder / "stalled", folder / "calls"
        self._calls.touch()
        self.program = script(
            folder / "line",
            f"""cd '{folder}'
if [ -e down ]; then echo refused >> calls; echo 'connect: Network is unreachable' >&2; exit 255; fi
echo "$2" >> calls
case "$2" in *receive-pack*) while [ -e stalled ]; do sleep 0.05; done;; esac
exec sh -c "git ${{2#git-}}" """,
        )

    def calls(self, kind=""):
        return sum(kind in line for line in self._calls.read_text().splitlines())


@pytest.fixture
def line(a, remote, tmp_path):
    """Machine a syncs by itself over this line."""
    line = Line(tmp_path / "line")
    a.env.update(GIT_SSH_COMMAND=str(line.program), GIT_SSH_VARIANT="simple")
    a.sync(f"127.0.0.1:{remote}")
    del a.env["AMEM_NO_AUTO_SYNC"]
    yield line
    line.stalled.unlink(missing_ok=True)
    line.down.unlink(missing_ok=True)
    finish(a)
    wait_until(lambda: all(map(jobs._has_ended, jobs._children)))


@pytest.fixture
def started(monkeypatch):
    """The workers that this process starts."""
    started, start = [], jobs.start
    monkeypatch.setattr(jobs, "start", lambda *arguments: (started.append(arguments), start(*arguments)))
    return started


def test_a_session_start_fetches_what_the_next_one_shows(a, b, remote, line):
    b.add("Use tabs", kind="preference")
    b.sync(remote)
    a.hook()
    finish(a)
    assert texts(a.notes()) == ["Use tabs"]
    assert "Use tabs" in a.session_brief()


def test_nothing_waits_for_the_network_and_a_write_during_a_sync_follows_it(a, remote, line):
    line.stalled.touch()
    ours, inherited = os.pipe()
    a.run("note", "add", "First", pass_fds=[inherited])
    os.close(inherited)
    wait_until(lambda: line.calls("receive-pack"))
    assert select.select([ours], [], [], 0)[0], "the worker holds a pipe of its caller's"
    os.close(ours)
    a.run("note", "add", "Second")
    assert "Second" in a.session_brief()
    assert a.json("sync", "status")["waiting"] == 2
    line.stalled.unlink()
    finish(a)
    assert ("First" in on_remote(a, remote), "Second" in on_remote(a, remote), status(a).waiting) == (True, True, 0)
    assert line.calls("receive-pack") == 3  # a new remote gets its default branch first


def test_a_write_during_a_sync_by_hand_follows_it(a, remote, line):
    with a.open(env={**a.env, "AMEM_NO_AUTO_SYNC": "1"}) as memory:
        memory.notes.add("First")
    line.stalled.touch()
    with subprocess.Popen([sys.executable, "-m", "amem", "sync"], env=a.env, stdout=subprocess.DEVNULL) as by_hand:
        try:
            wait_until(lambda: line.calls("receive-pack"))
            a.add("Second")
        finally:
            line.stalled.unlink()
    finish(a)
    assert (by_hand.returncode, "Second" in on_remote(a, remote)) == (0, True)


def test_a_burst_shares_its_workers_and_pushes(a, b, remote, line, started):
    line.stalled.touch()
    began = time.monotonic()
    with a.open() as memory:
        for number in range(30):
            memory.notes.add(f"Note {number}")
    seconds = time.monotonic() - began
    line.stalled.unlink()
    finish(a)
    assert 1 <= len(started) <= (1 if seconds < 1 else 30)  # on a crawling machine it is no burst
    assert line.calls("receive-pack") <= 3  # the first makes the default branch
    assert b.sync(remote).received == 30


@pytest.mark.parametrize("switch", ["variable", "setting", "sync off"])
def test_it_can_be_turned_off(a, line, switch):
    if switch == "variable":
        a.env["AMEM_NO_AUTO_SYNC"] = "1"
    elif switch == "setting":
        configure(a, "sync.auto", "false")
    else:
        a.run("sync", "off")
    before = line.calls()
    a.add("Use pnpm")
    a.hook()
    assert (idle(a), line.calls()) == (True, before)


def test_reading_and_short_notes_start_no_sync(a, line, started):
    a.add("Scratch", tier="short")
    assert (texts(a.notes()), status(a).waiting, started) == (["Scratch"], 0, [])


def test_offline_is_quiet_and_the_worker_tries_again(a, remote, line):
    line.down.touch()
    assert "unreachable" not in a.run("note", "add", "Use pnpm").stderr
    assert wait_until(lambda: status(a).failure).code == "sync_offline"
    line.down.unlink()
    finish(a)
    assert (status(a).trouble, "Use pnpm" in on_remote(a, remote)) == (None, True)


@pytest.fixture
def waits(a, monkeypatch):
    """Workers run only when the test calls them, and their sleeps move machine a's clock. Lists those sleeps."""
    monkeypatch.setattr(jobs, "start", lambda *_: None)
    waits, opened = [], background.Memory.open

    class Time:
        def sleep(seconds):
            waits.append(seconds)
            a.skew += seconds

    monkeypatch.setattr(background, "time", Time)
    monkeypatch.setattr(
        background.Memory,
        "open",
        lambda *at, **options: opened(*at, **{"env": a.env, "clock": lambda: time.time() + a.skew, **options}),
    )
    return waits


def seconds_to_send(machine, waits, text, **options):
    """Write a note and let the worker finish. Returns how long it slept, beyond gathering writes."""
    waits.clear()
    machine.add(text, **options)
    background.work(Home(str(machine.home)), "sync")
    assert status(machine).waiting == 0
    return sum(waits) - background._GATHER_SECONDS


def test_a_long_burst_pushes_about_six_times_a_minute(a, line, waits):
    began = time.time()
    slept = [seconds_to_send(a, waits, f"Note {number}") for number in range(8)]
    assert (slept[:2], max(slept) <= 10) == ([0, 0], True)
    assert time.time() + a.skew - began >= 60
    assert line.calls("receive-pack") == 8 + 1  # the first makes the default branch

    with a.open(env={**a.env, "AMEM_NO_AUTO_SYNC": "1"}) as memory:
        memory.notes.add("By hand")
        assert (memory.sync.pause() > 0, memory.sync.run().sent) == (True, 1)
    a.skew += 20
    assert seconds_to_send(a, waits, "After a quiet spell") == 0


def test_a_clock_that_was_ahead_during_a_burst_delays_nothing(a, line, waits):
    a.skew = 100 * DAY
    for number in range(2):
        seconds_to_send(a, waits, f"Note {number}")
    a.skew = 0
    assert seconds_to_send(a, waits, "With the right time") == 0


def test_a_burst_in_one_space_does_not_delay_another(a, remote, line, waits, tmp_path):
    a.git("init", "--quiet", "--bare", str(work := tmp_path / "work.git"))
    with a.open() as memory:
        memory.spaces.add("work", match=["example.org/*"], remote=str(work))
    for number in range(2):
        seconds_to_send(a, waits, f"Note {number}")
    a.add("Has to wait")
    a.add("For work", scope="shared", space="work")
    with a.open() as memory:
        background._before_sync(memory)
        background._sync(memory)
    assert ("For work" in on_remote(a, work), "Has to wait" in on_remote(a, remote)) == (True, False)
    background.work(Home(str(a.home)), "sync")
    assert "Has to wait" in on_remote(a, remote)


def test_a_worker_that_stays_offline_backs_off_and_ends(a, line, waits):
    line.down.touch()

    def write(text):
        a.add(text)
        background.work(Home(str(a.home)), "sync")
        return line.calls("refused")

    assert write("First") == 4
    assert (waits == sorted(waits), 10 < sum(waits) < 16) == (True, True)
    assert write("During the backoff") == 4
    [said] = [each for each in a.session_brief(env={"AMEM_NO_AUTO_SYNC": "1"}).splitlines() if "Sync is" in each]
    assert "Network is unreachable" in said
    a.skew += 60
    line.down.unlink()
    write("Back online")
    assert (status(a).sent, status(a).trouble) == (3, None)


def test_a_request_that_a_killed_worker_left_does_not_block_the_next(a, remote, line):
    flag = a.home / "locks" / "sync.wanted"
    flag.touch()
    os.utime(flag, (time.time() - 5,) * 2)
    a.add("Use pnpm")
    finish(a)
    assert "Use pnpm" in on_remote(a, remote)


def test_a_caller_that_lives_long_gathers_no_zombies(a, line):
    a.add("First")
    first = jobs._children[-1]
    os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
    a.add("Second")
    with pytest.raises(ChildProcessError):
        os.waitpid(first, os.WNOHANG)


def test_rows_that_have_waited_over_a_day_are_in_status_and_the_brief(a, remote, tmp_path):
    a.sync(remote)
    a.skew = -DAY - 60
    a.add("Use pnpm")
    assert status(a).trouble is None
    a.skew = 0
    for shown in (a.run("status").stdout, a.session_brief()):
        assert "Rows have waited since" in shown
        assert "no sync has run" in " ".join(shown.split())
    remote.rename(tmp_path / "away")
    cause = refusal(a.sync).message
    assert ("Rows have waited" in status(a).trouble, cause in status(a).trouble) == (True, True)
    (tmp_path / "away").rename(remote)
    a.sync()
    assert "Rows have waited" not in a.session_brief()
