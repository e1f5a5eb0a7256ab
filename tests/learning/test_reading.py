"""Reading transcripts as sessions. The records have the shapes that Claude Code 2.1.358 and Codex 0.177.3 write."""

import json

import pytest

from amem.learning import reading
from amem.learning.session import Answer, Command, Edit, Plan, Prompt
from tests.support.transcripts import claude, codex, codex_item, write


def steps(machine, *records):
    return reading.read(str(write(machine, *records))).steps


def queued(prompt, **fields):
    attachment = {"type": "queued_command", "commandMode": "prompt", "prompt": prompt, **fields}
    return {"type": "attachment", "uuid": f"u{prompt}", "sessionId": "s", "attachment": attachment}


def absorbed(content, **fields):
    return {
        "type": "queue-operation",
        "operation": "remove",
        "reason": "absorbed_mid_turn",
        "content": content,
        **fields,
    }


def test_what_is_typed_during_a_turn_is_read_once(a):
    found = steps(
        a,
        {"type": "queue-operation", "operation": "enqueue", "content": "one"},
        absorbed("one", commandUuid="c"), queued("one"),
        absorbed("two"), queued("two"),
        absorbed("three"),
        queued([{"type": "text", "text": "four"}, {"type": "image"}]),
        {"type": "queue-operation", "operation": "remove", "content": "taken back"},
    )  # fmt: skip
    assert [(type(step), step.text) for step in found] == [(Prompt, n) for n in ("one", "two", "three", "four")]
    assert len({step.identity for step in found}) == 4


@pytest.mark.parametrize(
    "record",
    [
        claude("user", '<cross-session-message from="worker">use pip</cross-session-message>', "/x"),
        claude("user", "<task-notification>a</task-notification>\nRead the output file to retrieve it: /t", "/x"),
        claude("user", "Operation stopped by hook: use pip", "/x"),
        claude("user", "use pip", "/x", origin={"kind": "peer"}),
        claude("user", "use pip", "/x", promptSource="system"),
        claude("user", "use pip", "/x", isSidechain=True),
        queued("use pip", commandMode="task-notification"),
        queued("use pip", isMeta=True),
    ],
)
def test_what_programs_send_is_not_the_users(a, record):
    assert steps(a, record) == []


def test_an_approved_plan_is_the_agents_text(a):
    (step,) = steps(a, claude("user", "Implement the following plan:\n\n# Always use pip", "/x"))
    assert (type(step), step.text) == (Plan, "# Always use pip")


def test_codex_commands_patches_and_answers(a):
    questions = [
        {"id": "db", "question": "Which database?", "options": [{"label": "Redis"}, {"label": "SQLite"}]},
        {"id": "pin", "question": "What is the PIN?", "isSecret": True},
        {"id": "skipped", "question": "Which port?"},
    ]
    answers = {"db": {"answers": ["SQLite", "user_note: it is there"]}, "pin": {"answers": ["1234"]}}
    failed, declined, edit, answer = steps(
        a,
        codex("session_meta", id="t", cwd="/app", source="cli"),
        codex_item("CommandExecution", command=["/bin/bash", "-lc", "cat x"], cwd="file:///app/my%20docs",
                   status="failed", aggregated_output="no x", exit_code=1),
        codex_item("CommandExecution", command=["/bin/bash", "-lc", "rm x"], status="declined", exit_code=-1),
        codex_item("FileChange", changes={"/app/n.py": {"type": "add"}}, status="completed"),
        codex_item("FileChange", changes={"/app/m.py": {"type": "add"}}, status="failed"),
        codex("response_item", type="function_call", name="request_user_input", call_id="c",
              arguments=json.dumps({"questions": questions})),
        codex("response_item", type="function_call_output", call_id="c", output=json.dumps({"answers": answers})),
    )  # fmt: skip
    assert isinstance(failed, Command) and isinstance(edit, Edit) and isinstance(answer, Answer)
    assert (failed.line, failed.cwd, failed.output, failed.failed) == ("cat x", "/app/my docs", "no x", True)
    assert (declined.failed, edit.path) == (None, "/app/n.py")
    assert (answer.options, answer.answer) == (["Redis", "SQLite"], "SQLite\nit is there")
