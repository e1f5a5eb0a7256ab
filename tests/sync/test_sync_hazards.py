"""Sync with copied homes, races, awkward git setups and a damaged sync.git."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from amem.storage.log import segments
from amem.sync.git_transport import Mirror
from tests.support.refusals import refusal
from tests.support.syncing import branches, configure, script, status
from tests.support.world import Machine, bare_remote, converge, texts


def writer(machine):
    [me] = [each.id for each in status(machine).writers if each.this_machine]
    return me


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def clone(a, b, monkeypatch):
    """Copies a's home to b, where it cannot tell by host or path that it is a copy."""
    monkeypatch.setattr("amem.storage.writer_id._place", lambda home: "host:/home/you/amem")
    return lambda: shutil.copytree(a.home, b.home)


def assert_healed(a, b, expected):
    converge(a, b)
    assert texts(a.notes()) == texts(b.notes()) == sorted(expected)
    assert len(a.rows()) == len(b.rows()) == len(expected)
    for machine in (a, b):
        machine.add(f"Afterwards on {machine.user_home.name}")
    assert writer(a) != writer(b)
    told = len(a.notices + b.notices)
    converge(a, b)
    assert len(a.notes()) == len(b.notes()) == len(expected) + 2
    assert len(a.notices + b.notices) == told
    assert [(each.sent, each.received, each.waiting, each.ignored) for each in (a.sync(), b.sync())] == [
        (0, 0, 0, [])
    ] * 2


@pytest.mark.parametrize("copied", ["before the first sync", "after it"])
def test_a_copy_with_the_same_host_and_path_heals_at_sync(a, b, remote, clone, copied):
    a.sync(remote)
    a.add("Shared")
    if copied == "after it":
        a.sync()
    clone()
    a.add("From a")
    b.add("From b")
    assert writer(a) == writer(b)
    assert_healed(a, b, ["Shared", "From a", "From b"])
    assert ["Nothing was lost" in notice for notice in a.notices + b.notices] == [True]


def test_a_copy_at_another_path_takes_a_new_id_at_its_first_write(a, b, remote):
    a.sync(remote)
    a.add("Shared")
    shutil.copytree(a.home, b.home)
    a.add("From a")
    b.add("From b")
    assert writer(a) != writer(b)
    assert_healed(a, b, ["Shared", "From a", "From b"])


def test_a_restored_backup_that_is_written_to_before_it_syncs_loses_nothing(pair, tmp_path):
    a, b = pair
    a.add("Backed up")
    converge(a, b)
    shutil.copytree(a.home, tmp_path / "backup")
    a.add("After the backup")
    a.sync()
    shutil.rmtree(a.home)
    shutil.copytree(tmp_path / "backup", a.home)
    a.add("After the restore")
    assert_healed(a, b, ["Backed up", "After the backup", "After the restore"])


@pytest.mark.parametrize("shared", [1, 2], ids=["open segment", "full segment"])
@pytest.mark.parametrize(("on_a", "on_b"), [(1, 4), (4, 1), (4, 4)])
def test_a_fork_across_a_segment_boundary_heals(a, b, remote, clone, monkeypatch, shared, on_a, on_b):
    written = [a.add("Shared 0").text]
    monkeypatch.setattr(segments, "CLOSE_AT_BYTES", a.segments()[0].stat().st_size * 3 // 2)  # two rows each
    written += [a.add(f"Shared {number}").text for number in range(1, shared)]
    a.sync(remote)
    clone()
    written += [a.add(f"From a {number}").text for number in range(on_a)]
    written += [b.add(f"From b {number}").text for number in range(on_b)]
    assert max(len(a.segments()), len(b.segments())) == 3
    assert_healed(a, b, written)


@pytest.mark.parametrize("same_writer", [False, True])
def test_a_push_that_loses_a_race_is_tried_again(a, b, remote, clone, monkeypatch, same_writer):
    a.sync(remote)
    a.add("Shared")
    clone()
    if not same_writer:
        (b.home / "machine.json").unlink()
    a.add("From a")
    b.add("From b")
    push, pushes = Mirror.push, []

    def overtaken(mirror, *arguments):
        pushes.append(mirror)
        if len(pushes) == 1:
            b.sync()
        push(mirror, *arguments)

    monkeypatch.setattr(Mirror, "push", overtaken)
    assert a.sync().received == 1
    assert len(pushes) == 3
    assert_healed(a, b, ["Shared", "From a", "From b"])


def test_new_homes_that_race_to_an_empty_remote_converge(a, b, remote, tmp_path):
    machines = [a, b, Machine(tmp_path / "c")]
    written = [machine.add(f"From {machine.user_home.name}").text for machine in machines]
    with ThreadPoolExecutor() as pool:
        assert [each.sent for each in pool.map(lambda machine: machine.sync(remote), machines)] == [1, 1, 1]
    assert [(machine.sync().sent, texts(machine.notes())) for machine in machines] == [(0, written)] * 3


def test_the_users_git_config_cannot_break_a_sync(a, b, remote, tmp_path):
    ran = tmp_path / "ran"
    for hook in ("pre-push", "pre-commit", "reference-transaction", "pre-receive", "update"):
        script(tmp_path / "hooks" / hook, f"touch '{ran}'; exit 1")
    settings = {
        "core.autocrlf": "true",
        "core.hooksPath": tmp_path / "hooks",
        "commit.gpgSign": "true",
        "push.gpgSign": "true",
        "gpg.program": script(tmp_path / "signer", f"touch '{ran}'; sleep 20"),
        "user.useConfigOnly": "true",
        "transfer.fsckObjects": "true",
        "safe.bareRepository": "explicit",
    }
    for machine in (a, b):
        for key, value in settings.items():
            machine.git("config", "--global", key, value)
    a.add("Two\nlines")
    a.sync(remote)
    b.sync(remote)
    assert [path.read_bytes() for path in b.segments()] == [a.segments()[0].read_bytes()]
    assert not ran.exists()


def test_a_sync_from_a_git_hook_leaves_the_project_and_its_remote_alone(a, b, remote, tmp_path):
    origin = bare_remote(a, tmp_path / "origin.git")
    a.git("commit", "--allow-empty", "-m", "Work")
    a.git("config", f"url.{origin}.insteadOf", remote)
    a.git("push", origin, "main")
    before = snapshot(a.cwd), snapshot(origin)
    git_dir = a.cwd / ".git"
    a.env.update(GIT_DIR=str(git_dir), GIT_WORK_TREE=str(a.cwd), GIT_INDEX_FILE=str(git_dir / "index"))
    a.env.update(GIT_OBJECT_DIRECTORY=str(git_dir / "objects"), GIT_COMMON_DIR=str(git_dir))
    a.add("Use pnpm")
    a.sync(remote)
    assert (snapshot(a.cwd), snapshot(origin)) == before
    assert b.sync(remote).received == 1


def test_a_lock_file_left_in_sync_git_is_removed(pair):
    a, b = pair
    a.add("First")
    converge(a, b)
    for name in ("packed-refs", f"refs/fetched/{writer(a)}", f"refs/outgoing/{writer(a)}"):
        (a.home / "sync.git" / f"{name}.lock").touch()
    a.add("Second")
    assert (a.sync().sent, a.sync().sent, b.sync().received) == (1, 0, 1)


def test_a_lock_file_left_on_the_remote_is_named_with_the_remedy(a, remote):
    a.add("First")
    a.sync(remote)
    [branch] = branches(a, remote)
    (lock := remote / f"{branch}.lock").touch()
    a.add("Second")
    error = refusal(a.sync)
    assert (error.code, lock.name in error.message, "delete it" in error.hint) == ("sync_locked", True, True)
    lock.unlink()
    assert a.sync().sent == 1


def overwrite(paths, change):
    paths = [path for path in paths if path.is_file()]
    assert paths
    for path in paths:
        path.chmod(0o600)
        path.write_bytes(change(path.read_bytes()))


DAMAGE = {
    "deleted": shutil.rmtree,
    "a file": lambda git: (shutil.rmtree(git), git.write_text("junk")),
    "HEAD": lambda git: overwrite([git / "HEAD"], lambda _: b"\0" * 20),
    "config": lambda git: overwrite([git / "config"], lambda _: b"[[["),
    "no objects": lambda git: [shutil.rmtree(folder) for folder in git.glob("objects/??")],
    "empty objects": lambda git: overwrite(git.glob("objects/??/*"), lambda _: b""),
    "cut objects": lambda git: overwrite(git.glob("objects/??/*"), lambda data: data[:-9]),
    "cut blobs": lambda git: overwrite(git.glob("objects/??/*"), lambda data: data[:-9] if len(data) > 190 else data),
    "empty refs": lambda git: overwrite(git.glob("refs/*/*"), lambda _: b""),
    "dangling refs": lambda git: overwrite(git.glob("refs/*/*"), lambda _: b"1" * 40 + b"\n"),
    "packed refs": lambda git: (git / "packed-refs").write_text("junk"),
    "state": lambda git: overwrite([git.parent / "sync-state.json"], lambda data: data[:50]),
}


@pytest.mark.parametrize("init", [False, True], ids=["sync", "init"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_rebuilt(a, b, remote, damage, init):
    for machine in (b, a):
        machine.add(f"First from {machine.user_home.name}")
        machine.sync(remote)
    b.add("Second from b")
    b.sync()
    a.add("Second from a")
    DAMAGE[damage](a.home / "sync.git")
    result = a.sync(remote if init else None)
    assert (result.sent, result.received, b.sync().received) == (1, 1, 1)


def test_sync_git_is_repacked(a, remote, monkeypatch):
    monkeypatch.setattr("amem.sync.git_transport._REPACK_AT_BYTES", 40_000)
    a.sync(remote)
    for number in range(12):
        a.add(f"Note {number}")
        a.sync()
        assert len(list(a.home.glob("sync.git/objects/??/*"))) <= 10
    assert len(list(a.home.glob("sync.git/objects/pack/*.pack"))) == 1


def test_a_remote_that_never_answers_is_given_up_at_the_deadline(a, remote, tmp_path):
    a.sync(remote)
    configure(a, "sync.timeout", "1")
    a.git("config", "--global", "url.ssh://127.0.0.1/.insteadOf", remote)
    os.mkfifo(alive := tmp_path / "alive")
    held_open = os.open(alive, os.O_RDONLY | os.O_NONBLOCK)
    stubborn = script(tmp_path / "ssh", f"trap '' TERM; exec 9>'{alive}'; echo started >&9; sleep 60 & sleep 60")
    a.env["GIT_SSH_COMMAND"] = str(stubborn)
    started = time.monotonic()
    assert refusal(a.sync).code == "sync_timeout"
    assert time.monotonic() - started < 30
    os.set_blocking(held_open, True)
    with open(held_open) as pipe:
        assert pipe.read() == "started\n"  # the pipe ends only when every child has
    assert time.monotonic() - started < 30
