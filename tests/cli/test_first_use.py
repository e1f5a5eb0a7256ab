"""What somebody meets who knows only the README and --help."""

import json
import time
from types import SimpleNamespace

import pytest

from amem.cli import main
from tests.support.terminal import at_terminal


@pytest.fixture
def amem(a, monkeypatch, capfd):
    """Runs a command on machine A, in this process."""
    for name, value in a.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(a.cwd)

    def run(*arguments, code=0):
        with pytest.raises(SystemExit) as ended:
            main.run([*map(str, arguments)])
        out, err = capfd.readouterr()
        assert (ended.value.code or 0) == code, err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("init", "`amem setup`"),
        ("edit 12ab", "`amem note edit`"),
        ("delete 12ab", "`amem forget`"),
        ("version", "`amem --version`"),
        ("sync push", "`amem sync`"),
        ("task clam", "`amem task claim`"),
        ("note hello", '`amem note add "TEXT"`'),
        ("list --all", "Did you mean --all-projects?"),
        ("scan --dry-run", "until you add --apply"),
        ("import x --apply", "unless you add --dry-run"),
        ("completion", "bash, zsh, fish"),
        ("connect", "terminal, desktop, webhook, telegram"),
        ("import x --from nope", "claude-memory"),
        ("task done T-1", "`amem task claim`"),
        ("decisions list", "takes no arguments"),
        ("ask Why? --wait nan", "Give seconds"),
        ("export vault/", "--format markdown"),
        ("export notes.md", "--format markdown"),
    ],
)
def test_a_mistake_says_what_to_type_and_writes_nothing(a, amem, typed, advice):
    assert advice in amem(*typed.split(), code=2).err
    assert not a.home.exists() and [path.name for path in a.cwd.iterdir()] == [".git"]


@pytest.mark.parametrize("before", [["note"], [], ["note", "add", "--kind"]])
def test_misplaced_text_is_not_repeated(amem, before):
    assert "hunter2" not in amem(*before, "the password is hunter2", code=2).err


@pytest.mark.parametrize("group", ["pins", "outbox", "project", "task", "source", "review", "config", "focus rules"])
def test_a_group_that_lists_does_so_with_and_without_list(amem, group):
    assert amem(*group.split(), "list") == amem(*group.split())


def test_spans_are_written_one_way(memory, amem):
    assert "up to 0.1 seconds" in amem("ask", "Ship it?", "--for-person", "--wait", "0.1").err
    amem(
        "ask", "Which parser?", "--option", "a", "--option", "b", "--recommend", "a", "--class", "tech", "--wait", "5m"
    )
    first, _ = memory.tasks.add("Write it"), memory.tasks.add("Test it")
    claimed = amem("task", "claim", first.id, "--for", "2h")
    assert f"amem task done {first.id} --token {memory.tasks.get(first.id).token}" in claimed.err
    assert json.loads(amem("show", first.id, "--json").out)["status"] == "claimed"
    assert [task["id"] for task in json.loads(amem("task", "list", "--limit", 1, "--json").out)] == [first.id]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed")
def test_people_get_local_times_and_json_gets_utc(memory, amem):
    memory.exchange.import_bytes(b'{"text": "Old", "at": "2024-05-08T20:30:00Z"}')
    (note,) = memory.notes.list()
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", "KST-9")
            time.tzset()
            assert "2024-05-09 05:30" in amem("show", note.id).out
            assert json.loads(amem("show", note.id, "--json").out)["at"] == "2024-05-08T20:30:00Z"
    finally:
        time.tzset()


def test_candidates_are_listed_with_the_next_step_and_rejected_at_once(a, memory, amem):
    (a.cwd / "CLAUDE.md").write_text("- Always run ruff\n- Never force push\n")
    amem("import", "CLAUDE.md")
    assert "amem review accept ID" in amem("review").err
    assert len(amem("review", "reject", "--all").out.splitlines()) == 2
    assert memory.review.list() == []


def test_sync_takes_one_line_of_the_status_until_it_fails(a, amem, remote):
    def sync_lines():
        return amem("status").out.splitlines()[4:]

    a.add("Use WAL")
    amem("sync", "init", remote)
    (line,) = sync_lines()
    assert "never synced" in line and line.endswith("amem sync")
    amem("sync")
    (line,) = sync_lines()
    assert "last synced" in line and "amem sync" not in line
    remote.rename(remote.with_name("away"))
    amem("sync", code=1)
    assert "Nothing is lost" in "".join(sync_lines())


def test_finding_nothing_has_a_next_step(amem):
    assert "amem note add" in amem("list").err
    assert "fewer filters" in amem("list", "--kind", "fail").err
    assert "other words" in amem("search", "wal").err


def test_only_a_person_is_told_where_a_note_went(a, amem):
    assert amem("note", "add", "Use WAL").err == ""
    _, shown = at_terminal(a, "note", "add", "--kind", "preference", "Answer in Korean")
    assert "for example.com/you/app" in shown and "--scope shared" in shown


def test_what_notes_do_not_need_comes_last(amem):
    first, _, rest = amem("note", "add", "--help").out.partition("Only if you use")
    assert "--kind" in first and all(flag in rest and flag not in first for flag in ("--route", "--profile"))
    first, _, rest = amem("config").out.partition("Only if you use")
    assert "sync.auto" in first and "judge." in rest and "judge." not in first
