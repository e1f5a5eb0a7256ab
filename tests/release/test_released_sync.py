"""The real amem 0.1.0 against remotes and sync state that this build also uses."""

import sys

import pytest

from scripts.previous_release import RELEASES, install
from tests.support.syncing import branches, configure, edit_remote, on_remote, script, status
from tests.support.world import bare_remote, texts


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    install(folder, RELEASES[0])
    return {"env": {"PYTHONPATH": str(folder)}}


@pytest.mark.skipif(sys.platform == "win32", reason="the hook is a shell script")
def test_a_host_that_protects_its_first_branch_lets_a_purge_through_and_serves_the_first_release(a, b, remote, old):
    protect_first = (
        '[ -f first ] || echo "$1" > first\n'
        '[ "$1" != "$(cat first)" ] || ! git cat-file -e "$2" || git merge-base --is-ancestor "$2" "$3"'
    )
    script(remote / "hooks" / "update", protect_first)
    a.add("Use pnpm")
    mistake = a.add("A mistake")
    a.sync(remote)
    assert (remote / "first").read_text() == "refs/heads/amem/0\n"
    a.run("purge", mistake.id, "--yes")
    a.sync()
    assert "A mistake" not in on_remote(a, remote)

    b.run("sync", "init", remote, **old)
    b.run("note", "add", "From the first release", **old)
    synced = b.json("sync", **old)
    assert (synced["sent"], synced["ignored"], len(synced["writers"])) == (1, [], 2)
    assert (len(a.sync().writers), texts(a.notes())) == (2, ["From the first release", "Use pnpm"])


def test_the_first_release_cannot_push_to_an_encrypted_remote(a, b, remote, old):
    b.run("sync", "init", remote, **old)
    b.run("note", "add", "Plain", **old)
    a.run("sync", "init", remote, "--encrypt")
    assert b.error("sync", **old)["code"] == "branch_clash"
    assert b.error("sync", "init", remote, "--yes", **old)["code"] == "branch_clash"
    a.add("Use pnpm")
    a.run("sync", code=1, **old)
    assert (branches(a, remote), "Plain" in on_remote(a, remote)) == (["refs/heads/amem"], False)
    # A home that 0.1.0 can still open may not join.
    assert b.error("sync", "init", remote)["code"] == "floor_required"


@pytest.mark.parametrize("is_old", [True, False], ids=["state of 0.1.0", "state of this build"])
def test_a_word_denied_later_stays_off_every_new_remote(a, remote, tmp_path, old, is_old):
    for arguments in (["note", "add", "Bluebird ships in May"], ["sync", "init", remote], ["sync"]):
        a.run(*arguments, **(old if is_old else {}))
    a.add("Use pnpm")
    configure(a, "privacy.deny", "bluebird")
    new = bare_remote(a, tmp_path / "new.git")
    for url, held in [(new, 1), (remote, 0), (new, 1)]:
        assert len(a.sync(url).held) == held
    edit_remote(a, new, third := bare_remote(a, tmp_path / "third.git"))
    a.sync()
    assert len(status(a).held) == 1
    for each in (new, third):
        assert ("Use pnpm" in on_remote(a, each), "Bluebird" in on_remote(a, each)) == (True, False)
