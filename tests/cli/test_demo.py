from tests.support.contracts import validate


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def test_the_demo_plays_the_story_and_touches_nothing_of_the_users(a, tmp_path):
    a.add("A real note about pytest")
    (a.user_home / ".gitconfig").write_text("[not valid")
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    before = snapshot(a.user_home)

    env = {
        "TMPDIR": str(temporary),
        "XDG_DATA_HOME": str(a.user_home / "data"),
        "GIT_DIR": str(a.cwd / ".git"),
        "CLAUDECODE": "1",
        "CODEX_THREAD_ID": "the-agent-that-runs-the-demo",
        "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS": "1",
    }
    steps = a.json("demo", env=env, cwd=a.user_home)

    validate("cli/demo", steps)
    brief, found = (step["output"] for step in steps[-2:])
    assert [step["machine"] for step in steps[-2:]] == ["B", "B"]
    assert "- always use uv here, never pip" in brief and "learned]" in brief and "by claude" not in brief
    assert "`uv run pytest`" in found and "A real note" not in found
    assert not [step for step in steps if " note add" in step["command"] or "learn from" in step["command"]]
    assert snapshot(a.user_home) == before
    assert list(temporary.iterdir()) == []
