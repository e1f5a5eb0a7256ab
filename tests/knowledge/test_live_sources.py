"""Notes from instruction files follow those files, and are kept from the hosts that load them."""

import pytest

from amem.base import files
from amem.base.home import Home
from amem.knowledge.instructions.places import slug_of
from amem.knowledge.notes import queries
from amem.knowledge.notes.live_sources import LiveSources, imported_files
from tests.support.instruction_files import bring, refresh, save, served, waiting
from tests.support.world import converge, files_holding, texts

HOSTS = ("claude", "codex", "gemini", "cursor", "copilot", "opencode", "")
RULE = "Never push to main"
FEEDBACK = "---\nname: tests\ntype: feedback\n---\nRun only the affected tests\n"


def loading(machine, text=RULE):
    return {host for host in HOSTS if text not in served(machine, host)}


@pytest.mark.parametrize(
    ("name", "hosts"),
    [
        ("CLAUDE.md", {"claude", "opencode"}),
        ("CLAUDE.local.md", {"claude"}),
        (".claude/rules/deep/git.md", {"claude"}),
        ("api/CLAUDE.md", {"claude"}),
        ("AGENTS.md", {"codex", "cursor", "copilot", "opencode"}),
        ("AGENTS.override.md", {"codex"}),
        ("api/AGENTS.md", {"cursor"}),
        ("GEMINI.md", {"gemini"}),
        (".cursor/rules/git.mdc", {"cursor"}),
        (".github/copilot-instructions.md", {"copilot"}),
        ("~/.claude/CLAUDE.md", {"claude", "opencode"}),
        ("~/.codex/AGENTS.md", {"codex"}),
        ("~/.gemini/GEMINI.md", {"gemini"}),
    ],
)
def test_a_host_is_not_told_what_it_loads_and_none_is_told_what_was_deleted(a, name, hosts):
    path = a.user_home / name[2:] if name.startswith("~") else a.cwd / name
    bring(a, path, f"- {RULE}\n")
    assert loading(a) == hosts
    path.unlink()
    assert loading(a) == set(HOSTS)


def test_imports_links_and_settings_make_a_host_load_another_file(a):
    bring(a, "AGENTS.md", f"- {RULE}\n")
    save(a.cwd / "CLAUDE.md", "Not `@AGENTS.md`\n")
    assert "claude" not in loading(a)
    save(a.cwd / "CLAUDE.md", "See @AGENTS.md.\n")
    assert "claude" in loading(a)
    (a.cwd / "CLAUDE.md").unlink()
    (a.cwd / "CLAUDE.md").symlink_to("AGENTS.md")
    save(a.cwd / ".gemini/settings.json", '{"context": {"fileName": ["AGENTS.md"]}}')
    save(a.cwd / "AGENTS.override.md", "- Be brief\n")
    assert loading(a) == set(HOSTS) - {"codex", ""}


def test_codex_is_told_what_lies_past_its_limit(a):
    bring(a, "AGENTS.md", f"- Be brief\n\n<!-- {'x' * 33_000} -->\n\n- {RULE}\n")
    assert served(a, "codex") == [RULE]


@pytest.mark.parametrize(
    "edited",
    ["- Never use floats\n", "- Use floats for sizes\n", "## Never\n- Use floats\n", "<!-- - Use floats -->\n", ""],
)
def test_words_that_changed_their_meaning_have_left_until_they_return(a, edited):
    bring(a, "CLAUDE.md", "- Use floats\n")
    save(a.cwd / "CLAUDE.md", edited)
    assert served(a) == []
    refresh(a)
    assert served(a) == []
    save(a.cwd / "CLAUDE.md", "* Use  floats\r\n")
    refresh(a)
    assert served(a) == ["Use floats"] and waiting(a) == []


def test_a_file_that_cannot_be_read_loses_nothing(a):
    bring(a, "CLAUDE.md", f"- {RULE}\n")
    for data in (b"- \xff\xfe\xfd broken", b"<private>\n- never closed"):
        (a.cwd / "CLAUDE.md").write_bytes(data)
        assert not refresh(a) and served(a) == [RULE]


def test_the_users_own_words_follow_no_file(a, memory):
    folder = a.user_home / ".claude/projects" / slug_of(a.cwd) / "memory"
    bring(a, "CLAUDE.md", f"- {RULE}\n- The port is 80\n", accept=False)
    bring(a, folder / "tests.md", FEEDBACK, accept=False)
    for candidate in memory.review.list():
        memory.review.accept(candidate.id, text=f"{candidate.text}, please")
    memory.notes.edit(next(n.id for n in a.notes() if n.kind == "finding"), text="The port is 81")
    assert not refresh(a)
    save(a.cwd / "CLAUDE.md", "")
    (folder / "tests.md").unlink()
    assert served(a, "claude") == [f"{RULE}, please", "Run only the affected tests, please", "The port is 81"]


def test_the_same_rule_in_two_files_is_one_note_while_either_has_it(a):
    save(a.cwd / "AGENTS.md", "## Git\n- Always squash commits before a merge\n")
    save(a.cwd / "CLAUDE.md", "## Commits\n- Always squash commits before a merge.\n")
    bring(a, ".")
    (rule,) = served(a)
    assert loading(a, rule) == set(HOSTS) - {"gemini", ""}
    save(a.cwd / "AGENTS.md", "## Git\n- Always squash commits before a release\n")
    refresh(a, accept=True)
    assert len(served(a)) == 2 and served(a, "codex") == [rule]
    save(a.cwd / "CLAUDE.md", "")
    assert rule not in served(a)


def test_a_refresh_takes_only_what_is_new(a, memory):
    text = "- Never rebase\n- Always lint\n- Prefer tabs\n- The port is 80\n- CI is slow\n"
    bring(a, "CLAUDE.md", text, accept=False)
    accepted, rejected, _ = memory.review.list()
    memory.review.accept(accepted.id)
    memory.review.reject(rejected.id)
    memory.notes.forget(next(n.id for n in a.notes() if "CI" in n.text))
    save(a.cwd / "GEMINI.md", "- Nobody imported this\n")
    assert not refresh(a)
    before = {path: files.signature(str(path)) for path in a.home.rglob("*.json*")}
    assert not refresh(a) and before == {path: files.signature(str(path)) for path in a.home.rglob("*.json*")}
    save(a.cwd / "CLAUDE.md", f"- {RULE}\n- Docs are in docs/\n" + text.replace("80", "81"))
    memory.projects.switch(on=False)
    assert not refresh(a)
    memory.projects.switch(on=True)
    assert [each["text"] for each in a.json("review")] == ["Prefer tabs", RULE]
    assert sorted(texts(a.notes())) == ["Docs are in docs/", "Never rebase", "The port is 81"]


def test_a_new_heading_or_glob_needs_no_second_review(a):
    name = ".claude/rules/db.md"
    bring(a, name, "---\npaths: db/**\n---\n## Tables\n- Use plural names\n")
    for glob, heading in (("sql/**", "Tables"), ("sql/**", "Views"), ("db/**", "Tables")):
        refresh(a)
        save(a.cwd / name, f"---\npaths: {glob}\n---\n## {heading}\n- Use plural names\n")
        assert refresh(a) and waiting(a) == []
        assert [(n.kind, n.text, n.paths) for n in a.notes()] == [
            ("preference", f"{heading}: Use plural names", [glob])
        ]


def test_a_renamed_or_imported_file_is_followed(a):
    save(a.cwd / "docs/more.md", "- CI is slow\n")
    bring(a, "CLAUDE.md", f"- {RULE}\n- The port is 80\n\n@docs/more.md\n")
    refresh(a)
    save(a.cwd / "AGENTS.md", (a.cwd / "CLAUDE.md").read_text() + "\n- Docs are in docs/\n")
    (a.cwd / "CLAUDE.md").unlink()
    save(a.cwd / "docs/more.md", "- The cache is warm\n")
    assert refresh(a) and waiting(a) == []
    assert served(a) == ["Docs are in docs/", RULE, "The cache is warm", "The port is 80"]
    assert not any(note.paths for note in a.notes())


def test_checkouts_whose_files_differ_each_get_their_own_and_settle(a, tmp_path):
    bring(a, "CLAUDE.md", "- The API listens on port 80\n- Always indent with two spaces\n")
    a.git("add", ".")
    a.git("commit", "-m", "Add rules")
    a.git("worktree", "add", other := tmp_path / "other")
    refresh(a)
    save(other / "CLAUDE.md", "- The API listens on port 81\n- Always indent with four spaces\n")
    assert refresh(a, other, accept=True) and refresh(a) and waiting(a) == []
    assert not refresh(a, other) and not refresh(a)
    assert served(a) == ["Always indent with two spaces", "The API listens on port 80"]
    assert served(a, cwd=other) == ["Always indent with four spaces", "The API listens on port 81"]


def test_an_ignored_file_of_the_main_checkout_is_not_deleted_in_a_worktree(a, tmp_path):
    a.git("commit", "--allow-empty", "-m", "Start")
    a.git("worktree", "add", other := tmp_path / "other")
    bring(a, "CLAUDE.local.md", f"- {RULE}\n")
    assert served(a, "claude", other) == [RULE]


def test_another_machines_own_files_are_not_deleted_here(pair):
    a, b = pair
    for machine in pair:
        save(machine.cwd / ".gitignore", "GEMINI.md\n")
    memory_folder = a.user_home / ".claude/projects" / slug_of(a.cwd) / "memory"
    bring(a, a.user_home / ".claude/CLAUDE.md", "- The laptop is slow\n")
    bring(a, "CLAUDE.local.md", "- My port is 81\n")
    bring(a, "GEMINI.md", "- Gemini is new\n")
    bring(a, memory_folder / "tests.md", FEEDBACK)
    bring(a, "AGENTS.md", "- Git would have brought this file\n")
    converge(a, b)
    save(b.user_home / ".claude/CLAUDE.md", "- The desktop is fast\n")
    assert not refresh(b)
    for host in HOSTS:
        assert served(b, host) == [
            "Gemini is new",
            "My port is 81",
            "Run only the affected tests",
            "The laptop is slow",
        ]


def test_auto_memory_is_followed_too(a):
    topic = a.user_home / ".claude/projects" / slug_of(a.cwd) / "memory/tests.md"
    bring(a, topic, FEEDBACK)
    bring(a, a.user_home / ".codex/memories/MEMORY.md", "# Task Group: x\n## Failures\n- It hung [Task 1]\n")
    assert served(a, "claude") == ["It hung"] and served(a, "codex") == ["Run only the affected tests"]
    save(topic, FEEDBACK.replace("only the affected", "all"))
    assert served(a, "codex") == []
    assert refresh(a, accept=True) and served(a, "codex") == ["Run all tests"]
    topic.unlink()
    assert served(a, "codex") == []


def test_a_file_from_elsewhere_is_followed_where_it_is(a, tmp_path):
    path = tmp_path / "download/CLAUDE.md"
    bring(a, path, f"- {RULE}\n- CI is slow\n")
    assert served(a, "claude") == ["CI is slow", RULE]
    save(path, f"- {RULE}\n- The port is 80\n")
    assert refresh(a) and served(a) == [RULE, "The port is 80"]


@pytest.mark.parametrize("is_recorded", [True, False])
def test_a_refresh_does_not_bring_back_what_was_purged(a, is_recorded):
    text = "- The client is Initech\n- CI is slow\n"
    bring(a, "CLAUDE.md", text)
    served(a)
    a.run("purge", "--yes", next(n.id for n in a.notes() if "Initech" in n.text))
    if not is_recorded:
        (a.home / "imported.json").unlink()
    assert not refresh(a)
    save(a.cwd / "CLAUDE.md", text + "- The port is 80\n")
    assert refresh(a) and served(a) == ["CI is slow", "The port is 80"]
    assert not files_holding(a.home, "Initech")


def test_what_an_answer_rests_on_is_watched(a, memory):
    a.add("My own")
    db, keys, home = memory._store.db, memory.projects.keys_here(), Home(str(a.home))
    assert imported_files(db(), keys, memory.projects.repository, a.env) == []
    bring(a, "AGENTS.md", f"- {RULE}\n")
    assert str(a.cwd / "AGENTS.md") in imported_files(db(), keys, memory.projects.repository, a.env)
    own, imported = queries.select(db(), queries.NoteWhere().stored_as(["active"]), 0)
    sources = LiveSources(home, lambda: (memory.projects.repository, keys), a.env, "claude")
    assert not sources.withholds(own) and sources.watched == {}
    assert not sources.withholds(imported)
    assert sources.watched[str(a.cwd / "CLAUDE.md")] == "" and sources.watched[str(a.cwd / "AGENTS.md")]


def test_a_note_whose_words_have_left_shows_as_stale(a):
    bring(a, "CLAUDE.md", "- The port is 80\n- CI is slow\n")
    save(a.cwd / "CLAUDE.md", "- CI is slow\n")
    (left,) = [note for note in a.json("list") if note["stale"]]
    assert left["text"] == "The port is 80" and "stale" in a.run("search", "port").stdout
    assert a.json("explain", left["id"])["reason"] == "its words are no longer in CLAUDE.md"
