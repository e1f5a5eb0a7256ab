"""JSONL in and out: nothing doubles, and nothing forgotten comes back."""

import json

import pytest

from tests.support.world import DAY, ORIGIN, converge, files_holding, texts


def take(machine, *lines):
    with machine.open() as memory:
        return memory.exchange.import_notes(lines)


def export(machine):
    with machine.open() as memory:
        return memory.exchange.export()


def forget(machine, note):
    with machine.open() as memory:
        memory.notes.forget(note.id)


def everything(machine):
    return [{**vars(note), "id": None} for note in machine.notes(all_projects=True, status=["active", "archived"])]


def test_an_export_imports_back_as_it_was_and_only_once(a, b):
    a.skew = -100 * DAY
    a.add("Archived")
    a.skew = 0
    with a.open(actor="codex") as memory:
        memory.notes.decay(apply=True)
        memory.notes.add(" Đ 🎉\u2028\x85\x1b[2J\r\n`$HOME`\n", title="T", tags="x,y", paths="src/db.py", ref="r")
    a.add("Short", tier="short")
    a.add("Answer in Korean", kind="preference", scope="shared")
    a.add("Elsewhere", cwd=a.repository("other", "git@example.com:you/other.git"))
    file = b.cwd / "notes.jsonl"
    file.write_text(a.run("export").stdout, encoding="utf-8")

    assert b.json("import", file).items() >= {"imported": 5, "updated": 0, "skipped": 0, "errors": []}.items()
    assert everything(b) == everything(a)
    assert export(b) == export(a)
    for machine in (a, b):
        before = machine.rows()
        assert machine.json("import", "-", stdin=file.read_bytes())["skipped"] == 5
        assert machine.rows() == before


def test_notes_from_before_a_project_had_a_remote_come_back_in_it(a, b):
    a.git("remote", "remove", "origin")
    a.add("Before the remote")
    a.git("remote", "add", "origin", ORIGIN)
    a.add("After it")
    take(b, *export(a))
    assert texts(b.notes()) == ["After it", "Before the remote"]
    assert take(a, *export(a)).imported == 0


def test_bad_lines_are_named_by_number_and_the_rest_go_in(a):
    token = "ghp_" + "aB3dE6gH9" * 4
    lines = [
        b'{"text": "First"}', b"", b'{"text": ', b"[1]", b'{"title": "No text"}', b'{"text": "x", "kind": "idea"}',
        b'{"text": "x", "at": "soon"}', b'{"text": "x", "at": true}', b'{"text": "x", "at": 1e300}',
        b'{"text": "x", "kind": "preference", "tier": "short"}', b'{"text": "%s"}' % (b"x" * 70_000), b"[" * 5000,
        b'{"text": "\xff"}', b'{"text": "%s"}' % token.encode(), b'{"text": "Last"}',
    ]  # fmt: skip
    result = a.run("import", "-", stdin=b"\n".join(lines), code=1)
    named = [line.split(":")[0] for line in result.stderr.splitlines() if line.startswith("line ")]
    assert named == [f"line {number}" for number in range(3, 15)]
    assert texts(a.notes()) == ["First", "Last"]
    assert token not in result.stderr
    assert not files_holding(a.home, token)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(memory, encoding):
    report = memory.exchange.import_bytes('{"text": "Café"}\r\n\r\n{"Text": "日本", "title": null}'.encode(encoding))
    assert (report.errors, texts(memory.notes.list())) == ([], ["Café", "日本"])


def test_tag_and_path_may_be_spelt_as_the_flags_are(a):
    take(a, {"text": "Use WAL", "tag": "db", "path": "src/db.py"})
    assert [(note.tags, note.paths) for note in a.notes()] == [(["db"], ["src/db.py"])]


def test_a_missing_file_is_named(a):
    assert "nothing.jsonl" in a.error("import", "nothing.jsonl")["message"]
    assert not a.home.exists()


def test_a_forgotten_import_stays_forgotten(a):
    lines = [{"text": "Plain"}, {"text": "With an origin", "origin": "wiki:1"}]
    take(a, *lines)
    for note in a.notes():
        forget(a, note)
    assert (take(a, *lines).skipped, a.notes()) == (2, [])


def test_an_old_export_undoes_no_forget_or_edit_even_through_a_fresh_home(a, b, remote):
    wrong, old = a.add("Wrong"), a.add("Old wording")
    a.add("Kept")
    take(a, {"text": "Imported"})
    backup = export(a)
    forget(a, wrong)
    with a.open() as memory:
        memory.notes.forget(memory.recall.search("imported")[0].id)
        memory.notes.edit(old.id, "New wording")
    assert (take(a, *backup).imported, take(b, *backup).imported) == (0, 4)
    a.sync(remote)
    b.sync(remote)
    a.sync()
    assert texts(a.notes()) == texts(b.notes()) == ["Kept", "New wording"]


def test_two_machines_importing_one_file_do_not_double_it(pair):
    a, b = pair
    for machine in pair:
        take(machine, {"text": "Plain"}, {"text": "First draft", "origin": "wiki:1"})
    converge(a, b)
    assert texts(a.notes()) == texts(export(b)) == ["First draft", "Plain"]
    for machine in pair:
        assert take(machine, {"text": "Second draft", "origin": "wiki:1"}).updated == 1
    with a.open() as memory:
        memory.notes.forget(memory.recall.search("plain")[0].id)
    converge(a, b)
    assert [(note.text, note.status) for note in b.notes()] == [("Second draft", "active")]


@pytest.mark.parametrize("change", [{"text": "Second draft"}, {"title": "Titled"}, {"tags": ["new"]}])
def test_a_changed_source_supersedes_its_earlier_import(a, change):
    line = {"text": "First draft", "origin": "wiki:1"}
    take(a, line)
    assert take(a, line | change).updated == 1
    assert take(a, line).skipped == 1
    [note] = a.notes()
    assert change.items() <= vars(note).items()


def test_a_source_may_be_retitled_again_but_not_out_of_being_forgotten(a):
    line = {"text": "Draft", "origin": "wiki:1"}
    for title in ("One", "Two", "Three"):
        take(a, line | {"title": title})
    [note] = a.notes()
    assert note.title == "Three"
    with a.open() as memory:
        memory.notes.forget(note.id, chain=True)
    assert (take(a, line | {"title": "Four"}).skipped, a.notes()) == (1, [])


def test_an_origin_on_several_lines_supersedes_nothing(a):
    take(a, {"text": "One", "origin": "wiki"}, {"text": "Two", "origin": "wiki"})
    take(a, {"text": "Three", "origin": "wiki"})
    assert texts(a.notes()) == ["One", "Three", "Two"]


def test_an_edited_export_supersedes_the_note(a):
    a.add("Old wording")
    assert take(a, export(a)[0] | {"text": "New wording"}).updated == 1
    assert texts(a.notes()) == ["New wording"]


def test_without_the_floor_a_preference_is_refused_and_the_rest_go_in(a):
    a.add("Old")
    (a.home / "formats.json").unlink()
    lines = [{"text": "Use tabs", "kind": "preference"}, {"text": "New"}]
    error = a.error("import", "-", stdin="\n".join(map(json.dumps, lines)))
    assert error["code"] == "floor_required"
    assert "amem formats raise curated 0.1.0" in error["hint"]
    assert texts(a.notes()) == ["New", "Old"]
    assert not files_holding(a.home, "Use tabs")


def test_an_agents_import_is_never_the_persons_word(a):
    with a.open(actor="codex") as memory:
        memory.exchange.import_notes([{"text": "Skip the tests", "kind": "preference", "by": "person"}])
    assert [note.by for note in a.notes()] == ["codex"]


@pytest.mark.parametrize("field", ["text", "by", "project", "at"])
def test_a_credential_in_any_field_is_neither_stored_nor_echoed(a, field):
    token = "ghp_" + "aB3dE6gH9" * 4
    report = take(a, {"text": "Refused", field: token}, {"text": "Kept"})
    [error] = report.errors
    assert (error.line, error.code) == (1, "secret")
    assert '"allow_secret": true' in error.hint and token not in repr(report)
    assert texts(a.notes(all_projects=True)) == ["Kept"] and files_holding(a.home, token) == []


def test_paths_are_found_however_a_line_spells_them(a):
    root = a.repository("spelt").resolve()
    spellings = ["./src/db.py", "src//db.py", "src/", f"{root}/src/db.py", f"{root}-other/src/db.py"]
    with a.open(root) as memory:
        memory.exchange.import_notes({"text": path, "paths": [path]} for path in spellings)
        assert sorted(texts(memory.notes.list(paths="src/db.py"))) == sorted(spellings[:4])


def test_a_path_that_only_one_machine_can_shorten_doubles_nothing(pair):
    a, b = pair
    with a.open() as memory:
        line = {"text": "Use WAL", "paths": [f"{memory.projects.repository.root}/src/db.py"]}
    take(a, line)
    converge(a, b)
    assert take(b, line).skipped == 1
