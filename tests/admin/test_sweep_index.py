"""A sweep takes rows out of the index without rebuilding it, and leaves what a rebuild would make."""

import json
import os
import random
import sys
from contextlib import suppress

import pytest

from amem.admin.doctor.caches import differences
from amem.attention.delivery import rows as delivery_rows
from amem.attention.focus import rows as focus_rows
from amem.errors import AmemError
from amem.storage.index import catchup
from amem.storage.log import segments
from amem.work.tasks import proposing
from tests.support import transcripts
from tests.support.events import scoring
from tests.support.world import DAY, LONG, files_holding, texts


@pytest.fixture
def rebuilds(monkeypatch):
    """Gains an item whenever an index file is emptied to be rebuilt."""
    seen, empty = [], catchup._empty

    def watched(db, catalog):
        seen.extend(path for _, name, path in db.execute("PRAGMA database_list") if name == "main" and path)
        empty(db, catalog)

    monkeypatch.setattr(catchup, "_empty", watched)
    return seen


def ops_by_id(machine):
    paths = [*machine.home.glob("local/**/*.jsonl"), *machine.home.glob("spaces/*/local/*.jsonl")]
    return {row["id"]: row["op"] for path in paths for row in map(json.loads, path.read_bytes().splitlines())}


class Life:
    """Random use of a home, which writes every kind of row that expires."""

    def __init__(self, machine, memory, seed):
        self.machine, self.memory, self.store, self.random = machine, memory, memory._store, random.Random(seed)
        self.notes = []

    def words(self):
        return " ".join("".join(self.random.choices("bcdfgh", k=6)) for _ in range(3))

    def write(self, row_type, payload):
        return self.store.operate(lambda: self.store.append(self.store.draft(row_type, payload))[0])

    def note(self):
        tier = self.random.choice(["short", "short", "long"])
        self.notes.append(self.memory.notes.add(self.words(), tier=tier, tags=["Tag"], title=self.words()).id)

    def change_note(self):
        notes, one, other = self.memory.notes, *self.random.choices(self.notes[-6:], k=2)
        self.random.choice([
            lambda: self.notes.append(notes.edit(one, self.words()).id),
            lambda: self.notes.append(notes.promote(one).id),
            lambda: notes.forget([one, other]),
            lambda: notes.restore(one),
            lambda: notes.confirm(one),
            lambda: notes.dispute(one, self.words()),
        ])()  # fmt: skip

    def turn(self):
        record = transcripts.claude("user", self.words(), self.machine.cwd, days_ago=-self.machine.skew / DAY)
        self.memory.history.import_path(transcripts.write(self.machine, record))

    def event(self):
        routed = self.memory.routing.push(self.words(), topic="ci", judge=scoring(0.42))
        self.memory.attention.feedback(routed.id, "read")
        self.memory.attention.set_scene(self.random.choice(["idle", "meeting"]))
        self.memory.attention.digest()

    def message(self):
        sent = self.write(
            delivery_rows.MESSAGE, {"summary": self.words(), "topic": "ci", "plan": "", "level": "silent"}
        )
        self.write(delivery_rows.END, {"message": sent, "how": "webhook"})

    def focus(self):
        now = self.store.now()
        seen = {"time": now, "app": "kitty", "title": self.words(), "profile": "p", "stint": "s", "since": now}
        self.write(focus_rows.OBSERVATION, {**seen, "gate": "none", "reason": ""})
        self.memory.focus.pause()

    def task(self):
        tasks = self.memory.tasks
        claimed = tasks.claim(tasks.add(self.words(), accept="true").id)
        tasks.release(claimed.id, token=claimed.token)
        proposed = self.store.operate(lambda: proposing.propose(self.store, self.words(), None))
        tasks.cancel(self.random.choice([claimed.id, proposed]))

    def live(self, steps):
        kinds = [self.note, self.turn, self.event, self.message, self.focus, self.task]
        self.note()
        for step in (*kinds, *self.random.choices([*kinds, *[self.note, self.change_note] * 6], k=steps)):
            with suppress(AmemError):  # such as restoring a note that was not forgotten
                step()
            self.machine.skew += self.random.choice([0, 0, DAY])


@pytest.mark.parametrize("seed", range(40 if LONG else 2))
def test_the_swept_index_equals_a_rebuilt_one_and_was_not_rebuilt(a, rebuilds, seed):
    with a.open() as opened:
        memory, swept = opened.without_upkeep(), set()
        if seed % 2:
            memory.spaces.add("work", match="example.com/you/*", confirmed=True)
        memory.config.set("capture.transcripts", "true")
        life = Life(a, memory, seed)
        for pause in (3, 9, 20, 0, 100, 1):
            life.live(25 if pause > 1 else 0)
            a.skew += pause * DAY
            before, shown = ops_by_id(a), texts(memory.notes.list(limit=0))
            rebuilds.clear()
            report = memory.upkeep.sweep()
            gone = before.keys() - ops_by_id(a).keys()
            swept.update(before[row_id] for row_id in gone)
            assert (report.rows, texts(memory.notes.list(limit=0))) == (len(gone), shown)
            assert (differences(memory._store), rebuilds) == ([], [])
        assert memory.upkeep.restore_swept().restored
        assert differences(memory._store) == []
        assert memory.upkeep.status().delivery.waiting == 0
    kinds = {"note", "history.turn", "event", "event.scene", "delivery.message", "delivery.end", "task"}
    assert swept >= {*kinds, focus_rows.OBSERVATION.op, focus_rows.PAUSE.op, "task.lease"}


def test_a_projects_last_row_and_one_of_two_imports_leave_no_trace(a, rebuilds):
    with a.open() as memory:
        memory.spaces.add("work", match="example.com/you/*", confirmed=True)
        memory.notes.add("The only row about this project", tier="short")
        imported = {"kind": "finding", "scope": "shared", "tier": "long", "text": "Imported twice", "origin": "mem0:1"}
        a.plant("note", {**imported, "tier": "short"}, folder="../local")
        memory.notes.list()
        a.plant("note", imported)
        assert [note.tier for note in memory.notes.list() if note.text == "Imported twice"] == ["short"]
        a.skew = 15 * DAY
        rebuilds.clear()
        assert memory.upkeep.sweep().rows == 2
        assert (differences(memory._store), rebuilds) == ([], [])
        assert texts(memory.notes.list()) == ["Imported twice"]


def test_a_note_that_was_forgotten_along_with_an_expired_one_stays_forgotten(a):
    first = a.add("First", tier="short")
    a.skew = 10 * DAY
    with a.open() as memory:
        memory.notes.forget([first.id, memory.notes.add("Second", tier="short").id])
        a.skew = 15 * DAY
        assert (memory.upkeep.sweep().rows, memory.notes.list()) == (1, [])
        a.skew = 25 * DAY
        assert memory.upkeep.sweep().rows == 2


def test_swept_text_leaves_the_index_file_at_once_and_the_home_two_weeks_later(a):
    with a.open() as memory:
        memory.config.set("capture.transcripts", "true")
        tiers = ({"text": f"Kept {n}"} if n % 3 else {"text": f"quokka{n} " * 9, "tier": "short"} for n in range(600))
        memory.exchange.import_notes(tiers)
        memory.history.import_path(transcripts.write(a, transcripts.claude("user", "a wombat", a.cwd, days_ago=80)))
        memory.routing.push("A numbat", topic="numbat")
        a.skew = 31 * DAY
        memory.upkeep.sweep()
        holders = [files_holding(a.home, word) for word in ("uokka", "ombat", "umbat")]
        assert [{path.relative_to(a.home).parts[0] for path in each} for each in holders] == [{"trash"}] * 3
        assert len(memory.recall.search("kept", limit=5)) == 5
        a.skew += 15 * DAY
        memory.upkeep.sweep()
    assert list((a.home / "trash").iterdir()) == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_sweep_that_is_killed_after_any_write_loses_nothing(a, monkeypatch):
    monkeypatch.setattr(segments, "CLOSE_AT_BYTES", 700)
    for fatal in range(100):
        a.skew = fatal * 16 * DAY
        with a.open() as memory:
            memory.upkeep.sweep()
            for n in range(2):
                memory.notes.forget(memory.notes.add(f"Old {fatal} {n}", tier="short").id)
            a.skew += 10 * DAY
            memory.notes.add(f"New {fatal}", tier="short")
        before = ops_by_id(a)
        a.skew += 5 * DAY
        if not (child := os.fork()):
            sweep_until_killed(a, fatal)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        with a.open() as memory:
            assert texts(memory.notes.list()) == [f"New {fatal}"]
            assert differences(memory._store) == []
            memory.upkeep.restore_swept()
        assert ops_by_id(a).keys() >= before.keys()
        if code != 9:
            break
    assert (code, fatal > 6) == (0, True)


def sweep_until_killed(machine, writes_left):
    def fatal(write):
        def run(*arguments, **options):
            nonlocal writes_left
            write(*arguments, **options)
            if (writes_left := writes_left - 1) < 0:
                os._exit(9)

        return run

    try:
        os.replace, os.unlink = fatal(os.replace), fatal(os.unlink)
        with machine.open() as memory:
            memory.without_upkeep().upkeep.sweep()
        os._exit(0)
    finally:
        os._exit(1)
