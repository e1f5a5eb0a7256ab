import json

import pytest

from amem.version import VERSION
from tests.support.refusals import refusal
from tests.support.world import converge, texts

RULE = {"text": "Be brief", "kind": "preference", "scope": "shared", "tier": "long"}


def set_floors(machine, *floors):
    machine.home.mkdir(exist_ok=True)
    records = [{"scope": scope, "min_reader": version, "since": "2026-01-02"} for scope, version in floors]
    (machine.home / "formats.json").write_text(json.dumps({"floors": records}))


def contents(home):
    """Every file and folder but the index, which a read may build."""
    return {p: p.is_file() and p.read_bytes() for p in home.rglob("*") if not p.name.startswith("index-")}


def test_a_new_home_never_meets_the_gate(a):
    a.add("Be brief", kind="preference")
    floors = json.loads((a.home / "formats.json").read_text())["floors"]
    assert {floor["scope"]: floor["min_reader"] for floor in floors} == {"home": "0.2.0", "curated": "0.1.0"}


def test_asking_a_new_home_for_the_first_floor_changes_nothing(a):
    a.add("Be brief")
    before = (a.home / "formats.json").read_bytes()
    a.run("formats", "raise", "home", "0.1.0")
    assert (a.home / "formats.json").read_bytes() == before


def test_a_floor_that_was_raised_is_not_lowered_to_the_first(a):
    a.start_as_first_release()
    a.run("formats", "raise", "home", "0.2.0")
    assert a.error("formats", "raise", "home", "0.1.0")["code"] == "floor_lowered"


def test_a_low_floor_refuses_before_any_byte(a, memory):
    set_floors(a, ("curated", "0.0.9"))
    before = contents(a.home)
    error = refusal(memory.notes.add, "Be brief", kind="preference")
    assert error.code == "floor_required"
    assert "amem formats raise curated 0.1.0" in error.hint
    assert contents(a.home) == before


def test_without_a_floor_preferences_are_read_but_not_written(a, memory):
    rule, finding = a.plant("note", RULE), a.plant("note", {**RULE, "kind": "finding", "text": "fact"})
    assert texts(a.notes(cwd=a.user_home)) == ["Be brief", "fact"]
    before = contents(a.home)
    for call, arguments, options in [
        (memory.notes.add, ["new"], {"kind": "preference"}),
        (memory.notes.add, ["new"], {"kind": "finding", "supersedes": rule}),
        (memory.notes.edit, [rule, "new"], {}),
        (memory.notes.edit, [rule], {"kind": "finding"}),
        (memory.notes.edit, [finding], {"kind": "preference"}),
    ]:
        assert refusal(call, *arguments, **options).code == "floor_required"
    assert contents(a.home) == before
    report = memory.exchange.import_notes([{"text": "new", "kind": "preference"}])
    assert (report.imported, [error.code for error in report.errors]) == (0, ["floor_required"])

    for kind in ("finding", "decision", "contract", "fail"):
        assert memory.notes.add("fine", kind=kind).kind == kind
    assert not (a.home / "formats.json").exists()


@pytest.mark.parametrize("scope", ["home", "curated"])
def test_raising_either_floor_opens_the_gate(a, memory, scope):
    set_floors(a)
    memory.formats.raise_floor(scope, "0.1.0")
    assert memory.notes.add("Be brief", kind="preference").status == "active"


@pytest.mark.parametrize(
    ("version", "code"), [("0.0.1", "floor_lowered"), ("0.10.0", "floor_too_high"), ("new", "invalid_input")]
)
def test_a_floor_moves_only_up_to_this_version(a, memory, version, code):
    set_floors(a, ("home", "0.1.0"))
    before = contents(a.home)
    assert refusal(memory.formats.raise_floor, "home", version).code == code
    assert contents(a.home) == before


def test_an_amem_below_the_highest_floor_does_nothing(a, memory):
    a.add("Be brief", kind="preference")
    set_floors(a, ("curated", "0.10.0"), ("curated", "0.1.0"))
    before = contents(a.home)
    for error in (refusal(memory.notes.list), refusal(memory.notes.add, "x"), refusal(a.notes)):
        assert error.code == "format_floor"
        assert all(fact in error.message for fact in (VERSION, "0.10.0", "2026-01-02", "formats.json"))
    assert "Be brief" not in a.session_brief()
    assert contents(a.home) == before


@pytest.mark.parametrize(
    "content", ["", "{", "[]", '{"floors": {}}', '{"floors": [1]}', '{"floors": [{"scope": "home", "min_reader": 1}]}']
)
def test_an_unreadable_file_fails_closed(a, content):
    set_floors(a)
    (a.home / "formats.json").write_text(content)
    assert refusal(a.notes).code == "format_floor"


def test_floors_do_not_sync(pair):
    a, b = pair
    set_floors(b)
    a.add("Be brief", kind="preference")
    converge(a, b)
    assert texts(b.notes()) == ["Be brief"]
    assert refusal(b.add, "More", kind="preference").code == "floor_required"


def test_an_agent_raises_a_floor_only_as_the_person(a):
    set_floors(a)
    agent = {"CLAUDECODE": "1"}
    assert a.error("formats", "raise", "home", "0.1.0", env=agent)["code"] == "person_required"
    assert a.json("formats", "raise", "home", "0.1.0", "--as-person", env=agent)["floors"][0]["scope"] == "home"


def test_live_rules_outlast_any_number_of_newer_dead_ones(memory):
    live = [memory.notes.add(f"Rule {n}", kind="preference").id for n in range(5)]
    for n in range(12):
        memory.notes.forget(memory.notes.add(f"Dead {n}", kind="preference").id)
    assert memory.recall.brief(bytes=1200).preferences == live[::-1]
