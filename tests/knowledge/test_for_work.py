"""Ranking notes for an intent and the files at hand."""

import pytest

from amem.base import times
from amem.knowledge.notes import queries
from amem.knowledge.notes.vocabulary import LIVE
from amem.knowledge.search import work_scores
from amem.knowledge.search.for_work import for_work

NOW = 1_780_000_000
TOPICS = "billing invoices emails avatars locales metrics exports webhooks sitemap coupons"


def note(ref, text, *paths, days=1, **fields):
    return {"ref": ref, "text": text, "paths": [*paths], "at": NOW - days * times.DAY, **fields}


@pytest.fixture
def rank(memory):
    """Import notes beside some unrelated ones, and return the refs that are ranked for the work, best first."""
    memory.exchange.import_notes(note(topic, f"The {topic} job is nightly") for topic in TOPICS.split())

    def ranked(notes, intent="", paths=(), wanted=50):
        memory.exchange.import_notes(notes)
        db = memory._store.db()
        found = for_work(db, queries.NoteWhere().with_status(LIVE, NOW), intent, paths, NOW, wanted)
        scores = [score for _, score in found]
        assert scores == sorted(scores, reverse=True)
        assert all(score > 0 for score in scores)
        return [queries.at_seq(db, seq, NOW).payload["ref"] for seq, _ in found]

    return ranked


def test_the_closer_anchor_comes_first_and_others_not_at_all(rank):
    notes = [
        note("file", "Keep it small", "src/pay/ledger.py"),
        note("glob", "No floats", "src/**/l*.py"),
        note("folder", "Amounts are cents", "src/pay", days=2),
        note("named", "Only ledger.py posts entries"),
        note("wide", "Use tabs", "src/**"),
        note("root", "Be kind", "."),
        note("sibling", "Cards expire", "src/pay/cards.py"),
        note("word", "The ledger is audited"),
    ]
    assert rank(notes, paths=["src/pay/ledger.py"]) == ["file", "glob", "folder", "named", "wide", "root"]
    assert rank([], paths=["src/pay"]) == ["folder", "sibling", "wide", "file", "root"]
    assert {*rank([], paths=["."])} == {"file", "glob", "folder", "wide", "root", "sibling"}


def test_age_counts_in_the_changes_of_each_file(rank):
    busy = [note(f"busy{n}", f"Bump {n}", "CHANGES", days=n) for n in range(40, 0, -1)]
    found = rank([*busy, note("quiet", "Frames are padded", "codec.c", days=200)], paths=["CHANGES", "codec.c"])
    assert found[0] == "busy1"
    assert found.index("quiet") < found.index("busy5")


def test_age_is_by_date_whatever_the_order_of_arrival(rank):
    notes = [note("new", "Second way", "a.c", days=1), note("old", "First way", "a.c", days=2)]
    assert rank(notes, paths=["a.c"]) == ["new", "old"]


def test_a_note_on_more_of_the_files_comes_first(rank):
    notes = [note("both", "They change together", "a.c", "b.c", days=3), note("one", "Alone", "c.c")]
    assert rank(notes, paths=["a.c", "b.c", "c.c", "c.c", "new.c"]) == ["both", "one"]


def test_an_old_contract_is_not_buried_by_later_findings(rank):
    contract = note("contract", "Refunds are never above the charge", "pay.py", days=900, kind="contract")
    findings = [note(f"f{n}", f"Refunds of batch {n} were slow. " * 9, "pay.py", days=n) for n in range(60, 0, -1)]
    assert rank([contract, *findings], "let a refund exceed the charge", ["pay.py"])[0] == "contract"
    assert "contract" in rank([], paths=["pay.py"])[:3]


def test_a_stray_word_does_not_outrank_the_files(rank):
    notes = [note("stray", "Fix typos as you go"), note("file", "Chunks are 5 MB", "up.py", days=300)]
    assert rank(notes, "fix the flaky upload", ["up.py"]) == ["file", "stray"]


def test_words_in_a_title_or_first_line_count_for_more(rank):
    notes = [note("head", "Proxy tunnels\nSockets linger", days=9), note("body", "Sockets linger\nProxy tunnels")]
    assert rank(notes, "proxy tunnel") == ["head", "body"]


def test_kind_decides_between_equal_matches(rank):
    kinds = ["contract", "fail", "decision", "finding"]
    assert rank([note(kind, f"Redis case {n}", kind=kind) for n, kind in enumerate(kinds)], "redis") == kinds


def test_a_note_from_the_far_future_counts_as_old(rank):
    assert rank([note("sound", "Redis one", days=400), note("wrong", "Redis two", days=-800)], "redis")[0] == "sound"


@pytest.mark.parametrize(
    ("intent", "paths"), [("", []), ("?!", []), ("zzz", ["nowhere.c"]), ('" OR *', ['a"b.c', "/", "[*", "数据.py"])]
)
def test_work_that_nothing_bears_on_finds_nothing(rank, intent, paths):
    assert rank([note("other", "Keep it small", "a.c")], intent, paths) == []


def test_no_more_than_are_wanted_are_returned_for_any_number_of_paths(rank):
    notes = [note(str(n), f"Part {n}", f"src/{n}.c") for n in range(30)]
    assert len(rank(notes, paths=[f"src/{n}.c" for n in range(2000)], wanted=7)) == 7


def test_records_other_than_notes_are_ranked_alike():
    class Commits:
        def matching(self, intent, wanted):
            return work_scores.WordMatches({"tls": {1: 3.0, 2: 3.0}}, {"tls": 3.0}, 4.0)

        def touching(self, path, limit):
            return [work_scores.Touch(3, 1), work_scores.Touch(1, 1)]

        def standings(self, keys):
            return [work_scores.Standing(key, NOW) for key in keys]

        def contents(self, keys):
            return [work_scores.Content(key, "Tidy up", 7, 1) for key in keys]

    assert [key for key, _ in work_scores.best_for(Commits(), "tls", ["tls.c"], NOW, 5)] == [1, 3, 2]


def test_a_crowded_folder_gives_its_newest_notes_once_each(rank):
    notes = [note(str(n), f"Part {n}", f"src/{n}.c", f"src/{n}.h", days=600 - n) for n in range(600)]
    assert rank([*notes, note("outside", "Elsewhere", "srcs/a.c")], paths=["src"], wanted=3) == ["599", "598", "597"]
