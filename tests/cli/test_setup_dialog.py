"""`amem setup` at a terminal."""

import re

import pytest

from tests.support.terminal import at_terminal


@pytest.fixture
def a(a):
    for host in (".claude", ".codex", ".gemini"):
        (a.user_home / host).mkdir(exist_ok=True)
    (a.cwd / "AGENTS.md").write_text("# Build\n\nThe release bundle is built by make dist, in about ten minutes.\n")
    return a


def answering(machine, *answers, arguments=()):
    """What was shown, and the questions in it. Spare answers keep one question too many from hanging."""
    code, shown = at_terminal(machine, "setup", *arguments, typed="\n".join([*answers, *"nnn", ""]), NO_COLOR="1")
    assert code == 0, shown
    return shown, re.findall(r"(\w[\w ]*)\?[^\n\[]*\[[\w/]+\]:", shown)


def is_widened(machine):
    return "writable_roots" in (machine.user_home / ".codex/config.toml").read_text()


def sandbox_warnings(machine):
    return [each for each in machine.json("doctor", code=None)["findings"] if "sandbox" in each["message"]]


def test_three_default_answers_connect_import_and_learn(a):
    shown, questions = answering(a, "", "", "")
    assert questions == ["Connect", "Import them", "Learn from sessions"]
    status = a.json("status")
    assert status["agents"] == ["claude", "codex", "gemini"] and status["notes"]["active"] == 1
    assert a.json("learn")["mode"] == "auto" and "It reads:" in shown and "It goes:" in shown
    assert "/hooks" in shown.partition("Next:")[2] and "@@" not in shown
    assert answering(a)[1] == []


def test_a_no_to_the_sandbox_holds_until_codex_is_named(a):
    answering(a, "y", "n", "n")
    a.run("setup", "--apply")
    assert not is_widened(a) and not sandbox_warnings(a)
    assert answering(a, "y", "n", arguments=["codex"])[1] == ["Widen the sandbox", "Import them"]
    assert is_widened(a)


def test_the_sandbox_is_widened_by_the_answer_that_names_it(a):
    shown, _ = answering(a, "maybe", "w", "n", "r")
    assert "Type one of y/w/d/n" in shown and "--keep-sandbox" not in shown and is_widened(a)
    assert f"amem import {a.cwd / 'AGENTS.md'} --from instructions" in shown and not a.notes()
    assert a.json("learn")["mode"] == "on"


def test_the_diff_is_shown_on_request_and_a_no_changes_nothing(a):
    shown, questions = answering(a, "d", "n")
    assert "+[mcp_servers.amem]" in shown and questions == ["Connect", "Connect"]
    assert not a.home.exists() and not any((a.user_home / ".codex").iterdir())
