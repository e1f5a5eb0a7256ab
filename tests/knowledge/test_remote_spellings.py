"""One repository is one project, however a machine spells its origin."""

import json

import pytest

from amem.base.git.remote_urls import project_key
from tests.support.world import bare_remote, converge, files_holding, texts

APP = "github.com/acme/app"
URL = f"https://{APP}.git"


def ssh_config(machine, text, name="config"):
    (path := machine.user_home / ".ssh" / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def aliased(machine):
    ssh_config(machine, "Host github.com-work\n  HostName github.com\n")
    return machine.repository("aliased", "git@github.com-work:acme/app.git")


def key_of(machine, folder):
    with machine.open(folder) as memory:
        return memory.projects.current().key


@pytest.mark.parametrize(
    ("key", "urls"),
    [
        ("code.example.com/pay/app", [
            "https://me@code.example.com/scm/PAY/app.git", "ssh://git@code.example.com:7999/PAY/app.git",
            "https://code.example.com/bitbucket/scm/pay/app.git", "git@code.example.com:pay/app.git",
        ]),
        ("code.example.com/~ana/app", [
            "https://code.example.com/scm/~ana/app.git", "ssh://git@code.example.com:7999/~ana/app.git",
        ]),
        ("dev.azure.com/acme/my shop/app", [
            "https://acme@dev.azure.com/acme/My%20Shop/_git/app", "git@ssh.dev.azure.com:v3/acme/My%20Shop/app",
            "https://acme.visualstudio.com/My%20Shop/_git/app", "acme@vs-ssh.visualstudio.com:v3/acme/My%20Shop/app",
            "https://acme.visualstudio.com/DefaultCollection/My%20Shop/_git/_optimized/app",
            "ssh://acme@vs-ssh.visualstudio.com:22/My%20Shop/_ssh/app",
        ]),
        ("dev.azure.com/acme/app/app", [
            "https://dev.azure.com/acme/_git/app", "https://acme.visualstudio.com/_git/app",
            "git@ssh.dev.azure.com:v3/acme/app/app",
        ]),
        (APP, ["ssh://git@ssh.github.com:443/acme/app.git", "https://github.com./acme/app"]),
        ("gitlab.com/acme/app", ["ssh://git@altssh.gitlab.com:443/acme/app.git", "https://www.gitlab.com/acme/app"]),
        ("gitlab.com/scm/team/app", ["https://gitlab.com/scm/team/app.git"]),
        ("git.kernel.org/pub/scm/git/git", ["https://git.kernel.org/pub/scm/git/git.git"]),
    ],
)  # fmt: skip
def test_a_services_addresses_agree(key, urls):
    assert {project_key(url, "/") for url in urls} == {key}


@pytest.mark.parametrize("place", ["global", "included", "repository"])
def test_a_shorthand_is_expanded_by_its_longest_rule(a, place):
    folder = a.repository("short", "gh:app")
    a.git("config", "--global", "url.https://gitlab.com/.insteadOf", "g")
    a.git("config", "--global", f"includeIf.gitdir:{folder.as_posix()}/.path", "more")
    where = {"global": "--global", "included": f"--file={a.user_home / 'more'}", "repository": "--local"}[place]
    a.git("config", where, "url.git@github.com:acme/.insteadOf", "gh:", cwd=folder)
    assert key_of(a, folder) == APP


@pytest.mark.parametrize(
    ("host", "config", "expected"),
    [
        ("work", 'host other WORK # mine\n hostname = "github.com"\nHost *\n HostName no.example.com', "github.com"),
        ("work.github.com", "Host *.github.com\n HostName ssh.github.com\n Port 443", "github.com"),
        ("work", "Include conf.d/*\n", "github.com"),
        ("work", "Host other\nInclude conf.d/*\n", "work"),
        ("work", "Include config\nHost * !work\n HostName github.com", "work"),
        ("git", "Match host git,hg\n HostName %h.example.com", "git.example.com"),
        ("work", 'Match exec "touch ran"\n HostName github.com', "work"),
        ("git.example.com-work", "Host *-work\n HostName git.example.com", "git.example.com"),
        ("git.example.com", "Host git.example.com\n HostName bastion.example.net", "git.example.com"),
        ("nas", "Host nas\n HostName 192.168.1.5", "nas"),
    ],
)
def test_an_ssh_alias_is_followed_and_a_detour_is_not(a, host, config, expected):
    ssh_config(a, config)
    ssh_config(a, "Host work\r\n\tHostName github.com\r\n", "conf.d/work")
    folder = a.repository("other", f"git@{host}:acme/app.git")
    assert key_of(a, folder) == f"{expected}/acme/app"
    assert not (folder / "ran").exists()


@pytest.mark.parametrize("prefix", ["gh/", "gh://", "gh.work:", "git@work.github.com:"])
def test_a_shorthand_may_look_like_a_path_or_a_host(a, prefix):
    a.git("config", "--global", "url.https://github.com/.insteadOf", prefix)
    assert key_of(a, a.repository("short", f"{prefix}acme/app")) == APP


def test_a_mirror_does_not_split_a_project(a):
    for number, url in enumerate((URL, "git@github.com:acme/app.git")):
        a.git("config", "--global", "--add", "url.https://mirror.example.com/gh/.insteadOf", url[:-12])
        assert key_of(a, a.repository(f"clone{number}", url)) == APP


def test_an_alias_that_is_defined_later_takes_the_notes_along(a):
    folder = a.repository("late", "work:acme/app")
    a.add("first")
    assert a.add("early", cwd=folder).project == "work/acme/app"
    ssh_config(a, "Host work\nHostName github.com\n")
    assert a.add("late", cwd=folder).project == APP
    assert texts(a.notes(folder)) == ["early", "late"]
    with a.open() as memory:
        assert memory.projects.key_for("acme/app", ["work/acme/app", APP]) == APP
    assert a.json("project", cwd=folder)["project"]["previous"] is None
    assert a.json("project", "unlink", cwd=folder)["key"] == key_of(a, folder) == "work/acme/app"


def test_a_project_without_notes_is_not_named_to_the_remote(a, tmp_path):
    a.add("first")
    folder = aliased(a)
    assert key_of(a, folder) == APP
    a.sync(bare_remote(a, tmp_path / "remote.git"))
    assert files_holding(a.home / "log", "acme") == []
    a.add("now it has one", cwd=folder)
    a.sync()
    a.sync()
    assert [row["op"] for row in a.rows()].count("project.link") == 1


@pytest.mark.parametrize("pattern", ["github.com-work/*", "github.com/acme/*"])
def test_a_pattern_for_either_key_keeps_both_out_of_personal(a, tmp_path, pattern):
    a.run("space", "add", "work", "--match", pattern)
    note = a.add("for work", cwd=aliased(a))
    a.sync(bare_remote(a, tmp_path / "remote.git"))
    assert (note.project, note.space) == (APP, "work")
    assert files_holding(a.home / "log", "acme") == []
    assert files_holding(a.home / "spaces" / "work" / "log", "project.link")


def test_keys_that_patterns_put_in_two_spaces_stay_in_them(a, tmp_path):
    a.run("space", "add", "work", "--match", "github.com-work/*")
    a.run("space", "add", "open", "--match", "github.com/*")
    assert a.add("for work", cwd=aliased(a)).space == "work"
    a.sync(bare_remote(a, tmp_path / "remote.git"))
    assert files_holding(a.home / "log", "acme") == files_holding(a.home / "spaces" / "open", "acme") == []
    assert files_holding(a.home / "spaces" / "work" / "log", APP) == []


def test_what_the_first_release_stored_and_switched_off_still_holds(a, b, tmp_path, tmp_path_factory):
    from scripts.previous_release import RELEASES, install

    install(release := tmp_path_factory.mktemp("release"), RELEASES[0])
    old, folder, remote = {"PYTHONPATH": str(release)}, aliased(a), bare_remote(a, tmp_path / "remote.git")
    b.start_as_first_release()
    assert a.json("note", "add", "old", cwd=folder, env=old)["project"] == "github.com-work/acme/app"
    a.run("project", "off", cwd=folder, env=old)
    a.sync(remote)  # from another folder
    b.sync(remote)
    b.add("new", cwd=(plain := b.repository("plain", URL)))
    converge(b, a)
    assert texts(b.notes(plain)) == texts(a.json("list", cwd=folder, env=old)) == ["new", "old"]
    report = a.json("project", cwd=folder)
    assert (report["project"]["key"], report["project"]["previous"], report["off"]) == (APP, None, True)
    assert a.session_brief(cwd=folder) == ""
    a.run("project", "on", cwd=folder)
    assert "old" in a.session_brief(cwd=folder)


def test_a_fork_of_a_known_project_is_offered_the_link_once(a):
    a.add("from upstream", cwd=a.repository("original", URL))
    assert "fork" not in json.dumps(a.hook())
    a.git("remote", "add", "upstream", "git@github.com:acme/app.git")
    answer = a.hook()
    assert f"fork of {APP}" in answer.pop("systemMessage") and "fork" not in json.dumps(answer)
    assert "fork" not in json.dumps(a.hook())
    assert "fork of" in a.run("project").stdout and a.notes() == []
    a.run("project", "link")
    assert texts(a.notes()) == ["from upstream"]
    a.run("project", "unlink")
    assert "fork of" not in a.run("project").stdout


def test_an_unknown_upstream_is_not_offered(a):
    a.add("mine")
    a.git("remote", "add", "upstream", URL)
    assert "fork" not in json.dumps(a.hook()) + a.run("project").stdout


def test_a_project_without_a_remote_goes_by_its_folders_name(a):
    a.add("elsewhere")
    folder = a.repository("garden")
    early = a.add("early", cwd=folder)
    a.git("commit", "--allow-empty", "-m", "first", cwd=folder)
    key = a.add("late", cwd=folder).project
    for command in (["project"], ["status"], ["show", early.id], ["list", "--all-projects"]):
        result = a.run(*command, cwd=folder)
        said = result.stdout + result.stderr
        assert "garden" in said and "commit:" not in said and "local:" not in said
    assert a.json("project", cwd=folder)["project"]["key"] == key
    with a.open() as memory:
        assert memory.projects.key_for("garden", [early.project, key]) == key
    other = a.add("twin", cwd=a.repository("old/garden")).project
    assert f"garden ({other[:14]})" in a.run("project").stdout
