"""Start-up is most of the cost of a short command, so what each one imports is part of its contract."""

import hashlib
import json
import subprocess
import sys

import pytest

from scripts.generate import ROOT
from tests.support.imports import NEVER_ON_A_HOT_PATH, imported, packages


def test_the_warm_hook_loads_little_beyond_json(a, remote):
    a.sync(remote)
    a.add("Prefer tabs", kind="preference")
    modules = imported(a, "hook", "session-start", stdin=json.dumps({"cwd": str(a.cwd)}))
    needed_by_json = {"json", "re", "enum", "functools", "collections", "operator", "keyword", "copyreg", "reprlib"}
    allowed = {"amem", "gc", "errno", "select", "zlib", "fcntl", "itertools", "types", *needed_by_json}
    assert "amem.recall.brief.cache" in modules
    assert packages(modules) - allowed == set()


@pytest.mark.parametrize(
    "command",
    [
        ("note", "add", "Use uv"),
        ("search", "pnpm"),
        ("search", "pnpm in May 2026", "--since", "last week"),
        ("list",),
        ("list", "--since", "8 May 2026"),
        ("list", "--since", "2026-05-08T13:56"),
        ("brief",),
        ("ask", "Which library?"),
        ("push", "The pnpm install failed"),
    ],
)
def test_everyday_commands_load_no_slow_library(a, remote, command):
    a.sync(remote)
    a.add("Use pnpm")
    a.plant("note", {"text": "A row to catch up on", "kind": "finding", "scope": "shared", "tier": "long"})
    modules = imported(a, *command)
    assert "sqlite3" in modules
    assert packages(modules) & NEVER_ON_A_HOT_PATH == set()
    assert {name for name in modules if name.startswith(("amem.knowledge.profiles.", "amem.attention.focus"))} <= {
        "amem.knowledge.profiles.active"
    }


def test_a_new_checkout_with_a_plain_remote_is_identified_without_git(a):
    a.add("Use pnpm")
    folder = a.repository("second")
    a.git("-C", folder, "remote", "add", "upstream", "https://example.com/you/other.git")
    modules = imported(a, "search", "pnpm", cwd=folder)
    assert "amem.knowledge.projects.identity" in modules
    assert "subprocess" not in modules


def test_checkpoints_cost_note_add_and_the_warm_prompt_hook_no_import(a, memory):
    a.add("Use pnpm")
    without = imported(a, "note", "add", "Use uv")
    memory.decisions.answer(memory.decisions.ask("Which library?").id, say="None")
    assert imported(a, "note", "add", "Use ruff") == without
    hook = imported(a, "hook", "prompt", stdin=json.dumps({"cwd": str(a.cwd), "prompt": "Which library is it?"}))
    assert {name for name in (*without, *hook) if name.startswith("amem.work.decisions.")} == {
        "amem.work.decisions.summary",
        "amem.work.decisions.neighbours",
    }
    assert "dataclasses" not in hook


def test_events_cost_note_add_no_import(a, memory):
    a.add("Use pnpm")
    without = imported(a, "note", "add", "Use uv")
    memory.attention.feedback(memory.routing.push("The deploy failed").id, "acted")
    assert imported(a, "note", "add", "Use ruff") == without
    assert [name for name in without if name.startswith("amem.attention.routing")] == []


def test_a_hash_is_the_same_before_and_after_openssl_takes_over(a):
    script = (
        "import sys\nfrom amem.base.hashing import sha256_hex\n"
        "for data in (b'abc', b'x' * 300_000, b'abc'): print(sha256_hex(data), 'hashlib' in sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-S", "-c", script], cwd=ROOT, capture_output=True, text=True).stdout
    short, long = (hashlib.sha256(data).hexdigest() for data in (b"abc", b"x" * 300_000))
    assert printed.split() == [short, "False", long, "True", short, "True"]


def test_claims_are_read_only_where_there_is_something_to_compare(a):
    a.add("Prefer tabs", kind="preference"), a.add("Keep answers short", kind="preference")
    for command in (("note", "add", "Invoices have no gaps"), ("brief",)):
        assert "amem.knowledge.conflicts.claims" not in imported(a, *command)


def test_a_note_that_shares_only_a_word_in_passing_is_not_compared(a):
    a.add("The nightly export writes every invoice to cold storage and mails the accountant a summary")
    loaded = imported(a, "note", "add", "Avatars are resized on upload before they reach storage behind the proxy")
    assert {"amem.knowledge.conflicts.claims", "amem.work.decisions.related"}.isdisjoint(loaded)


@pytest.mark.parametrize("command", [("note", "add", "Use pnpm and never npm"), ("search", "pnpm"), ("list",)])
def test_what_click_imports_and_hardly_uses_is_not_loaded(a, command):
    a.add("Use pnpm")
    assert packages(imported(a, *command)).isdisjoint({"inspect", "gettext", "platform"})


def test_a_deferred_module_works_as_the_real_one_and_is_not_left_in_its_place():
    script = """import sys
from amem.base.deferred_imports import import_lightly
import_lightly("click", "dataclasses")
import click, dataclasses
print("inspect" in sys.modules, click.Option(["-a"], help="One\\n    two").help.split("\\n"))
point = dataclasses.make_dataclass("Point", ["x"])
print(point.__doc__[:7], click.types._("Aborted!"), sys.modules["inspect"].__file__[-10:])
"""
    printed = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert printed.stdout.splitlines() == ["False ['One', 'two']", "Point(x Aborted! inspect.py"], printed.stderr


def test_bytecode_is_used_only_while_it_is_whole_and_current(tmp_path):
    script = (
        "import sys, amem.entry\nsys.meta_path.insert(0, amem.entry._OwnModules())\n"
        "amem.__path__ = [sys.argv[1]]\nimport amem.sample\nprint(amem.sample.VALUE)"
    )

    def value():
        return subprocess.check_output([sys.executable, "-E", "-c", script, tmp_path], cwd=ROOT, text=True).strip()

    (source := tmp_path / "sample.py").write_text("VALUE = 'old'")
    assert value() == "old"
    [cached] = tmp_path.glob("__pycache__/sample.*.pyc")
    cached.write_bytes(cached.read_bytes().replace(b"old", b"pyc"))
    assert value() == "pyc"
    source.write_text("VALUE = 'newer'")
    assert value() == "newer"
    cached.write_bytes(b"")
    assert value() == "newer"


@pytest.mark.parametrize("command", [("note", "add", "Use uv"), ("search", "uv"), ("ask", "Which?"), ("push", "Done")])
def test_everyday_commands_do_not_load_the_editing_of_notes(a, command):
    a.add("Use pnpm")
    assert "amem.knowledge.notes.edit" not in imported(a, *command)
