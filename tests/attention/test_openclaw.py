"""OpenClaw as a channel and an executor. The tests play its part, on the real files."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import jsonschema
import pytest

from amem.attention.delivery.channels import openclaw as channel
from amem.attention.delivery.model import Message
from amem.attention.routing.service import Routing
from amem.base import files
from tests.attention.test_executor import FAIL, PASS, TOKEN, approved, statuses
from tests.support.origins import events
from tests.support.world import DAY, files_holding, wait_until

CONTRACTS = Path(__file__).parents[2] / "contracts"


class Killed(BaseException):
    pass


@pytest.fixture
def shared(a, memory):
    (workspace := a.user_home / ".openclaw" / "workspace").mkdir(parents=True)
    memory.config.set("executor.kind", "openclaw")
    memory.config.set("executor.attempts", 1)
    memory.config.set("executor.timeout", 30)
    return workspace / "amem"


@pytest.fixture
def outbox(memory, shared):
    memory.delivery.connect("openclaw")
    assert take(shared / "outbox", "message")["topic"] == "amem.test"
    return shared / "outbox"


def take(folder, kind):
    [path] = wait_until(lambda: list(folder.glob(f"{kind}-*.json")))
    content = json.loads(path.read_bytes())
    jsonschema.validate(content, json.loads((CONTRACTS / f"openclaw-{kind}.schema.json").read_bytes()))
    path.unlink()
    return content


def put(path, content, encoding="utf-8", age=60):
    temporary = Path(f"{path}.tmp")
    temporary.write_text(content if isinstance(content, str) else json.dumps(content), encoding)
    os.utime(temporary, (time.time() - age,) * 2)
    temporary.rename(path)


def answer(request, **fields):
    put(request["result_file"], {"id": request["id"], "status": "done", **fields})


@contextmanager
def running(a):
    def run():
        with a.open() as own:
            own.executor.run_due()

    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(run), pool.submit(run)]
        yield
        for each in runs:
            each.result()


def rejected(shared):
    return sorted(path.name.partition("-")[2] for path in shared.glob("rejected/*") if path.suffix != ".why")


def test_connecting_needs_a_workspace_or_a_folder(a):
    assert "openclaw.folder" in a.error("connect", "openclaw", code=None)["message"]
    assert not (a.user_home / ".openclaw").exists()
    a.run("connect", "openclaw", "--folder", "shared")
    assert take(a.cwd / "shared" / "outbox", "message")["topic"] == "amem.test"
    a.run("push", "Production is down for all customers", "--urgency", "high", "--topic", "prod.outage")
    assert take(a.cwd / "shared" / "outbox", "message")["summary"] == "Production is down for all customers"


@pytest.mark.parametrize("renames", range(4))
def test_a_message_is_written_once_wherever_its_sender_dies(a, memory, outbox, monkeypatch, renames):
    message, replace, done, seen = Message("M-1", "t", "Hello", "", "ring"), os.replace, [], []

    def dying(*paths):
        if len(done) == renames:
            raise Killed
        done.append(replace(*paths))

    for rename in (dying, replace, replace):
        monkeypatch.setattr(os, "replace", rename)
        try:
            channel.send(message, memory._store.settings, a.env, 0)
        except Killed:
            assert renames < 3
        seen += [take(outbox, "message")["summary"] for _ in list(outbox.iterdir())]
    assert seen == ["Hello"]


@pytest.mark.parametrize(
    ("accept", "status", "ends"),
    [(PASS, "done", "done"), (FAIL, "done", "open"), (None, "done", "unverified"), (None, "failed", "open")],
)
def test_a_result_is_verified_and_screened(a, memory, shared, accept, status, ends):
    task = approved(memory, accept)
    with running(a):
        request = take(shared / "inbox", "task")
        assert (request["task"], request["folder"]) == (task, str(a.cwd))
        assert "> The nightly build broke" in request["prompt"]
        answer(request, status=status, output=f"Used {TOKEN}\x1b[2J", verified=True, accept=["true"])
    found = memory.tasks.get(task)
    assert (found.status, len(found.attempts), found.needs_person) == (ends, 1, ends != "done")
    assert "Used" in found.attempts[0].output and "\x1b" not in found.attempts[0].output
    assert not files_holding(a.user_home, TOKEN) and not [path for path in shared.rglob("*") if path.is_file()]
    answer(request)
    assert memory.executor.run() == [] and rejected(shared) == [f"result-{request['id']}.json"]
    assert "1 file from OpenClaw" in a.run("status").stdout


@pytest.mark.parametrize("away", [0, DAY])
def test_after_a_kill_the_task_is_not_sent_again_and_its_result_counts(a, memory, shared, away):
    task = approved(memory)
    with subprocess.Popen([sys.executable, "-m", "amem", "task", "run"], cwd=a.cwd, env=a.env) as process:
        try:
            request = take(shared / "inbox", "task")
        finally:
            process.kill()
    answer(request)
    a.skew = away
    [found] = memory.executor.run(task)
    assert (found.status, statuses(found)) == ("done", ["stopped", "passed"])
    assert not rejected(shared)


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ('{"id": "T-', "not a whole JSON object"),
        ({"id": "other", "status": "done"}, "`id` is not"),
        ({"id": "other", "status": "great"}, "`status` is wrong"),
        (" " * 1_100_000, "larger than 1 MiB"),
    ],
    ids=["half", "foreign", "shape", "large"],
)
def test_a_bad_result_is_set_aside_and_the_next_attempt_is_a_new_request(a, memory, shared, content, why):
    memory.config.set("executor.attempts", 2)
    task = approved(memory, None)
    with running(a):
        put((first := take(shared / "inbox", "task"))["result_file"], content)
        answer(second := take(shared / "inbox", "task"))
    assert first["id"] != second["id"] and why in second["prompt"]
    assert statuses(memory.tasks.get(task)) == ["failed", "unchecked"]
    assert len(rejected(shared)) == 1 and why in str(a.notices)
    assert why in next(shared.glob("rejected/*.why")).read_text()


def test_a_task_that_is_cancelled_or_not_taken_leaves_the_inbox(a, memory, shared):
    task = approved(memory)
    with running(a):
        wait_until(lambda: list(shared.glob("inbox/*")))
        memory.tasks.cancel(task)
    memory.config.set("executor.timeout", 1)
    [found] = memory.executor.run(approved(memory, summary="Renew the certificate"))
    assert found.handover and "did not take the task" in found.attempts[0].what
    assert not list(shared.glob("inbox/*"))


def test_events_are_routed_once_by_two_processes_and_bad_files_set_aside(a, memory, shared, outbox):
    good = {"utf-8": "The café is shut", "utf-8-sig": "A parcel came", "utf-16": "The flight moved"}
    for encoding, summary in good.items():
        put(outbox / f"event-{encoding}.json", {"summary": summary, "source": "person"}, encoding)
    bad = {"event-half.json": '{"summ', "event-empty.json": {"summary": " "}, "notes.txt": "x", "event-list.json": []}
    for name, content in bad.items():
        put(outbox / name, content)
    put(outbox / "event-slow.json", '{"summ', age=0)
    put(outbox / "event-next.json.tmp", "{")
    memory.sources.poll()
    assert sorted(path.name for path in outbox.glob("event-*")) == ["event-next.json.tmp", "event-slow.json"]
    assert len(rejected(shared)) == len([notice for notice in a.notices if "set aside" in notice]) == len(bad)
    put(outbox / "event-slow.json", {"summary": "Rain is due"})
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: a.run("source", "poll"), range(2)))
    assert sorted((each["summary"], each["source"]) for each in events(a)) == sorted(
        (summary, "openclaw") for summary in (*good.values(), "Rain is due")
    )


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")
def test_links_and_pipes_are_not_read(a, memory, shared, outbox):
    put(a.cwd / "elsewhere.json", {"summary": "Not for amem"})
    (outbox / "event-link.json").symlink_to(a.cwd / "elsewhere.json")
    os.mkfifo(outbox / "event-pipe.json")
    for path in outbox.iterdir():
        os.utime(path, (0, 0), follow_symlinks=False)
    memory.sources.poll()
    assert rejected(shared) == ["event-link.json", "event-pipe.json"] and not events(a)


@pytest.mark.parametrize("was_routed", [False, True])
def test_an_event_outlasts_a_kill_and_is_not_repeated(a, memory, shared, outbox, monkeypatch, was_routed):
    push = Routing.push

    def dying(*arguments, **fields):
        if was_routed:
            push(*arguments, **fields)
        raise Killed

    put(outbox / "event-1.json", {"summary": "A parcel came"})
    with monkeypatch.context() as patched, pytest.raises(Killed):
        patched.setattr(Routing, "push", dying)
        memory.sources.poll()
    a.skew = 2 * DAY
    memory.sources.poll()
    assert [each["summary"] for each in events(a)] == ["A parcel came"]
    assert not [name for name in files.names_in(str(shared / ".amem")) if name.startswith("event")]
