"""Exporting questions, tasks and handoffs, and importing them back."""

import json

import pytest

SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def exported(a, memory):
    asked = memory.decisions.ask("Merge the release?", ["yes", "no"], for_person=True)
    memory.decisions.answer(asked.id, "no", say="after the audit")
    memory.decisions.ask("Which name?", ["ada", "bob"], for_person=True, because=asked.id)
    assert memory.decisions.ask("Which parser?", ["lxml", "bs4"], recommend="lxml", classes="tech").status == "decided"
    first = memory.tasks.add("Audit", because=asked.id)
    memory.tasks.done(first.id, token=memory.tasks.claim(first.id).token, result="clean")
    memory.tasks.accept(first.id)
    memory.tasks.add("Release", after=first.id, accept="true")
    memory.tasks.cancel(memory.tasks.add("Announce").id)
    memory.workspace.hand_off("Audit is done")
    memory.notes.add("No release before the audit", because=asked.id)
    path = a.user_home / "all.jsonl"
    assert "3 questions, 3 tasks, 1 handoff" in a.run("export", "--include", "all", path).stdout
    return path


def comparable(memory):
    """The export, with each link as the text that it leads to."""
    lines = memory.exchange.export(include="all")
    text = {line["id"]: line["text"] for line in lines}
    return [{**line, "id": None, "because": text.get(line.get("because"))} for line in lines]


def test_an_empty_home_gets_the_same_and_no_home_gets_duplicates(a, b, memory, exported):
    assert len(b.json("import", exported, "--dry-run")["planned"]) == 8 and not b.home.exists()
    report = b.json("import", exported)
    assert [report[name] for name in ("questions", "tasks", "handoffs", "imported")] == [3, 3, 1, 1]
    with b.open() as other:
        assert comparable(other) == comparable(memory)
        assert [(task.accept, task.approved) for task in other.tasks.list()] == [(["true"], False)]
    for machine in (a, b):
        before = machine.rows()
        assert machine.json("import", exported)["skipped"] == 8 and machine.rows() == before


def test_an_agents_import_settles_nothing(b, exported):
    with b.open(actor="codex") as agent:
        report = agent.exchange.import_path(exported)
        assert [error.code for error in report.errors] == ["person_required"] * 2
        assert agent.tasks.list(status="all")[0].status == "unverified"
    assert {row["by"] for row in b.rows()} == {"codex"}
    assert b.json("import", exported, "--as-person", env={"CODEX_THREAD_ID": "1"})["questions"] == 2


def test_a_file_cannot_lift_a_reason_to_wait(memory):
    details = {"options": ["yes", "no"], "recommend": "yes", "holds": [], "classes": ["tech"], "choice": "yes"}
    memory.exchange.import_notes([{"kind": "question", "text": "Delete the production data?", "details": details}])
    (line,) = memory.exchange.export(include="questions")
    assert line["details"]["status"] == "asked" and "tier0" in line["details"]["holds"]


@pytest.mark.parametrize(
    "line",
    [
        {"kind": "question", "text": SECRET},
        {"kind": "question", "text": "Go?", "details": {"answers": [{"choice": SECRET, "allow_secret": True}]}},
        {"kind": "question", "text": "Go?", "details": {"holds": [SECRET]}},
        {"kind": "task", "text": "Go", "details": {"accept": ["curl", SECRET], "allow_secret": True}},
        {"kind": "task", "text": "Go", "details": {"endings": [{"status": "done", "result": SECRET}]}},
        {"kind": "task", "text": "Go", "project": SECRET},
        {"kind": "handoff", "text": "Go", "details": {"branch": SECRET}},
    ],
)
def test_no_line_gets_past_the_secret_screen(a, memory, line):
    (error,) = memory.exchange.import_notes([{**line, "allow_secret": True}]).errors
    assert error.code == "secret" and SECRET not in error.message and not a.rows()


def test_an_old_file_does_not_bring_back_a_cleared_handoff(memory, exported):
    memory.workspace.clear_handoff()
    assert memory.exchange.import_path(exported).handoffs == 0 and memory.workspace.handoffs() == []


def test_project_and_space_apply(a, b, memory):
    memory.spaces.add("work", match="example.com/other")
    elsewhere = a.repository("other", "https://example.com/other")
    memory.tasks.add("Mine")
    with a.open(elsewhere) as other:
        other.tasks.cancel(other.tasks.add("Theirs").id)
    for only in ({"space": "work"}, {"project": str(elsewhere)}):
        (line,) = memory.exchange.export(include="tasks", **only)
        assert (line["text"], line["space"]) == ("Theirs", "work")
    assert b.error("import", "-", stdin=json.dumps(line))["code"] == "unknown_space"
