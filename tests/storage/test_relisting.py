"""Within one operation, full segments are not looked at again, and yet every change that amem makes is seen."""

import os

import pytest

from amem.base import files
from amem.base.home import Home
from amem.storage.log import listing, segments
from amem.storage.log.relisting import Relisting

FOLDER = "log/other"
FULL, OPEN = f"{FOLDER}/000002.jsonl", f"{FOLDER}/000004.jsonl"


@pytest.fixture
def home(tmp_path):
    home = Home(str(tmp_path / "home"))
    segments.append_to_folder(home, FOLDER, [b" " * listing.CLOSE_AT_BYTES] * 3 + [b" "])
    os.utime(home.path(FOLDER), (1, 1))
    return home


@pytest.mark.parametrize(
    "change",
    [
        lambda home: segments.append(home, OPEN, [b" "]),
        lambda home: segments.append(home, FULL, [b" "]),
        lambda home: segments.append(home, "log/new/000001.jsonl", [b" "]),
        lambda home: segments.append_to_folder(home, FOLDER, [b" " * listing.CLOSE_AT_BYTES] * 2),
        lambda home: segments.rewrite(home, FULL, [b" "]),
        lambda home: files.remove(home.path(FULL)),
    ],
)
def test_a_change_between_two_listings_is_seen(home, change):
    relisting = Relisting(home)
    before = relisting.segments()
    change(home)
    assert before != relisting.segments() == listing.segments(home)


def test_only_the_open_segment_is_looked_at_again(home, monkeypatch):
    relisting, looked_at, signature = Relisting(home), [], files.signature
    before = relisting.segments()
    monkeypatch.setattr(files, "signature", lambda path: looked_at.append(path) or signature(path))
    assert relisting.segments() == before
    assert looked_at == [home.path(OPEN)]


def test_a_full_segment_damaged_in_place_is_noticed_by_the_next_call(a, memory):
    memory.exchange.import_notes({"text": f"Note {n} " + "long " * 12_000} for n in range(40))
    first = a.segments()[0]
    os.utime(first.parent, (1, 1))
    assert len(memory.notes.list()) == 40
    with open(first, "r+b") as file:
        file.seek(1000)
        file.write(b"!")
    assert len(memory.notes.list()) == 39
