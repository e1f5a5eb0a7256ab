"""A home written by earlier builds, which every later one must open whole. See scripts/freeze_home.py."""

import hashlib
import json
import shutil
from dataclasses import asdict

from amem.catalog import CATALOG
from amem.knowledge.notes.vocabulary import STATUSES
from scripts import freeze_home
from scripts.freeze_home import CHAPTERS, FROZEN, READ_AT
from tests.support.world import bare_remote, files_holding, texts


def chapters(frozen=FROZEN):
    return [json.loads(path.read_bytes()) for path in sorted(frozen.glob("*.json"))]


def segment_digests(home):
    return {p.relative_to(home).as_posix(): hashlib.sha256(p.read_bytes()).hexdigest() for p in home.rglob("*.jsonl")}


def every_note(memory):
    notes = (note for status in STATUSES for note in memory.notes.list(limit=0, all_projects=True, status=status))
    return {note.id: asdict(note) for note in notes}


def assert_opens_whole(machine, frozen):
    shutil.copytree(frozen / "home", machine.home)
    expected = {note["id"]: note for chapter in chapters(frozen) for note in chapter["notes"]}
    with machine.open(clock=lambda: READ_AT) as memory:
        status, found = memory.upkeep.status(), every_note(memory)
        assert (status.unknown_rows, status.damaged_lines) == (0, 0)
        assert status.rows == sum(chapter["rows"] for chapter in chapters(frozen))
        assert found.keys() == expected.keys()
        for note_id, note in expected.items():  # a later build may add fields
            assert {field: found[note_id][field] for field in note} == note
        for chapter in chapters(frozen):
            assert memory.projects.describe(chapter["project"]).linked == chapter["linked"]
    assert segment_digests(machine.home) == segment_digests(frozen / "home")


def test_the_frozen_home_opens_whole(a):
    assert_opens_whole(a, FROZEN)


def test_it_opens_whole_as_it_was_before_spaces(a, tmp_path):
    """A home with only `personal` is indexed by another path."""
    frozen = shutil.copytree(FROZEN, tmp_path / "frozen")
    for name in json.loads((frozen / "spaces.json").read_bytes())["segments"]:
        (frozen / "home" / name).unlink()
    (frozen / "spaces.json").unlink()
    shutil.rmtree(frozen / "home" / "spaces")
    assert_opens_whole(a, frozen)


def test_the_frozen_space_still_takes_its_projects_notes(a):
    shutil.copytree(FROZEN / "home", a.home)
    assert a.add("A later note", a.repository("frozen", "https://example.com/frozen/spaces")).space == "frozen"


def test_the_frozen_bytes_are_as_they_were_written():
    assert {path.stem for path in FROZEN.glob("*.json")} == {chapter.__name__ for chapter in CHAPTERS}
    recorded = {name: digest for chapter in chapters() for name, digest in chapter["segments"].items()}
    assert segment_digests(FROZEN / "home") == recorded


def test_every_op_has_a_frozen_row():
    lines = [line for path in FROZEN.rglob("*.jsonl") for line in path.read_bytes().split(b"\n") if line]
    declared = {row_type.op for projection in CATALOG.all() for row_type in projection.types}
    missing = {*declared, "stub"} - {json.loads(line)["op"] for line in lines}
    assert not missing, "Add a chapter that writes them to scripts/freeze_home.py, and run it."


def test_the_frozen_home_is_searched_briefed_written_and_synced(a, b, tmp_path):
    shutil.copytree(FROZEN / "home", a.home)
    checkout = a.repository("frozen", "https://example.com/frozen/notes")
    with a.open(checkout, clock=lambda: READ_AT) as memory:
        assert texts(memory.recall.search("project")) == ["From the linked project"]
        assert len(memory.recall.brief().preferences) == 2
        (side, _) = memory.notes.list(status="disputed")
        assert memory.notes.resolve(side.id).status == "active"
        long_term = {key: note for key, note in every_note(memory).items() if note["tier"] == "long"}
        personal = {key: note for key, note in long_term.items() if note["space"] == "personal"}
        synced = {key: note for key, note in personal.items() if note["status"] != "unreviewed"}
    remote = bare_remote(a, tmp_path / "remote.git")
    a.sync(remote)
    b.sync(remote)
    with b.open(clock=lambda: READ_AT) as memory:
        assert every_note(memory) == synced
    assert not files_holding(b.home, "A purged text")


def test_the_frozen_checkpoints_stand_as_they_did(a):
    shutil.copytree(FROZEN / "home", a.home)
    with a.open(a.repository("frozen", "https://example.com/frozen/decisions"), clock=lambda: READ_AT) as memory:
        standing = sorted((each.status, each.choice) for each in memory.decisions.list())
        assert standing == [("answered", "no"), ("changed", "dateutil"), ("decided", "parse")]
        policy = memory.autonomy.get(path="web")
        assert (policy.level, policy.reserved, policy.project_cap) == ("standard", ["ux"], 40)


def test_the_frozen_events_and_what_they_taught_stand_as_they_did(a):
    shutil.copytree(FROZEN / "home", a.home)
    with a.open(clock=lambda: READ_AT) as memory:
        pins = [(pin.topic, pin.learned) for pin in memory.attention.pins()]
        assert pins == [("frozen.ops", True), ("frozen.pager", False), ("frozen.undone", False)]
        assert memory.attention.pin_exceptions() == []  # the feedback that made one was taken back
        unread = [event.summary for group in memory.attention.digest(peek=True).topics for event in group.events]
        assert sorted(unread) == ["A replica fell behind", "The pager went off"]


def test_the_frozen_outbox_and_profiles_stand_as_they_did(a):
    shutil.copytree(FROZEN / "home", a.home)
    with a.open(clock=lambda: READ_AT) as memory:
        assert [each.summary for each in memory.delivery.status().outbox] == ["A frozen message"]
        assert [(each.name, each.active) for each in memory.focus.list()] == [("everyday", True), ("Frozen", False)]
        assert [(rule.effect, rule.app, rule.profile) for rule in memory.focus.rules()] == [
            ("block", "Steam", "frozen")
        ]
    with a.open(clock=lambda: READ_AT - 23 * 3600) as memory:
        assert (memory.focus.state().profile, memory.attention.scene().scene) == ("Frozen", "meeting")


def test_a_new_chapter_adds_segments_and_changes_none(a, tmp_path):
    def later(scene):
        scene.one.notes.add("A later note")
        scene.one.notes.add("A later local note", tier="short")

    frozen = shutil.copytree(FROZEN, tmp_path / "frozen")
    freeze_home.freeze(later, frozen)
    before, after = segment_digests(FROZEN / "home"), segment_digests(frozen / "home")
    assert before.items() < after.items()
    assert len(after) == len(before) + 2
    assert_opens_whole(a, frozen)
