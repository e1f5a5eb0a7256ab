"""Search takes a plain question."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.world import DAY, Machine, texts

FOUND_BY = {
    "Run pre-commit before pushing": ["pre-commit", "PUSHED"],
    "Don't vendor libraries": ["don't", "library"],
    "The entry point is src/app.py": ["src/app.py"],
    "The engine is written in C++": ["C++"],
    "Ports are mapped as a:b": ["a:b"],
    "请先备份数据库再升级": ["备份", "数据库", "库"],
    "배포는 금요일에 하지 않는다": ["배포"],
    "The db is read-only": ["db"],
    "Use pnpm for packages": ["what did we decide about pnpm", "pnpm zebra", "NOT pnpm", '"pnpm'],
    "What we did about it is not known": ["known"],
    "Le café est fermé": ["cafe", "cafe\u0301"],
}


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    with Machine(tmp_path_factory.mktemp("filled")).open() as memory:
        memory.exchange.import_notes({"text": text} for text in FOUND_BY)
        yield memory


@pytest.mark.parametrize(("query", "text"), [(query, text) for text in FOUND_BY for query in FOUND_BY[text]])
def test_the_note_is_first(filled, query, text):
    assert filled.recall.search(query)[0].text == text


@pytest.mark.parametrize("query", ['"', "AND", "*", "", "NEAR(", "^", "\0", "\udcff", "zebra"], ids=ascii)
def test_query_syntax_is_only_text(filled, query):
    assert filled.recall.search(query) == []


@given(st.text(st.one_of(st.characters(), st.sampled_from('"*():^-+{} '))))
def test_nothing_typed_beside_a_word_hides_its_note(filled, noise):
    assert "Use pnpm for packages" in texts(filled.recall.search(f"{noise} pnpm {noise}", limit=0))


def test_more_and_rarer_words_rank_higher(memory):
    for text in ("cache cold", "cache redis", "redis port", "cache warm", "cache size"):
        memory.notes.add(text)
    hits = memory.recall.search("redis cache", limit=0)
    assert ([hit.text for hit in hits[:2]], len(hits)) == (["cache redis", "redis port"], 5)
    assert memory.recall.search("redis cache", limit=2) == hits[:2]


def test_filters(a, memory):
    memory.notes.add("cache decided", kind="decision", tags="Speed", paths="src/db.py")
    memory.notes.add("cache shared", scope="shared")
    memory.notes.forget(memory.notes.add("cache forgotten").id)
    memory.exchange.import_notes(
        [{"text": "cache old", "at": "2020-01-01"}, {"text": "cache elsewhere", "project": "example.com/you/other"}]
    )

    def found(**filters):
        return [text.split()[1] for text in texts(memory.recall.search("cache", **filters))]

    assert found() == ["decided", "old", "shared"]
    assert found(kind="decision") == found(tags="speed") == found(paths="src") == ["decided"]
    assert found(scope="shared") == ["shared"]
    assert found(status="forgotten") == ["forgotten"]
    assert found(since="7d", all_projects=True) == ["decided", "elsewhere", "shared"]
    assert texts(a.json("note", "search", "the", "cache", "--tag", "speed", "--limit", "0")) == ["cache decided"]


def test_archived_notes_come_last(a):
    a.add("redis redis redis")
    a.skew = 100 * DAY
    with a.open() as memory:
        memory.notes.decay(apply=True)
        memory.notes.add("One long note that mentions redis in passing")
        assert [hit.status for hit in memory.recall.search("redis")] == ["active", "archived"]


def test_no_hit_is_no_failure(a):
    result = a.run("search", "anything")
    assert (result.stdout, "No notes found" in result.stderr, a.home.exists()) == ("", True, False)
