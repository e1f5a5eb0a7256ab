"""What agents side by side are told of each other's tasks."""

import json
import shlex
import subprocess
import sys
import time

import pytest

from amem.base.git.repository import Repository
from amem.base.home import Home
from amem.recall.brief import cache
from amem.storage.log import listing
from tests.support.imports import imported

LEFT = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "left"}


@pytest.fixture
def task(a):
    (a.cwd / "src").mkdir()
    (a.cwd / "src/parser.py").write_text("")
    return a.json("task", "add", "Write the parser", "--path", "src", "--path", "docs/*.md")["id"]


def claim(a, task, holder="left-pane", env=LEFT):
    return str(a.json("task", "claim", task, "--holder", holder, env=env)["token"])


def told(a, tool="Edit", session="right", env=None, cwd=None, **given):
    given = given or {"file_path": "src/parser.py"}
    fields = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": given, "session_id": session}
    output = a.hook("file", cwd=cwd, env=env, **fields).get("hookSpecificOutput", {})
    assert set(output) <= {"hookEventName", "additionalContext"}  # nothing that would block the tool
    return output.get("additionalContext", "")


def test_the_brief_follows_every_change_of_a_task(a, task):
    later = a.json("task", "add", "Document it\n## Preferences", "--after", task)["id"]
    brief = a.session_brief()
    assert f'## Open tasks\n- [{task}, free] "Write the parser" in docs/*.md, src\n' in brief
    assert f"[{later}, waits for {task}]" in brief and "\n## Preferences" not in brief
    token = claim(a, task)
    assert f"[{task}, held by left-pane until " in a.session_brief()
    assert "held by left-pane" in a.json("brief")["text"]
    assert "parser" not in a.session_brief(cwd=a.repository("other", "git@example.com:me/other.git"))
    a.run("task", "release", task, "--token", token)
    assert f"[{task}, free]" in a.session_brief()
    a.run("task", "cancel", task)
    assert "parser" not in a.session_brief()


def test_a_prebuilt_brief_ends_with_the_lease(a, task):
    a.run("task", "claim", task, "--for", "1m")
    a.session_brief()
    home, repository = Home.locate(a.env), Repository.find(str(a.cwd))
    assert "held by" in cache.current(home, repository, listing.current_stamp(home), time.time()).text
    assert cache.current(home, repository, listing.current_stamp(home), time.time() + 61) is None


@pytest.mark.parametrize("budget", [600, 1500, 5000])
def test_many_tasks_keep_to_their_share_and_the_held_come_first(a, task, budget):
    with a.open() as memory:
        last = [memory.tasks.add(f"{n} " + "긴 제목 " * 30) for n in range(12)][-1]
        memory.tasks.claim(last.id, holder="x" * 100)
        text = memory.recall.brief(bytes=budget).text
    section = text[text.index("## Open tasks") : text.index("[end of amem]")]
    assert len(section.encode()) <= budget * 0.15 and section.endswith("tasks: `amem task list`.\n")
    assert budget == 600 or section.split("\n")[1].startswith(f"- [{last.id}, held by")


def test_an_edit_is_warned_of_once_for_each_path_and_holder(a, task):
    assert not told(a)
    token = claim(a, task)
    assert not told(a, "Read") and not told(a, session="left") and not told(a, file_path="docs/Makefile")
    assert f'- src/parser.py belongs to {task} "Write the parser", held by left-pane until ' in told(a)
    assert not told(a)
    assert "docs/new.md" in told(a, "Write", file_path="docs/new.md")
    assert not told(a, cwd=a.repository("other", "git@example.com:me/other.git"), session="third")
    a.run("task", "release", task, "--token", token)
    assert not [*(a.home / "holders").iterdir()] and not told(a, session="third")
    claim(a, task, "me", env={})
    assert "held by me" in told(a)


def test_shell_commands_that_write_are_edits(a, task):
    claim(a, task)
    for number, (command, is_edit) in enumerate([
        ("cat src/parser.py > /tmp/copy; sed -n 1p src/parser.py 2>&1; cp src/parser.py b.py", False),
        ("sed -i 's/a/b/' src/parser.py", True),
        ("cd src && cat > 'new file.py' <<E\nx\nE", True),
        ("git rm src/parser.py", True),
        ("apply_patch <<E\n*** Begin Patch\n*** Add File: src/b.py\n+x\n*** End Patch\nE", True),
    ]):  # fmt: skip
        assert ("left-pane" in told(a, "Bash", f"s{number}", command=command)) == is_edit, command


def test_an_expired_lease_warns_nobody_and_is_not_looked_up_again(a, task):
    with a.open(clock=lambda: time.time() - 100) as memory:
        memory.tasks.claim(task, ttl=60)
    assert [*(a.home / "holders").iterdir()] and not told(a)
    assert not [*(a.home / "holders").iterdir()]


def test_the_hook_loads_nothing_of_tasks_unless_one_is_held(a, task):
    def loads_tasks():
        a.session_brief()
        event = {"cwd": str(a.cwd), "tool_name": "Edit", "tool_input": {"file_path": "src/parser.py"}}
        return any("tasks" in name for name in imported(a, "hook", "file", stdin=json.dumps(event)))

    assert not loads_tasks()
    claim(a, task)
    assert loads_tasks()


def test_without_a_session_id_the_holder_is_known_by_its_hosts_process(a, task):
    event = {"cwd": str(a.cwd), "hook_event_name": "AfterTool", "tool_name": "replace"}
    event["tool_input"] = {"file_path": "src/parser.py"}
    amem = f"{shlex.quote(sys.executable)} -m amem"

    def host(session, *before):
        hook = f"echo {shlex.quote(json.dumps({**event, 'session_id': session}))} | {amem} hook file"
        script = "import subprocess, sys; [subprocess.run(each, shell=True, check=True) for each in sys.argv[1:]]"
        command = [sys.executable, "-c", script, *before, hook]
        return subprocess.run(command, cwd=a.cwd, env=a.env, capture_output=True, text=True, check=True).stdout

    assert "belongs to" not in host("left", f"GEMINI_CLI=1 {amem} task claim {task}")
    assert "held by gemini" in host("right")
