"""The work on a note with many versions grows with their number, and no faster. It is counted, not timed."""

import cProfile
import sqlite3
from collections import Counter

from tests.support.world import Machine, bare_remote


def plant_chain(machine, length):
    first = machine.add("Version 0")
    row, ids = machine.rows()[0], [first.id]
    for number in range(1, length):
        payload = {**row["payload"], "text": f"Version {number}", "supersedes": ids[-1:], "earlier": ids[-17:-1]}
        ids.append(machine.plant(row["op"], payload, clock=row["clock"] + number))
    return ids


def work_by_operation(folder, length, steps):
    a, b = Machine(folder / "a"), Machine(folder / "b")
    ids, remote, work = plant_chain(a, length), bare_remote(a, folder / "remote.git"), Counter()
    a.notes()
    operations = {
        "edit": (a, lambda memory: ids.append(memory.notes.edit(ids[0], "Edited").id)),
        "explain": (a, lambda memory: memory.notes.explain(ids[0])),
        "forget --chain": (a, lambda memory: memory.notes.forget(ids[-1], chain=True)),
        "restore": (a, lambda memory: memory.notes.restore(ids[-1])),
        "restore all": (a, lambda memory: memory.notes.restore_all(ids)),
        "dispute": (a, lambda memory: memory.notes.dispute(ids[-1], "Doubted")),
        "resolve": (a, lambda memory: memory.notes.resolve(ids[-1])),
        "forget all": (a, lambda memory: memory.notes.forget(ids)),
        "reindex": (a, lambda memory: memory.upkeep.reindex()),
        "push": (a, lambda _: a.sync(remote)),
        "pull": (b, lambda _: b.sync(remote)),
        "purge": (b, lambda memory: memory.upkeep.purge(ids[0], confirmed=True)),
    }
    for name, (machine, operation) in operations.items():
        steps.clear()
        with machine.open() as memory, cProfile.Profile() as profile:
            operation(memory)
        work[name, "calls"] = sum(entry.callcount for entry in profile.getstats())
        work[name, "SQL steps"] = len(steps)
    return work


def test_every_operation_on_a_chain_is_linear(tmp_path, monkeypatch):
    steps, connect = [], sqlite3.connect

    def counting(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_progress_handler(lambda: steps.append(1), 100)
        return db

    monkeypatch.setattr(sqlite3, "connect", counting)
    short, long = (work_by_operation(tmp_path / str(length), length, steps) for length in (50, 200))
    assert {key: round(long[key] / short[key], 1) for key in long if long[key] > 5.5 * short[key]} == {}
