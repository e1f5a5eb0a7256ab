"""Sync between two machines through a real git remote."""

import json
import shutil

import pytest

from tests.support.refusals import refusal
from tests.support.syncing import branches, configure, on_remote, status
from tests.support.world import DAY, bare_remote, converge, files_holding, texts


def test_init_run_status_and_off(a, b, remote):
    assert a.error("sync")["code"] == "sync_not_set_up"
    configure(a, "machine.name", "laptop")
    a.add("Use pnpm")
    pushed = a.sync(remote)
    assert (pushed.sent, pushed.received, pushed.waiting) == (1, 0, 0)
    [writer] = pushed.writers
    assert (writer.name, writer.this_machine, bool(writer.last_push)) == ("laptop", True, True)
    assert branches(a, remote) == [f"refs/heads/amem/{writer.id}"]

    started = b.run("sync", "init", "../../remote.git")
    assert f"{writer.id}  laptop" in started.stdout
    assert "not encrypted" in started.stderr
    assert b.run("sync", cwd=b.user_home).stdout == "Sent 0 rows, received 1.\n"
    b.add("Waiting")
    shown = b.json("sync", "status")
    assert (shown["received"], shown["waiting"], bool(shown["last_success"])) == (1, 1, True)

    assert b.json("sync", "off")["remote"] is None
    assert refusal(b.sync).code == "sync_not_set_up"
    assert texts(b.notes()) == ["Use pnpm", "Waiting"]
    assert b.sync(remote).sent == 1


def test_a_remote_with_other_branches_needs_a_confirmation(a, remote):
    a.git("commit", "--allow-empty", "-m", "Work")
    a.git("push", remote, "main")
    error = a.error("sync", "init", remote)
    assert (error["code"], "main" in error["message"], "--yes" in error["hint"]) == (
        "confirmation_required",
        True,
        True,
    )
    assert status(a).remote is None
    a.run("sync", "init", remote, "--yes")
    a.add("Use pnpm")
    assert a.sync().sent == 1
    assert a.git("rev-parse", "main", cwd=remote) == a.git("rev-parse", "main")


def test_a_branch_named_amem_is_named_at_init_and_later(a, b, remote):
    a.sync(remote)
    a.git("commit", "--allow-empty", "-m", "Work")
    a.git("push", remote, "main:amem")
    a.add("Use pnpm")
    assert refusal(b.sync, remote).code == "branch_clash"
    assert refusal(a.sync).code == "branch_clash"


@pytest.mark.parametrize("url", ["", "--upload-pack=x", "a\nb", "no-such-folder"])
def test_a_bad_url_leaves_the_old_remote(a, remote, url):
    a.sync(remote)
    with a.open() as memory:
        assert refusal(memory.sync.init, url).hint
    assert a.sync().remote == str(remote)


def test_a_sync_is_one_fetch_and_at_most_one_push(pair, tmp_path):
    a, b = pair
    trace = tmp_path / "trace"
    a.env["GIT_CONFIG_GLOBAL"] = str(config := tmp_path / "traced-config")
    config.write_text(f"[trace2]\neventTarget = {trace.as_posix()}\n")

    def talks():
        trace.write_text("")
        a.sync()
        names = [json.loads(line).get("name") for line in trace.read_text().splitlines()]
        return [name for name in names if name in ("fetch", "push", "ls-remote")]

    b.add("From b")
    b.sync()
    a.add("From a")
    assert talks() == ["fetch", "push"]
    assert talks() == ["fetch"]


def test_short_notes_settings_and_floors_stay_here(pair, remote):
    a, b = pair
    a.add("Scratch", tier="short")
    a.add("Lasting")
    converge(a, b)
    assert texts(b.notes(status="all")) == ["Lasting"]
    [branch] = branches(a, remote)
    assert a.git("ls-tree", "--name-only", branch, cwd=remote).split() == ["000001.jsonl", "writer.json"]


def test_an_emptied_remote_erases_nothing_and_any_machine_refills_it(pair, remote):
    a, b = pair
    a.add("From a")
    b.add("From b")
    converge(a, b)
    shutil.rmtree(remote)
    bare_remote(a, remote)
    assert b.sync().sent == 2
    assert len(branches(a, remote)) == 2
    assert (a.sync().sent, texts(a.notes())) == (0, ["From a", "From b"])


def test_a_changed_url_gets_every_writers_rows_and_names(pair, tmp_path):
    a, b = pair
    configure(a, "machine.name", "laptop")
    a.add("From a")
    b.add("From b")
    converge(a, b)
    new = bare_remote(a, tmp_path / "new place.git")
    assert b.sync(new).sent == 2
    shutil.rmtree(a.home)
    assert "laptop" in [writer.name for writer in a.sync(new.as_uri()).writers]
    assert texts(a.notes()) == ["From a", "From b"]


@pytest.mark.parametrize("restored", ["home", "remote"])
def test_an_old_backup_brings_back_no_forgotten_note(pair, remote, tmp_path, restored):
    a, b = pair
    folder = a.home if restored == "home" else remote
    note = a.add("Wrong")
    converge(a, b)
    shutil.copytree(folder, tmp_path / "backup")
    with a.open() as memory:
        memory.notes.forget(note.id)
    a.add("Right")
    converge(a, b)
    shutil.rmtree(folder)
    shutil.copytree(tmp_path / "backup", folder)
    converge(b, a)
    assert texts(a.notes()) == texts(b.notes()) == ["Right"]
    assert len(a.rows()) == len(b.rows()) == 3
    assert "Right" in on_remote(a, remote)


def test_time_selects_nothing(pair):
    a, b = pair
    a.skew = DAY
    rule = a.add("Use tabs", kind="preference")
    converge(a, b)
    with b.open() as memory:
        memory.notes.edit(rule.id, "Use spaces")
        memory.exchange.import_notes([{"text": "From long ago", "at": "2020-01-01"}])
    converge(b, a)
    assert texts(a.notes()) == texts(b.notes()) == ["From long ago", "Use spaces"]


def test_a_failure_is_in_status_and_the_brief_until_a_sync_succeeds(a, remote, tmp_path):
    a.sync(remote)
    a.add("Use pnpm")
    remote.rename(tmp_path / "away")
    assert refusal(a.sync).code == status(a).failure.code == "sync_no_remote"
    assert status(a).waiting == 1
    assert "Sync is failing" in a.session_brief()
    (tmp_path / "away").rename(remote)
    assert (a.sync().failure, status(a).trouble) == (None, None)
    assert "Sync is failing" not in a.session_brief()


@pytest.mark.parametrize(
    "url", ["https://you:s3cr3tpw@git.invalid/", "https://s3cr3tpw@git.invalid/", "ssh://you:s3cr3tpw@git.invalid/"]
)
def test_credentials_in_the_url_are_never_shown(a, remote, tmp_path, url):
    a.git("config", "--global", f"url.{tmp_path}/.insteadOf", url)  # so git never leaves this disk
    a.add("Use pnpm")
    results = [a.run("sync", "init", url + remote.name), a.run("--json", "sync")]
    assert not files_holding(remote, "s3cr3tpw")
    shutil.rmtree(remote)
    results += [a.run("sync", code=1), a.run("status"), a.run("config", "list")]
    assert not [result.args for result in results if "s3cr3tpw" in result.stdout + result.stderr]
    assert files_holding(a.home, "s3cr3tpw") == [a.home / "config.toml"]


def test_a_row_that_the_screen_now_objects_to_is_held_alone_until_allowed(pair, remote, tmp_path):
    a, b = pair
    held = a.add("The client is Bluebird")
    a.add("Harmless")
    configure(a, "privacy.deny", "bluebird")
    first = a.sync()
    assert (first.sent, first.waiting, [row.id for row in first.held]) == (1, 1, [held.id])
    assert f"amem sync --allow {held.id[:8]}" in a.run("sync", "status").stdout
    a.add("Later")
    other = bare_remote(a, tmp_path / "other.git")
    for place in (other, remote):
        assert [row.id for row in a.sync(place).held] == [held.id]
        assert ("Later" in on_remote(a, place), "Bluebird" in on_remote(a, place)) == (True, False)

    assert a.error("sync", "--allow", "zz")["code"] == "not_found"
    assert a.error("sync", "--allow", held.id, env={"CLAUDECODE": "1"})["code"] == "person_required"
    allowed = a.json("sync", "--allow", held.id[:8])
    assert (allowed["sent"], allowed["held"], allowed["waiting"]) == (1, [], 0)
    b.sync()
    assert texts(b.notes()) == ["Harmless", "Later", "The client is Bluebird"]


def test_rows_already_published_are_not_screened_again_for_a_refill(a, remote):
    a.add("The client is Bluebird")
    a.sync(remote)
    configure(a, "privacy.deny", "bluebird")
    for branch in branches(a, remote):
        a.git("update-ref", "-d", branch, cwd=remote)
    refilled = a.sync()
    assert (refilled.sent, refilled.held) == (1, [])
