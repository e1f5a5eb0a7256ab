"""Gemini CLI's transcripts, in the shape that 0.72.0 writes, and what was said while a project was off."""

import json
from datetime import UTC, datetime

import pytest

from amem.learning import reading
from amem.learning.run import Run, read_session
from amem.learning.session import Command, Edit
from tests.support.world import texts

STEERING = "User steering update:\n<user_input>\nuse pnpm\n</user_input>\nInternal instruction: Re-evaluate the plan."


def message(id, speaker, *parts, **fields):
    content = [{"text": each} if isinstance(each, str) else each for each in parts]
    return {"id": id, "timestamp": datetime.now(UTC).isoformat(), "type": speaker, "content": content, **fields}


def call(id, name, output, status="success", **args):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {"id": id, "name": name, "args": args, "status": status, "result": result}


def record(machine, *lines, kind="main"):
    path = machine.user_home / ".gemini" / "tmp" / "app" / "chats" / "session-1.jsonl"
    if not path.exists():
        path.parent.mkdir(parents=True)
        (path.parent.parent / ".project_root").write_text(str(machine.cwd))
        lines = ({"sessionId": "s", "projectHash": "p", "kind": kind}, *lines)
    with path.open("a") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)
    return path


def captured(machine, path):
    with machine.open() as memory:
        memory.config.set("capture.transcripts", True)
        memory.history.import_path(path)
        return memory.history.search("pnpm", limit=0)


def learned(machine, path):
    with machine.open() as memory:
        return texts(read_session(Run(memory._store, is_live=False), str(path), has_ended=True).steps)


def test_each_word_is_read_once_and_nothing_that_the_host_added(a):
    result = {"functionResponse": {"response": {"output": "pnpm 9"}}}
    first = message("1", "user", "<hook_context>pnpm brief</hook_context>\n\nIs pnpm here?")
    reply = message("2", "gemini", {"text": "pnpm, hmm", "thought": True}, "pnpm is here")
    path = record(
        a, message("0", "user", "<session_context>pnpm</session_context>"), first, reply, {"$set": {"lastUpdated": ""}},
        reply, message("3", "user", STEERING, result, "pnpm's file"), message("4", "gemini"),
    )  # fmt: skip
    assert len(captured(a, path)) == 3
    record(
        a, {"$patch": {"updates": [{"id": "4", "content": "pnpm it is"}, {"id": "1", "content": "pnpm masked"}]}},
        message("5", "user", "pnpm, expanded", displayContent=[{"text": "/check pnpm"}]),
        message("6", "user", "<state_snapshot>pnpm</state_snapshot>"), {**first, "id": "7"}, {**reply, "id": "8"},
        {"$patch": {"removeIds": ["1", "2"]}}, message("9", "info", "pnpm update"),
        message("a", "user", "System: pnpm", displayContent=[{"text": "/check pnpm"}]),
        {"$set": {"messages": [{**first, "id": "b"}, message("c", "user", "pnpm again"), 7]}},
    )  # fmt: skip
    said = ["/check pnpm", "Is pnpm here?", "pnpm again", "pnpm is here", "pnpm it is", "use pnpm"]
    turns = captured(a, path)
    assert texts(turns) == learned(a, path) == said
    assert {turn.project for turn in turns} == {"example.com/you/app"}
    assert texts(turn for turn in turns if turn.by == "gemini") == ["pnpm is here", "pnpm it is"]


def test_a_subagents_task_is_not_the_users(a):
    assert captured(a, record(a, message("1", "user", "use pnpm"), kind="subagent")) == []


def test_commands_and_edits_are_steps(a):
    output = "<untrusted_context>\nOutput: no such file\n{}Process Group PGID: 7\n</untrusted_context>"
    calls = [
        call("a", "run_shell_command", output.format("Exit Code: 2\n"), command="ls x", dir_path="src"),
        call("b", "run_shell_command", output.format(""), command="ls y"),
        call("c", "run_shell_command", "", "cancelled", command="rm z"),
        call("d", "replace", "", file_path="db.py"),
        call("e", "write_file", "", "error", file_path="no.py"),
    ]
    lines = (message("1", "gemini", toolCalls=each) for each in ([{**calls[0], "status": "scheduled"}], calls, calls))
    session = reading.read(str(record(a, *lines)))
    *commands, edit = session.steps
    assert [(each.line, each.output, each.failed) for each in commands if isinstance(each, Command)] == [
        ("ls x", "no such file", True), ("ls y", "no such file", False), ("rm z", "", None),
    ]  # fmt: skip
    assert (session.host, commands[0].cwd) == ("gemini", str(a.cwd / "src"))
    assert isinstance(edit, Edit) and edit.path == "db.py"


@pytest.mark.parametrize(
    ("off", "on"),
    [
        (["project", "off"], ["project", "on"]),
        (["config", "set", "projects.off", "example.com/you/app"], ["config", "unset", "projects.off"]),
    ],
)
def test_what_was_said_while_a_project_was_off_stays_unread(a, off, on):
    record(a, message("1", "user", "pnpm before"))
    a.run(*off)
    record(a, message("2", "user", "pnpm meanwhile"))
    a.run(*on)
    path = record(a, message("3", "user", "pnpm after"))
    assert texts(captured(a, path)) == learned(a, path) == ["pnpm after", "pnpm before"]


def test_a_project_that_was_switched_off_at_an_unknown_time_loses_all_before(a):
    a.add("first")
    (a.home / "config.toml").write_text('[projects]\noff = ["example.com/you/app"]\n')
    record(a, message("1", "user", "pnpm meanwhile"))
    a.run("project", "on")
    assert texts(captured(a, record(a, message("2", "user", "pnpm after")))) == ["pnpm after"]
