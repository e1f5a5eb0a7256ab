"""Two spaces, one of them encrypted, on machines that hold both or only one, driven at random.

One project is always personal, one always at work, and one is moved to and fro while others edit and purge its notes.
The variables of test_sync_model.py apply here too, and AMEM_TEST_RUNS sets the number of runs.
"""

import json
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from scripts.previous_release import RELEASES, install
from tests.support.spaces import everything, history_of, log_of, rows_of
from tests.support.world import LONG, Machine, bare_remote, files_holding
from tests.sync.test_sync_model import LIVE, PHASES, SEED, index_contents

RUNS, STEPS = (30, 30) if LONG else (2, 12)
RUNS = int(os.environ.get("AMEM_TEST_RUNS", RUNS))

KEYS = {"hobby": "example.com/you/hobby", "billing": "example.com/acme/billing", "moving": "example.com/lab/moving"}
SPACES = ("personal", "work")
# The spaces that each machine syncs.
HOLDS = {"laptop": SPACES, "desktop": SPACES, "private": ("personal",), "office": ("work",)}
BOTH = ("laptop", "desktop")

machines = st.sampled_from([*HOLDS])
movers = st.sampled_from(BOTH)
picks = st.integers(0, 5)
changes = st.sampled_from(["edit", "forget", "purge"])


@dataclass
class Version:
    text: str
    project: str
    # The ids of the first version of its note, and so on down to itself.
    lineage: tuple
    # The spaces that it was written in or moved to.
    spaces: set


class World(RuleBasedStateMachine):
    def __init__(self, release):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir=Path.cwd()))
        self.machines = {name: Machine(self.folder / name) for name in HOLDS}
        self.laptop = self.machines["laptop"]
        self.remotes = {space: bare_remote(self.laptop, self.folder / f"{space}.git") for space in SPACES}
        self.release, self.old = {"PYTHONPATH": str(release)}, None
        self.versions = {}
        self.purged = set()
        # Every row that any machine has held, for a home without spaces to judge.
        self.lines = {}
        # The laptop's changes of work's patterns, and how many of them each machine and the remote know.
        # After an odd number, the moving project belongs to work.
        self.turns = dict.fromkeys([*HOLDS, "remote"], 0)
        key = None
        for name, machine in self.machines.items():
            with machine.open() as memory:
                if "personal" in HOLDS[name]:
                    memory.sync.init(str(self.remotes["personal"]))
                if "work" in HOLDS[name]:
                    making = {} if key else {"match": "example.com/acme/*", "encrypt": True}
                    memory.spaces.add("work", remote=str(self.remotes["work"]), key=key, confirmed=True, **making)
                    key = memory.spaces.key("work")

    def teardown(self):
        if not sys.exception():
            self.settle()
        shutil.rmtree(self.folder)

    def checkout(self, machine, project):
        folder = machine.user_home / project
        return folder if folder.exists() else machine.repository(project, f"https://{KEYS[project]}")

    def space_of(self, name, project):
        return "work" if project == "billing" or (project == "moving" and self.turns[name] % 2) else "personal"

    def text(self):
        return f"word{len(self.versions):04}x"

    def choose(self, name, pick):
        """A live version there. The moving project's come first."""
        shown = everything(self.machines[name])
        live = [shown[each] for each in reversed(self.versions) if each in shown and shown[each].status in LIVE]
        live.sort(key=lambda note: self.versions[note.id].project != "moving")
        return live[pick % len(live)] if live else None

    def texts(self, is_wanted):
        return {version.text for version in self.versions.values() if is_wanted(version)}

    def held_in(self, data):
        return self.texts(lambda version: version.text in data)

    @initialize()
    def start(self):
        for project in KEYS:
            self.add("laptop", project)
        for name in HOLDS:
            self.sync(name)

    @rule(name=machines, project=st.sampled_from([*KEYS]))
    def add(self, name, project):
        machine, space = self.machines[name], self.space_of(name, project)
        if space in HOLDS[name]:
            note = machine.add(self.text(), self.checkout(machine, project))
            assert note.space == space
            self.versions[note.id] = Version(note.text, project, (note.id,), {space})

    @rule(name=machines, pick=picks, how=changes)
    def change(self, name, pick, how):
        if not (note := self.choose(name, pick)):
            return
        machine, parent = self.machines[name], self.versions[note.id]
        with machine.open(self.checkout(machine, parent.project)) as memory:
            if how == "edit":
                new = memory.notes.edit(note.id, self.text())
                assert new.space == note.space
                self.versions[new.id] = Version(new.text, parent.project, (*parent.lineage, new.id), {note.space})
            elif how == "forget":
                memory.notes.forget(note.id)
            else:
                self.purged.update(memory.upkeep.purge(note.id, confirmed=True).purged)
                assert not files_holding(machine.home, note.text)
        self.record_rows()

    @rule()
    def turn(self):
        self.turns["laptop"] += 1
        with self.laptop.open() as memory:
            memory.spaces.set("work", match=["example.com/acme/*", *[KEYS["moving"]] * (self.turns["laptop"] % 2)])

    @rule(name=movers)
    def move(self, name):
        machine, target = self.machines[name], self.space_of(name, "moving")
        self.record_rows()
        before = everything(machine)
        with machine.open() as memory:
            memory.spaces.move(target, confirmed=True)
            assert memory.spaces.get(target).to_move == 0
        after = everything(machine)
        assert all(self.is_doomed(each) for each in before.keys() - after.keys())
        for each in before:
            if self.versions[each].project == "moving":
                self.versions[each].spaces.add(target)
        (source,) = set(SPACES) - {target}
        assert not self.held_in(log_of(machine, source)) & self.texts(lambda version: version.project == "moving")

    @rule(mover=movers, rival=machines, pick=picks, how=changes, rival_first=st.booleans())
    def race(self, mover, rival, pick, how, rival_first):
        """A move and a change that know nothing of each other, which single steps would seldom arrange."""
        self.turn()
        for name in dict.fromkeys(("laptop", mover, rival)):
            self.sync(name)
        self.change(rival, pick, how)
        self.move(mover)
        for name in (rival, mover) if rival_first else (mover, rival):
            self.sync(name)

    @rule(name=machines, only=st.sampled_from([None, None, *SPACES]))
    def sync(self, name, only=None):
        machine = self.machines[name]
        self.record_rows()
        for space in HOLDS[name]:
            if only in (None, space):
                with machine.open() as memory:
                    memory.sync.run(space=space)
                if space == "work":
                    self.turns[name] = self.turns["remote"] = max(self.turns[name], self.turns["remote"])
                else:
                    on_remote = self.held_in(history_of(machine, self.remotes[space]))
                    assert on_remote == self.held_in(log_of(machine, space))

    @rule(writes=st.booleans())
    def use_first_release(self, writes):
        """amem 0.1.0 syncs `personal`, and puts back whatever it holds that has been moved out."""
        if not self.old:
            self.old = Machine(self.folder / "old")
            self.old.run("sync", "init", self.remotes["personal"], "--yes", env=self.release)
        if writes:
            self.old.run("note", "add", text := self.text(), cwd=self.checkout(self.old, "moving"), env=self.release)
            (row_id,) = (row["id"] for row in self.old.rows() if row["payload"].get("text") == text)
            self.versions[row_id] = Version(text, "moving", (row_id,), {"personal"})
        self.old.run("sync", env=self.release)

    def is_doomed(self, row_id):
        """Whether some version of its note has been purged."""
        first = self.versions[row_id].lineage[0]
        return any(self.versions[each].lineage[0] == first for each in self.purged & self.versions.keys())

    def record_rows(self):
        for machine in self.machines.values():
            for line in (log_of(machine, "personal") + log_of(machine, "work")).splitlines():
                if (row := json.loads(line))["op"].startswith("note") and "nonce" in row:
                    self.lines[row["id"]] = line

    @invariant()
    def nothing_strays(self):
        personal, work = (history_of(self.laptop, self.remotes[space]) for space in SPACES)
        assert not [word for word in [*KEYS.values(), *self.versions, *self.texts(bool)] if word in work]
        held = {"personal": personal, "work": ""}
        for space in SPACES:
            held[space] += "".join(log_of(machine, space) for machine in self.machines.values())
            assert self.held_in(held[space]) <= self.texts(lambda version, space=space: space in version.spaces)
        assert "acme" not in held["personal"]
        assert KEYS["hobby"] not in held["work"]

    @invariant()
    def nothing_is_lost(self):
        holders = [*self.machines.values(), *filter(None, [self.old])]
        held = {row["id"] for machine in holders for space in SPACES for row in rows_of(machine, space)}
        assert all(self.is_doomed(each) for each in self.versions.keys() - held)

    def settle(self):
        """Everyone syncs, and the laptop moves what is offered. The spaces must then have changed no note's fate."""
        for name in ("office", "private", "desktop", "laptop"):
            self.sync(name)
        self.move("laptop")
        for name in HOLDS:
            self.sync(name)
        self.nothing_strays()
        self.nothing_is_lost()
        shown = everything(self.laptop)
        assert self.purged.isdisjoint(shown)
        for each, note in shown.items():  # an edit goes with a purged version only if that was purged in its space
            purges = [row["payload"]["targets"] for row in rows_of(self.laptop, note.space) if row["op"] == "purge"]
            assert not [targets for targets in purges if set(targets) & set(self.versions[each].lineage)]
        assert all(note.space == self.space_of("laptop", self.versions[each].project) for each, note in shown.items())
        assert self.statuses(self.laptop) == self.statuses(self.without_spaces())
        for name, machine in self.machines.items():
            expected = {each: note for each, note in shown.items() if note.space in HOLDS[name]}
            assert everything(machine) == expected
            for text in self.texts(lambda version, expected=expected: version.lineage[-1] not in expected):
                assert not files_holding(machine.home, text)
            grown = index_contents(machine)
            with machine.open() as memory:
                assert memory.upkeep.reindex().damaged_lines == 0
            assert comparable(grown) == comparable(index_contents(machine))

    def statuses(self, machine):
        return {each: note.status for each, note in everything(machine).items() if not self.is_doomed(each)}

    def without_spaces(self):
        machine = Machine(self.folder / "plain")
        (folder := machine.home / "log" / "all").mkdir(parents=True)
        (folder / "000001.jsonl").write_text("".join(f"{line}\n" for line in self.lines.values()))
        return machine


def comparable(index):
    """`awaited` records in which order rows arrived."""
    return {table: rows for table, rows in index.items() if table != "awaited"}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    install(folder := tmp_path_factory.mktemp("release"), RELEASES[0])
    return folder


def test_spaces_keep_apart_and_lose_nothing(release):
    chosen = settings(max_examples=RUNS, stateful_step_count=STEPS, phases=PHASES)
    run_state_machine_as_test(seed(SEED)(lambda: World(release)), settings=chosen)


def test_a_history_with_every_rule(release):
    """A quick random run may leave some out."""
    world = World(release)
    world.start()
    world.use_first_release(writes=True)
    world.race("laptop", "private", 0, "edit", rival_first=False)
    world.use_first_release(writes=False)
    world.move("laptop")
    world.race("desktop", "office", 0, "forget", rival_first=True)
    world.add("desktop", "moving")
    world.race("desktop", "private", 1, "purge", rival_first=True)
    world.teardown()
