"""Whatever someone else puts on the remote is harmless, and is reported."""

import json
import subprocess
import time
import tracemalloc

import pytest

from amem.storage import purge
from amem.storage.log import rows
from tests.support.syncing import branches
from tests.support.world import DAY, LONG, converge, texts

JUNK_BYTES = 100_000_000 if LONG else 30_000_000
SEGMENT = "000001.jsonl"


class Intruder:
    """Writes straight into the bare remote, so git checks nothing."""

    def __init__(self, machine, remote):
        self.machine, self.remote = machine, remote

    def store(self, kind, data):
        command = ["git", "hash-object", "-w", "--literally", "--stdin", "-t", kind]
        done = subprocess.run(
            command, input=data, cwd=self.remote, env=self.machine.env, capture_output=True, check=True
        )
        return done.stdout.decode().strip()

    def tree(self, entries):
        return self.store("tree", b"".join(b"%s %s\0%s" % (m, n, bytes.fromhex(i)) for m, n, i in entries))

    def file(self, name, data, mode=b"100644"):
        return mode, name.encode(errors="surrogateescape"), self.store("blob", data)

    def point(self, ref, object_id):
        (self.remote / ref).parent.mkdir(parents=True, exist_ok=True)
        (self.remote / ref).write_text(object_id + "\n")
        return object_id

    def commit(self, ref, *entries):
        tree = self.tree(sorted(entries, key=lambda entry: entry[1]))
        return self.point(ref, self.machine.git("commit-tree", "-m", ref, tree, cwd=self.remote))


@pytest.fixture
def intruder(a, remote):
    a.add("Mine")
    a.sync(remote)
    return Intruder(a, remote)


def row(a, text, **fields):
    """A well-sealed note that no home holds."""
    model = a.rows()[0]
    del model["id"]
    changed = {**model, "payload": {**model["payload"], "text": text}, **fields}
    return rows.with_id(json.dumps(changed, separators=(",", ":")).encode()[1:]) + b"\n"


def assert_still_syncs(a, b, remote, *also):
    a.add("Later")
    assert a.sync().sent == 1
    b.sync(remote)
    assert texts(a.notes()) == texts(b.notes()) == sorted(["Mine", "Later", *also])


def test_a_projects_branches_and_tags_are_neither_changed_nor_downloaded(a, b, remote, intruder):
    source = intruder.file("app.py", b"print('the project')\n")
    refs = ["refs/heads/main", "refs/heads/amemory", "refs/tags/v1", "refs/pull/1/head", "refs/notes/commits"]
    tips = [intruder.commit(ref, source) for ref in refs]
    a.git("symbolic-ref", "HEAD", "refs/heads/main", cwd=remote)
    assert_still_syncs(a, b, remote)
    with a.open() as memory:
        memory.upkeep.purge(a.notes()[0].id, confirmed=True)
    converge(a, b, a)
    assert a.git("rev-parse", *refs, cwd=remote).split() == tips
    for machine in (a, b):
        machine.sync()
        held = machine.git("cat-file", "--batch-all-objects", "--batch-check", cwd=machine.home / "sync.git").split()
        assert held
        assert not {source[2], *tips}.intersection(held)


@pytest.mark.parametrize("name", ["UPPER", "deep/er", "con", "x" * 200, "caf\u00e9"])
def test_a_branch_that_no_writer_could_have_is_ignored(a, b, remote, intruder, name):
    intruder.commit(f"refs/heads/amem/{name}", intruder.file(SEGMENT, row(a, "Foreign")))
    [reported] = a.sync().ignored
    assert (name[:20] in reported, "not a writer's branch" in reported) == (True, True)
    assert_still_syncs(a, b, remote)
    assert f"refs/heads/amem/{name}" in branches(a, remote)


def test_a_branch_that_names_no_commit_is_ignored(a, b, remote, intruder):
    intruder.point("refs/heads/amem/blob", intruder.store("blob", b"junk"))
    assert a.sync().ignored == ["amem/blob is not a writer's branch"]
    assert_still_syncs(a, b, remote)


@pytest.mark.parametrize(
    "name", ["README.md", "..", "../../escaped", "/escaped", ".git", "1.jsonl", "a\\b", "\x1b[2Jx\ny", "\udcff"]
)
def test_a_file_that_is_no_segment_is_ignored(a, b, remote, intruder, tmp_path, name):
    intruder.commit(
        "refs/heads/amem/other", intruder.file(name, row(a, "Foreign")), intruder.file(SEGMENT, row(a, "Sound"))
    )
    [reported] = a.sync().ignored
    assert (reported.startswith("amem/other holds files that are not segments"), reported.isprintable()) == (True, True)
    assert_still_syncs(a, b, remote, "Sound")
    assert [path.name for path in (a.home / "log" / "other").iterdir()] == [SEGMENT]
    assert not list(tmp_path.rglob("escaped"))


@pytest.mark.parametrize("kind", ["symlink", "folder", "submodule"])
def test_a_segment_that_is_no_file_is_ignored(a, b, remote, intruder, tmp_path, kind):
    (target := tmp_path / "target").write_bytes(row(a, "Foreign"))
    entry = {
        "symlink": intruder.file(SEGMENT, bytes(target), b"120000"),
        "folder": (b"40000", SEGMENT.encode(), intruder.tree([intruder.file(SEGMENT, target.read_bytes())])),
        "submodule": (b"160000", SEGMENT.encode(), "1" * 40),
    }[kind]
    intruder.commit("refs/heads/amem/other", entry)
    assert a.sync().ignored == [f"amem/other holds files that are not segments: {SEGMENT}"]
    assert_still_syncs(a, b, remote)
    assert not (a.home / "log" / "other").exists()


@pytest.mark.parametrize("card", [b"", b"[1]", b"\xff", b'{"name": 5}', b'{"name": "\\u001b[2J\\nx"}'])
def test_any_writers_card_is_safe_to_show(a, intruder, card):
    intruder.commit("refs/heads/amem/other", intruder.file("writer.json", card))
    [name] = [writer.name for writer in a.sync().writers if writer.id == "other"]
    assert (name or "").isprintable()


@pytest.mark.parametrize(("lines", "length"), [(1, JUNK_BYTES), (JUNK_BYTES // 50_000, 50_000)])
def test_much_junk_costs_little_memory_and_no_sound_row(a, intruder, lines, length):
    junk = (b"x" * length + b"\n") * lines
    intruder.commit("refs/heads/amem/other", intruder.file(SEGMENT, row(a, "Before") + junk + row(a, "After")))
    del junk
    tracemalloc.start()
    try:
        [reported] = a.sync().ignored
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
    assert reported.startswith(f"log/other/{SEGMENT} has {lines:,} line")
    assert texts(a.notes()) == ["After", "Before", "Mine"]
    assert sum(path.stat().st_size for path in a.segments()) < 10_000
    assert a.sync().ignored == [reported]


def forgeries(a):
    line = a.segments()[0].read_bytes()
    return {"id": line.replace(b"Mine", b"Forged"), "stub": purge.stub_for(line.strip()) + b"\n"}


@pytest.mark.parametrize(("forged", "report"), [("id", "failed verification"), ("stub", "no purge row")])
def test_a_forged_row_is_not_taken(a, b, remote, intruder, forged, report):
    intruder.commit("refs/heads/amem/other", intruder.file(SEGMENT, forgeries(a)[forged]))
    assert report in "".join(a.sync().ignored)
    assert_still_syncs(a, b, remote)
    assert (len(a.rows()), len(b.rows())) == (2, 2)
    assert report in b.run("sync", "status").stdout


@pytest.mark.parametrize("forged", ["id", "stub"])
def test_a_row_replaced_by_a_forgery_is_put_back(a, b, remote, intruder, forged):
    [branch] = branches(a, remote)
    intruder.commit(branch, intruder.file(SEGMENT, forgeries(a)[forged]))
    assert (len(b.sync(remote).ignored), b.notes()) == (1, [])
    assert a.sync().sent == 1
    assert_still_syncs(a, b, remote)
    assert (b.sync().ignored, branches(a, remote)) == ([], [branch])


def test_a_forged_stub_in_our_own_branch_is_not_mistaken_for_a_copied_home(a, b, remote, intruder):
    [branch] = branches(a, remote)
    stub = purge.stub_for(row(a, "Never written").strip())
    intruder.commit(branch, intruder.file(SEGMENT, a.segments()[0].read_bytes() + stub + b"\n"))
    assert_still_syncs(a, b, remote)
    assert (a.notices, branches(a, remote)) == ([], [branch])


def test_a_clock_in_the_year_9999_does_not_spread(a, b, remote, intruder):
    far = row(a, "From the future", at="9999-12-31T00:00:00Z", clock=253_402_214_400_000)
    intruder.commit("refs/heads/amem/other", intruder.file(SEGMENT, far))
    a.sync()
    assert "over a year ahead" in "".join(a.notices)
    assert_still_syncs(a, b, remote, "From the future")
    [later] = [each for each in a.rows() if each["payload"]["text"] == "Later"]
    assert later["clock"] / 1000 < time.time() + DAY
    assert "Mine" in a.session_brief()
