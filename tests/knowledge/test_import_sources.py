"""What other tools really leave on disk: odd folders, other languages and markups, databases, and unknown files."""

import json
import sqlite3
from contextlib import closing

import pytest

from amem.errors import InputError
from amem.knowledge.instructions.places import slug_of
from tests.knowledge.test_import_formats import APP, bring, waiting
from tests.support.import_samples import ASCIIDOC_ADR, REST_ADR, SAMPLES
from tests.support.instruction_files import save
from tests.support.world import texts


def scanned(machine):
    return [change["action"] for change in machine.json("scan", "--apply")["changes"]]


def test_checkouts_that_claude_names_alike_are_not_guessed(a):
    first, second = a.user_home.resolve() / "w/青山", a.user_home.resolve() / "w/白川"
    for folder in (first, second):
        folder.mkdir(parents=True)
    projects = a.user_home / ".claude/projects"
    memory = save(projects / slug_of(first) / "memory/billing.md", "Invoices go out on the 5th.").parent
    (error,) = bring(a, projects).errors
    assert "ambiguous" in error.message and str(first) in error.message and str(second) in error.message
    assert [error.code for error in bring(a, memory).errors] == ["no_project"]
    save(memory.parent / "s.jsonl", json.dumps({"cwd": str(first)}))
    assert [planned.project for planned in bring(a, memory, dry_run=True).planned] == [None]


@pytest.mark.parametrize(
    ("line", "text", "tags"),
    [
        ("[fact] The accent is #C0FFEE on every page", "The accent is #C0FFEE on every page", ["fact"]),
        ("[fact] Paint it #fff #ui", "Paint it #fff", ["fact", "ui"]),
        ("[fact] Ask in #ops", "Ask in #ops", ["fact", "ops"]),
        ("[fact] Pour over #brew #home (mornings)", "Pour over (mornings)", ["brew", "fact", "home"]),
        ("[/] repaint the footer", "[/] repaint the footer", []),
        ("[00:04:10] Kim: ship it", "[00:04:10] Kim: ship it", []),
    ],
)
def test_an_observation_keeps_its_words(a, line, text, tags):
    bring(a, "n.md", f"---\ntype: note\npermalink: n\n---\n- {line}\n")
    assert [(note.text, sorted(note.tags)) for note in a.notes()] == [(text, tags)]


@pytest.mark.parametrize(
    ("head", "decision", "status"),
    [
        ("- **Status:** Rejeitado\n- **Data:** 2025-02-10", "Decisão", "archived"),
        ("Fecha: 10/02/2025\n\n## Estado\n\nAceptada", "Decisión", "active"),
        ("* Statut : accepté\n* Date : 10 février 2025", "Décision", "active"),
        ("| Status | Ersetzt durch ADR-7 |\n|---|---|\n| Datum | 10.02.2025 |", "2. Entscheidung", "archived"),
        ("日付：2025年2月10日\n\n## ステータス\n\n承認済み", "決定 / Decision", "active"),
        ("状态：已拒绝\n日期：2025-02-10", "决策", "archived"),
        ("Дата: 10 февраля 2025\nСтатус: Принято", "Решение", "active"),
        ("Dátum: 2025-02-10\n\n## Háttér", "Döntés", "active"),
    ],
)
def test_decision_records_in_other_languages(a, head, decision, status):
    report = bring(a, "docs/adr/0001-x.md", f"# ADR-0001: Kafka\n\n{head}\n\n## {decision}\n\nKafka.\n")
    (note,) = a.notes(status=status)
    assert report.formats == ["adr"] and (note.kind, note.title, note.at[:10]) == ("decision", "Kafka", "2025-02-10")


@pytest.mark.parametrize("status", ["Substituído por ADR-0002", "被 ADR-0002 取代", "ADR-0002 により置き換え"])
def test_supersession_in_other_languages(a, status):
    save(a.cwd / "adr/0001-x.md", f"# X\n\nStatus: {status}\n\n## Decision\n\nOld\n")
    save(a.cwd / "adr/0002-x.md", "# Y\n\nStatus: Aceito\n\n## Decision\n\nNew\n")
    bring(a, "adr")
    assert texts(a.notes()) == ["New"] and texts(a.notes(status="superseded")) == ["Old"]


def test_english_topics_are_not_taken_for_foreign_fields(a):
    bring(a, "adr/1-x.md", "# X\n\n## Decision\n\nS3.\n\n## Data\n\nIt is large.\n\n## State\n\nNone is kept.\n")
    assert texts(a.notes()) == ["S3.\n\n## Data\n\nIt is large.\n\n## State\n\nNone is kept."]


@pytest.mark.parametrize("scans_first", [False, True])
def test_rest_and_asciidoc_records_are_imported_or_scanned_once(a, scans_first):
    save(a.cwd / "docs/decisions/0001-xml.rst", REST_ADR)
    save(a.cwd / "docs/decisions/0002-kafka.adoc", ASCIIDOC_ADR)
    save(a.cwd / "docs/decisions/index.rst", "Decisions\n=========\n")
    if scans_first:
        assert scanned(a) == ["add", "add"]
    assert bring(a, "docs/decisions").imported == (0 if scans_first else 2)
    assert scanned(a) == []
    assert sorted((note.title, note.at[:10], note.text, *note.paths) for note in a.notes()) == [
        ("Kafka", "2025-03-01", "- Wir nehmen Kafka.\n\n## Kontext\n\n```\n== kein Titel\n```",
         "docs/decisions/0002-kafka.adoc"),
        ("XML", "2025-03-01", "Drop `feed.xml`.\n\n## Context\n\nNobody reads it.", "docs/decisions/0001-xml.rst"),
    ]  # fmt: skip


@pytest.mark.parametrize("is_forgotten", [False, True])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("docs/adr/0001-x.md", "# Fila\n\nStatus: Aceito\n\n## Decisão\n\nUsar Kafka.\n"),
        ("memory-bank/techContext.md", "# Tech\n\n## Stack\n\nUsar Kafka.\n"),
        (".clinerules/stack.md", "# Stack\n\n- The queue is Kafka.\n"),
    ],
)
def test_a_file_once_read_as_plain_markdown_is_not_duplicated(a, memory, name, text, is_forgotten):
    bring(a, name, text, format="markdown")
    (old,) = a.notes()
    if is_forgotten:
        memory.notes.forget(old.id)
    assert bring(a, name).updated == (not is_forgotten)
    assert bring(a, name).imported == 0
    assert [note.id == old.id for note in a.notes()] == ([] if is_forgotten else [False])


def test_clines_rules_are_queued_and_its_workflows_are_not(a):
    save(a.cwd / ".clinerules/db.md", "---\npaths:\n  - db/**\n---\n- Never edit a migration\n")
    save(a.cwd / ".clinerules/style.txt", "- Always write in English\n")
    save(a.cwd / ".clinerules/workflows/ship.md", "- Always tag first\n")
    bring(a, ".")
    bring(a, save(a.user_home / "Documents/Cline/Rules/me.md", "- Never use emoji\n"))
    assert sorted((rule.text, rule.project, rule.paths) for rule in waiting(a)) == [
        ("Always write in English", APP, []), ("Never edit a migration", APP, ["db/**"]), ("Never use emoji", None, []),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", b"a,b\n1,2\n"),
        ("a.txt", b"Some prose\nand more\n"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\xff\xfe"),
        ("a.jsonl", b'{"event": 1}\n{"event": 2}\n'),
        ("a.json", b'[{"message": {"text": "a"}}, {"message": {"text": "b"}}]'),
        ("a.json", b'{"results": [{"score": 1}, {"score": 2}]}'),
    ],
)
def test_an_unknown_file_gets_one_line(a, name, data):
    (a.cwd / name).write_bytes(data)
    with pytest.raises(InputError, match=f"{name} is not in a format") as raised:
        bring(a, name)
    assert raised.value.code == "unknown_format"


def test_front_matter_may_be_stacked_and_prose_is_none(a):
    bring(a, "a.md", "---\npermalink: a\n---\n\n---\ntitle: Backups\ndate: 2024-06-01\ntags: [ops]\n---\n\nAt two.\n")
    (note,) = a.notes()
    assert (note.title, note.at[:10], note.tags, note.text) == ("Backups", "2024-06-01", ["ops"], "At two.")
    for prose in ("Cut on Monday.\nOwner: us\n\n---\nNo queue.", "Owner: us\nCut on Monday.\n---\nNo queue."):
        assert [each.text for each in bring(a, "b.md", f"---\n{prose}\n", dry_run=True).planned] == [prose]


def test_observations_that_are_not_text_are_named(a):
    entity = {"type": "entity", "name": "Gate", "entityType": None, "observations": ["Is up", None, {"a": 1}, 8443]}
    report = bring(a, "memory.jsonl", json.dumps(entity))
    assert texts(a.notes()) == ["Gate: 8443", "Gate: Is up"]
    assert [error.message for error in report.errors] == ["Its observation 3 is not text."]


def engram(scope, *relations):
    rows = [
        {"id": n, "sync_id": f"o{n}", "type": "decision", "content": f"Take {n}", "project": "app",
         "scope": scope if n == 4 else "project", "created_at": f"2025-03-0{n} 12:00:00"}
        for n in (3, 2, 1, 4)
    ]  # fmt: skip
    links = [
        {"source_id": f"o{new}", "target_id": f"o{old}", "relation": "supersedes", "judgment_status": status}
        for new, old, status in relations
    ]
    return json.dumps({"version": "0.2.0", "exported_at": "2025-04-01", "observations": rows, "relations": links})


@pytest.mark.parametrize("was_imported", [False, True])
def test_engram_supersession_and_global_scope(a, was_imported):
    if was_imported:
        bring(a, "e.json", engram("project"))
    dump = engram("global", (3, 2, "judged"), (2, 1, "judged"), (4, 3, "pending"))
    bring(a, "e.json", dump)
    assert sorted((note.text, note.project) for note in a.notes()) == [("Take 3", APP), ("Take 4", None)]
    assert bring(a, "e.json").imported == 0


def test_codex_v2_and_gemini_memories_are_found_and_followed(a):
    summary = "v1\n\n## User preferences\n\n- Short answers\n\n## General Tips\n\n- CI is slow\n\n"
    summary += "## What's in Memory\n\n- x\n"
    save(a.user_home / ".codex/memories_v2/memory_summary.md", summary)
    for name, root in (("app", a.cwd.resolve()), ("other", "/gone/other")):
        save(a.user_home / f".gemini/tmp/{name}/.project_root", str(root))
        save(a.user_home / f".gemini/tmp/{name}/memory/MEMORY.md", f"- [Db](db.md)\n- The {name} is in Go\n")
    with a.open() as memory:
        for source in memory.exchange.discover():
            memory.exchange.import_path(source.path, format=source.format)
    assert sorted((n.text, n.project, n.stale) for n in a.notes()) == [
        ("CI is slow", None, False), ("The app is in Go", APP, False),
    ]  # fmt: skip
    assert texts(waiting(a)) == ["Short answers"]
    report = bring(a, a.user_home / ".gemini/tmp")
    assert (report.imported, [error.code for error in report.errors]) == (0, ["no_project"])


def test_claude_mem_is_read_while_in_use_and_left_as_it_was(a):
    path = a.user_home / ".claude-mem/claude-mem.db"
    path.parent.mkdir(parents=True)
    add = "INSERT INTO observations VALUES (?, ?, 'bugfix', 'Lock', ?, '[\"One writer\"]', '[\"a.py\", \"/b\"]', ?)"
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("CREATE TABLE observations (id, project, type, title, narrative, facts, files_modified, created_at)")
        db.execute(add, (1, "app/branch", "It hung", "2025-03-01"))
        db.execute("BEGIN IMMEDIATE")
        db.execute(add, (2, "elsewhere", "It leaked", "2025-03-02"))
        assert bring(a, path).imported == 1
        db.execute("COMMIT")
    before = path.read_bytes()
    assert bring(a, path.parent).imported == 1
    assert [*path.parent.iterdir()] == [path] and path.read_bytes() == before
    assert sorted((note.text, note.kind, note.project, note.paths) for note in a.notes()) == [
        ("It hung\n\n- One writer", "fail", APP, ["a.py"]), ("It leaked\n\n- One writer", "fail", None, []),
    ]  # fmt: skip
    with closing(sqlite3.connect(a.cwd / "other.db")) as db:
        db.execute("CREATE TABLE t (a)")
    assert a.error("import", "other.db")["code"] == "unknown_format"


def test_a_bead_that_is_closed_leaves_the_live_notes(a):
    text = SAMPLES["beads"][1] + '{"_type":"memory","key":"db","value":"The database is Dolt"}\n'
    save(a.cwd / ".beads/issues.jsonl", text)
    assert bring(a, ".beads").imported == 2
    assert bring(a, ".beads/issues.jsonl", text.replace('"open"', '"closed","close_reason":"Indexed"')).updated == 1
    assert texts(a.notes()) == ["The database is Dolt"]
    assert "Closed: Indexed" in a.notes(status="archived")[0].text


def test_the_output_says_what_happened(a, b):
    def said(name, text):
        save(a.cwd / name, text)
        result = a.run("import", name)
        return result.stdout + result.stderr

    assert said(".clinerules", "- Always write in English\n").startswith("Queued 1 rule for `amem review`.\n")
    assert said(".clinerules", "- Always write in English\n").startswith("Nothing new: 1 item already known.")
    assert said("a.jsonl", "\n").startswith("Found nothing to import. It is empty.")
    a.run("ask", "Which port?")
    a.run("export", "--include", "questions", "all.jsonl")
    question = next(line for line in (a.cwd / "all.jsonl").read_text().splitlines() if "Which port" in line)
    assert b.run("import", save(b.cwd / "q.jsonl", question)).stdout == "Imported 1 question.\n"
    assert "only an index" in said("MEMORY.md", "- [Db](db.md)\n")
    page = {"count": 3, "next": "https://example.com/?page=2", "results": [{"id": "1", "memory": "Is in Oslo"}]}
    assert "incomplete: it holds 1 of 3" in said("m.json", json.dumps(page))
    assert "incomplete" not in said("m.json", json.dumps(page | {"count": 1, "next": None}))
