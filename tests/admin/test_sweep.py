"""Bounded growth."""

import os
import time

from tests.support.world import DAY, files_holding, texts, wait_until


def sweep(machine):
    with machine.open() as memory:
        return memory.upkeep.sweep()


def make_old(path, days):
    path.touch()
    os.utime(path, (time.time() - days * DAY,) * 2)


def test_expired_local_rows_go_with_their_marks_and_the_rest_stay(a):
    a.add("Long-term")
    with a.open() as memory:
        memory.notes.forget(memory.notes.add("fleeting and forgotten", tier="short").id)
        memory.notes.add("fleeting", tier="short")
        memory.notes.promote(memory.notes.add("Promoted", tier="short").id)
        edited = memory.notes.add("First try", tier="short")
    a.skew = 10 * DAY
    with a.open() as memory:
        memory.notes.edit(edited.id, "Second try")
    synced = [path.read_bytes() for path in a.segments()]

    a.skew = 15 * DAY
    assert sweep(a).rows == 4
    assert texts(a.notes()) == ["Long-term", "Promoted", "Second try"]
    assert files_holding(a.home / "local", "fleeting") == []
    assert [path.read_bytes() for path in a.segments()] == synced

    a.skew = 25 * DAY
    assert sweep(a).rows == 2
    assert list((a.home / "local").iterdir()) == []
    assert a.add("Short again", tier="short").status == "active"


def test_the_index_gives_back_its_pages_and_its_wal(a):
    a.add("Stays")
    index = next(a.home.glob("index-v*.db"))
    with a.open() as memory:
        memory.exchange.import_notes({"text": f"Note {n} " + "padding " * 100, "tier": "short"} for n in range(2000))
        full = sum(path.stat().st_size for path in a.home.glob("index-*"))
        a.skew = 15 * DAY
        assert memory.upkeep.sweep().rows == 2000
        assert index.stat().st_size < full / 4
        assert sum(path.stat().st_size for path in a.home.glob("*.db-wal")) == 0


def test_only_long_unused_indexes_of_other_versions_and_old_leftovers_are_removed(a):
    a.add("One")
    own = next(a.home.glob("index-v*.db"))
    leftover = a.segments()[0].with_name("000001.jsonl.0123abcd.tmp")
    ages = {"index-v0.db": 91, "index-v0.db-wal": 91, "index-v8.db": 89, "index-v9.db": 91, "index-v9.db-wal": 1}
    for name, days in {**ages, own.name: 200, leftover: 2, "mine.tmp": 200, "config.toml.0123abcd.tmp": 0}.items():
        make_old(a.home / name, days)
    assert sweep(a).files == ["index-v0.db", str(leftover.relative_to(a.home))]
    assert list(a.home.glob("index-v0*")) == []
    assert time.time() - own.stat().st_mtime < DAY


def test_a_write_or_a_session_start_sets_off_the_daily_sweep(a):
    a.add("One")
    for trigger in (lambda: a.add("Two"), a.hook):
        make_old(a.home / "index-v0.db", 91)
        make_old(a.home / "swept", 2)
        trigger()
        wait_until(lambda: not (a.home / "index-v0.db").exists())


def test_the_full_text_index_is_merged_into_one_part_that_finds_the_same(memory, monkeypatch):
    monkeypatch.setattr("amem.storage.index.connection._PAGES_MERGED_AT_ONCE", 1)
    for part in range(4):
        memory.exchange.import_notes({"text": f"Note {part} has the word w{part}x{n}"} for n in range(600))

    def parts():
        return memory._store.db().execute("SELECT count(DISTINCT segid) FROM note_words_idx").fetchone()[0]

    before = memory.recall.search("w2x5 w0x599")
    assert parts() > 1
    memory.upkeep.sweep()
    assert parts() == 1
    assert memory.recall.search("w2x5 w0x599") == before != []
