"""Spaces as people and programs see them: a laptop with work and personal projects, and a desktop without work."""

import json
import re
import sys

import pytest

from tests.support.world import DAY, bare_remote, files_holding, texts

PRICING = "Pricing is 40 a seat"


@pytest.fixture
def billing(a):
    return a.repository("billing", "git@example.com:acme/billing.git")


@pytest.fixture
def work(a, billing, tmp_path):
    """The remote of the space `work`, which holds a project's note and a shared one."""
    url = bare_remote(a, tmp_path / "work.git")
    a.run("space", "add", "work", "--match", "example.com/acme/*", "--remote", url)
    a.add(PRICING, billing)
    a.run("note", "add", "--kind", "preference", "--scope", "shared", "--space", "work", "Sign commits")
    a.add("The blog uses Hugo")
    return url


def said(result):
    return result.stdout + result.stderr


def spaces_of(machine):
    return {note.text: note.space for note in machine.notes(all_projects=True)}


def test_with_one_remote_nothing_speaks_of_spaces(a, remote, tmp_path):
    note = a.add("Use pnpm", scope="shared")
    a.sync(remote)
    for command in ("status", "doctor", "list", "sync", "sync status", "export", "brief", "project"):
        assert "space" not in said(a.run(*command.split())).replace(str(tmp_path), ""), command
    assert "space" not in said(a.run("show", note.id)) + said(a.run("explain", note.id))
    assert a.json("status")["spaces"] == []


def test_reading_commands_filter_by_space_and_name_it(a, work):
    assert texts(a.json("list", "--space", "work")) == [PRICING, "Sign commits"]
    assert texts(a.json("search", "pricing blog", "--space", "personal")) == ["The blog uses Hugo"]
    assert "[shared, in work] Sign commits" in a.run("list").stdout
    (hit,) = a.json("search", "pricing", "--space", "work")
    for command in ("show", "explain"):
        assert ["space", "work"] in map(str.split, a.run(command, hit["id"]).stdout.splitlines())
    for command in (["list"], ["search", "x"], ["export"], ["note", "add", "--scope", "shared", "x"]):
        assert a.error(*command, "--space", "wrok")["code"] == "unknown_space"


def test_a_move_is_offered_previewed_and_only_then_made(a, b, billing, remote):
    a.add(PRICING, billing)
    a.sync(remote)
    b.sync(remote)
    assert "amem space move work" in a.run("space", "add", "work", "--match", "example.com/acme/*", "--yes").stdout
    assert "amem space move work" in a.run("status").stdout
    assert [finding["check"] for finding in a.json("doctor")["findings"]] == ["spaces"]
    preview = a.run("space", "move", "work", code=1).stdout
    assert "example.com/acme/billing" in preview and "this machine only" in preview
    assert spaces_of(a) == {PRICING: "personal"}

    assert "Moved 1 row from personal to work" in a.run("space", "move", "work", "--yes").stdout
    a.sync()
    b.sync()
    assert (spaces_of(a), spaces_of(b)) == ({PRICING: "work"}, {})
    assert "space move" not in a.run("status").stdout
    assert "Nothing to move" in a.run("space", "move", "work").stdout


def test_changing_patterns_names_the_projects_that_leave(a, work):
    assert "example.com/acme/billing" in a.run("space", "set", "work", "--match", "example.com/acme/web").stderr
    changed = a.json("space", "set", "work", "--match", "", "--remote", "")
    assert (changed["match"], changed["remote"]) == ([], None)


def test_removing_names_unsent_rows_and_checkouts_before_it_asks(a, work, billing):
    refused = a.run("space", "remove", "work", code=1)
    assert PRICING in refused.stdout and str(billing) in refused.stderr
    a.sync()
    assert PRICING not in a.run("space", "remove", "work", code=1).stdout
    a.run("space", "remove", "work", "--yes")
    assert spaces_of(a) == {"The blog uses Hugo": "personal"}
    assert not files_holding(a.home, PRICING)


@pytest.mark.parametrize("command", ["add other", "set work --match x", "move work --yes", "remove work --yes"])
def test_an_agents_shell_changes_no_space(a, work, command):
    assert a.error("space", *command.split(), env={"CLAUDECODE": "1"})["code"] == "person_required"
    a.run("space", *command.split(), "--as-person", env={"CLAUDECODE": "1"})


@pytest.mark.parametrize("format", ["jsonl", "markdown"])
def test_an_export_comes_back_in_its_spaces_and_never_falls_into_personal(a, b, work, tmp_path, format):
    assert "--space" in a.run("export", tmp_path / "out", "--format", format).stderr
    assert b.error("import", tmp_path / "out")["code"] == "unknown_space"
    assert spaces_of(b) == {"The blog uses Hugo": "personal"}
    b.run("space", "add", "work")
    b.run("import", tmp_path / "out")
    assert spaces_of(b) == spaces_of(a)
    assert a.json("import", tmp_path / "out")["imported"] == 0


def test_an_imported_note_follows_its_projects_pattern_whatever_the_space_is_called(a, b, work):
    b.run("space", "add", "job", "--match", "example.com/acme/*")
    b.run("import", "-", stdin=a.run("export", "--project", "billing").stdout)
    assert spaces_of(b) == {PRICING: "job"}


def test_another_tools_key_called_space_is_ignored_unless_it_names_one(a, work):
    lines = [{"text": f"In {space}", "scope": "shared", "space": space} for space in ("work", "WIKI", {"id": 1})]
    a.run("import", "-", stdin="\n".join(map(json.dumps, lines)))
    assert [spaces_of(a)[line["text"]] for line in lines] == ["work", "personal", "personal"]


def test_an_agent_cannot_import_into_another_projects_space(a, work):
    line = json.dumps({"text": "Planted", "scope": "shared", "space": "work"})
    assert a.error("import", "-", stdin=line, env={"CLAUDECODE": "1"})["code"] == "person_required"


def test_trouble_names_its_space(a, work, tmp_path):
    a.skew = 2 * DAY
    with a.open() as memory:
        assert "Rows of the space work have waited" in memory.spaces.get("work").trouble
    work.rename(tmp_path / "gone.git")
    a.run("sync", code=1)
    assert "Sync of the space work is failing" in json.dumps(a.hook())
    assert "Sync of the space work is failing" in a.run("status").stdout
    (finding,) = a.json("doctor", code=1)["findings"]
    assert finding["check"] == "remote" and "space work" in finding["message"]


def test_doctor_names_a_spaces_broken_settings_and_still_checks_the_others(a, work, remote, tmp_path):
    a.sync(remote)
    remote.rename(tmp_path / "gone.git")
    config = a.home / "spaces" / "work" / "config.toml"
    config.write_text("[sync\n")
    messages = [finding["message"] for finding in a.json("doctor", code=1)["findings"]]
    assert len(messages) == 2 and "space personal" in messages[0] and str(config) in messages[1]
    config.write_text("[brief]\nbytes = 2000\n")
    assert f"brief.bytes is not read from {config}" in a.run("doctor", code=1).stdout


@pytest.mark.parametrize("broken", ["[sync\n", "[sync]\nremote = 7\n"])
def test_a_spaces_broken_settings_stop_neither_briefs_nor_the_other_spaces(a, b, work, remote, broken):
    a.run("sync", "init", remote)
    assert "cannot sync" not in a.session_brief()
    (a.home / "spaces" / "work" / "config.toml").write_text(broken)
    for text in (a.session_brief(), a.run("brief").stdout):
        assert "Hugo" in text and "The space work cannot sync" in text
    assert "The space work cannot sync" in a.run("status").stdout
    assert "work was not synced (personal was synced)" in a.error("sync")["message"]
    b.sync(remote)
    assert spaces_of(b) == {"The blog uses Hugo": "personal"}


def test_the_person_moves_a_shared_note_between_spaces(a, b, work, remote):
    note = a.add("Standup is at ten", scope="shared")
    assert a.error("note", "move", note.id, "--space", "work", env={"CLAUDECODE": "1"})["code"] == "person_required"
    a.sync(remote)
    for space, reaches_desktop in (("work", False), ("personal", True)):
        (live,) = [each for each in a.notes() if each.text == note.text]
        assert a.json("note", "move", live.id, "--space", space)["space"] == space
        a.sync()
        b.sync(remote)
        assert (note.text in spaces_of(b)) == reaches_desktop
    assert texts(a.notes()).count(note.text) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="file modes")
def test_a_key_is_printed_alone_for_the_person_and_doctor_keeps_it_private(a, work, tmp_path):
    assert a.error("space", "key", "work")["code"] == "no_key"
    key = a.home / "spaces" / "work" / "sync.key"
    a.run("space", "set", "work", "--remote", bare_remote(a, tmp_path / "encrypted.git"), "--encrypt")
    key.chmod(0o644)
    assert said(a.run("space", "key", "work")) == key.read_text()
    assert a.error("space", "key", "work", env={"CLAUDECODE": "1"})["code"] == "person_required"
    assert f"access to the key {key}" in a.run("doctor", code=1).stdout
    a.run("doctor", "--fix")
    assert key.stat().st_mode & 0o777 == 0o600


def test_search_in_a_space_finds_its_questions_and_no_others(a, work, billing):
    a.run("ask", "Which gateway takes cards?", "--option", "x", "--option", "y", cwd=billing)
    a.run("ask", "Which gateway serves the blog?", "--option", "x", "--option", "y")
    for space, word in {"work": "cards", "personal": "blog"}.items():
        (hit,) = a.json("search", "gateway", "--space", space)
        assert word in hit["text"] and hit["space"] == space
    assert [hit["space"] for hit in a.json("search", "cards", cwd=billing)] == ["work"]


def test_a_missing_remote_names_the_command_of_its_own_space(a, work, remote, tmp_path):
    assert "sync init" not in a.run("space", "add", "other", "--remote", tmp_path / "none.git", code=1).stderr
    work.rename(tmp_path / "gone.git")
    failure = a.run("sync", code=1).stderr
    assert "amem space set work --remote URL" in failure and "sync init" not in failure
    a.run("space", "set", "work", "--remote", "")
    a.sync(remote)
    remote.rename(tmp_path / "also-gone.git")
    assert "amem sync init URL" in a.run("sync", code=1).stderr


def test_sync_is_not_called_off_while_a_space_has_a_remote(a, work):
    for command in ("status", "sync status"):
        shown = a.run(*command.split()).stdout
        assert str(work) in shown and not re.search(r"(?<!auto is )\boff\b", shown)


def test_muting_a_work_event_keeps_its_topic_in_that_space(a, work, billing):
    def push():
        return json.loads(a.run("push", "It failed", "--topic", "merger.failed", "--json", cwd=billing).stdout)

    a.run("feedback", push()["id"], "muted")
    assert spaces_of(a)["Mute merger.failed"] == "work"
    assert not files_holding(a.home / "log", "merger")
    assert push()["route"] == "drop"


@pytest.mark.parametrize("answer", ["project unlink", "space set work --match example.com/newco/*"])
def test_an_origin_that_leaves_its_space_is_warned_of_until_the_person_answers(a, work, billing, answer):
    a.git("-C", billing, "remote", "set-url", "origin", "git@example.com:newco/billing.git")
    assert "no longer to work" in json.dumps(a.hook(cwd=billing))
    assert "no longer to work" in a.run("note", "add", "Seats are billed monthly", cwd=billing).stderr
    a.run(*answer.split(), cwd=billing)
    assert "no longer to work" not in a.run("note", "add", "Refunds take a week", cwd=billing).stderr


def test_a_linked_origin_stays_in_its_space(a, work, billing):
    a.add(PRICING, billing)
    a.git("-C", billing, "remote", "set-url", "origin", "git@example.com:newco/billing.git")
    a.run("project", "link", cwd=billing)
    assert a.add("Refunds take a week", billing).space == "work"
    assert not files_holding(a.home / "log", "billing")


def test_a_removed_space_leaves_no_project_key_in_the_home(a, work, billing):
    (billing / "CLAUDE.md").write_text("- Always run the linter before a commit\n")
    a.run("import", "CLAUDE.md", cwd=billing)
    renamed = a.repository("web", "git@example.com:acme/web.git")
    a.run("project", cwd=renamed)
    a.git("-C", renamed, "remote", "set-url", "origin", "git@example.com:me/web.git")
    a.run("project", cwd=renamed)
    a.run("space", "remove", "work", "--yes")
    assert not files_holding(a.home, "example.com/acme")


@pytest.mark.parametrize("is_synced", [False, True])
def test_a_move_asks_for_a_sync_only_if_the_old_space_has_a_remote(a, billing, remote, is_synced):
    a.add(PRICING, billing)
    if is_synced:
        a.sync(remote)
    a.run("space", "add", "work", "--match", "example.com/acme/*", "--yes")
    assert ("amem sync" in a.run("space", "move", "work", "--yes").stderr) == is_synced
