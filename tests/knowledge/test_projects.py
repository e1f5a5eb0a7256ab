import pytest

from amem.base.git.remote_urls import project_key
from tests.support.refusals import refusal
from tests.support.world import ORIGIN, converge, files_holding, texts


def commit(machine, folder, message="first"):
    machine.git("commit", "--allow-empty", "-m", message, cwd=folder)


@pytest.mark.parametrize(
    "url",
    [
        "git@github.com:you/app.git",
        "github.com:you/app",
        "ssh://git@github.com/you/app",
        "ssh://git@ssh.github.com:443/you/app.git",
        "https://GitHub.com/You/App/",
        "https://user:p@ss/word@github.com/you/app.git",
        "https://github.com/you/app.git?access=abc",
    ],
)
def test_spellings_of_one_remote_agree(url):
    assert project_key(url, "/") == "github.com/you/app"


def test_a_remote_is_read_as_git_reads_it(a):
    folder = a.repository("edited")
    with (folder / ".git" / "config").open("a", newline="") as config:
        config.write(
            f'[remote "a b"]\nurl = other\n[Remote "origin"]\r\n\tURL = "{ORIGIN}" ; old\r\n\turl = second\r\n'
        )
    assert a.add("x", cwd=folder).project == "example.com/you/app"


def test_a_config_that_git_cannot_read_keeps_the_project(a):
    a.add("first")
    a.add("second")
    with (a.cwd / ".git" / "config").open("a") as config:
        config.write('[remote "broken\n')
    assert a.add("third").project == "example.com/you/app"


def test_an_included_remote_is_found(a):
    folder = a.repository("included")
    (folder / ".git" / "more").write_text(f'[remote "origin"]\nurl = {ORIGIN}\n')
    a.git("config", "include.path", "more", cwd=folder)
    assert a.add("x", cwd=folder).project == "example.com/you/app"


def test_clones_share_a_project_and_no_token_is_stored(a):
    token = "t0ken" + "Zq81x"
    a.add("by https", cwd=a.repository("clone", f"https://user:{token}@example.com/you/app"))
    assert texts(a.notes()) == ["by https"]
    assert files_holding(a.home, token) == []


def test_similar_folders_stay_apart(a):
    folders = {name: a.repository(name) for name in ("work/app", "home/app", "a-b", "a/b")}
    for name, folder in folders.items():
        a.add(name, cwd=folder)
    for name, folder in folders.items():
        assert texts(a.notes(cwd=folder)) == [name]


@pytest.mark.parametrize("origin", [None, ORIGIN])
def test_a_note_outlives_its_worktree_and_a_rename(a, origin):
    main, tree = a.repository("main", origin), a.user_home / "tree"
    commit(a, main)
    a.git("worktree", "add", tree, cwd=main)
    (tree / "sub").mkdir()
    a.add("from the worktree", cwd=tree / "sub")
    a.git("worktree", "remove", "--force", tree, cwd=main)
    assert "from the worktree" in a.session_brief(cwd=main.rename(a.user_home / "renamed"))


def test_notes_follow_a_first_commit_and_a_remote_to_another_machine(pair):
    a, b = pair
    folder, url = a.repository("new"), "git@example.com:you/new.git"
    assert a.add("unborn", cwd=folder).project.startswith("local:")
    commit(a, folder)
    assert a.add("committed", cwd=folder).project == "commit:" + a.git("rev-parse", "HEAD", cwd=folder)
    a.git("remote", "add", "origin", url, cwd=folder)
    a.add("pushed", cwd=folder)
    converge(a, b)
    assert texts(b.notes(cwd=b.repository("new", url))) == ["committed", "pushed", "unborn"]


def test_a_link_made_before_any_note_survives_the_first_commit(a):
    folder = a.repository("new")
    with a.open(folder) as memory:
        memory.projects.link(ORIGIN)
    commit(a, folder)
    a.add("linked")
    assert texts(a.notes(cwd=folder)) == ["linked"]


def test_forks_of_one_root_commit_stay_apart(a):
    one, two = a.repository("one"), a.user_home / "two"
    commit(a, one)
    a.git("clone", one, two)
    a.git("remote", "remove", "origin", cwd=two)
    for folder in (one, two):
        a.add("common", cwd=folder)
    for folder in (one, two):
        a.git("remote", "add", "origin", f"git@example.com:{folder.name}/app", cwd=folder)
        a.add(folder.name, cwd=folder)
    assert (texts(a.notes(cwd=one)), texts(a.notes(cwd=two))) == (["common", "one"], ["common", "two"])


def test_a_changed_origin_is_suggested_linked_and_unlinked(a, memory):
    a.add("before")
    a.git("remote", "set-url", "origin", "git@example.com:team/app.git")
    assert a.notes() == []
    assert "amem project link" in a.run("status").stdout
    assert "amem project link" in memory.recall.brief().text
    assert memory.projects.link().linked == ["example.com/you/app"]
    assert texts(a.notes()) == ["before"]
    assert memory.projects.unlink().linked == []
    assert (a.notes(), memory.projects.current().previous) == ([], None)


def test_a_note_moved_between_linked_projects_stays_after_the_unlink(a, memory):
    other = a.repository("other", "git@example.com:you/other")
    note = a.add("belongs here", cwd=other)
    memory.projects.link(str(other))
    memory.notes.move(note.id, scope="project")
    memory.projects.unlink("other")
    assert (texts(a.notes()), a.notes(cwd=other)) == (["belongs here"], [])


def test_links_that_make_no_sense(memory):
    assert refusal(memory.projects.link).code == "invalid_input"
    assert refusal(memory.projects.link, ORIGIN).code == "invalid_input"
    assert refusal(memory.projects.link, "typo").code == "unknown_project"
    assert refusal(memory.projects.unlink, "example.com/you/other").code == "not_linked"
