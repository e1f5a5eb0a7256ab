"""Finding the right note: languages, spellings, dates, sessions and titles."""

import re
from datetime import date, datetime

import pytest

from amem.base.when import periods
from amem.knowledge.search.query_terms import words_of
from amem.knowledge.search.words import FOREIGN_STOP_WORDS
from amem.recall import reminders

# A Wednesday.
NOW = datetime(2026, 6, 17, 12).timestamp()
NOTES = {
    "zh": "请先备份数据库再升级",
    "ja": "デプロイは金曜日にしない。猫",
    "ko": "배포는 금요일에 하지 않는다",
    "ko-short": "책을 먼저 읽는다",
    "th": "สำรองฐานข้อมูลก่อนอัปเกรด",
    "ru": "Миграции базы запускаются вручную, ещё до выпуска",
    "de": "Die Datenbankmigration läuft über die Straße",
    "el": "Οι δοκιμές τρέχουν τη νύχτα",
    "tr": "İstanbul sunucularında önbellek kapalı",
    "ar": "النسخ الاحتياطي يعمل بالليل",
    "hi": "परीक्षण रात में चलते हैं",
    "vi": "Triển khai vào thứ hai",
    "camel": "Call parseHTTPResponse before retrying",
    "snake": "Set max_pool_size low",
    "irregular": "We chose Kafka and wrote the consumer",
    "typo": "Postgres needs vacuuming after a bulk delete",
    "internal": "The internal mirror is slow",
}


@pytest.fixture
def polyglot(memory):
    memory.exchange.import_notes({"text": text, "ref": ref} for ref, text in NOTES.items())
    return memory


def refs(memory, question, **options):
    return [hit.ref for hit in memory.recall.search(question, **options)]


def test_each_script_spelling_and_inflection_finds_its_note_first(polyglot):
    wanted = {
        "怎么备份": "zh", "金曜日": "ja", "ﾃﾞﾌﾟﾛｲ": "ja", "猫": "ja", "배포를 언제": "ko", "책은": "ko-short",
        "ฐานข้อมูล": "th", "миграцию": "ru", "еще": "ru", "Datenbank": "de", "strasse": "de", "lauft": "de",
        "δοκιμη": "el", "istanbul": "tr", "sunucu": "tr", "kapali": "tr", "نسخ احتياطي": "ar", "الليل": "ar",
        "परीक्षणों": "hi", "trien khai": "vi", "http response": "camel", "parsehttpresponse": "camel",
        "parse_http_response": "camel", "maxPoolSize": "snake", "what did we choose": "irregular",
        "postgers": "typo", "postgrres": "typo", "vacum": "typo", "kefka": "irregular", "вручнуб": "ru",
    }  # fmt: skip
    assert {question: refs(polyglot, question)[:1] for question in wanted} == {q: [r] for q, r in wanted.items()}


@pytest.mark.parametrize("question", ["interface", "kubernetes", "flow", "东京", "4711"])
def test_a_word_that_is_merely_alike_finds_nothing(polyglot, question):
    assert refs(polyglot, question) == []


def test_the_word_itself_beats_another_form_and_adjacent_words_beat_scattered_ones(memory):
    notes = {"loose": "The configuration is read", "exact": "The config is read"}
    notes |= {"apart": "commit the pre release hooks", "together": "the release pre-commit hooks"}
    memory.exchange.import_notes({"text": text, "ref": ref} for ref, text in notes.items())
    assert refs(memory, "config") == ["exact", "loose"]
    assert refs(memory, "pre-commit") == ["together", "apart"]


def test_a_title_or_an_opening_label_is_above_a_body(memory):
    memory.notes.add("Redis, and redis again, is flaky", ref="body")
    memory.notes.add("Never flush it, whatever the runbook of the old team says", title="Redis", ref="title")
    memory.notes.add("Redis: keys expire after one day, unless they are pinned", ref="label")
    assert refs(memory, "redis")[2] == "body"


def test_the_answer_next_to_a_matching_turn_is_found_but_only_in_its_session_and_filters(memory):
    turns = [("s1", "Which queue should we take?"), ("s1", "RabbitMQ, for its routing"), ("s2", "Lunch is at noon")]
    memory.exchange.import_notes({"text": text, "session": session, "ref": text[:5]} for session, text in turns)
    first, second = memory.recall.search("which queue did we take")
    assert (first.ref, second.ref, second.highlights) == ("Which", "Rabbi", [])
    assert second.explain["neighbours"] > 0
    memory.notes.forget(second.id)
    assert refs(memory, "queue") == ["Which"]


def test_a_date_in_the_question_puts_notes_of_that_time_first(a):
    dates = {"may": "2026-05-12T12:00", "last-week": "2026-06-10T12:00", "old": "2024-02-02T12:00"}
    with a.open(clock=lambda: NOW) as memory:
        memory.exchange.import_notes(
            {"text": f"The outage, {ref[0]}", "at": at, "ref": ref} for ref, at in dates.items()
        )
        memory.exchange.import_notes([{"text": "It was bad last week", "at": "2025-01-05T12:00", "ref": "literal"}])
        assert refs(memory, "the outage in May")[0] == "may"
        assert refs(memory, "outage last week")[0] == "last-week"
        assert refs(memory, "outage in 2024")[0] == "old"
        assert refs(memory, "what happened last week")[0] == "last-week"
        assert refs(memory, "kubernetes in May") == []


@pytest.mark.parametrize(
    ("text", "first", "after"),
    [
        ("yesterday", "2026-06-16", "2026-06-17"),
        ("last week", "2026-06-08", "2026-06-15"),
        ("this month", "2026-06-01", "2026-06-18"),
        ("last year", "2025-01-01", "2026-01-01"),
        ("in the past 3 days", "2026-06-14", "2026-06-18"),
        ("two weeks ago", "2026-05-31", "2026-06-07"),
        ("last Wednesday", "2026-06-10", "2026-06-11"),
        ("in December", "2025-12-01", "2026-01-01"),
        ("since March", "2026-03-01", "2026-06-18"),
        ("on May 8th, 2023", "2023-05-08", "2023-05-09"),
        ("8 Sept 2023", "2023-09-08", "2023-09-09"),
        ("2023-05-08", "2023-05-08", "2023-05-09"),
        ("we may march on", None, None),
        ("port 2022 and the last test", None, None),
    ],
)
def test_the_period_that_a_question_names(text, first, after):
    period = periods.named_in(text, words_of(text), NOW)
    found = [date.fromtimestamp(moment).isoformat() for moment in period.spans[0]] if period else [None, None]
    assert found == [first, after]


@pytest.mark.parametrize("text", ["999 years ago", "past 999 years", "99 february 1970", "2023-02-00", "0 days ago"])
def test_an_absurd_date_is_no_error(polyglot, text):
    assert refs(polyglot, f"kafka {text}")[0] == "irregular"


def test_a_snippet_shows_the_matching_part_and_the_parts_add_up(memory):
    memory.notes.add("Filler sentence. " * 200 + "\x1b[31m Migrations use 数据库 locks. " + "More filler. " * 200)
    (hit,) = memory.recall.search("migration lock 数据库")
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["Migrations", "数据库", "locks"]
    assert (hit.snippet[0], hit.snippet[-1], "\x1b" in hit.snippet) == ("…", "…", False)
    assert sum(hit.explain.values()) == pytest.approx(hit.score, abs=0.01)


def test_a_rare_word_in_another_project_does_not_use_up_the_search(memory):
    memory.exchange.import_notes({"text": f"alpha beta {n}", "project": "elsewhere"} for n in range(3000))
    memory.exchange.import_notes([{"text": "beta here", "ref": "here"}])
    assert refs(memory, "alpha beta") == ["here"]
    assert len(memory.recall.search("alpha", all_projects=True, limit=0)) == 3000


# Model-labelled: prompts to a coding agent, and the note that each should bring up, if any.
KNOWN = {
    "wal": "Use WAL mode: readers must never block the writer",
    "pnpm": "Use pnpm, not npm, to install dependencies",
    "flaky": "test_checkout is flaky when the Redis container starts late",
    "tz": "All timestamps in the orders API are UTC",
    "zh": "请先备份数据库再升级",
}
PROMPTS = {
    "why did we pick WAL mode for the database?": "wal",
    "what did we decide about pnpm": "pnpm",
    "install lodash with npm": "pnpm",
    "test_checkout failed again on CI, can you have a look": "flaky",
    "升级数据库之前要做什么": "zh",
    "I am adding a reporting page for finance. It needs charts, CSV download, paging and a date filter, and the "
    "timestamps that the orders API returns look shifted by a few hours in the browser": "tz",
    "yes": None,
    "ok, go ahead and fix it": None,
    "use a different approach": None,
    "add a dark mode toggle to the settings page": None,
    "write a unit test for the parser": None,
    "refactor this block into a function": None,
    "document the public API of the logging module": None,
}


def test_the_prompt_hook_speaks_only_when_a_note_clearly_bears(memory):
    memory.exchange.import_notes({"text": text, "ref": ref} for ref, text in KNOWN.items())

    def added(prompt):
        audience = reminders.Audience(memory.projects.current().keys, (), NOW)
        shown = memory.recall.remind(lambda db, to: reminders.for_prompt(db, prompt, to), audience).shown
        return [memory.notes.get(short_id).ref for short_id in shown]

    assert {prompt: added(prompt) for prompt in PROMPTS} == {p: [ref] if ref else [] for p, ref in PROMPTS.items()}


def test_explain_prints_the_parts_under_each_hit(a):
    a.add("Never flush it", title="Redis")
    hit, parts = a.run("search", "--explain", "redis").stdout.splitlines()
    assert hit.endswith("Redis: Never flush it")
    assert re.fullmatch(r' +[\d.]+ = [\d.]+ "redis" \+[\d.]+ title', parts)


@pytest.mark.parametrize(
    ("one", "other"), [("फ़ाइल", "फाइल"), ("पाँच", "पांच"), ("हिन्दी", "हिंदी"), ("المنفذ ٨٠٨٠", "منفذ 8080"), ("४२", "42")]
)
def test_two_usual_spellings_are_one_word(one, other):
    assert words_of(one) == words_of(other)


def test_short_stems_lone_kanji_and_other_spacing_are_found(polyglot):
    notes = {"kanji": "鍵は金庫に保管する", "hata": "Ağ kesilince hata verir", "file": "الإعدادات في ملف واحد"}
    notes |= {"mail": "The e-mail worker reads utf8", "back": "Roll back first"}
    polyglot.exchange.import_notes({"text": text, "ref": ref} for ref, text in notes.items())
    wanted = {"鍵の場所": ["kanji"], "hatayı": ["hata"], "ملفات": ["file"], "email": ["mail"], "utf-8": ["mail"]}
    wanted |= {"backup": [], "料金は": []}
    assert {question: refs(polyglot, question) for question in wanted} == wanted


@pytest.mark.parametrize(("question", "marked"), [("sunucu", "sunucularında"), ("책은", "책"), ("confi", "configured")])
def test_the_snippet_shows_a_word_that_was_found_by_its_start(memory, question, marked):
    memory.notes.add("Nothing of note. " * 40 + "İstanbul sunucularında configured, 책을 먼저")
    (hit,) = memory.recall.search(question)
    assert [hit.snippet[start:end] for start, end in hit.highlights] == [marked]


def test_function_words_of_another_language_do_not_make_a_note_bear_on_a_prompt(a, memory):
    memory.notes.add("El equipo de pagos es el dueño de la cola que se usa en los reembolsos")

    def added(prompt):
        return a.hook("prompt", session_id=prompt, prompt=prompt)

    assert not added("¿Cuál es el color de la casa que se ve en los cuadros?")
    assert not added("¿Qué es?")
    assert "reembolsos" in str(added("¿Quién es el dueño de la cola de reembolsos?"))
    assert all(words_of(word) == [word] for word in FOREIGN_STOP_WORDS)
