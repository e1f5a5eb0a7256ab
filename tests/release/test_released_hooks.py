"""What a release wrote into the hosts' settings, and the jobs that its processes start, answered by this build."""

import ast
import json
import os
import re
import subprocess
import sys
import sysconfig

import pytest

from scripts.previous_release import RELEASES, ROOT, install
from tests.support import transcripts
from tests.support.world import texts, wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the commands are for a POSIX shell")

HOSTS = ["claude", "codex", "gemini", "cursor"]
CONTRACT = "Migrations must be reversible"
BEARING = "Billing webhooks time out in staging when the proxy buffers them"
ANCHORED = "Pooling broke the tests"


@pytest.fixture(scope="module", params=RELEASES, ids=lambda commit: commit[:7])
def release(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    install(folder, request.param)
    return folder


@pytest.fixture
def old(release, a):
    """The options that make a Machine's process run the release."""
    a.start_as_first_release()
    # A project's shared files call amem by name.
    a.env["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), a.env["PATH"]])
    return {"env": {"PYTHONPATH": str(release)}}


def in_release(machine, old, statements):
    """Without upkeep, so that the release starts no job of its own."""
    program = f"import amem\nwith amem.Memory.open(actor='person').without_upkeep() as memory:\n    {statements}"
    env = {**machine.env, **old["env"]}
    subprocess.run([sys.executable, "-P", "-c", program], cwd=machine.cwd, env=env, check=True, timeout=60)


def set_up(machine, old, host, form):
    """The files that the release's setup wrote."""
    before = host_files(machine)
    if form == "module":  # what it writes where no `amem` script is installed
        program = [sys.executable, "-P", "-m", "amem"]
        in_release(machine, old, f"memory.hosts.setup({host!r}, apply=True, program={program!r})")
    else:
        machine.run("setup", host, "--apply", *["--project"] * (form == "project"), **old)
    return host_files(machine) - before


def host_files(machine):
    paths = (path for path in machine.user_home.rglob("*") if not path.is_relative_to(machine.home))
    return {path for path in paths if path.is_file() and ".git" not in path.parts}


def hooks_in(paths):
    """By the hook's name: the host's event, and the command."""
    hooks = {}
    for path in (path for path in paths if path.suffix == ".json"):
        for event, members in json.loads(path.read_text()).get("hooks", {}).items():
            for handler in (handler for member in members for handler in member.get("hooks", [member])):
                hooks[re.search(r" hook ([a-z-]+)", handler["command"])[1]] = event, handler["command"]
    return hooks


def fire(machine, host, event, command, session, **fields):
    """What the host would add to the model's context."""
    if host == "cursor":
        fields |= {"conversation_id": session, "workspace_roots": [str(machine.cwd)], "cursor_version": "1.7"}
    else:
        fields |= {"session_id": session, "cwd": str(machine.cwd)}
    result = subprocess.run(
        command, shell=True, input=json.dumps({"hook_event_name": event, **fields}), text=True, capture_output=True,
        cwd=machine.user_home, env={**machine.env, "PYTHONPATH": str(ROOT)}, timeout=60,
    )  # fmt: skip
    assert (result.returncode, result.stderr) == (0, "")  # a hook exits 0 even when it fails
    if not result.stdout:
        return ""
    answer = json.loads(result.stdout)
    if host == "cursor":
        return answer["additional_context"]
    assert answer["hookSpecificOutput"]["hookEventName"] == event
    return answer["hookSpecificOutput"]["additionalContext"]


def captured(machine):
    with machine.open() as memory:
        return [turn.text for turn in memory.history.search("redis")]


def hook_findings(machine):
    diagnosis = machine.json("doctor", code=None)
    assert "hooks" in diagnosis["checks"]
    return [finding["message"] for finding in diagnosis["findings"] if finding["check"] == "hooks"]


def test_every_host_of_the_release_is_tried(a, old):
    choices = re.search(r"\[\[?((?:\w+\|)+\w+)\]", a.run("setup", "--help", **old).stdout)[1]
    assert set(choices.split("|")) <= set(HOSTS)


@pytest.mark.parametrize(
    ("host", "form"), [*((h, f) for h in HOSTS for f in ("user", "project")), ("claude", "module")]
)
def test_the_hooks_of_a_release_answer_pass_the_doctor_and_are_undone(a, old, host, form):
    in_release(
        a,
        old,
        f"memory.notes.add({CONTRACT!r}, kind='contract'); memory.notes.add({BEARING!r}); "
        f"memory.notes.add({ANCHORED!r}, kind='fail', paths=['src/db.py']); "
        "memory.config.set('capture.transcripts', 'true')",
    )
    written = set_up(a, old, host, form)
    hooks, fired = hooks_in(written), set()

    def answer(name, session, **fields):
        fired.add(name)
        return fire(a, host, *hooks[name], session, **fields)

    assert CONTRACT in answer("session-start", "first", source="startup")
    # In another session, since nothing that the brief showed is said again.
    reminder = answer("prompt", "second", prompt="why do the billing webhooks time out in staging?")
    assert BEARING in reminder and CONTRACT not in reminder
    reading = {"tool_name": "Read", "tool_input": {"file_path": str(a.cwd / "src/db.py")}}
    assert ANCHORED in answer("file", "second", **reading)
    if "compact" in hooks:
        assert answer("file", "second", **reading) == ""
        assert answer("compact", "second") == ""
        assert ANCHORED in answer("file", "second", **reading)
    transcript = transcripts.write(a, transcripts.claude("user", "Why redis?", a.cwd))
    assert answer("session-end", "second", transcript_path=str(transcript)) == ""
    assert wait_until(lambda: captured(a)) == ["Why redis?"]
    assert fired == hooks.keys()

    assert a.json("status")["agents"] == [host]
    assert hook_findings(a) == []
    a.run("setup", host, "--undo", *["--project"] * (form == "project"))
    assert [path for path in written if path.exists()] == []


@pytest.mark.parametrize(
    ("host", "gains"),
    [("claude", "Edit|Bash"), ("codex", "SubagentStart"), ("gemini", "|run_shell_command"), ("cursor", "|Shell")],
)
def test_setup_brings_a_releases_hooks_up_to_date_when_the_doctor_asks(a, old, host, gains):
    def advice():
        return [finding for finding in a.json("doctor", code=None)["findings"] if finding["check"] == "setup"]

    written = set_up(a, old, host, "user")
    [path] = [path for path in written if " hook prompt" in path.read_text()]
    before = json.loads(path.read_text())["hooks"]
    # Codex also lacks the writable root.
    assert [f"amem setup {host}" in str(finding) for finding in advice()] == [True] * (1 + (host == "codex"))
    a.run("setup", host, "--apply")
    assert gains in path.read_text() and advice() == hook_findings(a) == []
    after = json.loads(path.read_text())["hooks"]
    assert ("SubagentStart" in after) == (host in ("claude", "codex"))
    assert [*after][: len(before)] == [*before]
    assert all("|| true" in command for _, command in hooks_in([path]).values())
    a.run("setup", host, "--undo")
    assert [path for path in written if path.exists()] == []


@pytest.mark.parametrize("edit", [{"matcher": "Edit"}, {"hooks": [{"type": "command", "command": "echo mine"}]}])
def test_setup_keeps_a_matcher_that_the_user_changed_or_shares(a, old, edit):
    set_up(a, old, "claude", "user")
    settings = json.loads((path := a.user_home / ".claude/settings.json").read_text())
    [group] = settings["hooks"]["PreToolUse"]
    group |= {**edit, "hooks": group["hooks"] + edit.get("hooks", [])}
    path.write_text(json.dumps(settings))
    a.run("setup", "claude", "--apply")
    [after] = json.loads(path.read_text())["hooks"]["PreToolUse"]
    assert (after["matcher"], after["hooks"][1:]) == (group["matcher"], group["hooks"][1:])


def test_a_hook_that_this_build_lacked_would_be_noticed(a, old):
    a.add(CONTRACT)
    written = set_up(a, old, "claude", "user")
    for path in written:
        path.write_text(path.read_text().replace(" hook prompt", " hook renamed"))
    with pytest.raises(AssertionError, match="no such hook"):
        fire(a, "claude", *hooks_in(written)["renamed"], "first")
    [finding] = hook_findings(a)
    assert "no such hook" in finding


# A server of the release that outlives the upgrade raises a job's flag, and then starts this build's code.


def run_job(machine, job):
    flag = machine.home / "locks" / f"{job}.wanted"
    flag.parent.mkdir(exist_ok=True)
    flag.touch()
    result = subprocess.run(
        [sys.executable, "-P", "-m", "amem.background", machine.home, job],
        env={**machine.env, "PYTHONPATH": str(ROOT)}, capture_output=True, text=True, timeout=60,
    )  # fmt: skip
    assert (result.returncode, result.stderr, flag.exists()) == (0, "", False)


def test_every_job_of_the_release_is_tried(release):
    jobs = set()
    for node in ast.walk(ast.parse((release / "amem/background.py").read_bytes())):
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "_JOBS":
            jobs |= {key.value for key in node.value.keys}
        elif isinstance(node, ast.Compare) and ast.unparse(node.left) == "sys.argv[2]":
            jobs.add(node.comparators[0].value)
    assert jobs
    assert {job for job in jobs if f"test_the_{job}_job" not in globals()} == set()


def test_the_sync_job(a, b, remote, old):
    in_release(a, old, f"memory.sync.init({str(remote)!r}, confirmed=True); memory.notes.add({CONTRACT!r})")
    b.sync(remote)
    assert b.notes() == []
    run_job(a, "sync")
    b.sync()
    assert texts(b.notes()) == [CONTRACT]


def test_the_index_job(a, old):
    in_release(a, old, f"memory.notes.add({CONTRACT!r}, scope='shared')")
    for path in a.home.glob("index-v*"):
        path.unlink()
    run_job(a, "index")
    assert any(CONTRACT.encode() in path.read_bytes() for path in a.home.glob("index-v*"))


def test_the_sweep_job(a, old):
    in_release(a, old, f"memory.notes.add({CONTRACT!r})")
    leftover = a.home / "index-v0.db"
    leftover.touch()
    os.utime(leftover, (0, 0))
    run_job(a, "sweep")
    assert not leftover.exists()


def test_the_capture_job(a, old):
    transcript = transcripts.write(a, transcripts.claude("user", "Why redis?", a.cwd))
    in_release(a, old, "memory.config.set('capture.transcripts', 'true'); memory.prepare()")
    (a.home / "to-capture").mkdir()
    (a.home / "to-capture" / "0.path").write_text(str(transcript))
    run_job(a, "capture")
    assert captured(a) == ["Why redis?"]


def test_the_focus_job(a, old):
    def phases():
        lines = [line for path in a.home.glob("local/**/*.jsonl") for line in path.read_bytes().splitlines()]
        return [payload["phase"] for line in lines if "phase" in (payload := json.loads(line)["payload"])]

    # Begun an hour ago, and with the flag just raised, which keeps the release from starting a worker.
    in_release(
        a,
        old,
        "import pathlib, time; memory.focus.add('writing'); pathlib.Path(memory.home, 'locks/focus.wanted').touch(); "
        "amem.Memory.open(actor='person', clock=lambda: time.time() - 3600).without_upkeep()"
        ".focus.start('writing', duration='25m')",
    )
    assert phases() == ["began"]
    run_job(a, "focus")
    assert phases() == ["began", "ended"]


def test_the_deliver_job(a, old, hook):
    in_release(a, old, "memory.delivery.send('The deploy failed', topic='ci.failed')")
    assert hook.taken == []
    run_job(a, "deliver")
    assert [message["summary"] for message in hook.taken] == ["The deploy failed"]


def test_status_says_to_run_setup_again_until_the_hooks_of_a_release_are_updated(a, old):
    a.run("setup", "claude", "--apply", **old)
    a.run("learn", "on")
    assert "out of date in claude. To update them: amem setup" in a.run("status").stdout
    assert "there is no PostToolUseFailure, Stop or SubagentStart hook." in a.run("doctor", code=None).stdout
    a.run("setup", "claude", "--apply")
    assert "out of date" not in a.run("status").stdout
