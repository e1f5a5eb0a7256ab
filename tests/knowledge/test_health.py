"""Churn and troubled notes by area."""

import os

from tests.support.world import DAY


def commit(machine, *names):
    for name in names:
        (path := machine.cwd / name).parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.write("a line\n")
    machine.git("add", ".")
    machine.git("commit", "-m", "Change")


def health(machine, cwd=None, **options):
    with machine.open(cwd) as memory:
        return memory.workspace.health(**options)


def test_areas_go_deeper_where_one_folder_holds_nearly_everything(a):
    commit(a, "src/pay/a.py", "src/pay/b.py", "src/ui/c.py", "src/main.py", "docs/d.md", "README")
    first = a.add("Rounding broke", kind="fail", paths="src/pay/a.py")
    second = a.add("Refunds broke", kind="fail", paths="src/pay")
    a.add("Not of this project", kind="fail", scope="shared")
    with a.open() as memory:
        disputed = memory.notes.dispute(memory.notes.add("Docs are built", paths="docs/*.md").id, "They are not")
    (a.cwd / "src/pay/a.py").write_text("rewritten\n")
    commit(a)
    report = health(a)
    assert [(area.path, area.commits, area.files_changed) for area in report.areas] == [
        ("src/pay", 2, 2), ("docs", 1, 1), (".", 1, 1), ("src", 1, 1), ("src/ui", 1, 1),
    ]  # fmt: skip
    pay, docs = report.areas[:2]
    assert (pay.failures, pay.stale, pay.recurring) == ([second.id, first.id], [first.id], True)
    assert (docs.disputed, docs.recurring) == ([disputed.id], False)
    assert "Recurring failures in src/pay" in a.run("health").stdout
    a.skew = 10 * DAY
    assert (health(a).commits, health(a, since="7d").commits, health(a, since="99y").commits) == (2, 0, 2)


def test_a_missing_shallow_or_long_history_is_said_to_be_so(a, monkeypatch):
    assert (health(a).history, health(a).areas) == ("none", [])
    for name in ("a/1", "b/1", "c/1"):
        commit(a, name)
    a.git("clone", "--depth", "2", a.cwd.as_uri(), shallow := a.user_home / "shallow")
    assert (health(a, shallow).history, [area.path for area in health(a, shallow).areas]) == ("shallow", ["c"])
    monkeypatch.setattr("amem.knowledge.workspace.health.MAX_COMMITS", 2)
    assert (health(a).history, health(a).commits) == ("limited", 2)


def test_odd_names_are_counted_and_printed_harmlessly(a):
    commit(a, "日本 語/a", "line\nbreak\x1b[2J/a", os.fsdecode(b"caf\xe9/a"), "HEAD")
    assert {area["path"] for area in a.json("health")["areas"]} == {"日本 語", "line\nbreak\x1b[2J", "caf\ufffd", "."}
    printed = a.run("health").stdout
    assert "\x1b" not in printed and printed.count("\n") == 5
