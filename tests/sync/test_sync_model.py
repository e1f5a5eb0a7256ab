"""Three homes and a real remote, driven at random and held to a simple model.

AMEM_TEST_LONG=1 runs it deeper, AMEM_TEST_SEED picks other runs, and AMEM_TEST_SHRINK=1 shortens a failing one.
For a new row type, give `Event` an action, `World` a rule that performs and records it, and `World.check`
what a home must then show.
"""

import json
import os
import shutil
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

from amem import AmemError
from amem.base.home import Home
from amem.storage.log import segments
from tests.support import checkpoint_model
from tests.support.world import DAY, LONG, Machine, bare_remote, files_holding

# Read on import, since tests run without the variables that start with AMEM_.
RUNS, STEPS = (40, 50) if LONG else (4, 25)
SEED = os.environ.get("AMEM_TEST_SEED", "0")
# Shrinking replays a failure hundreds of times, so it is done only on request.
PHASES = [Phase.generate, Phase.shrink] if os.environ.get("AMEM_TEST_SHRINK") else [Phase.generate]

LIVE = ("active", "disputed")
CACHES = ("index-v*.db*", "briefs", "sync.git", "sync-state.json")


@dataclass(frozen=True, eq=False)
class Event:
    """Something a person did. The model has no clocks, files or links: only what was known at the time."""

    action: str  # write, mark or purge, or one of those in checkpoint_model
    # The number of the note, or of the question.
    note: int
    knew: frozenset = field(repr=False)
    # Of a write: the version, and the writes that it descends from.
    id: str = ""
    text: str = ""
    lineage: tuple = field(default=(), repr=False)
    # Of a mark: the writes that it forgets and keeps.
    forgets: tuple = ()
    keeps: tuple = ()
    # Of an event about a question: the choice or the level, an ask's inputs, and what an undo needs.
    choice: str | None = None
    recommend: str = ""
    irreversible: bool = False
    at: float = 0
    undoes: object = field(default=None, repr=False)


def purged_notes(events):
    return {event.note for event in events if event.action == "purge"}


def statuses(events):
    """What docs/notes.md promises of each version, to someone who knows these events."""
    writes = [event for event in events if event.action == "write" and event.note not in purged_notes(events)]

    def last_words(version):
        marks = [event for event in events if version in event.forgets + event.keeps]
        return [mark for mark in marks if not any(mark in other.knew for other in marks)]

    forgets = {version: [mark for mark in last_words(version) if version in mark.forgets] for version in writes}
    standing = [version for version in writes if not forgets[version] or forgets[version] != last_words(version)]
    status = {version: "superseded" if version in standing else "forgotten" for version in writes}
    newest = [version for version in standing if not any(version in other.lineage for other in standing)]
    for version in newest:
        known = version.knew.union(*(event.knew for event in events if version in event.keeps))
        crossed = [
            earlier
            for earlier in version.lineage
            if earlier not in standing and any(f not in known and version not in f.knew for f in forgets[earlier])
        ]
        has_rival = any(other.note == version.note for other in newest if other is not version)
        status[version] = "disputed" if has_rival or crossed or forgets[version] else "active"
        status.update(dict.fromkeys(crossed[-1:], "disputed"))
    return status


def index_contents(machine):
    """Everything in the index, with each row's id in place of its order of arrival."""
    with machine.open() as memory:
        memory.upkeep.status()
    with closing(sqlite3.connect(Home(str(machine.home)).index)) as db:
        ids = dict(db.execute("SELECT seq, id FROM rows"))
        db.execute("CREATE VIRTUAL TABLE temp.words USING fts5vocab(main, note_words, instance)")
        queries = {
            "words": "SELECT doc AS seq, term, col, offset FROM words",
            "note_counts": "SELECT * FROM note_counts WHERE number",
        }
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE '%words%'"):
            queries.setdefault(table, f"SELECT * FROM {table}")
        contents = {}
        for table, query in queries.items():
            found = db.execute(query)
            by_seq = found.description[0][0] == "seq"
            contents[table] = sorted(((ids[row[0]], *row[1:]) if by_seq else row for row in found), key=repr)
        return contents


def replace_folder(target, source):
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target)


homes = st.integers(0, 2)
picks = st.integers(0, 11)
questions = st.integers(0, 2)
OPTIONS = ["dateutil", "arrow"]
choices = st.sampled_from(OPTIONS)


class World(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir=Path.cwd()))
        self.machines = [Machine(self.folder / name) for name in "abc"]
        self.remote = bare_remote(self.machines[0], self.folder / "remote.git")
        for machine in self.machines:
            with machine.open() as memory:
                memory.sync.init(str(self.remote))
        self.knows = [frozenset()] * len(self.machines)
        self.on_remote = frozenset()
        self.backups = []
        self.written = []

    def teardown(self):
        if not sys.exception():  # every run that got this far ends with a full round
            self.full_round()
        shutil.rmtree(self.folder)

    def choose(self, home, pick, *wanted):
        """One of the versions that have a wanted status at this home, if any has."""
        status = statuses(self.knows[home])
        found = [version for version in reversed(self.written) if status.get(version) in wanted]
        return found[pick % len(found)] if found else None

    def learn(self, home, action, note, **details):
        event = Event(action, note, self.knows[home], **details)
        self.knows[home] |= {event}
        return event

    def record(self, home, action, note, **details):
        event = self.learn(home, action, note, **details)
        self.check(home)
        return event

    def write(self, home, parent=None):
        text = f"word{len(self.written):04}x"
        with self.machines[home].open() as memory:
            stored = memory.notes.edit(parent.id, text) if parent else memory.notes.add(text)
        note, lineage = (parent.note, (*parent.lineage, parent)) if parent else (len(self.written), ())
        self.written.append(self.record(home, "write", note, id=stored.id, text=text, lineage=lineage))

    def purged_texts(self, events):
        return [version.text for version in self.written if version.note in purged_notes(events)]

    def check(self, home):
        machine, events = self.machines[home], self.knows[home]
        shown = sorted((note.text, note.id, note.status) for note in machine.notes(status="all"))
        assert shown == sorted((version.text, version.id, status) for version, status in statuses(events).items())
        with machine.open() as memory:
            listed = sorted((int(each.key), each.status, each.choice) for each in memory.decisions.list(limit=0))
            assert memory.autonomy.get().level == checkpoint_model.level(events)
        assert listed == sorted((key, *standing) for key, standing in checkpoint_model.standings(events).items())
        if purged := self.purged_texts(events):
            mirror = machine.home / "sync.git"
            objects = mirror.exists() and machine.git("--git-dir", mirror, "cat-file", "--batch-all-objects", "--batch")
            for text in purged:
                assert not files_holding(machine.home, text)
                assert text not in (objects or "")

    # What a person does with notes.

    @initialize()
    def start_with_shared_notes(self):
        self.write(0)
        self.write(0)
        self.ask(0, 0, "dateutil", irreversible=False)
        self.back_up(0)
        for home in range(len(self.machines)):
            self.sync(home)

    @rule(home=homes)
    def add(self, home):
        self.write(home)

    @rule(home=homes, pick=picks)
    def edit(self, home, pick):
        if version := self.choose(home, pick, *LIVE):
            self.write(home, version)

    @rule(home=homes, pick=picks, whole_chain=st.booleans())
    def forget(self, home, pick, whole_chain):
        if version := self.choose(home, pick, *LIVE):
            with self.machines[home].open() as memory:
                memory.notes.forget(version.id, chain=whole_chain)
            chain, status = self.unforgotten(home, version.note), statuses(self.knows[home])
            forgets = chain if whole_chain else (version,)
            if status[version] == "disputed" and not whole_chain:  # with the older text that no other side rests on
                sides = [v for v in chain if status[v] in LIVE and v not in (version, *version.lineage)]
                forgets += tuple(v for v in chain if v in version.lineage and not any(v in s.lineage for s in sides))
            self.record(home, "mark", version.note, forgets=forgets)

    def unforgotten(self, home, note):
        return tuple(v for v, status in statuses(self.knows[home]).items() if v.note == note and status != "forgotten")

    @rule(home=homes, pick=picks)
    def restore(self, home, pick):
        if version := self.choose(home, pick, "forgotten"):
            # An old version's id may stand for a later one, which tests/knowledge/test_note_changes.py covers.
            status = statuses(self.knows[home])
            version = next(
                v for v in reversed(self.written) if status.get(v) == "forgotten" and version in (v, *v.lineage)
            )
            with self.machines[home].open() as memory:
                memory.notes.restore(version.id)
            self.record(home, "mark", version.note, keeps=(version,))

    @rule(home=homes, pick=picks)
    def resolve(self, home, pick):
        if kept := self.choose(home, pick, "disputed"):
            with self.machines[home].open() as memory:
                assert memory.notes.resolve(kept.id).status == "active"
            rivals = tuple(v for v in self.unforgotten(home, kept.note) if v not in (kept, *kept.lineage))
            self.record(home, "mark", kept.note, keeps=(kept,), forgets=rivals)

    @rule(home=homes, pick=picks)
    def purge(self, home, pick):
        if version := self.choose(home, pick, *LIVE, "superseded", "forgotten"):
            with self.machines[home].open() as memory:
                memory.upkeep.purge(version.id, confirmed=True)
            self.record(home, "purge", version.note)

    @rule(order=st.permutations(range(3)), pick=picks, rival=st.sampled_from(["edit", "forget", "purge"]))
    def cross(self, order, pick, rival):
        """Two homes change one note unaware of each other, which single steps would seldom arrange."""
        first, second, _ = order
        for home in (first, second, first):
            self.sync(home)
        self.edit(first, pick)
        if rival == "forget":
            self.forget(second, pick, whole_chain=pick % 2 == 0)
        else:
            getattr(self, rival)(second, pick)
        self.sync(first)
        self.sync(second)

    # What agents ask, and what the person says to it.

    @rule(home=homes, key=questions, recommend=choices, irreversible=st.booleans())
    def ask(self, home, key, recommend, irreversible):
        events, inputs = self.knows[home], {"recommend": recommend, "irreversible": irreversible}
        with self.machines[home].open(actor="claude") as memory:
            asked = memory.decisions.ask(f"Which library parses format {key}?", OPTIONS, key=str(key), **inputs)
        if key not in checkpoint_model.standings(events):
            is_held = irreversible or checkpoint_model.level(events) == "careful"
            self.learn(home, "ask", key, id=asked.id, choice=None if is_held else recommend, **inputs)
        self.check(home)

    @rule(home=homes, key=questions, choice=choices)
    def overrule(self, home, key, choice):
        """Answer a question that waits, or else change it."""
        if not (standing := checkpoint_model.standings(self.knows[home]).get(key)):
            return
        machine, name = self.machines[home], self.id_of(home, key)
        action = "answer" if standing[0] in ("asked", "disputed") else "change"
        with machine.open() as memory:
            if action == "answer":
                memory.decisions.answer(name, choice)
            else:
                memory.decisions.change(name, choice, apply=memory.decisions.change(name, choice).preview)
        self.record(home, action, key, choice=choice, at=time.time() + machine.skew)

    def id_of(self, home, key):
        return min(event.id for event in checkpoint_model.about(self.knows[home], key, "ask"))

    @rule(home=homes, key=questions)
    def undo(self, home, key):
        changes = [event for event in checkpoint_model.last_words(self.knows[home], key) if event.action == "change"]
        if len(changes) != 1:  # of two, the clocks pick
            return
        with self.machines[home].open() as memory:
            if time.time() + self.machines[home].skew - changes[0].at > DAY / 2:
                with pytest.raises(AmemError, match="minutes ago"):
                    memory.decisions.undo(self.id_of(home, key))
                return
            memory.decisions.undo(self.id_of(home, key))
        self.record(home, "undo", key, undoes=changes[0])

    @rule(home=homes, level=st.sampled_from(["careful", "standard", None]))
    def route_again(self, home, level):
        """Set the level, or else sweep."""
        with self.machines[home].open() as memory:
            if level:
                memory.autonomy.set_level(level)
                self.learn(home, "level", 0, choice=level)
            else:
                memory.upkeep.sweep()
            for key, recommended in checkpoint_model.now_allowed(self.knows[home]).items():
                choice = memory.decisions.get(self.id_of(home, key)).choice
                assert choice in recommended
                self.learn(home, "decide", key, choice=choice)
        self.check(home)

    @rule(order=st.permutations(range(3)), key=questions, choice=choices, rival=st.sampled_from(["ask", "overrule"]))
    def cross_on_a_question(self, order, key, choice, rival):
        """Two homes ask or overrule one question unaware of each other, and one of them then hears of both."""
        for home, chosen in zip(order, ("dateutil", choice), strict=False):
            self.ask(home, key, chosen, irreversible=False)
            if rival == "overrule":
                self.overrule(home, key, chosen)
            self.sync(home)

    # What happens to machines.

    @rule(home=homes)
    def sync(self, home):
        status = self.machines[home].sync()
        assert (status.waiting, status.held, status.ignored) == (0, [], [])
        self.knows[home] = self.on_remote = self.knows[home] | self.on_remote
        self.check(home)
        if purged := self.purged_texts(self.on_remote):
            history = self.machines[home].git("--git-dir", self.remote, "log", "--all", "--patch", "--text")
            assert not [text for text in purged if text in history]

    @rule(home=homes, days=st.sampled_from([-800, -1, 0, 1, 800]))
    def skew_clock(self, home, days):
        self.machines[home].skew = days * DAY

    @rule(order=st.permutations(range(3)), cloned=st.booleans())
    def copy_home(self, order, cloned):
        source, target, _ = order
        replace_folder(self.machines[target].home, self.machines[source].home)
        record = self.machines[target].home / "machine.json"
        if cloned and record.exists():
            # A cloned disk has the same host name and path, so only a sync can tell that it is a copy.
            record.write_text(json.dumps({"writer": json.loads(record.read_text())["writer"]}))
        self.knows[target] = self.knows[source]
        self.check(target)

    @rule(order=st.permutations(range(3)), pick=picks)
    def fork(self, order, pick):
        """A home and its clone both write as one writer, and one of them syncs."""
        source, target, _ = order
        self.copy_home(order, cloned=True)
        self.add(source)
        self.edit(target, pick)
        self.sync(source)

    @rule(home=homes)
    def back_up(self, home):
        backup = self.folder / f"backup{len(self.backups)}"
        shutil.copytree(self.machines[home].home, backup)
        self.backups.append((home, backup, self.knows[home]))

    @rule(pick=picks)
    def restore_backup(self, pick):
        home, backup, self.knows[home] = self.backups[pick % len(self.backups)]
        replace_folder(self.machines[home].home, backup)
        self.check(home)

    @rule(home=homes, caches=st.sets(st.sampled_from(CACHES), min_size=1))
    def delete_caches(self, home, caches):
        for path in [path for pattern in caches for path in self.machines[home].home.glob(pattern)]:
            (shutil.rmtree if path.is_dir() else os.remove)(path)
        self.check(home)

    @precondition(lambda self: self.on_remote)
    @rule()
    def empty_remote(self):
        shutil.rmtree(self.remote)
        bare_remote(self.machines[0], self.remote)
        self.on_remote = frozenset()

    def full_round(self):
        for home in (0, 1, 2, 0, 1):
            self.sync(home)
        assert self.machines[0].notes(status="all") == self.machines[1].notes(status="all")
        assert self.machines[0].notes(status="all") == self.machines[2].notes(status="all")
        for machine in self.machines:
            grown = index_contents(machine)
            with machine.open() as memory:
                assert memory.upkeep.reindex().damaged_lines == 0
            assert grown == index_contents(machine)


@pytest.fixture(autouse=True)
def small_segments(monkeypatch):
    monkeypatch.setattr(segments, "CLOSE_AT_BYTES", 1000)


def test_homes_agree_with_each_other_and_with_the_model():
    chosen = settings(max_examples=RUNS, stateful_step_count=STEPS, phases=PHASES)
    run_state_machine_as_test(seed(SEED)(World), settings=chosen)


def test_a_history_with_every_rule():
    """A quick random run may leave some out."""
    world = World()
    world.start_with_shared_notes()
    world.skew_clock(1, days=-800)
    world.cross((0, 1, 2), 0, "forget")
    world.resolve(1, 1)
    world.restore(1, 0)
    world.skew_clock(2, days=800)
    world.fork((0, 2, 1), 0)
    world.sync(2)
    world.cross((2, 1, 0), 0, "purge")
    world.restore_backup(0)
    world.edit(0, 0)
    world.empty_remote()
    world.sync(0)
    world.delete_caches(1, CACHES)
    world.teardown()


def test_a_history_with_every_rule_on_questions():
    world = World()
    world.start_with_shared_notes()
    world.skew_clock(1, days=-800)
    world.cross_on_a_question((0, 1, 2), 0, "arrow", "overrule")
    assert checkpoint_model.standings(world.knows[1])[0] == ("disputed", None)
    world.undo(0, 0)
    world.route_again(2, "careful")
    world.ask(2, 1, "arrow", irreversible=False)
    world.sync(2)
    world.sync(1)
    world.overrule(1, 1, "dateutil")
    world.route_again(0, "standard")
    world.sync(0)
    world.route_again(0, None)
    world.route_again(2, "standard")
    world.ask(0, 2, "arrow", irreversible=True)
    world.ask(2, 2, "arrow", irreversible=False)
    world.teardown()
    wanted = {0: ("changed", "arrow"), 1: ("answered", "dateutil"), 2: ("asked", None)}
    assert checkpoint_model.standings(world.on_remote) == wanted
