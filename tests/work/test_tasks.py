"""Tasks, leases and acceptance commands, on real homes."""

import itertools
import json
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from amem.work.tasks import queries, tables
from amem.work.tasks.board import followers_of, overlap
from amem.work.tasks.proposing import propose
from tests.support.imports import NEVER_ON_A_HOT_PATH, imported, packages
from tests.support.mcp_client import connected
from tests.support.refusals import refusal
from tests.support.world import DAY, LONG, converge, wait_until

AGENT = {"CLAUDECODE": "1"}
WORKER = """
import sys, amem
with amem.Memory.open(actor=sys.argv[1]) as memory:
    tasks = memory.tasks
    print("ready", flush=True)
    sys.stdin.read()
    while True:
        try:
            task = tasks.claim()
        except amem.AmemError as error:
            assert error.code == "no_task", error
            break
        assert tasks.done(task.id, token=task.token).status == "unverified"
        print(task.id, task.token)
"""


def python(code):
    return [sys.executable, "-c", code]


MARK = python("open('ran', 'a').write('x')")


def code(call, *arguments, **options):
    return refusal(call, *arguments, **options).code


def finish(tasks, task, *, take=False, **report):
    return tasks.done(task.id, token=tasks.claim(task.id, take=take).token, **report)


@pytest.fixture
def tasks(memory):
    return memory.tasks


def test_16_processes_do_each_task_exactly_once(a, tasks):
    count = 200 if LONG else 40
    ids = [tasks.add(f"Task {number}").id for number in range(count)]
    options = {"cwd": a.cwd, "env": a.env, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    workers = [subprocess.Popen([*python(WORKER), f"agent{number}"], **options) for number in range(16)]
    try:
        assert [worker.stdout.readline() for worker in workers] == ["ready\n"] * 16
        for worker in workers:
            worker.stdin.close()
        reports = [[line.split() for line in worker.stdout] for worker in workers]
        assert [worker.wait() for worker in workers] == [0] * 16
    finally:
        for worker in workers:
            worker.kill()
    claims = [claim for report in reports for claim in report]
    assert sorted(task for task, _ in claims) == sorted(ids) and len({token for _, token in claims}) == count
    assert sum(map(bool, reports)) > 1
    assert Counter(row["op"] for row in a.rows()) == {"task": count, "task.done": count}
    assert {(task.status, len(task.outcomes)) for task in tasks.list()} == {("unverified", 1)}


def test_a_lease_is_renewed_released_and_fenced(a, tasks):
    task = tasks.add("Work")
    first = tasks.claim(ttl=60, holder="one")
    assert (first.id, first.status, first.holder) == (task.id, "claimed", "one")
    assert (code(tasks.claim, task.id), code(tasks.claim)) == ("already_claimed", "no_task")
    a.skew = 50
    assert tasks.renew(task.id, token=first.token).token == first.token
    a.skew = 100
    assert tasks.get(task.id).status == "claimed"
    a.skew = 120
    assert code(tasks.done, task.id, token=first.token) == "stale_lease"
    second = tasks.claim()
    assert second.token > first.token
    assert {code(call, task.id, token=first.token) for call in (tasks.renew, tasks.release)} == {"stale_lease"}
    assert [tasks.release(task.id, token=second.token).status for _ in range(2)] == ["open", "open"]
    assert [row["op"] for row in a.rows()] == ["task"]


def test_leases_outlive_the_index_and_tokens_rise_after_a_sweep(a, tasks):
    task = tasks.add("Work")
    for _ in range(3):
        a.skew += DAY
        token = tasks.claim().token
    for path in a.home.glob("index-*"):
        path.unlink()
    assert code(tasks.claim, task.id) == "already_claimed"
    tasks.release(task.id, token=token)
    a.skew = 60 * DAY
    with a.open() as memory:
        assert memory.upkeep.sweep().rows == 2
    a.skew = 0
    assert tasks.claim().token > token


@pytest.mark.parametrize("damage", [lambda data: data.replace(b"holder", b"HOLDER"), lambda data: data[:-20]])
def test_a_damaged_lease_fails_closed(a, memory, tasks, damage):
    task = tasks.add("Work")
    token = tasks.claim().token
    [segment] = a.home.glob("local/*.jsonl")
    segment.write_bytes(damage(segment.read_bytes()))
    assert code(tasks.claim) == code(tasks.done, task.id, token=token) == "leases_unreadable"
    memory.upkeep.doctor(fix=True)
    assert tasks.claim().token > token


def test_local_rows_that_cannot_be_listed_fail_closed(a, tasks):
    tasks.add("Work")
    (a.home / "local").write_text("not a folder")
    refusal(tasks.claim)


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("src", "src/a.py", True), ("src", "src2/a.py", False), (".", "a.py", True), ("a.py", "A.py", True),
        ("src/*.py", "src/a.py", True), ("src/*.py", "src/a.md", False), ("src/*.py", "src", True),
        ("src/*.py", "docs", False), ("*.py", "src/deep", True), ("src/**/*.py", "src/a.py", True),
        ("src/*.py", "src/*.md", False), ("src/a*", "src/*b.py", True), ("src/a*", "src/b*", False),
        ("*.py", "conf.d/", True), ("src/*/tests", "src/x/tests/a.py", True), ("src/*/tests", "src/*.py", True),
        ("app/[id]/page.tsx", "app/[id]", True), ("a.[ch]", "a.c", True), ("a.py", "b.py", False),
    ],
)  # fmt: skip
def test_overlap(one, other, expected):
    assert overlap([one], [other]) == overlap([other], [one]) == expected


def test_overlapping_paths_are_leased_once_in_a_project(a, tasks):
    folder, file = tasks.add("Folder", paths="src"), tasks.add("File", paths="./src/a.py")
    tasks.claim(folder.id, ttl=60)
    assert code(tasks.claim, file.id) == "paths_leased" and tasks.get(file.id).waits_for == [folder.id]
    with a.open(a.repository("other", "https://example.com/you/other")) as other:
        assert other.tasks.claim(other.tasks.add("Elsewhere", paths="src").id).status == "claimed"
        assert code(other.tasks.claim, file.id) == "wrong_project"
    a.skew = 100
    tasks.claim(file.id)
    a.skew = 0
    assert [task.status for task in tasks.list()] == ["open", "claimed"]


def test_only_done_frees_what_comes_after(a, tasks):
    first = tasks.add("First")
    second = tasks.add("Second", after=first.id)
    assert finish(tasks, first).status == "unverified"
    assert code(tasks.claim, second.id) == "blocked"
    for action in ("accept", "cancel", "approve"):
        assert a.error("task", action, first.id, env=AGENT)["code"] == "person_required"
    assert a.json("task", "accept", first.id, "--as-person", env=AGENT)["status"] == "done"
    assert tasks.claim().id == second.id


def test_an_override_is_logged_and_told(a, tasks):
    task = tasks.add("Work")
    token = tasks.claim().token
    assert tasks.override(task.id, why="it hung").status == "open"
    stale = refusal(tasks.done, task.id, token=token)
    assert stale.code == "stale_lease" and "it hung" in stale.message
    assert b'"task.override"' in (a.home / "local/000001.jsonl").read_bytes()


def test_an_agents_command_runs_once_and_only_after_approval(a, tasks):
    with a.open(actor="claude") as agent:
        task = agent.tasks.add("Work", accept=MARK)
        token = agent.tasks.claim().token
        assert agent.tasks.done(task.id, token=token).status == "unverified" and not (a.cwd / "ran").exists()
        assert tasks.approve(task.id).approved
        assert [agent.tasks.done(task.id, token=token).status for _ in range(2)] == ["done", "done"]
    assert (a.cwd / "ran").read_text() == "x"


def test_an_unapproved_command_needs_the_person_on_the_tasks_own_machine(pair):
    a, b = pair
    with a.open(actor="claude") as agent:
        task = agent.tasks.add("Work", accept=MARK)
        assert task.needs_person and agent.tasks.claim().needs_person
    converge(a, b)
    with a.open() as here, b.open() as there:
        assert (here.upkeep.status().tasks_waiting, there.upkeep.status().tasks_waiting) == (1, 0)
        assert not here.tasks.approve(task.id).needs_person


def test_neither_sync_nor_a_copied_home_carries_an_approval(pair):
    a, b = pair
    with a.open() as memory:
        task = memory.tasks.add("Work", accept=MARK)
    assert task.approved
    converge(a, b)
    with b.open() as memory:
        assert finish(memory.tasks, task, take=True).status == "unverified"
    original = a.home.rename(a.home.with_name("original"))
    shutil.copytree(original, a.home)
    with a.open() as memory:
        assert not memory.tasks.get(task.id).approved
    assert not (b.cwd / "ran").exists()


def test_an_approval_in_the_synced_log_is_none(a, tasks):
    task = tasks.add("Work", accept=MARK)
    [segment] = a.home.glob("local/*.jsonl")
    approval = json.loads(segment.read_bytes())
    segment.unlink()
    a.plant(approval["op"], approval["payload"], writer=approval["writer"])
    assert finish(tasks, task).status == "unverified" and not (a.cwd / "ran").exists()


def test_there_is_no_shell_and_a_failure_keeps_the_lease(a, tasks):
    task = tasks.add("Work", accept=[*python("import sys; sys.exit(str(sys.argv[1:]))"), "$HOME", ">", "out"])
    failure = refusal(finish, tasks, task)
    assert failure.code == "acceptance_failed" and "['$HOME', '>', 'out']" in failure.message
    assert tasks.get(task.id).status == "claimed" and "without a shell" in a.notices[0]
    assert code(finish, tasks, tasks.add("Other", accept="./missing")) == "acceptance_failed"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_time_limit_ends_children_too(a, tasks):
    task = tasks.add("Work", accept=["sh", "-c", "sleep 60 & echo $! > pid; wait"])
    assert code(finish, tasks, task, timeout=1) == "acceptance_timeout"
    stat = Path("/proc", (a.cwd / "pid").read_text().strip(), "stat")
    wait_until(lambda: not stat.exists() or ") Z" in stat.read_text(), 5)


def test_the_command_runs_unlocked_and_the_lease_is_checked_after_it(tasks):
    overriding = "import amem; tasks = amem.Memory.open().tasks; tasks.override(tasks.list()[0].id)"
    task = tasks.add("Work", accept=python(overriding))
    assert code(finish, tasks, task) == "stale_lease" and tasks.get(task.id).status == "open"


def test_done_records_a_moved_head_repeats_harmlessly_and_shows_a_rival(a, tasks):
    a.git("commit", "--allow-empty", "-m", "Before")
    assert finish(tasks, tasks.add("No commit")).commit is None
    task = tasks.claim(tasks.add("Work").id)
    a.git("commit", "--allow-empty", "-m", "The work")
    done = tasks.done(task.id, token=task.token, result="Fixed")
    assert done.commit == a.git("rev-parse", "HEAD")
    a.git("commit", "--allow-empty", "-m", "Later")
    a.skew, before = DAY, a.rows()
    assert tasks.done(task.id, token=task.token, result="Fixed") == done and a.rows() == before
    assert a.error("task", "done", task.id, "--token", task.token, "--result", "Gave up")["code"] == "conflict"
    assert "Gave up" in a.run("task", "list").stdout
    assert code(tasks.accept, task.id) == "invalid_input"
    settled = tasks.accept(task.id, outcome=done.outcomes[0].id[:8])
    assert (settled.status, settled.commit) == ("done", done.commit)


def test_machines_take_tasks_and_their_rival_outcomes_are_settled(pair):
    a, b = pair
    with a.open() as here, b.open() as there:
        raced, moved, dropped = (here.tasks.add(title) for title in ("Raced", "Moved", "Dropped"))
        token = here.tasks.claim(moved.id).token
        converge(a, b)
        assert (code(there.tasks.claim, raced.id), code(there.tasks.claim)) == ("other_machine", "no_task")
        there.tasks.claim(moved.id, take=True)
        finish(here.tasks, raced, result="Here")
        theirs = finish(there.tasks, raced, take=True, result="There")
        finish(here.tasks, dropped)
        there.tasks.cancel(dropped.id)
        converge(a, b)
        assert code(here.tasks.renew, moved.id, token=token) == "stale_lease"
        assert [task.status for task in here.tasks.list()] == ["conflict", "open", "conflict"]
        here.tasks.accept(raced.id, outcome=theirs.outcomes[0].id)
        here.tasks.cancel(dropped.id)
        converge(a, b)
        assert [task.status for task in there.tasks.list(status="all")] == ["done", "claimed", "cancelled"]
        assert [outcome.result for outcome in there.tasks.get(raced.id).outcomes] == ["There"]


def test_only_a_cycle_that_its_holders_keep_alive_is_reported(a, tasks):
    left, right = tasks.add("Left", paths="left"), tasks.add("Right", paths="right")
    wants = {"one": tasks.add("Into right", paths="right/a.py"), "two": tasks.add("After left", after=left.id)}
    held = {"one": tasks.claim(left.id, holder="one"), "two": tasks.claim(right.id, holder="two")}

    def cycles():
        return {frozenset(task.cycle) for task in tasks.list() if task.cycle}

    for name in (*wants, *wants):
        refusal(tasks.claim, wants[name].id, holder=name)
    for name in wants:
        a.skew += 10
        tasks.renew(held[name].id, token=held[name].token)
        assert cycles() == set()
        refusal(tasks.claim, wants[name].id, holder=name)
    assert cycles() == {frozenset(task.id for task in (left, right, *wants.values()))}
    assert a.run("task", "list").stdout.count("Wait cycle") == 1
    tasks.release(right.id, token=held["two"].token)
    assert cycles() == set()


@pytest.mark.parametrize(("rows", "old", "new"), [(2, "cancelled", "open"), (3, "open", "cancelled")])
def test_foreign_rows_fold_alike_in_any_order(rows, old, new):
    def entry(clock, row_id, op, **payload):
        return 0, {"id": row_id, "op": op, "clock": clock, "writer": "w", "by": "", "at": "", "payload": payload}, 0

    added = {"id": "b", "title": "Revert", "because": "k"}
    steps = [
        lambda db: tables.PROJECTION.insert(db, [entry(1, "a", "task", title="Work", because="k")]),
        lambda db: tables.apply_change(db, entry(2, "c", "x", seen=["a"]), cancels=["a"], adds=[added], undoes=None),
        lambda db: tables.apply_change(db, entry(3, "u", "y"), cancels=[], adds=[], undoes="c"),
    ]
    for order in itertools.permutations(steps[:rows]):
        db = sqlite3.connect(":memory:")
        db.executescript(";".join(tables.PROJECTION.tables))
        for step in order:
            step(db)
        assert [state["status"] for state in queries.select(db, "1")] == [old, new]
        expected = ("a", ["u"]) if old == "open" else ("b", ["c"])
        assert [(found.id, found.latest) for found in followers_of(db, ["k"], 0)] == [expected]


def test_bad_input_is_refused_before_anything_is_made(a, tasks):
    for bad in ({"title": " "}, {"accept": "'"}, {"accept": ""}, {"paths": [""]}):
        assert code(tasks.add, **{"title": "Work", **bad}) == "invalid_input"
    assert code(tasks.add, "Work", after="T-ff") == code(tasks.done, "T-ff", token=1) == "not_found"
    assert (code(tasks.claim), code(tasks.claim, ttl=0)) == ("no_task", "invalid_input")
    assert tasks.list() == [] and not a.home.exists()
    a.add("A note")
    (a.home / "formats.json").unlink()
    assert code(tasks.add, "Work") == "floor_required"


def test_a_claim_loads_no_briefs_and_a_note_only_what_its_brief_says_of_tasks(a, tasks):
    a.add("The first write builds the index")
    without = imported(a, "note", "add", "Use ruff")
    assert [name for name in without if name.startswith("amem.work.tasks.")] == ["amem.work.tasks.queries"]
    tasks.add("Work")
    modules = imported(a, "note", "add", "Use uv")
    assert not {"amem.work.tasks.service", "amem.work.tasks.operations", "inspect"} & {*modules}
    assert not packages(modules) & NEVER_ON_A_HOT_PATH
    modules = imported(a, "task", "claim")
    assert not packages(modules) & NEVER_ON_A_HOT_PATH and "amem.recall" not in modules


def test_mcp_works_on_tasks_without_the_persons_authority(a):
    with connected(a) as agent:
        [task] = agent.call("task", action="add", title="Work \x1b[2J", accept="touch ran")["tasks"]
        assert not task["approved"] and "\x1b" not in task["title"]
        [claimed] = agent.call("task", action="claim")["tasks"]
        for action in ("approve", "accept", "override", "done"):
            assert agent.error("task", action=action, id=task["id"])["code"] == "invalid_input"
        agent.call("task", action="done", id=task["id"], token=claimed["token"])
        assert agent.error("task", action="cancel", id=task["id"])["code"] == "person_required"
        assert [listed["status"] for listed in agent.call("task", action="list")["tasks"]] == ["unverified"]
    assert not (a.cwd / "ran").exists()


def test_a_tasks_id_given_for_a_notes_leads_to_the_task_commands(a, memory):
    assert "amem task show" in a.error("explain", memory.tasks.add("Port the tests").id)["hint"]


def test_approving_gives_a_proposal_its_command_and_can_replace_it(a, memory, tasks):
    proposal = propose(memory._store, "Fix the build", memory.projects.current().key)
    assert code(tasks.approve, proposal, accept="'unclosed") == "invalid_input"
    assert tasks.get(proposal).status == "proposed"
    failing = python("raise SystemExit(1)")
    task = tasks.approve(proposal, accept=failing)
    assert (task.status, task.accept, task.approved) == ("open", failing, True)
    token = tasks.claim(task.id).token
    assert code(tasks.done, task.id, token=token) == "acceptance_failed"

    assert tasks.approve(task.id, accept=MARK).accept == tasks.approve(task.id).accept == MARK
    assert tasks.done(task.id, token=token).status == "done" and (a.cwd / "ran").exists()
    assert [row["payload"]["accept"] for row in a.rows() if row["op"] == "task"] == [failing]
    assert code(tasks.approve, task.id, accept="true") == "not_open"
