"""Every row type that holds a person's words is covered by its own package's purge rule."""

import json
import shutil
import typing

import pytest
from typing_extensions import get_type_hints, is_typeddict

from amem.catalog import CATALOG
from scripts.freeze_home import FROZEN, READ_AT
from tests.support.world import converge, files_holding

WORD = "zebrafinch"
# Text fields that hold an id, a name from a fixed list, or a label such as a topic, a project key or a glob.
LABELS = {
    "autonomy": {"value", "of_class", "project", "path"},
    "checkpoint.looked": {"checkpoints"},
    "checkpoint.undo": {"checkpoint", "undoes", "reopens"},
    "delivery.end": {"message", "how"},
    "event.scene": {"scene", "set_by"},
    "feedback": {"event", "signal", "topic", "route"},
    "focus.pause": {
        "stint",
        "text",
        "app",
        "title",
    },  # it shares a payload with remarks, and sets none of the last three
    "focus.phase": {"stint", "profile"},
    "focus.unrule": {"rules"},
    **{f"learning.{mark}": {"of"} for mark in ("used", "looked", "veto", "undo", "redo")},
    "note.resolve": {"keep"},
    "pin": {"topic"},
    "policy": {"hours", "whitelist", "scene"},
    "project.link": {"old", "new"},
    "project.unlink": {"old", "new"},
    "space": {"match"},
    "space.admit": {"rows"},
    "space.withdraw": {"rows"},
}
COVERED = sorted(row_type.op for rule in CATALOG.purge_rules() for row_type in rule.covers)


def holds_text(annotation):
    if is_typeddict(annotation):
        return any(map(holds_text, get_type_hints(annotation).values()))
    arguments = typing.get_args(annotation)
    return annotation is str or any(
        map(holds_text, arguments[-1:] if typing.get_origin(annotation) is dict else arguments)
    )


def test_a_row_type_with_free_text_is_in_a_purge_rule():
    uncovered = {}
    for row_type in (each for projection in CATALOG.all() for each in projection.types if each.op not in COVERED):
        fields = {name for name, annotation in get_type_hints(row_type.payload).items() if holds_text(annotation)}
        if free := fields - LABELS.get(row_type.op, set()) - {"seen", "targets"}:
            uncovered[row_type.op] = free
    assert not uncovered, "Name these in `covers` of the RULE in their package's purge.py."


def rows_in(home):
    return [json.loads(line) for path in sorted(home.rglob("*.jsonl")) for line in path.read_bytes().splitlines()]


@pytest.mark.parametrize("op", COVERED)
def test_a_covered_row_is_erased_by_its_own_id_and_the_home_still_works(a, op):
    """Its own id is what sync prints for a row that it holds back."""
    shutil.copytree(FROZEN / "home", a.home)
    row_id = next(row["id"] for row in rows_in(a.home) if row["op"] == op)
    with a.open(clock=lambda: READ_AT) as memory:
        assert row_id in memory.upkeep.purge(row_id[:12], confirmed=True).purged
        memory.upkeep.status(), memory.inbox(), memory.recall.brief(), memory.tasks.list(all_projects=True)
    assert {row["op"] for row in rows_in(a.home) if row["id"] == row_id} == {"stub"}


def test_a_task_is_erased_with_a_result_that_arrives_late_and_nothing_waits_for_it(pair):
    a, b = pair
    task = a.json("task", "add", f"Rotate {WORD}")["id"]
    later = a.json("task", "add", "Announce it", "--after", task)["id"]
    converge(a, b)
    token = b.json("task", "claim", task, "--take")["token"]
    assert "amem task cancel" in a.error("purge", task)["hint"]
    a.run("purge", task, "--yes")
    assert not files_holding(a.home, WORD)
    b.run("task", "done", task, "--token", token, "--result", f"{WORD} is rotated")
    converge(a, b)
    converge(a, b)
    for machine in pair:
        assert not files_holding(machine.home, WORD)
        assert [each["id"] for each in machine.json("task", "list", "--status", "all")] == [later]
    a.run("task", "claim", later)
    assert a.json("purge", task, "--yes")["purged"]


def test_a_profile_is_erased_by_name_with_its_earlier_descriptions(pair):
    a, b = pair
    a.run("focus", "add", "Thesis", "--about", f"On the {WORD}")
    a.run("focus", "remove", "Thesis")
    converge(a, b)
    b.run("purge", "profile:thesis", "--yes")
    converge(b, a)
    assert not files_holding(a.home, WORD) and not files_holding(b.home, WORD)
    assert a.error("purge", "profile:other", "--yes")["code"] == "not_found"


def test_the_record_of_windows_is_erased_at_once(a):
    a.run("focus", "add", "Thesis", "--about", "Writing")
    a.run("focus", "start", "Thesis")
    a.run("focus", "observe", "--app", "firefox", "--title", f"All about the {WORD}")
    assert files_holding(a.home, WORD)
    a.run("purge", "focus:activity", "--yes")
    assert not files_holding(a.home, WORD)
    a.run("purge", "focus:activity", "--yes")
    a.run("focus", "stop")
