import plistlib
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import datetime

import httpx
import pytest

from amem.base import jobs
from amem.base.home import Home
from amem.server import service_file
from amem.server.scheduler import Scheduler, latest_time
from tests.support.servers import HOST
from tests.support.world import texts, wait_until


@contextmanager
def served(machine, *arguments, env=None):
    argv = [sys.executable, "-m", "amem", "serve", "--port", "0", *arguments]
    with subprocess.Popen(
        argv, env=machine.env | (env or {}), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            url, _, token = process.stdout.readline().split()[-1].partition("/#token=")
            with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False) as client:
                client.process = process
                yield client
        finally:
            process.kill()


def test_an_interrupt_survives_a_dead_receiver_and_a_killed_server(a, hook):
    a.run("pins", "add", "alarm")
    hook.status = 503
    with served(a) as web:
        routed = web.post("/v1/events", json={"source": "ci", "summary": "The disk is full", "topic": "alarm"}).json()
        wait_until(lambda: len(hook.seen) > 1)
    hook.status = 200
    with served(a) as web:
        wait_until(lambda: hook.taken)
        beside = a.json("push", "The queue is stuck", "--topic", "alarm")
        wait_until(lambda: not (a.home / "undelivered").exists())
        assert a.error("serve", "--port", "0")["code"] == "already_serving"
        web.process.send_signal(signal.SIGTERM)
        assert (web.process.wait(20), web.process.stderr.read()) == (0, "")
    assert [message["event_id"] for message in hook.taken] == [routed["id"], beside["id"]]


@pytest.mark.skipif(sys.platform == "win32", reason="the browser is `true`")
def test_open_makes_a_new_token_after_it_was_deleted(a):
    with served(a) as web:
        (a.home / "serve.token").unlink()
        printed = a.run("serve", "--open", env={"BROWSER": "true"}).stdout
        token = printed.partition("#token=")[2].split()[0]
        assert web.get("/v1/counts", headers={"Authorization": f"Bearer {token}"}).status_code == 200


@pytest.mark.skipif(sys.platform == "win32", reason="the browser is a shell script")
def test_open_logs_in_without_putting_the_token_on_a_command_line(a, tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" >> {opened}\n')
    browser.chmod(0o755)
    with served(a, "--open", env={"BROWSER": str(browser)}) as web:
        wait_until(opened.exists)
        a.run("serve", "--open", env={"BROWSER": str(browser)})
        token, links = (a.home / "serve.token").read_text().strip(), opened.read_text().split()
        assert len(links) == 2 and token not in opened.read_text()
        for link in links:
            assert web.post("/v1/login", json={"code": link.partition("#code=")[2]}).json() == {"token": token}


def test_it_syncs_by_itself(pair):
    a, b = pair
    b.add("Use WAL")
    b.sync()
    with served(a, env={"AMEM_NO_AUTO_SYNC": "0"}):
        assert wait_until(lambda: texts(a.notes())) == ["Use WAL"]


def test_a_port_in_use_is_named(a):
    with socket.create_server((HOST, 0)) as taken:
        assert a.error("serve", "--port", taken.getsockname()[1])["code"] == "port_unavailable"


def test_without_the_extra_it_says_which(a, tmp_path):
    (tmp_path / "uvicorn.py").write_text("raise ImportError('no uvicorn')")
    error = a.error("serve", env={"PYTHONPATH": str(tmp_path)})
    assert error["code"] == "missing_extra" and "[serve]" in error["hint"]


def test_a_unit_keeps_odd_paths_whole_and_holds_no_token(a):
    python, home, env = "/opt/my $tools/python", '/data/100% "mine"\n', {"PATH": "/bin"}
    lines = service_file.for_system("linux", python, home, 9000, env).text.splitlines()
    assert 'ExecStart="/opt/my $tools/python" "-P" "-m" "amem" "serve" "--no-link" "--port" "9000"' in lines
    assert r'Environment="AMEM_HOME=/data/100%% \x22mine\x22\x0a"' in lines
    job = plistlib.loads(service_file.for_system("darwin", python, home, None, env).text.encode())
    assert (job["ProgramArguments"][0], job["EnvironmentVariables"]["AMEM_HOME"]) == (python, home)
    assert str(a.home) in a.run("serve", "--unit").stdout and not a.home.exists()


def at(text):
    return datetime.fromisoformat(text).timestamp()


def test_digests_go_out_at_their_times_and_once_after_a_sleep(a, memory, hook):
    memory.decisions.ask("Ship it?", ["yes", "no"], for_person=True)  # which gives every digest something to say
    sent = []
    for moment in ("01T09:00", "01T17:59", "01T18:00", "01T18:01", "05T12:00", "05T12:01", "02T19:00", "03T08:00"):
        before = len(hook.taken)
        Scheduler(Home(str(a.home))).send_digest(memory, at(f"2026-06-{moment}"))
        sent += [moment] * (len(hook.taken) - before)
    assert sent == ["01T18:00", "05T12:00", "03T08:00"]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed here")
def test_a_time_that_the_clock_skips_or_repeats_comes_once(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        days = [
            [latest_time(["2:30"], at(day) + minute * 60) for minute in range(0, 600, 10)]
            for day in ("2026-03-29", "2026-10-25")
        ]
    time.tzset()
    assert [len(set(day)) for day in days] == [2, 2]


def test_upkeep_starts_a_due_sweep(a, memory, monkeypatch):
    started = []
    monkeypatch.setattr(jobs, "start", lambda home, env, job: started.append(job))
    memory.prepare()
    scheduler = Scheduler(Home(str(a.home)))
    scheduler.request_upkeep(memory, 0)
    (a.home / "purge-pending").touch()
    scheduler.request_upkeep(memory, 299)
    assert started == []
    scheduler.request_upkeep(memory, 86_400)
    assert started == ["sweep"]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGHUP")
def test_a_closed_terminal_stops_it_soon_and_hands_over_what_a_hung_receiver_holds(a, hook):
    a.run("pins", "add", "alarm")
    a.run("config", "set", "delivery.timeout", "120")
    hook.hangs = True
    with served(a) as web:
        web.post("/v1/events", json={"source": "ci", "summary": "The disk is full", "topic": "alarm"})
        wait_until(lambda: len(hook.seen) > 1)
        web.process.send_signal(signal.SIGHUP)
        assert web.process.wait(10) == 0
    hook.hangs = False
    wait_until(lambda: not (a.home / "undelivered").exists())
