"""The index is a cache: whatever happens to its file, a read gives what the log holds."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from amem.base import files, jobs
from amem.base.home import Home
from amem.storage.index import catchup, connection
from tests.support.permissions import read_only
from tests.support.refusals import refusal
from tests.support.world import LONG, texts, wait_until

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes, signals or deletion of open files")
NOTE = {"kind": "finding", "scope": "shared", "tier": "long"}


def index_of(machine):
    return Path(Home(str(machine.home)).index)


def pragma(machine, statement):
    with closing(sqlite3.connect(index_of(machine), timeout=0)) as db:
        return db.execute(f"PRAGMA {statement}").fetchone()[0]


def log_bytes(machine):
    return {path: path.read_bytes() for path in machine.segments()}


def view(memory):
    return memory.notes.list(limit=0), memory.recall.search("deploy", limit=0), memory.upkeep.status().notes


def rebuilt_view(machine):
    with machine.open() as memory:
        memory.upkeep.reindex()
        return view(memory)


def fill(machine, number):
    with machine.open() as memory:
        memory.exchange.import_notes({"text": f"deploy step {n}"} for n in range(number))


@pytest.mark.parametrize("kind", ["old", "empty", "junk", "cut short", "of another home", "of another program"])
def test_any_file_in_the_place_of_the_index_reads_as_a_rebuild(a, b, kind):
    dropped = a.add("deploy on Fridays")
    old = index_of(a).read_bytes()
    with a.open() as memory:
        memory.notes.forget(dropped.id)
        memory.notes.add("deploy on Mondays")
    b.add("deploy elsewhere")
    with closing(sqlite3.connect("other.db")) as other:
        other.executescript("CREATE TABLE meta(other); CREATE TABLE notes(other)")
    before = log_bytes(a)
    replacements = {
        "old": old,
        "empty": b"",
        "junk": b"junk" * 5000,
        "cut short": index_of(a).read_bytes()[:20_000],
        "of another home": index_of(b).read_bytes(),
        "of another program": Path("other.db").read_bytes(),
    }
    index_of(a).write_bytes(replacements[kind])
    with a.open() as memory:
        found = view(memory)
    assert texts(found[0]) == ["deploy on Mondays"]
    assert found == rebuilt_view(a)
    assert log_bytes(a) == before


@posix
@pytest.mark.parametrize("how", ["copied over", "moved over"])
@pytest.mark.parametrize("server", ["running", "killed"])
def test_an_old_index_is_not_mixed_with_what_a_server_wrote(a, memory, how, server):
    fill(a, 300)
    shutil.copy(index_of(a), "old.db")
    fill(a, 600)
    if server == "running":
        memory.notes.add("deploy last")
    else:
        script = "import amem, os; memory = amem.Memory.open(); memory.notes.add('deploy last'); os._exit(0)"
        subprocess.run([sys.executable, "-c", script], cwd=a.cwd, env=a.env, check=True)
    # In a process: closing the file here would drop the locks of `memory`.
    subprocess.run(["cp" if how == "copied over" else "mv", "old.db", index_of(a)], check=True)
    assert len(a.json("search", "deploy", "--limit", "0")) == 601
    memory.notes.add("deploy again")
    found = view(memory)
    assert len(found[0]) == 602
    assert found == rebuilt_view(a)


@posix
@pytest.mark.parametrize("from_nothing", [True, False])
def test_indexing_killed_halfway_is_done_again(a, from_nothing):
    fill(a, 20)
    for folder in ("one", "two"):
        a.plant("note", {**NOTE, "text": f"deploy {folder}"}, folder=folder)
    if from_nothing:
        index_of(a).unlink()
    script = """
import os, amem
from amem.storage.index.catchup import _IndexingRun
index = _IndexingRun._segment
def index_then_die(self, *arguments):
    self._db.execute("PRAGMA cache_size = 1")  # so that half-done pages reach the disk
    index(self, *arguments)
    os.kill(os.getpid(), 9)
_IndexingRun._segment = index_then_die
amem.Memory.open().notes.list()
"""
    before = log_bytes(a)
    assert subprocess.run([sys.executable, "-c", script], cwd=a.cwd, env=a.env).returncode == -9
    with a.open() as memory:
        found = view(memory)
    assert len(found[0]) == 22
    assert found == rebuilt_view(a)
    assert log_bytes(a) == before


@pytest.mark.parametrize("noise", [bytes, random.Random(1).randbytes], ids=["zeros", "random"])
def test_any_ruined_page_heals(a, noise):
    fill(a, 30)
    a.add("deploy " + "at length " * 2000)
    expected = rebuilt_view(a)
    sound, size = index_of(a).read_bytes(), pragma(a, "page_size")
    for start in range(0, len(sound), size if LONG else 5 * size):
        index_of(a).write_bytes(sound[:start] + noise(size) + sound[start + size :])
        with a.open() as memory:
            assert view(memory) == expected, start


@pytest.mark.parametrize("garbled", [b'"payload"\xff', b'"payload"]', b'"paylo_d":'])
@pytest.mark.parametrize("first", ["read", "write"])
def test_a_garbled_row_inside_a_sound_page_heals(a, garbled, first):
    a.add("deploy on Fridays")
    index_of(a).write_bytes(index_of(a).read_bytes().replace(b'"payload":', garbled))
    if first == "write":
        a.add("deploy on Mondays")
    assert "deploy on Fridays" in texts(a.notes())
    assert len(a.rows()) == 1 + (first == "write")


def test_a_mistake_of_the_caller_does_not_cost_the_index(a, memory):
    memory.notes.add("kept")
    with index_of(a).open("rb") as original:
        with pytest.raises(TypeError):
            memory.notes.list(limit="ten")
        assert os.fstat(original.fileno()).st_nlink


@contextmanager
def locked(machine, statements):
    script = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.executescript(sys.argv[2]); print(); input()"
    argv = [sys.executable, "-u", "-c", script, index_of(machine), statements]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        try:
            assert holder.stdout.readline()
            yield
            assert holder.poll() is None
        finally:
            holder.kill()


@pytest.mark.parametrize(
    "statements",
    [
        "BEGIN IMMEDIATE",
        "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE",
        "PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE",
    ],
)
def test_add_and_the_hook_finish_while_the_index_is_locked(a, statements):
    a.add("before the lock")
    with locked(a, statements):
        a.add("under the lock")
        shutil.rmtree(a.home / "briefs")
        assert "under the lock" in a.session_brief()
    assert texts(a.notes()) == ["before the lock", "under the lock"]


def test_a_lock_taken_just_after_catching_up_fails_no_read(a, memory, monkeypatch):
    a.plant("note", {**NOTE, "text": "found"})
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as rival:

        def lock_instead(_, path):
            rival.execute("ATTACH ? AS rival", (path,))
            rival.execute("BEGIN EXCLUSIVE")

        monkeypatch.setattr(connection, "choose_journal", lock_instead)
        assert texts(memory.notes.list()) == ["found"]
        assert rival.in_transaction


@pytest.mark.parametrize("same_size", [False, True])
def test_a_long_lived_reader_sees_a_change_whose_mtime_was_put_back(a, memory, same_size):
    a.plant("note", {**NOTE, "text": "apple"})
    assert len(memory.recall.search("apple")) == 1
    (segment,) = a.segments()
    before = segment.stat()
    if same_size:
        segment.write_bytes(b"")
    a.plant("note", {**NOTE, "text": "mango"})
    os.utime(segment, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (segment.stat().st_size == before.st_size) == same_size
    assert texts(memory.recall.search("mango")) == ["mango"]
    assert len(memory.recall.search("apple")) == (not same_size)


def test_a_deleted_or_shortened_segment_takes_its_notes_with_it(a, memory):
    for folder, text in [("one", "kept"), ("one", "cut"), ("two", "deleted")]:
        a.plant("note", {**NOTE, "text": text}, folder=folder)
    assert len(memory.notes.list()) == 3
    one, two = a.segments()
    two.unlink()
    assert texts(memory.notes.list()) == ["cut", "kept"]
    one.write_bytes(one.read_bytes().splitlines(keepends=True)[0])
    assert texts(memory.notes.list()) == ["kept"]


@posix
@pytest.mark.parametrize("pattern", ["index-*.db", "index-*", "index-*-wal", "index-*-shm"])
def test_the_index_may_be_deleted_under_a_long_lived_reader(a, memory, pattern):
    for text in ("one", "two"):
        memory.notes.add(text)
    for path in [*a.home.glob(pattern)] or pytest.fail("nothing to delete"):
        path.unlink()
    a.run("note", "add", "three")
    memory.notes.add("four")
    a.run("note", "add", "five")
    expected = ["five", "four", "one", "three", "two"]
    assert texts(memory.notes.list()) == expected
    memory.close()
    assert texts(a.notes()) == expected
    assert pragma(a, "integrity_check") == "ok"


@posix
def test_a_reindex_elsewhere_does_not_break_an_operation_under_way(a, memory):
    memory.notes.add("one")
    store, attempts = memory._store, []

    def work():
        attempts.append(earlier := store.db())
        a.run("reindex")
        store.db()
        return earlier.execute("SELECT count(*) FROM rows").fetchone()

    assert store.operate(work) == (1,)
    assert len(attempts) == 1


def test_readers_and_writers_carry_on_through_reindexes(a):
    fill(a, 200)
    rounds = 25 if LONG else 5
    script = """
import sys, amem
role, name, rounds = sys.argv[1:]
kept = amem.Memory.open()
for n in range(int(rounds)):
    with amem.Memory.open() as fresh:
        memory = kept if name == "kept" else fresh
        if role == "write":
            note = memory.notes.add(f"{name} {n}")
            assert memory.notes.edit(note.id, f"{name} {n} edited").status == "active"
        elif role == "read":
            assert len(memory.recall.search("deploy", limit=0)) == 200
        else:
            assert memory.upkeep.reindex().rows >= 200
"""
    workers = [
        subprocess.Popen([sys.executable, "-c", script, role, name, str(rounds)], cwd=a.cwd, env=a.env)
        for role in ("write", "read", "reindex")
        for name in ("kept", "fresh")
    ]
    assert [worker.wait(300) for worker in workers] == [0] * 6
    with a.open() as memory:
        found = view(memory)
    assert len(found[0]) == 200 + 2 * rounds
    assert found == rebuilt_view(a)


@posix
@pytest.mark.parametrize("index", ["current", "behind", "missing", "junk", "open elsewhere"])
def test_a_read_only_home_is_searched_and_briefed(a, memory, index):
    a.add("deploy on Fridays")
    a.plant("note", {**NOTE, "text": "deploy with care"})
    if index == "current":
        a.notes()
    elif index == "open elsewhere":
        memory.notes.list()
    elif index == "missing":
        index_of(a).unlink()
    elif index == "junk":
        index_of(a).write_bytes(b"junk" * 5000)
    with read_only(a) as options:
        assert texts(a.json("search", "deploy", **options)) == ["deploy on Fridays", "deploy with care"]
        assert "deploy with care" in a.json("brief", **options)["text"]
        assert "deploy with care" in a.run("hook", "session-start", stdin="{}", **options).stdout
        error = a.error("note", "add", "refused", **options)
    assert error["code"] == "read_only"
    assert str(a.home) in error["hint"]


def test_a_home_on_nfs_does_without_the_wal(a, monkeypatch):
    a.add("deploy locally")
    assert pragma(a, "journal_mode") == "wal"
    mounts = f"/dev/sda / ext4 rw 0 0\nserver:/home {a.user_home.resolve()} nfs4 rw 0 0\n".encode()
    read = files.read
    monkeypatch.setattr(files, "read", lambda path, *at: mounts if path == "/proc/mounts" else read(path, *at))
    a.add("deploy remotely")
    assert pragma(a, "journal_mode") == "delete"
    with a.open() as memory:
        assert len(memory.recall.search("deploy")) == len(memory.recall.brief().notes) == 2


def test_an_index_that_missed_its_switch_to_the_wal_makes_it_at_the_next_write(a):
    a.add("one")
    assert pragma(a, "journal_mode = DELETE") == "delete"
    with locked(a, "BEGIN; SELECT * FROM meta"):
        a.add("two")
    a.add("three")
    assert pragma(a, "journal_mode") == "wal"
    assert len(a.notes()) == 3


def test_a_long_lived_memory_does_not_pin_the_wal(a, memory):
    fill(a, 100)
    note = memory.notes.add("deploy")
    for call in (
        lambda: memory.notes.list(limit=1),
        lambda: memory.recall.search("deploy", limit=1),
        lambda: memory.recall.brief("deploy"),
        lambda: memory.notes.get(note.id),
        lambda: refusal(memory.notes.get, "ffffffffffff"),
        memory.recall.session_start,
        memory.upkeep.status,
        memory.exchange.export,
    ):
        a.add(os.urandom(4).hex())
        kept = call()
        assert pragma(a, "wal_checkpoint(TRUNCATE)") == 0, kept


def test_the_wal_is_emptied_beside_a_long_lived_memory(a, memory):
    memory.notes.add("first")
    wal = Path(f"{index_of(a)}-wal")
    fill(a, 500)
    assert wal.stat().st_size == 0
    with locked(a, "BEGIN; SELECT * FROM meta"):
        memory.notes.add("beside a reader")
        assert wal.stat().st_size > 0
    memory.notes.add("after the reader")
    assert wal.stat().st_size == 0


def test_a_long_lived_memory_returns_to_the_file_after_a_lock(a, memory, monkeypatch):
    memory.upkeep.reindex()
    memory.notes.add("one")
    memory.upkeep.reindex()
    monkeypatch.setattr(catchup, "_empty", lambda *_: pytest.fail("a lock is no reason to rebuild"))
    with locked(a, "BEGIN IMMEDIATE"):
        memory.notes.add("two")
    memory.notes.add("three")
    assert memory._store.index._copy is None
    assert len(memory.notes.list()) == 3


def test_the_hook_leaves_a_large_backlog_to_a_detached_job(a):
    a.add("Be brief", kind="preference")
    for n in range(5):
        a.plant("note", {**NOTE, "text": f"bulky {n}"}, padding="x" * 900_000)
    answer = a.hook()
    assert "amem brief" in answer["hookSpecificOutput"]["additionalContext"]
    assert "Be brief" in answer["hookSpecificOutput"]["additionalContext"]

    def is_indexed():
        with closing(sqlite3.connect(index_of(a))) as db:
            return db.execute("SELECT count(*) FROM rows").fetchone() == (6,)

    wait_until(is_indexed)
    worker = jobs.worker_lock(Home(str(a.home)), "index")
    wait_until(worker.acquire)
    worker.release()
    assert "bulky 4" in a.session_brief()
