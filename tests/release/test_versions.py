"""This build and an earlier one, on one home and one remote. See scripts/previous_release.py."""

import json
import shutil
from pathlib import Path

import pytest

from amem.base.home import Home
from amem.version import VERSION
from scripts.previous_release import RELEASES, ROOT, STAND_IN, STAND_IN_VERSION, InstallError, install
from tests.support.lessons import TEXT, teach
from tests.support.world import Machine, files_holding, texts

RULE = "Always answer in Korean"


def installed(tmp_path_factory, release):
    """The options that make a Machine's process run that release."""
    folder = tmp_path_factory.mktemp("release")
    install(folder, release)
    return {"env": {"PYTHONPATH": str(folder)}}


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return installed(tmp_path_factory, STAND_IN)


@pytest.fixture(scope="module", params=[STAND_IN, *RELEASES])
def any_earlier(request, tmp_path_factory):
    return installed(tmp_path_factory, request.param)


def preference_lines(machine):
    lines = [line for path in machine.segments() for line in path.read_bytes().splitlines()]
    return [line for line in lines if json.loads(line)["payload"].get("kind") == "preference"]


def assert_holds_an_unknown_row(machine, old):
    assert len(preference_lines(machine)) == 1
    status = machine.json("status", **old)
    assert (status["version"], status["unknown_rows"], status["damaged_lines"]) == (STAND_IN_VERSION, 1, 0)


def files_of(home, pattern="**/*"):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in home.glob(pattern) if path.is_file()}


@pytest.fixture
def behind(a, b, remote, old):
    """A home that the old amem made, with a preference that came from a newer machine."""
    a.run("note", "add", "From the old amem", **old)
    b.add(RULE, kind="preference")
    b.sync(remote)
    a.run("sync", "init", remote, "--yes", **old)
    a.run("sync", **old)
    assert_holds_an_unknown_row(a, old)
    return a


def test_an_old_amem_keeps_and_syncs_rows_it_cannot_read(behind, b, old, tmp_path):
    assert texts(behind.json("list", **old)) == ["From the old amem"]
    brief = behind.session_brief(**old)
    assert "From the old amem" in brief
    assert RULE not in brief
    behind.run("reindex", **old)
    # Only the old amem can have carried the row to a remote that the newer machine never saw.
    behind.git("init", "--quiet", "--bare", second := tmp_path / "second.git")
    behind.run("sync", "init", second, "--yes", **old)
    behind.run("sync", **old)
    third = Machine(tmp_path / "c")
    third.sync(second)
    assert texts(third.notes()) == [RULE, "From the old amem"]
    assert preference_lines(third) == preference_lines(behind) == preference_lines(b)


def test_what_an_unknown_row_supersedes_stays_superseded(a, b, remote, old):
    a.run("note", "add", "Soon a rule", **old)
    a.run("sync", "init", remote, "--yes", **old)
    a.run("sync", **old)
    b.sync(remote)
    with b.open() as memory:
        memory.notes.edit(memory.notes.list()[0].id, RULE, kind="preference")
    b.sync()
    a.run("sync", **old)
    assert_holds_an_unknown_row(a, old)
    assert a.json("list", **old) == []
    assert texts(a.notes()) == [RULE]


def test_a_purge_reaches_a_row_that_the_old_amem_cannot_read(behind, b, old):
    with b.open() as memory:
        memory.upkeep.purge(memory.notes.list(kind="preference")[0].id, confirmed=True)
    assert RULE in texts(behind.notes())  # so that this build's index holds the text too
    b.sync()
    behind.run("sync", **old)
    assert [path for path, (_, data) in files_of(behind.home).items() if RULE.encode() in data] == []


def test_an_old_amem_is_refused_once_the_floor_is_raised(behind, old):
    assert behind.error("note", "add", "--kind", "preference", "Be brief")["code"] == "floor_required"
    assert "From the old amem" in behind.session_brief(**old)
    behind.run("formats", "raise", "curated", VERSION)
    behind.add("Be brief", kind="preference")
    before = files_of(behind.home)
    for command in (["list"], ["note", "add", "refused"], ["sync"], ["reindex"]):
        error = behind.error(*command, **old)
        assert error["code"] == "format_floor"
        assert all(fact in error["message"] for fact in (STAND_IN_VERSION, VERSION, "formats.json"))
    answer = behind.hook(**old)
    assert "minimum amem version" in answer["systemMessage"]
    assert "From the old amem" not in json.dumps(answer)
    assert files_of(behind.home) == before


def test_neither_version_disturbs_the_index_of_the_other(behind, old):
    ours, theirs = f"{Path(Home(str(behind.home)).index).name}*", "index-v0.db*"
    before = files_of(behind.home, theirs)
    behind.run("note", "add", "From this amem")
    assert behind.json("reindex")["unknown_rows"] == 0
    assert files_of(behind.home, theirs) == before != {}

    before = files_of(behind.home, ours)
    behind.run("note", "add", "From the old amem again", **old)
    behind.run("reindex", **old)
    assert files_of(behind.home, ours) == before != {}

    common = ["From the old amem", "From the old amem again", "From this amem"]
    assert texts(behind.json("list", **old)) == common
    assert texts(behind.notes()) == [RULE, *common]


def test_neither_version_serves_the_sidecars_of_the_other(behind, old):
    assert "withholds 1 preference" in behind.session_brief()
    assert "preference" not in behind.session_brief(**old)
    assert "withholds 1 preference" in behind.session_brief()


def test_an_earlier_release_and_this_build_share_a_home_and_a_remote(a, b, remote, any_earlier):
    first = a.json("note", "add", "first", **any_earlier)["id"]
    a.run("note", "edit", first, "second")
    a.run("sync", "init", remote, "--yes", **any_earlier)
    a.run("sync", **any_earlier)
    b.sync(remote)
    b.add("third")
    b.sync()
    a.sync()
    assert texts(a.json("list", **any_earlier)) == texts(a.notes()) == texts(b.notes()) == ["second", "third"]


def test_a_commit_is_installed_as_it_was(a, tmp_path):
    source = a.repository("source")
    shutil.copytree(ROOT / "amem", source / "amem", ignore=shutil.ignore_patterns("__pycache__"))
    (source / "amem" / "version.py").write_text('VERSION = "0.0.1"\n')
    a.git("add", ".", cwd=source)
    a.git("commit", "--quiet", "-m", "Release", cwd=source)
    (source / "amem" / "version.py").write_text('VERSION = "0.0.2"\n')
    install(tmp_path / "earlier", "HEAD", source)
    assert "0.0.1" in a.run("--version", env={"PYTHONPATH": str(tmp_path / "earlier")}).stdout
    with pytest.raises(InstallError, match="in use"):
        install(tmp_path / "earlier", "HEAD", source)
    with pytest.raises(InstallError, match="cannot export"):
        install(tmp_path / "other", "no-such-commit", source)


def test_the_stand_in_fails_loudly_when_an_edit_no_longer_applies(tmp_path):
    install(tmp_path / "once", STAND_IN)
    with pytest.raises(InstallError, match="0 times"):
        install(tmp_path / "twice", STAND_IN, source=tmp_path / "once")
    assert not (tmp_path / "twice").exists()


@pytest.mark.parametrize("any_earlier", RELEASES, indirect=True)
def test_a_release_leaves_a_conflicting_question_waiting(a, any_earlier):
    a.start_as_first_release()
    a.add("We rejected arrow", kind="decision")
    held = a.json("ask", "Which library parses dates?", "--option", "arrow", "--option", "dateutil", "--recommend", "1")
    a.run("autonomy", "level", "tryout", "--as-person", **any_earlier)
    a.run("sweep", **any_earlier)
    assert [a.json("show", held["id"], **build)["holds"] for build in (any_earlier, {})] == [["conflict"]] * 2


def test_an_earlier_amem_reads_and_syncs_a_home_with_learned_notes(a, b, remote, any_earlier):
    a.run("note", "add", "From the old amem", **any_earlier)
    a.run("learn", "on", "--auto")
    teach(a, "Staging is gone", identity="undone")
    a.run("learn", "undo", "--since", "1h")
    note = teach(a, days_ago=3)
    a.run("show", note.id), a.run("sweep")
    assert texts(a.json("list", **any_earlier)) == ["From the old amem", TEXT]
    assert TEXT in a.session_brief(**any_earlier) and a.json("status", **any_earlier)["damaged_lines"] == 0
    a.run("note", "edit", note.id, "The tests need Valkey", **any_earlier)
    a.run("sync", "init", remote, "--yes", **any_earlier)
    a.run("sync", **any_earlier)
    b.sync(remote)
    assert b.json("learn")["mode"] == "auto" and texts(b.json("learn", "list")) == ["The tests need Valkey"]


@pytest.mark.parametrize("any_earlier", RELEASES, indirect=True)
def test_a_release_shares_a_swept_home_and_its_purge_voids_the_trash(a, any_earlier):
    a.start_as_first_release()
    a.skew = -20 * 86_400
    a.add("Fleeting", tier="short")
    with a.open() as memory:
        promoted = memory.notes.promote(memory.notes.add("A quokka", tier="short").id)
    assert texts(a.json("list", **any_earlier)) == ["A quokka"]
    assert a.json("sweep", "--trust-clock")["rows"] == 2
    assert texts(a.json("list", "--status", "all", **any_earlier)) == ["A quokka"]
    assert a.json("sweep", "--restore")["restored"] == 2
    assert a.json("sweep", **any_earlier)["rows"] == 2
    assert [each for each in a.json("doctor", code=None)["findings"] if each["check"] == "index"] == []
    a.add("Another quokka", tier="short")
    assert a.json("sweep")["rows"] == 1
    a.run("purge", promoted.id, "--yes", **any_earlier)
    assert a.json("sweep", "--restore")["restored"] == 0
    assert files_holding(a.home, "quokka") == []
