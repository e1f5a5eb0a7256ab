"""`setup --sync` on a new machine, and the notices of changes to where text is sent."""

import shlex

import pytest

from amem.storage.setting_notices import ANNOUNCED
from tests.admin.test_setup import commands, fire, snapshot
from tests.support.world import bare_remote, files_holding, texts

ORIGIN = "git@example.com:acme/billing.git"
AGENT = {"CODEX_THREAD_ID": "1"}


def first_session(machine):
    [command] = commands(machine.user_home / ".claude" / "settings.json")
    return fire(machine, command).stdout


def told(machine, **options):
    return machine.hook(**options).get("systemMessage", "")


@pytest.fixture
def work(a, b, tmp_path):
    a.cwd, b.cwd = a.repository("billing", ORIGIN), b.repository("billing", ORIGIN)
    url = bare_remote(a, tmp_path / "work.git")
    a.run("space", "add", "work", "--match", "example.com/acme/*", "--remote", url)
    a.add("Pricing is 40 a seat")
    a.sync()
    return url


def test_the_first_session_has_a_brief(a, b, remote):
    a.cwd, b.cwd = a.repository("billing", ORIGIN), b.repository("billing", ORIGIN)
    a.add("Sign commits", kind="preference", scope="shared")
    a.add("Pricing is 40 a seat")
    a.sync(remote)
    before = snapshot(b)
    b.run("setup", "claude", "--sync", remote, "--dry-run")
    assert snapshot(b) == before
    assert not b.home.exists()
    b.run("setup", "claude", "--sync", remote)
    brief = first_session(b)
    assert "Sign commits" in brief
    assert "Pricing is 40 a seat" in brief
    [again] = b.json("setup", "claude", "--sync", remote)
    assert (again["changes"], [space["name"] for space in again["joined"]]) == ([], ["personal"])


def test_a_work_remote_is_joined_as_its_space(a, b, work):
    for _ in range(2):
        assert "as the space work" in b.run("setup", "claude", "--sync", work).stdout
    assert "Pricing is 40 a seat" in first_session(b)
    b.add("Invoices are monthly")
    b.add("My blog uses Hugo", scope="shared")
    b.run("sync")
    a.sync()
    assert texts(a.notes(all_projects=True)) == ["Invoices are monthly", "Pricing is 40 a seat"]


def test_a_failing_remote_leaves_the_hosts_connected_and_another_needs_yes(b, remote, tmp_path):
    later = tmp_path / "later.git"
    assert "run this command again" in b.error("setup", "claude", "--sync", later, code=None)["hint"]
    assert commands(b.user_home / ".claude" / "settings.json")
    assert b.json("sync", "status")["remote"] is None
    b.run("setup", "claude", "--sync", bare_remote(b, later))
    assert b.error("setup", "claude", "--sync", remote, code=None)["code"] == "confirmation_required"
    b.run("setup", "claude", "--sync", remote, "--yes")
    assert b.json("sync", "status")["remote"] == str(remote)


def test_an_agents_change_is_told_once_even_if_undone(a, remote, tmp_path):
    a.sync(remote)
    assert not told(a)
    other = bare_remote(a, tmp_path / "other.git")
    a.run("sync", "init", other, env=AGENT)
    a.run("sync", "init", remote, env=AGENT)
    assert not told(a, amem_rehearsal=True)
    message = told(a)
    assert f"to {other} (by codex)" in message
    assert f"`amem sync init {remote}`" in message
    assert not told(a)


def test_notices_hold_no_denied_word_or_credential(a):
    a.run("config", "set", "privacy.deny", "bluebird,osprey")
    a.run("config", "set", "privacy.deny", "osprey", env=AGENT)
    a.run("config", "unset", "privacy.deny", env=AGENT)
    a.run("config", "set", "judge.url", "http://127.0.0.1:9/v1?key=hunter2", env=AGENT)
    a.run("config", "set", "learn.model", "judge", "--as-person", env=AGENT)
    answer = str(a.hook())
    assert all(part in answer for part in ("1 word removed", "config unset judge.url", "config unset learn.model"))
    assert not any(word in answer for word in ("bluebird", "osprey", "hunter2"))
    [saved] = files_holding(a.home, "bluebird")
    assert saved.read_text() == 'deny = ["bluebird", "osprey"]\n'
    assert {setting["key"] for setting in a.json("config", "list")} >= ANNOUNCED


def test_patterns_that_take_a_project_elsewhere_are_told(a, b, work):
    b.run("setup", "claude", "--sync", work)
    assert not told(b)
    a.run("space", "set", "work", "--match", "example.com/acme/*", "--match", "example.com/other/*")
    a.sync(), b.sync()
    assert not told(b)
    a.run("space", "set", "work", "--match", "example.com/other/*")
    a.sync(), b.sync()
    message = told(b)
    assert "example.com/acme/billing from work to personal" in message
    assert not told(b)
    b.run(*shlex.split(message.split("`")[1])[1:])
    assert b.add("Invoices are monthly").space == "work"


def test_work_notes_from_a_machine_that_has_not_joined_are_told(a, b, remote, work):
    a.sync(remote), b.sync(remote)
    b.add("Sign commits", kind="preference", scope="shared")
    b.sync(), a.sync()
    assert not told(a)
    b.add("Invoices are monthly")
    b.sync(), a.sync()
    message = told(a)
    assert "1 row about projects of the space work" in message
    a.sync()
    assert not told(a)
    a.run(*shlex.split(message.split("`")[-2])[1:], "--yes")
    a.sync()
    assert not told(a)
    assert {note.space for note in a.notes() if note.kind != "preference"} == {"work"}


def test_work_notes_cannot_reach_the_personal_remote_when_the_work_one_fails(b, remote, tmp_path):
    assert b.run("setup", "claude", "--sync", remote, "--sync", tmp_path / "gone.git", code=None).returncode
    assert b.json("sync", "status")["remote"] is None


@pytest.mark.parametrize("source", ["stdin", "environment"])
def test_an_encrypted_remote_is_joined_with_its_key(a, b, tmp_path, source):
    a.cwd, b.cwd = a.repository("billing", ORIGIN), b.repository("billing", ORIGIN)
    url = bare_remote(a, tmp_path / "work.git")
    a.run("space", "add", "work", "--match", "example.com/acme/*", "--remote", url, "--encrypt")
    a.add("Pricing is 40 a seat")
    a.sync()
    key = a.run("space", "key", "work").stdout
    assert b.error("setup", "claude", "--sync", url, code=None)["code"] == "key_required"
    given = {"stdin": key} if source == "stdin" else {"env": {"AMEM_KEY": key.strip()}}
    for _ in range(2):
        [host] = b.json("setup", "claude", "--sync", url, **given)
        assert [(space["name"], space["encrypted"]) for space in host["joined"]] == [("work", True)]
    assert "Pricing is 40 a seat" in first_session(b)
    assert not (b.home / "sync.key").exists()
