"""What 0.1.0 imported from an instruction file is cut anew, with no second review."""

import pytest

from scripts.previous_release import RELEASES, install
from tests.support.instruction_files import bring, refresh, save, served, waiting

FILE = """## Ask first
- Run migrations
- Delete branches
- Add dependencies

## Releasing
1. Open a folder
2. Run `make index`

## Rules
- Never rebase

<claude-mem-context>
# Recent Activity

*No entries yet*
</claude-mem-context>
"""
STEPS = "Releasing:\n1. Open a folder\n2. Run `make index`"


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    install(folder := tmp_path_factory.mktemp("release"), RELEASES[0])
    return {"env": {"PYTHONPATH": str(folder)}}


@pytest.fixture
def imported(a, old):
    save(a.cwd / "AGENTS.md", FILE)
    a.run("import", "AGENTS.md", **old)
    return a


@pytest.mark.parametrize("upgrade", [refresh, lambda machine: bring(machine, "AGENTS.md", accept=False)])
def test_reviewed_rules_keep_their_standing(imported, old, upgrade):
    a = imported
    a.run("review", "reject", next(c["id"] for c in a.json("review", **old) if "Add" in c["text"]), **old)
    a.run("review", "accept", "--all", **old)
    assert served(a) == ["Never rebase"]
    upgrade(a)
    assert waiting(a) == [] and not refresh(a)
    assert served(a) == ["Ask first: Delete branches", "Ask first: Run migrations", "Never rebase", STEPS]
    assert {note.status for note in a.notes()} == {"active"}
    preferences = {note.text for note in a.notes() if note.kind == "preference"}
    assert preferences >= {"Ask first: Run migrations", STEPS} and "Ask first: Delete branches" not in preferences


def test_waiting_rules_wait_once_in_their_new_form(imported):
    assert refresh(imported)
    assert sorted(waiting(imported)) == ["Ask first: Add dependencies", "Ask first: Run migrations", "Never rebase"]
    assert served(imported) == ["Ask first: Delete branches", STEPS]


def test_a_rule_that_was_moved_under_a_prohibition_is_reviewed(imported, old):
    imported.run("review", "accept", "--all", **old)
    save(imported.cwd / "AGENTS.md", FILE.replace("Ask first", "Never"))
    refresh(imported)
    assert "Never: Run migrations" in waiting(imported)
    assert served(imported) == ["Never rebase", STEPS]
