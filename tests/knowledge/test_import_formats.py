"""Other tools' memory coming in, and Markdown going out."""

import copy
import json

import pytest

from amem.errors import RefusedError
from amem.knowledge.instructions.places import slug_of
from tests.support.import_samples import ENGRAM, SAMPLES
from tests.support.instruction_files import save
from tests.support.world import converge, files_holding, texts

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
APP = "example.com/you/app"


def bring(machine, path, text=None, **options):
    if text is not None:
        save(machine.cwd / path, text)
    with machine.open() as memory:
        return memory.exchange.import_path(path, **options)


def waiting(machine):
    with machine.open() as memory:
        return memory.review.list()


def adr(machine, number, status):
    text = f"# {number}. Choice\n\nDate: 2025-03-0{number}\n\n## Status\n\n{status}\n\n## Decision\n\nOption {number}\n"
    save(machine.cwd / f"doc/adr/000{number}-choice.md", text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("format", SAMPLES)
def test_each_format_is_detected_and_imported_once_however_it_is_saved(a, format, encoding):
    name, text, expected = SAMPLES[format]
    (a.cwd / name).write_bytes((text if encoding == "utf-8" else "\r\n" + text.replace("\n", "\r\n")).encode(encoding))
    plan = bring(a, name, dry_run=True)
    assert sorted((p.kind, p.text) for p in plan.planned) == expected and not a.home.exists()
    report = bring(a, name)
    assert (report.formats, report.errors) == ([format], [])
    assert sorted((n.kind, n.text) for n in [*a.notes(), *waiting(a)]) == expected
    assert all(note.kind != "preference" and note.ref for note in a.notes())
    assert all(note.at.startswith("2025-03-01") for note in a.notes()) == ("2025-03-01" in text)
    assert bring(a, name, text).skipped == len(expected)
    assert not [path for path in a.segments() if str(a.user_home).encode() in path.read_bytes()]


def test_bullets_may_be_moved_edited_and_changed_back(pair):
    a, b = pair
    first, second = "- The API listens on port 80\n", "- The API listens on port 81\n"
    bring(a, "CLAUDE.md", first + "- Docs live in docs/\n")
    assert bring(a, "CLAUDE.md", "- Docs live in docs/\n- CI is slow\n" + first).imported == 1
    for text in (second, first, second, first):
        assert bring(a, "CLAUDE.md", text).updated == 1
        assert bring(a, "CLAUDE.md").imported == 0
        assert texts(a.notes()) == ["CI is slow", "Docs live in docs/", text[2:-1]]
    converge(a, b)
    assert bring(b, "CLAUDE.md", first).imported == 0
    assert bring(a, "CLAUDE.md", first + second).imported == 1
    assert len(a.notes()) == 4


def test_an_import_undoes_no_edit_or_forget(a, memory):
    bring(a, "CLAUDE.md", "- One fact\n- Another thing\n")
    notes = {note.text: note.id for note in a.notes()}
    memory.notes.edit(notes["One fact"], "Corrected")
    memory.notes.forget(notes["Another thing"])
    assert bring(a, "CLAUDE.md", "- One fact\n# Moved\n- Another thing\n").imported == 0
    assert bring(a, "AGENTS.md", "- Another thing\n").imported == 0
    assert texts(a.notes()) == ["Corrected"]


def test_a_file_changed_back_brings_its_text_back(a):
    for text in ("First", "Second", "First"):
        bring(a, "note.md", text)
        assert [(note.text, note.status) for note in a.notes()] == [(text, "active")]


def test_a_changed_rule_waits_and_then_supersedes(a, memory):
    bring(a, "CLAUDE.md", "- Always indent with two spaces\n- Never rebase\n")
    kept, refused = waiting(a)
    memory.review.accept(kept.id)
    memory.review.reject(refused.id)
    assert bring(a, "CLAUDE.md").queued == 0
    for width in ("four", "two"):
        assert bring(a, "CLAUDE.md", f"- never rebase.\n- Always indent with {width} spaces\n").queued == 1
        (changed,) = waiting(a)
        assert changed.supersedes == a.notes()
        memory.review.accept(changed.id)
        assert texts(a.notes()) == [f"Always indent with {width} spaces"]


@pytest.mark.parametrize("stepwise", [False, True])
def test_an_adr_is_superseded_by_its_successor(a, stepwise):
    if stepwise:
        for number in (1, 2):
            adr(a, number, "Accepted")
        bring(a, "doc/adr")
    adr(a, 1, "Superseded by [2. Choice](0002-choice.md)")
    adr(a, 2, "Accepted")
    adr(a, 3, "Rejected")
    adr(a, 4, "Proposed\n\nSupersedes ADR-0002")
    save(a.cwd / "doc/adr/README.md", "An index")
    bring(a, "doc/adr")
    assert texts(a.notes()) == ["Option 2"]
    assert "Option 1" in texts(a.notes(status="superseded")) and len(a.notes(status="archived")) == 2
    assert bring(a, "doc/adr").imported == 0
    adr(a, 4, "Accepted\n\nSupersedes ADR-0002")
    bring(a, "doc/adr")
    assert [(note.text, note.status) for note in a.notes()] == [("Option 4", "active")]
    adr(a, 4, "Deprecated")
    bring(a, "doc/adr")
    assert a.notes() == []


def test_an_older_dump_undoes_no_newer_one(a):
    newer = copy.deepcopy(ENGRAM)
    newer["observations"][0].update(content="Fixed", updated_at="2025-03-05 00:00:00")
    for dump in (ENGRAM, newer, ENGRAM):
        bring(a, "engram.json", json.dumps(dump))
    assert [(note.text, note.project) for note in a.notes()] == [("Fixed", APP)]


def test_a_cut_off_dump_is_one_error_and_pasted_spaces_hide_no_bullet(a):
    (error,) = bring(a, "engram.json", json.dumps(ENGRAM, indent=2)[:-40]).errors
    assert "not valid JSON" in error.message and error.file == "engram.json"
    bring(a, "CLAUDE.md", "- One\n-\N{NO-BREAK SPACE}Two\n")
    assert texts(a.notes()) == ["One", "Two"]


def test_rule_files_are_anchored_and_their_imports_stay_inside(a):
    save(a.user_home / "diary.md", "Outside")
    save(a.cwd / ".env", "Not prose")
    save(a.cwd / "docs/more.md", "Inside\n\n@../CLAUDE.md")
    save(a.cwd / ".claude/rules/web.md", "---\npaths: **/*.{ts,tsx}\n---\n## Never\n- default exports\n")
    save(a.cwd / "CLAUDE.md", "@docs/more.md\n@../diary.md @.env\n\n<private>\n\n- Mine\n\n</private>\n")
    bring(a, ".")
    assert [(note.text, note.ref) for note in a.notes()] == [("Inside", "docs/more.md")]
    assert [(c.text, c.paths) for c in waiting(a)] == [("Never: default exports", ["**/*.ts", "**/*.tsx"])]


def test_a_secret_costs_its_item_alone(a):
    save(a.cwd / "CLAUDE.md", f"- A fact\n- The key\n  is {TOKEN}\n")
    for flags in (["--dry-run"], []):
        result = a.run("import", "CLAUDE.md", *flags, code=1)
        assert "CLAUDE.md, line 3" in result.stderr and TOKEN not in result.stdout + result.stderr
    assert texts(a.notes()) == ["A fact"] and not files_holding(a.home, TOKEN)


def test_discovery_finds_this_user_and_this_project(a):
    claude = a.user_home / "moved"
    a.env["CLAUDE_CONFIG_DIR"] = str(claude)
    other = a.repository("my.lib", "git@example.com:you/lib.git")
    save(claude / "CLAUDE.md", "- The laptop is slow\n")
    for folder in (a.cwd, other):
        save(claude / "projects" / slug_of(folder.resolve()) / "memory/topic.md", f"About {folder.name}")
    save(a.user_home / ".codex/memories/MEMORY.md", SAMPLES["codex-memory"][1])
    adr(a, 1, "Accepted")
    with a.open() as memory:
        found = memory.exchange.discover()
        assert [(f.format, f.notes) for f in found] == [
            ("instructions", 1), ("codex-memory", 2), ("claude-memory", 1), ("adr", 1),
        ]  # fmt: skip
        assert not a.home.exists()
        for source in found:
            memory.exchange.import_path(source.path, format=source.format)
        assert {source.notes for source in memory.exchange.discover()} == {0}
    assert bring(a, claude / "projects").imported == 1
    assert {note.text: note.project for note in a.notes(cwd=other)} == {
        "The laptop is slow": None,
        "About my.lib": "example.com/you/lib",
    }


def test_transcripts_go_to_the_history(a):
    said = {"role": "user", "content": "Where is the parser?"}
    turn = {"type": "user", "message": said, "uuid": "u", "sessionId": "s", "cwd": str(a.cwd)}
    path = save(a.user_home / "s.jsonl", json.dumps({**turn, "timestamp": a.add("Now").at}) + "\n")
    assert a.error("import", path)["code"] == "capture_off"
    a.run("config", "set", "capture.transcripts", "true")
    assert a.json("import", path)["turns"] == 1


def test_a_markdown_export_imports_back(a, b, memory, tmp_path):
    a.add("CON", title='a/b: "c"? [[d]]', tags=["db", "007"], paths=["x.py"])
    a.add("---\nno: front matter\n---\r\n <!-- kept --> ", scope="shared")
    a.add("Answer in Korean", kind="preference")
    memory.exchange.export_path(tmp_path / "vault", format="markdown")
    assert bring(a, tmp_path / "vault").imported == 0
    assert bring(b, tmp_path / "vault").errors == []
    with b.open() as theirs:
        assert sorted(theirs.exchange.export(), key=str) == sorted(memory.exchange.export(), key=str)


def test_an_export_touches_only_its_own_files(a, memory, tmp_path):
    vault = tmp_path / "vault"
    mine = save(vault / "Shared.md", "Mine")
    gone, _ = a.add("Goes"), a.add("Stays", scope="shared")
    assert memory.exchange.export_path(vault, format="markdown").kept == ["Shared.md"]
    (edited,) = vault.glob("Shared/*.md")
    save(edited, edited.read_text().replace("Stays", "Edited"))
    memory.notes.forget(gone.id)
    report = memory.exchange.export_path(vault, format="markdown")
    assert (report.removed, len(report.kept), mine.read_text()) == (2, 2, "Mine")
    assert not files_holding(vault, "Goes")
    assert bring(a, edited).updated == 1 and texts(a.notes()) == ["Edited"]
    with pytest.raises(RefusedError):
        memory.exchange.export_path(mine)
