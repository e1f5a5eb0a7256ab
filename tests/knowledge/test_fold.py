"""State is a function of the set of rows, whatever order they arrive in."""

import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import amem
from amem.errors import RefusedError
from amem.knowledge.notes.fold import Chain, Mark, Version
from tests.support.world import examples

ROOT = Version("v1", 1, 0, content="one")
ACTIONS = ["edit", "edit", "forget", "forget chain", "restore", "resolve", "confirm", "dispute", "exchange"]


def test_a_restore_beats_an_archiving_that_had_not_seen_it():
    archive, restore = Mark("m1", 0, {"v1": "archive"}), Mark("m2", 0, {"v1": "keep"})
    assert Chain([ROOT], [archive, restore]).status == {"v1": "active"}
    assert Chain([ROOT], [archive._replace(seen=["m2"]), restore]).status == {"v1": "archived"}


def test_causality_outranks_the_clock():
    earlier_clock = Version("v2", 0, 0, parents=["v1"], content="two")
    assert Chain([ROOT, earlier_clock], []).status == {"v1": "superseded", "v2": "active"}


def test_a_forgotten_middle_version_releases_nothing():
    later = [Version("v2", 2, 0, ["v1"], content="two"), Version("v3", 3, 0, ["v2"], content="three")]
    status = Chain([ROOT, *later], [Mark("m", 0, {"v2": "forget"}, seen=["v3"])]).status
    assert status == {"v1": "superseded", "v2": "forgotten", "v3": "active"}


def test_a_resolve_settles_only_the_disputes_that_it_has_seen():
    dispute, resolve = Mark("m1", 0, {"v1": "dispute"}), Mark("m2", 0, {"v1": "keep"}, settles=True)
    assert Chain([ROOT], [dispute, resolve]).status == {"v1": "disputed"}
    assert Chain([ROOT], [dispute, resolve._replace(seen=["m1"])]).status == {"v1": "active"}


def test_the_confirm_that_saw_the_other_counts_whatever_its_time():
    marks = [Mark("m1", 9, {"v1": "confirm"}), Mark("m2", 1, {"v1": "confirm"}, seen=["m1"])]
    assert Chain([ROOT], marks).confirmation("v1") == "m2"


def lines_in(home):
    return [line for path in sorted(home.glob("log/*/*.jsonl")) for line in path.read_bytes().splitlines(True)]


def deliver(home, lines):
    path = home / "log" / "other" / "000001.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.writelines(lines)


def statuses(memory):
    return {note.id: (note.status, note.at) for note in memory.notes.list(status="all", limit=0)}


def act(memory, action, pick, text):
    notes = sorted(memory.notes.list(status="all", limit=0), key=lambda note: note.text)
    target = notes[pick % len(notes)].id
    try:
        if action == "edit":
            memory.notes.edit(target, text)
        elif action == "dispute":
            assert memory.notes.dispute(target, text).status == "disputed"
        elif action == "forget chain":
            memory.notes.forget(target, chain=True)
            assert memory.notes.list() == []
        elif action == "resolve":
            memory.notes.resolve(target)
            assert [(note.id, note.status) for note in memory.notes.list()] == [(target, "active")]
        else:
            getattr(memory.notes, action)(target)
    except RefusedError as error:
        assert error.code in ("ineligible", "not_disputed")


@settings(max_examples=examples(25))
@given(
    st.lists(st.tuples(st.integers(0, 1), st.sampled_from(ACTIONS), st.integers(0, 7)), min_size=6, max_size=14),
    st.randoms(use_true_random=False),
)
def test_every_order_of_arrival_gives_one_state(steps, random):
    with tempfile.TemporaryDirectory() as folder:
        homes = [Path(folder, name) for name in ("a", "b", "late")]
        with (
            amem.Memory.open(homes[0], folder) as a,
            amem.Memory.open(homes[1], folder) as b,
            amem.Memory.open(homes[2], folder) as late,
        ):

            def exchange():
                for here, there in (homes[:2], homes[1::-1]):
                    deliver(there, [line for line in lines_in(here) if line not in lines_in(there)])

            a.notes.add("base")
            exchange()
            for number, (side, action, pick) in enumerate(steps):
                if action == "exchange":
                    exchange()
                else:
                    act((a, b)[side], action, pick, f"edit {number}")
            exchange()
            shuffled = lines_in(homes[0])
            random.shuffle(shuffled)
            for line in shuffled:
                deliver(homes[2], [line])
                statuses(late)
            row_by_row = statuses(late)
            late.upkeep.reindex()
            assert statuses(a) == statuses(b) == row_by_row == statuses(late)

            if disputed := a.notes.list(status="disputed"):
                kept = a.notes.resolve(min(disputed, key=lambda note: note.text).id)
                assert [(note.id, note.status) for note in a.notes.list()] == [(kept.id, "active")]
