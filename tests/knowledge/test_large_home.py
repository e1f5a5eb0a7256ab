"""Search in a home where words have too many matches to read. The limits are lowered, so that a small one will do."""

import pytest

from amem.knowledge.notes import queries
from amem.knowledge.search import large_home, matching
from tests.support.world import Machine, texts

OLD = "Rotate the signing key before a release"
RARE = "The zeppelin build needs a release key"
ELSEWHERE = "The other release is signed by hand"
WORDS = ("rotate", "signing", "key", "release", "build")


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("large"))
    machine.other = machine.repository("other", "https://example.com/you/other.git")
    machine.add(ELSEWHERE, cwd=machine.other)
    machine.add(OLD), machine.add(RARE)
    with machine.open() as memory:
        memory.exchange.import_notes({"text": f"Item {n} is about {WORDS[n % 5]} and no more"} for n in range(1000))
    return machine


@pytest.fixture(autouse=True)
def lowered(monkeypatch):
    monkeypatch.setattr(matching.Matches, "large_from", 1000)
    monkeypatch.setattr(matching, "_RESCORED", 20)
    monkeypatch.setattr(large_home, "MOST_READ", 50)


def search(machine, query, **options):
    with machine.open(**options) as memory:
        return memory.recall.search(query)


def test_an_old_note_is_found_by_words_that_are_each_common(machine):
    hits = search(machine, "rotate the signing key")
    assert hits[0].text == OLD
    assert {'"rotate"', '"signing"', '"key"'} <= hits[0].explain.keys()
    assert len(hits) == 10
    assert all(sum(word in hit.text for word in WORDS) == 1 == len(hit.explain) for hit in hits[2:])


def test_common_words_add_to_a_rare_one_as_much_as_in_a_small_home(machine, monkeypatch):
    large = search(machine, "is the build of a key for zeppelin")[0]
    monkeypatch.setattr(matching.Matches, "large_from", 10_000)
    small = search(machine, "is the build of a key for zeppelin")[0]
    assert large.text == small.text == RARE
    assert large.explain == pytest.approx(small.explain, rel=0.05)


def test_newer_matches_in_another_project_hide_none_of_this_one(machine):
    assert texts(search(machine, "release", cwd=machine.other)) == [ELSEWHERE]


def test_no_term_has_all_its_matches_counted_or_scored(machine):
    statements = []
    with machine.open() as memory:
        memory._store.db().set_trace_callback(statements.append)
        memory.recall.search("rotate the signing key")
    matching_words = [each for each in statements if "MATCH" in each]
    assert matching_words
    assert [each for each in matching_words if "bm25" in each or "count(*) FROM note_words WHERE" in each] == []


@pytest.mark.parametrize("filters", [{}, {"all_projects": True}, {"status": "all"}, {"tags": "even"}])
def test_a_list_that_is_sorted_in_parts_is_the_same(a, memory, monkeypatch, filters):
    notes = (
        {"text": f"Note {n}", "at": 1_700_000_000 + n * 37 % 50, "tags": ["even"] * (1 - n % 2)} for n in range(120)
    )
    memory.exchange.import_notes(notes)
    a.add("A decision", kind="decision"), a.add("Shared", scope="shared")
    whole = memory.notes.list(limit=0, **filters)
    monkeypatch.setattr(queries, "_RANKS_SORTED", (3, 10))
    assert queries._recent_cutoff(memory._store.db(), 10)
    assert memory.notes.list(limit=0, **filters) == whole
