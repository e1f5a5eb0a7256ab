"""Spaces through the Python API: where rows go, what they can reach, moving them, and removing a space."""

import shutil

import pytest

from amem import AmemError, Memory
from amem.catalog import CATALOG
from amem.storage.log.rowtypes import SUBJECT_FIELDS
from scripts import freeze_home
from scripts.previous_release import RELEASES, install
from tests.support.lessons import PROJECT, teach
from tests.support.spaces import everything, history_of, log_of, rows_of
from tests.support.world import bare_remote, converge, files_holding, texts

# Between them, these write every kind of synced row.
CHAPTERS = [chapter for chapter in freeze_home.CHAPTERS if chapter is not freeze_home.spaces]
ROW_TYPES = {row_type.op: row_type for projection in CATALOG.all() for row_type in projection.types}


def add_space(machine, name="work", match=PROJECT, **options):
    with machine.open() as memory:
        return memory.spaces.add(name, match=match, confirmed=True, **options)


def move(machine, name="work", **options):
    with machine.open() as memory:
        return memory.spaces.move(name, confirmed=True, **options)


def to_move(machine, name="work"):
    with machine.open() as memory:
        return memory.spaces.get(name).to_move


def standing(machine):
    return {note.text: (note.status, note.space) for note in everything(machine).values()}


# Placement.


def test_every_synced_row_type_says_where_it_goes():
    for op, row_type in ROW_TYPES.items():
        fields = row_type.payload.__annotations__.keys()
        is_placed = row_type.divisible or row_type.is_personal({}) or fields & {"project", *SUBJECT_FIELDS}
        # The callers of these name the space.
        is_named = op.startswith(("space", "project.")) or op == "learning.veto"
        assert row_type.local or is_placed or is_named, f"{op} would always go to personal"


class TwoHomes(freeze_home.Scene):
    def __init__(self, folder, project):
        super().__init__(folder, project)
        self.home = self.homes[0]

    def exchange_segments(self):
        for source, target in (self.homes, self.homes[::-1]):
            for path in source.glob("**/log/*/*.jsonl"):
                copy = target / path.relative_to(source)
                if not copy.exists() or copy.stat().st_size < path.stat().st_size:
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.write_bytes(path.read_bytes())


def is_about_the_person(row):
    payload = row["payload"]
    is_shared_note = row["op"] == "note" and "project" not in payload and row["by"] == "person"
    return is_shared_note or ROW_TYPES[row["op"]].is_personal(payload)


def state_of(memory):
    return (
        sorted((note.id, note.status) for note in memory.notes.list(limit=0, all_projects=True, status="all")),
        memory.tasks.list(all_projects=True),
        memory.decisions.list(all_projects=True, limit=0),
        memory.projects.describe(memory.projects.key_here()).linked,
    )


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.__name__)
def test_every_row_about_a_project_goes_to_its_space(chapter, tmp_path):
    scene = TwoHomes(tmp_path, f"example.com/frozen/{chapter.__name__}")
    with scene.one, scene.two:
        for home in scene.homes:
            with Memory.open(home, tmp_path, env=scene.one._store.env, actor="person") as memory:
                memory.spaces.add("work", match="example.com/frozen/*")
        chapter(scene)
    assert [row for row in rows_of(scene, "personal") if not is_about_the_person(row)] == []
    assert "example.com/frozen" not in log_of(scene, "personal")
    assert [row for row in rows_of(scene, "work") if is_about_the_person(row)] == []


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.__name__)
def test_every_row_about_a_project_moves_with_it_and_back(chapter, tmp_path):
    scene = TwoHomes(tmp_path, f"example.com/frozen/{chapter.__name__}")
    with scene.one as memory, scene.two:
        chapter(scene)
        before, ids = state_of(memory), {row["id"] for row in rows_of(scene, "personal")}
        memory.spaces.add("work", match="example.com/frozen/*")
        memory.spaces.move("work", confirmed=True)
        left = [row for row in rows_of(scene, "personal") if row["op"] not in ("space.withdraw", "purge")]
        assert [row for row in left if not is_about_the_person(row)] == []
        assert state_of(memory) == before
        assert memory.spaces.get("work").to_move == 0
        memory.spaces.set("work", match=[])
        memory.spaces.move("personal", confirmed=True)
        assert {row["op"] for row in rows_of(scene, "work")} <= {"space", "space.admit", "space.withdraw", "purge"}
        assert ids <= {row["id"] for row in rows_of(scene, "personal")}
        assert state_of(memory) == before


def test_a_shared_note_is_personal_unless_an_agent_wrote_it_at_work(a):
    add_space(a)
    assert a.add("Mine", scope="shared").space == "personal"
    assert a.add("For work", scope="shared", space="work").space == "work"
    with a.open(actor="claude") as memory:
        assert memory.notes.add("An agent's", scope="shared").space == "work"
    assert teach(a).space == "work"
    assert PROJECT not in log_of(a, "personal")


def test_the_narrowest_pattern_wins(a):
    add_space(a, "wide", "example.com/*")
    add_space(a, "narrow", "Example.com/you/*")
    assert a.add("Here").space == "narrow"
    assert a.add("There", a.repository("other", "https://example.com/them/app")).space == "wide"
    assert a.add("Elsewhere", a.repository("third", "https://example.org/you/app")).space == "personal"


# Isolation.


def carry(machine, op, payload, space):
    """A row arrives in a space, as from its remote."""
    row_id = machine.plant(op, payload, folder="planted")
    target = machine.home / ("" if space == "personal" else f"spaces/{space}") / "log" / f"w{row_id[:8]}"
    (machine.home / "log" / "planted").rename(target)


ACTS = {
    "supersede": lambda note, _: ("note", {**note["payload"], "text": "Replaced", "supersedes": [note["id"]]}),
    "forget": lambda note, _: ("note.forget", {"targets": [note["id"]], "seen": []}),
    "purge": lambda note, asked: ("purge", {"targets": [note["id"], asked]}),
    "answer": lambda _, asked: ("checkpoint.answer", {"checkpoint": asked, "choice": "no"}),
    "withdraw": lambda note, asked: ("space.withdraw", {"rows": [note["id"], asked]}),
}


@pytest.mark.parametrize("act", ACTS)
@pytest.mark.parametrize(
    ("own", "origin", "comes_first"),
    [("work", "work", False), ("work", "personal", False), ("work", "personal", True), ("personal", "work", False),
     ("personal", "work", True)],
)  # fmt: skip
def test_a_row_acts_only_in_its_own_space(a, act, own, origin, comes_first):
    add_space(a, match=PROJECT if own == "work" else "example.org/*")
    with a.open() as memory:
        note = memory.notes.add("Untouched")
        asked = memory.decisions.ask("Do we ship?", ["yes", "no"], irreversible=True).id
        full_id = memory.decisions.full_id(asked)
    row = next(row for row in rows_of(a, own) if row["id"] == note.id)
    (segment,) = (path for path in files_holding(a.home, "Untouched") if path.suffix == ".jsonl")
    if comes_first:
        segment.rename(aside := a.user_home / "aside")
        assert a.notes() == []
    carry(a, *ACTS[act](row, full_id), origin)
    if comes_first:
        a.notes()
        aside.rename(segment)
    with a.open() as memory:
        for step in (lambda: memory.upkeep.doctor(fix=True), memory.upkeep.reindex):
            step()  # the first erases what is purged or withdrawn, as a sync would
            waiting = [each.id for each in memory.decisions.waiting()]
            is_untouched = "Untouched" in texts(memory.notes.list()) and waiting == [asked]
            assert is_untouched == (own != origin)


def test_purging_a_note_spares_one_of_another_space_that_it_claims_to_replace(a):
    add_space(a)
    mine = a.add("Mine", scope="shared")
    (row,) = rows_of(a, "personal")
    carry(a, *ACTS["supersede"](row, ""), "work")
    with a.open() as memory:
        memory.upkeep.purge(next(note.id for note in memory.notes.list() if note.id != mine.id), confirmed=True)
    assert texts(a.notes()) == ["Mine"]


# Moving.


@pytest.fixture
def moved(a, b, remote, tmp_path):
    """`a` has moved a note that `b`, which has only `personal`, still holds. Nothing is synced yet."""
    note = a.add("Prices rise in May")
    a.add("Mine", scope="shared")
    a.sync(remote)
    b.sync(remote)
    add_space(a, remote=str(bare_remote(a, tmp_path / "work.git")))
    assert move(a).notes == 1
    return note


def test_a_move_takes_the_text_off_the_old_remote_and_its_machines(a, b, remote, moved, tmp_path):
    converge(a, b)
    assert everything(a)[moved.id].space == "work"
    assert moved.text in history_of(a, tmp_path / "work.git")
    assert moved.text not in history_of(a, remote)
    assert texts(b.notes()) == ["Mine"]
    assert not files_holding(b.home, moved.text)


def test_moved_rows_reach_their_new_remote_before_they_leave_the_old_one(a, remote, moved, tmp_path):
    pushes = tmp_path / "pushes"
    for name, folder in (("personal", remote), ("work", tmp_path / "work.git")):
        (hook := folder / "hooks" / "post-receive").write_text(f"#!/bin/sh\necho {name} >> '{pushes.as_posix()}'\n")
        hook.chmod(0o755)
    a.sync()
    with a.open() as memory:
        memory.spaces.set("work", match=[])
    move(a, "personal")
    a.sync()
    assert pushes.read_text().split() == ["work", "personal", "personal", "work"]


def test_an_edit_that_raced_a_move_is_kept_and_offered(a, b, remote, moved):
    with b.open() as memory:
        memory.notes.edit(moved.id, "Prices rise in June")
    converge(a, b)
    assert standing(a)["Prices rise in June"] == ("active", "personal")
    assert to_move(a) == 1
    move(a)
    converge(a, b)
    assert standing(a)["Prices rise in June"] == ("active", "work")
    assert standing(a)[moved.text] == ("superseded", "work")
    assert "Prices" not in history_of(a, remote)


def test_a_purge_in_the_new_space_spares_an_edit_that_raced_the_move(a, b, moved):
    with b.open() as memory:
        memory.notes.edit(moved.id, "Prices rise in June")
    with a.open() as memory:
        memory.upkeep.purge(moved.id, confirmed=True)
    converge(a, b)
    assert texts(a.notes()) == texts(b.notes()) == ["Mine", "Prices rise in June"]
    with a.open() as memory:
        memory.upkeep.reindex()
    assert texts(a.notes()) == texts(b.notes())


def test_a_purge_that_raced_a_move_is_offered(a, b, moved, tmp_path):
    with b.open() as memory:
        memory.upkeep.purge(moved.id, confirmed=True)
    converge(a, b)
    assert to_move(a) == 1
    move(a)
    a.sync()
    assert not files_holding(a.home, moved.text)
    assert moved.text not in history_of(a, tmp_path / "work.git")


def test_a_note_that_is_moved_back_returns_to_the_other_machines(a, b, moved, tmp_path):
    converge(a, b)
    with a.open() as memory:
        memory.spaces.set("work", match=[])
    move(a, "personal")
    converge(a, b)
    assert everything(b)[moved.id].status == "active"
    assert moved.text not in history_of(a, tmp_path / "work.git")


def test_a_note_that_was_shared_before_a_move_stays_the_only_live_version(a):
    with a.open() as memory:
        first = memory.notes.add("Use pnpm")
        shared = memory.notes.move(first.id, scope="shared")
    add_space(a)
    move(a)
    assert [(note.id, note.space) for note in a.notes()] == [(shared.id, "personal")]


@pytest.mark.parametrize("to", [{"project": "https://example.org/hobby"}, {"scope": "shared", "space": "personal"}])
def test_a_note_taken_out_of_a_space_is_live_once_and_is_purged_from_both(a, to):
    add_space(a)
    with a.open() as memory:
        taken = memory.notes.move(memory.notes.edit(memory.notes.add("Use npm").id, "Use pnpm").id, **to)
        assert [(note.id, note.space) for note in memory.notes.list(all_projects=True)] == [(taken.id, "personal")]
        assert PROJECT not in log_of(a, "personal")
        memory.upkeep.purge(taken.id, confirmed=True)
    assert not files_holding(a.home, "Use pnpm")
    assert not files_holding(a.home, "Use npm")


def test_an_answer_and_a_mark_that_raced_a_move_are_offered(a, b, remote):
    with a.open() as memory:
        asked = memory.decisions.ask("Do we ship?", ["yes", "no"], irreversible=True)
        task = memory.tasks.add("Ship it")
    a.sync(remote)
    b.sync(remote)
    add_space(a)
    move(a)
    with b.open() as memory:
        memory.decisions.answer(asked.id, "no", say="Wait for the audit")
        memory.tasks.cancel(task.id)
    converge(a, b)
    assert to_move(a) == 2
    move(a)
    converge(a, b)
    with a.open() as memory:
        assert (memory.decisions.get(asked.id).choice, memory.tasks.get(task.id).status) == ("no", "cancelled")
    assert "audit" not in history_of(a, remote)


def test_a_move_names_a_writer_on_the_first_release(a, b, remote, tmp_path):
    install(tmp_path / "release", RELEASES[0])
    for arguments in (("note", "add", "From 0.1.0"), ("sync", "init", remote, "--yes"), ("sync",)):
        b.run(*arguments, env={"PYTHONPATH": str(tmp_path / "release")})
    a.sync(remote)
    add_space(a)
    assert [writer.version for writer in move(a).old_writers] == ["0.1.0"]


# The floor, and removal.


def test_a_home_that_the_first_release_may_open_gets_no_space(a):
    a.start_as_first_release()
    with pytest.raises(AmemError) as refused:
        add_space(a)
    assert refused.value.code == "floor_required"
    assert not (a.home / "spaces").exists()


def test_removal_names_what_is_nowhere_else_and_leaves_no_trace(a, b, tmp_path):
    work = str(bare_remote(a, tmp_path / "work.git"))
    add_space(a, remote=work)
    a.add("Mine", scope="shared")
    a.add("Prices were sent")
    a.sync()
    a.add("Prices were not sent")
    a.session_brief()
    with a.open() as memory:
        assert [row.text for row in memory.spaces.preview_remove("work").only_here] == ["Prices were not sent"]
        with pytest.raises(AmemError, match="1 row would be lost"):
            memory.spaces.remove("work")
        memory.spaces.remove("work", confirmed=True)
    assert texts(a.notes()) == ["Mine"]
    assert not files_holding(a.home, "Prices")
    add_space(b, match=(), remote=work)
    assert texts(b.notes()) == ["Prices were sent"]


def test_doctor_accepts_an_index_that_read_an_edit_before_its_note(a, b):
    add_space(b, match="example.com/other/*")
    note = a.add("Deploy on Fridays")
    [first] = (a.home / "log").iterdir()
    shutil.copytree(first, b.home / "log" / first.name)
    b.run("note", "edit", note.id, "Deploy on Mondays")
    shutil.rmtree(b.home / "log" / first.name)
    b.run("reindex")
    shutil.copytree(first, b.home / "log" / first.name)
    assert "differs from a rebuild" not in b.run("doctor", code=None).stdout
