"""Where the last session stopped: from the stop hook to the next session's brief."""

import json

import pytest

from tests.support.transcripts import claude, claude_tool, codex, codex_item, write
from tests.support.world import DAY, files_holding, wait_until

ASKED = "Move the session cache from memcached to disk"
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"


@pytest.fixture
def home(a):
    with a.open() as memory:
        memory.learning.on()
    return a


def turn(machine, asked=ASKED, reply="The cache is on disk.", *, session="s1", branch="main", tools=(), **fields):
    fields |= {"session": session, "gitBranch": branch}
    calls = [r for name, given, result in tools for r in claude_tool(name, given, machine.cwd, result, **fields)]
    replies = [claude("assistant", reply, machine.cwd, **fields)] if reply else []
    return write(machine, claude("user", asked, machine.cwd, **fields), *calls, *replies, name=f"{session}.jsonl")


def edit(machine, path):
    return "Edit", {"file_path": str(machine.cwd / path)}, "ok"


def stop(machine, path, name="Stop", **fields):
    machine.hook("stop", hook_event_name=name, session_id=path.stem, transcript_path=str(path), **fields)
    wait_until(lambda: not any((machine.home / "to-learn").glob("*")))


def learn(machine, path):
    with machine.open() as memory:
        memory.learning.learn_from(path)


def recaps(machine):
    with machine.open() as memory:
        return [handoff.text for handoff in memory.workspace.handoffs() if handoff.recap]


def test_the_next_session_on_the_branch_is_told_and_the_log_does_not_grow(home):
    rows = home.rows()
    commit = ("Bash", {"command": "git commit -am x"}, "[main 9636025] Store the cache on disk\n 1 file changed")
    stop(home, turn(home, tools=[edit(home, "src/cache.py"), edit(home, "../plans/p.md"), edit(home, "src/db.py")]))
    stop(home, turn(home, "commit", "Perfect! Committed. Shall I migrate the old entries?", tools=[commit]))
    assert recaps(home) == [
        f"Asked: {ASKED}\nEdited: src/{{cache.py,db.py}}.\nCommitted: 9636025 Store the cache on disk.\n"
        "The agent's last words: Committed. Shall I migrate the old entries?"
    ]
    assert home.rows() == rows
    assert ASKED in home.session_brief(session_id="s2") and ASKED in home.run("brief").stdout
    assert ASKED in home.run("handoff").stdout
    for own in ({"session_id": "s1", "source": "resume"}, {"session_id": "s1", "source": "compact"}):
        assert home.session_brief(**own) == ""
    assert home.session_brief(session_id="s3", source="fork") == ""
    home.git("switch", "-c", "other")
    assert home.session_brief(session_id="s4") == ""


def test_parallel_sessions_are_both_told_and_a_question_does_not_hide_work(home):
    learn(home, turn(home, "Rename the old billing tables", session="old", days_ago=3, tools=[edit(home, "a.py")]))
    learn(home, turn(home, session="work", days_ago=2, tools=[edit(home, "b.py")]))
    learn(home, turn(home, "what time is it in Lisbon", session="question", days_ago=1))
    assert [text.split("\n")[0] for text in recaps(home)] == ["Asked: what time is it in Lisbon", f"Asked: {ASKED}"]
    one = turn(home, "Fix the login form", session="one", tools=[edit(home, "c.py")])
    two = turn(home, "Fix the logout form", session="two", tools=[edit(home, "d.py")])
    stop(home, one)
    stop(home, two)
    brief = home.session_brief(session_id="next")
    assert "login" in brief and "logout" in brief and ASKED not in brief
    own = home.session_brief(session_id="one", source="compact")
    assert "logout" in own and "login" not in own


def test_a_newer_handoff_or_clearing_hides_it_and_an_older_one_stays_first(home):
    stop(home, path := turn(home))
    home.run("handoff", "Ask Ana about eviction")
    stop(home, path)
    assert recaps(home) == []
    stop(home, turn(home, "and now add an index to it", "Added."))
    brief = home.session_brief()
    assert brief.index("Ask Ana") < brief.index("add an index") and "concurrent" not in brief
    home.run("handoff", "--clear")
    learn(home, path)
    assert home.session_brief() == ""


def test_it_ends_after_a_week_or_with_learning(home):
    learn(home, turn(home))
    home.skew = 8 * DAY
    assert recaps(home) == []
    home.skew = 0
    with home.open() as memory:
        memory.learning.off()
    assert recaps(home) == []


def test_work_follows_a_new_branch_but_not_a_switch(home):
    turn(home, tools=[edit(home, "a.py")])
    turn(home, "branch it", branch="cache", tools=[("Bash", {"command": "git checkout -b cache"}, "")])
    learn(home, turn(home, "Now repair the broken docs build please", branch="docs", tools=[edit(home, "b.md")]))
    assert recaps(home) == []
    home.git("switch", "-c", "cache")
    assert "Edited: a.py." in recaps(home)[0]
    home.git("switch", "-c", "docs")
    assert "Edited: b.md." in recaps(home)[0] and ASKED not in recaps(home)[0]


def test_the_hosts_summary_and_an_unfinished_turn(home):
    summary = (
        "This session is being continued from a previous conversation.\n\nAnalysis:\nLet me think.\n\nSummary:\n"
        "1. Primary Request and Intent:\n   Drop memcached for good.\n\n2. Key Technical Concepts:\n   - TTL\n\n"
        "7. Pending Tasks:\n   - Evict old entries\n\n8. Current Work:\n   Tests"
    )
    turn(home, reply="", tools=[("Bash", {"command": "make test"}, "")])
    learn(home, write(home, claude("user", summary, home.cwd, session="s1", isCompactSummary=True), name="s1.jsonl"))
    assert recaps(home)[0].split("\n")[1:] == [
        "The host's summary: Drop memcached for good.",
        "Pending: - Evict old entries",
        "It stopped in mid-turn, at `make test`.",
    ]


def test_only_commits_in_the_checkout_count(home):
    lines = (
        "cd /tmp/scratch && git init && git commit -m initial",
        "git add -A && git commit -q -m \"$(cat <<'EOF'\nStore the cache on disk\n\nIt is cheaper.\nEOF\n)\"",
    )
    learn(home, turn(home, tools=[("Bash", {"command": line}, "") for line in lines]))
    assert "\nCommitted: Store the cache on disk.\n" in recaps(home)[0]


def test_what_was_remembered_is_not_repeated(home):
    learn(home, turn(home, "remember: always use uv, and never pip"))
    assert recaps(home) == []


def test_a_reply_that_the_transcript_lacks_is_taken_from_the_hook(home):
    stop(home, turn(home, reply=""), last_assistant_message="Eviction is still missing.")
    assert recaps(home)[0].endswith("last words: Eviction is still missing.")


def test_codex_is_on_the_branch_that_is_checked_out(home):
    home.git("switch", "-c", "cache")
    records = (
        codex("session_meta", id="t", cwd=str(home.cwd), git={"branch": "main"}),
        codex_item("UserMessage", content=[{"type": "text", "text": ASKED}]),
        codex_item("FileChange", changes={str(home.cwd / "n.py"): {}}, status="completed"),
    )
    stop(home, write(home, *records, name="rollout-t.jsonl"))
    assert "Edited: n.py." in recaps(home)[0]


def test_gemini_is_recapped_from_its_hook(home):
    path = write(home, {"sessionId": "g"}, name="g.jsonl")
    stop(home, path, "AfterAgent", prompt=f"<hook_context>a brief</hook_context>\n\n{ASKED}", prompt_response="Moved.")
    stop(home, path, "AfterAgent", prompt="thanks", prompt_response="Eviction is left.")
    assert recaps(home) == [f"Asked: {ASKED}\nThe agent's last words: Eviction is left."]


def test_programs_projects_that_are_off_and_secrets_leave_nothing(home):
    stop(home, path := turn(home, session="run", tools=[edit(home, "a.py")]), env={"AMEM_EXECUTOR": "1"})
    learn(home, path)
    assert recaps(home) == []
    stop(home, turn(home, f"{'word ' * 39}{SECRET}", "Use <private>pin 7391"))
    assert recaps(home) and not files_holding(home.home, SECRET[:12]) and not files_holding(home.home, "pin 7391")
    home.run("project", "off")
    stop(home, turn(home, "Something that is not to be kept", session="off"))
    assert not files_holding(home.home, "not to be kept")


@pytest.mark.parametrize("by_own_id", [False, True])
def test_a_purged_text_leaves_recaps_and_does_not_come_back(home, by_own_id):
    note = home.add("Ana lives in Quelimane")
    learn(home, path := turn(home, "Note that Ana lives in Quelimane", days_ago=0.01))
    assert "Asked: Note that" in home.session_brief()
    home.run("purge", home.json("handoff")[0]["id"][:8] if by_own_id else note.id, "--yes")
    stop(home, path)
    assert recaps(home) == [] and not files_holding(home.home / "sessions", "Quelimane")
    stop(home, turn(home, days_ago=-0.001))
    assert ASKED in recaps(home)[0] and "Quelimane" not in recaps(home)[0]


def test_a_small_brief_keeps_its_budget_and_a_damaged_file_holds_nothing(home):
    home.run("config", "set", "brief.bytes", "600")
    home.run("handoff", "Ask Ana about eviction")
    stop(home, turn(home, "long words " * 90, "more words " * 90))
    brief = home.session_brief()
    assert len(brief.encode()) <= 600 and "Ask Ana about eviction" in brief
    (file,) = (home.home / "sessions").glob("recaps-*")
    saved = json.loads(file.read_text())
    saved["recaps"][0]["at"] = "soon"
    for damaged in (json.dumps(saved), '{"recaps": 1}', "{"):
        file.write_text(damaged)
        assert recaps(home) == [] and "Ask Ana" in home.session_brief()
