import json
import os
import subprocess
import sys

import pytest

from amem.cli.sections import SECTIONS
from amem.cli.terminal import cell_width
from tests.support.terminal import at_terminal
from tests.support.world import texts

NOTE_KEYS = {
    "id",
    "kind",
    "title",
    "text",
    "scope",
    "project",
    "tier",
    "status",
    "at",
    "by",
    "paths",
    "tags",
    "ref",
    "stale",
    "topic",
    "route",
    "profile",
    "space",
}


def editor(machine, script):
    path = machine.user_home / "my editor"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o700)
    return f"'{path}'"


def drafts(machine):
    return list(machine.user_home.glob("amem-note-*"))


def test_a_note_through_its_life(a):
    added = a.run("note", "add", "one", "--kind", "fail", "--title", "T", "--tag", "x,y", "--path", "a.py")
    first = added.stdout.strip()
    assert (len(first), added.stderr) == (32, "")
    edited = a.json("note", "edit", first[:8], "-", "--tag", "", "--path", "", stdin="two")
    assert edited.keys() == NOTE_KEYS
    assert (edited["text"], edited["title"], edited["tags"], edited["paths"]) == ("two", "T", [], [])
    assert [version["text"] for version in a.json("note", "show", first)["chain"]] == ["one", "two"]
    assert "released" in a.run("note", "forget", edited["id"]).stderr
    assert a.json("restore", edited["id"]) == edited
    assert json.loads(a.run("note", "list", "--json").stdout) == [edited]


def test_piped_text_is_stored_exactly(a):
    text = "a\u2028b\u0085 `x` $HOME 'q' \"q\"\r\n  indented\n"
    assert a.json("note", "add", stdin=text)["text"] == text


@pytest.mark.parametrize(
    "env", [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}]
)
def test_text_survives_any_locale(a, env):
    text = "Đ → 日本語 🎉"
    note = a.json("note", "add", "-", "--title", text, "--path", text, stdin=text, env=env)
    assert (note["text"], note["title"], note["paths"]) == (text, text, [text])
    assert f"{text}: {text}" in a.run("list", env=env).stdout
    (a.cwd / text).mkdir()
    assert a.json("note", "add", "x", "--path", "a.py", cwd=a.cwd / text, env=env)["paths"] == [f"{text}/a.py"]


@pytest.mark.parametrize(
    ("arguments", "stdin", "status", "code"),
    [
        (["note", "add"], b"", 1, "empty_text"),
        (["note", "add", "-"], b"caf\xe9", 1, "bad_encoding"),
        pytest.param(["note", "add", "-"], b"x" * 2_000_000, 1, "too_large", id="2 MB"),
        (["show", "abc"], b"", 1, "not_found"),
        (["note", "edit", "abc"], b"", 2, "usage"),
        (["list", "--limit", "-1"], b"", 2, "usage"),
        (["note"], b"", 2, "usage"),
    ],
)
def test_failures_in_json(a, arguments, stdin, status, code):
    result = a.run("--json", *arguments, stdin=stdin, code=status)
    error = json.loads(result.stderr)["error"]
    assert (result.stdout, error["code"]) == ("", code)
    assert error["message"] and error["hint"]
    assert not a.home.exists()


def test_mistakes_point_the_way(a):
    assert "`amem search`" in a.run("serach", code=2).stderr
    assert "Put -- before" in a.run("note", "add", "- a bullet", code=2).stderr
    assert a.json("note", "add", "--", "- a bullet")["text"] == "- a bullet"


def test_help_puts_memory_first(a):
    shown = a.run("--help").stdout
    assert shown.index("  note ") < shown.index("  sync ") < shown.index(" config ")
    assert len(shown.splitlines()) <= 26 and max(map(len, shown.splitlines())) <= 80
    everything = a.run("help").stdout
    for name in (name for section in SECTIONS.values() for name in section):
        assert name in shown.split() and f"\n  {name} " in everything
    assert a.run("help", "note", "add").stdout == a.run("note", "add", "--help").stdout


def test_amem_alone_says_where_things_stand_and_only_of_what_is_used(a):
    first = a.run().stdout
    assert all(step in first for step in ("amem note add", "amem setup", "amem sync init")) and not a.home.exists()
    a.add("Use WAL")
    a.run("setup", "codex", "--apply")
    labels = [line.split()[0] for line in a.run().stdout.partition("\n\n")[2].splitlines()]
    assert labels == ["home", "project", "notes", "agents", "sync"]
    assert a.json() == a.json("status") and a.json()["agents"] == ["codex"]


def test_an_agents_marker_attributes_the_note(a):
    assert a.json("note", "add", "x", env={"CODEX_THREAD_ID": "1"})["by"] == "codex"


def test_the_editor_adds_and_edits(a):
    status, shown = at_terminal(a, "note", "add", EDITOR=editor(a, "printf 'one\\r\\n' > \"$1\""))
    assert (status, texts(a.notes())) == (0, ["one"])
    at_terminal(a, "note", "edit", shown.split()[0], EDITOR=editor(a, "echo ' more' >> \"$1\""))
    assert (texts(a.notes()), drafts(a)) == (["one more"], [])


@pytest.mark.parametrize("script", ["echo 'typed <private>' > \"$1\"", 'echo typed > "$1"; exit 1'])
def test_what_was_typed_outlives_a_failure(a, script):
    status, shown = at_terminal(a, "note", "add", EDITOR=editor(a, script))
    (draft,) = drafts(a)
    assert (status, a.notes()) == (1, [])
    assert str(draft) in shown and "typed" in draft.read_text()


@pytest.mark.parametrize(("name", "advice"), [("true", "no text"), ("no-such-editor", "$EDITOR")])
def test_an_editor_that_gives_nothing(a, name, advice):
    status, shown = at_terminal(a, "note", "add", EDITOR=name)
    assert (status, drafts(a)) == (1, [])
    assert advice in shown


def test_a_narrow_terminal_with_wide_characters(a):
    a.add("日本語" * 30)
    a.add("\x1b[2J" + "word " * 30)
    _, shown = at_terminal(a, "list", COLUMNS="31", NO_COLOR="1")
    assert [sum(map(cell_width, line)) in (30, 31) for line in shown.splitlines()] == [True, True]
    assert "\x1b" not in shown
    assert "\x1b[33m" in at_terminal(a, "list")[1]


def test_a_closed_pipe_is_quiet(a):
    a.add("x")
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "amem", "list"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, cwd=a.cwd, env=a.env)
    os.close(writer)
    assert result.stderr == b""
