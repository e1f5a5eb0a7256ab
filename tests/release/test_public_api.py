import dataclasses
import importlib

import pytest

import amem


def test_the_public_names():
    names = {"AmemError", "Brief", "Hit", "ImportReport", "Memory", "Note", "SpaceInfo", "SyncStatus"}
    assert set(amem.__all__) == {*names, "__version__"}
    for name in names:
        found = getattr(amem, name)
        assert found is getattr(importlib.import_module(found.__module__), name)
    assert not hasattr(amem, "Store")


def test_results_are_public_types_whose_attributes_are_the_json_keys(a, memory, remote):
    note = memory.notes.add("Use pnpm as the package manager", kind="decision")
    [hit] = memory.recall.search("package manager", limit=10)
    memory.sync.init(str(remote))
    assert isinstance(note, amem.Note) and isinstance(hit, amem.Hit)
    assert isinstance(memory.recall.brief(), amem.Brief)
    assert isinstance(memory.sync.run(), amem.SyncStatus)
    assert isinstance(memory.exchange.import_notes([]), amem.ImportReport)
    assert a.json("list") == [dataclasses.asdict(note)]


def test_a_failure_has_a_code_a_message_and_a_hint_and_makes_no_home(a, memory):
    with pytest.raises(amem.AmemError) as raised:
        memory.notes.add("  ")
    assert raised.value.code == "empty_text" and raised.value.message and raised.value.hint
    assert not a.home.exists()
