"""The front window, from a real X server and from a stand-in for ActivityWatch's API."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote

import pytest

from amem.attention.focus.window import Window
from amem.attention.focus.windows import desktop, x11
from amem.attention.focus.windows.activitywatch import ActivityWatch
from amem.attention.focus.windows.settings import ACTIVITYWATCH_URL
from amem.attention.focus.windows.watcher import Watcher
from amem.base.settings import Settings
from amem.errors import AmemError
from tests.support.origins import origin
from tests.support.screens import running
from tests.support.servers import HOST, program, serving
from tests.support.world import wait_until

NOW = 1_800_000_000
EDITOR = Window("Code", "app.py")


def test_the_window_managers_word_comes_before_the_input_focus(screen):
    assert screen.front() is None
    browser = screen.window("firefox", "설계 문서 — Mozilla Firefox")
    screen.focus(screen.window(parent=screen.window(*EDITOR)))
    assert screen.front() == EDITOR
    screen.set(screen.root, "_NET_ACTIVE_WINDOW", "WINDOW", [browser.id])
    assert screen.front() == ("firefox", "설계 문서 — Mozilla Firefox")
    browser.destroy()
    assert screen.front() == EDITOR


def test_a_real_terminal_under_a_real_window_manager(screen):
    env = {**os.environ, "DISPLAY": screen.name, "LC_ALL": "C.UTF-8"}
    title = "Grüße Привет 日本語 한국어 ✓"
    with running(program("openbox"), "--sm-disable", env=env, stderr=subprocess.DEVNULL):
        wait_until(lambda: screen.root.get_full_property(screen.client.get_atom("_NET_SUPPORTED"), 0))
        with running(program("xterm"), "-T", title, "-e", "cat", env=env, stderr=subprocess.DEVNULL):
            wait_until(lambda: screen.front() == ("XTerm", title))
        wait_until(lambda: screen.front() is None)


def test_titles_of_any_type_are_plain_text(screen):
    window = screen.focus(screen.window())
    for kind, data, title in [
        ("STRING", b"caf\xe9", "café"),
        ("UTF8_STRING", "Мир".encode(), "Мир"),
        ("UTF8_STRING", b"torn \xe2\x80", "torn �"),
        ("UTF8_STRING", b"two\nlines \x1b[2J\0", "two lines �[2J"),
        ("COMPOUND_TEXT", b"caf\xe9", "café"),
        ("COMPOUND_TEXT", b"\x1b-L\xbc\xd8\xe0", "Мир"),
        ("COMPOUND_TEXT", b"\x1b$(BF|K\\\x1b(B go", "日本 go"),
        ("COMPOUND_TEXT", b"\x1b$)A\xd6\xd0 \x1b$)C\xc7\xd1", "中 한"),
        ("COMPOUND_TEXT", b"\xfc \x1b%G\xe2\x9c\x93\x1b%@ \xfc", "ü ✓ ü"),
        ("STRING", b"x" * 100_000, "x" * 4096),
    ]:
        screen.set(window, "WM_NAME", kind, data)
        assert screen.front() == ("unknown", title)


def test_compound_text_that_is_cut_anywhere_keeps_its_start(screen):
    window = screen.focus(screen.window(*EDITOR))
    rest = b"\x1b-L\xbc\xd8 \x1b$(BF|K\\\x1b(B \x1b%G\xe2\x9c\x93\x1b%@ \x1b%/1\x80\x89koi8-r\x02\xed\xc9 \x9b1]a\x9b]"
    for end in range(len(rest) + 1):
        screen.set(window, "_NET_WM_NAME", "COMPOUND_TEXT", b"cut " + rest[:end])
        assert screen.front().title.startswith("cut"), rest[:end]


def test_a_window_that_closes_while_it_is_read(screen, monkeypatch):
    window = screen.focus(screen.window(*EDITOR))

    def read_and_close(*arguments):
        window.destroy()
        screen.client.sync()
        return "code\0Code\0"

    with monkeypatch.context() as patch:
        patch.setattr(x11.X11, "_text", read_and_close)
        assert screen.front() is None
    screen.focus(screen.window(*EDITOR))
    assert screen.front() == EDITOR


def test_nobody_is_seen_behind_a_locker_a_screen_saver_or_idle_hands(screen):
    screen.focus(screen.window(*EDITOR))
    screen.window(override_redirect=True)  # a menu
    assert screen.front() == EDITOR
    locker = screen.window(size=(640, 480), override_redirect=True)
    assert screen.front() is None
    locker.destroy()
    screen.client.force_screen_saver(screen.X.ScreenSaverActive)
    assert screen.front() is None
    screen.client.force_screen_saver(screen.X.ScreenSaverReset)
    assert screen.front() == EDITOR
    with closing(type(screen.source)(screen.name, 0.05)) as impatient:
        wait_until(lambda: impatient.front() is None)


def test_a_lost_connection_is_made_again_and_a_lost_display_is_an_error(screen):
    screen.focus(screen.window(*EDITOR))
    assert screen.front() == EDITOR
    screen.source._display.display.socket.shutdown(socket.SHUT_RDWR)
    with pytest.raises(AmemError, match="cannot be reached"):
        screen.front()
    assert screen.front() == EDITOR
    screen.server.terminate()
    screen.server.wait()
    with pytest.raises(AmemError, match="cannot be reached"):
        screen.source.front()


class Activity:
    """What an ActivityWatch holds."""

    def __init__(self):
        self.now, self.buckets, self.events, self.asked, self.answer = NOW, {}, {}, [], None
        self.present()
        self.show(*EDITOR)

    def beat(self, bucket_type, data, *, ago=1, host="Laptop.local", suffix=""):
        name = f"{bucket_type} é_{host}{suffix}"
        self.buckets[name] = {"id": name, "type": bucket_type, "hostname": host}
        began = datetime.fromtimestamp(self.now - ago - 600.5, UTC).isoformat()
        self.events[name] = [{"id": 1, "timestamp": began, "duration": 600.5, "data": data}]

    def present(self, status="not-afk", **options):
        self.beat("afkstatus", {"status": status}, **options)

    def show(self, app, title, **options):
        self.beat("currentwindow", {"app": app, "title": title}, **options)

    def get(self, path):
        self.asked.append(path)
        answers = {"/api/0/info": {"hostname": "laptop.lan"}, "/api/0/buckets/": self.buckets}
        answers |= {f"/api/0/buckets/{name}/events?limit=1": events for name, events in self.events.items()}
        return self.answer or (200, json.dumps(answers[unquote(path)]).encode())


@pytest.fixture
def activity():
    held = Activity()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = held.get(self.path)
            if status:
                self.wfile.write(b"HTTP/1.0 %d \r\nLocation: /elsewhere\r\n\r\n%s" % (status, body))

    with serving(Handler) as port:
        held.url = f"http://{HOST}:{port}/"
        held.source = ActivityWatch(held.url, 180, lambda: held.now)
        yield held


def test_activitywatch_gives_this_machines_newest_window(activity):
    activity.show("Old", "before the network changed", host="laptop", ago=9000)
    activity.show("Steam", "", host="desktop", ago=0)
    activity.show("Steam", "", suffix="-synced-from-laptop", ago=0)
    assert activity.source.front() == EDITOR
    activity.show("Safari", "torn \ud83d\n\x1b[0m", ago=12)
    assert activity.source.front() == ("Safari", "torn � �[0m")


@pytest.mark.parametrize(
    "change",
    [
        lambda held: held.present("afk"),
        lambda held: held.present(ago=300),
        lambda held: held.show("loginwindow", "", ago=100),
        lambda held: held.show("LockApp.exe", "Windows Default Lock Screen"),
        lambda held: held.show("unknown", "unknown"),
        lambda held: held.show("", None),
    ],
)
def test_activitywatch_sees_nobody(activity, change):
    change(activity)
    assert activity.source.front() is None


@pytest.mark.parametrize("ago", [60, -3600])
def test_a_stale_window_is_no_evidence_until_a_watcher_is_back(activity, ago):
    activity.show(*EDITOR, ago=ago)
    with pytest.raises(AmemError, match="window watcher"):
        activity.source.front()
    activity.show(*EDITOR, host="laptop", ago=0)
    assert activity.source.front() == EDITOR


def test_without_an_afk_watcher_nobody_is_known_to_be_there(activity):
    activity.buckets = {name: each for name, each in activity.buckets.items() if each["type"] != "afkstatus"}
    with pytest.raises(AmemError, match="AFK watcher"):
        activity.source.front()


@pytest.mark.parametrize("answer", [(302, b""), (500, b""), (200, b"<html>"), (200, b"[]"), (200, b"[" * 5000)])
def test_strange_answers_are_errors_and_lead_nowhere(activity, answer, monkeypatch):
    monkeypatch.setenv("http_proxy", activity.url)  # through which the whole URL would be asked for
    monkeypatch.setenv("no_proxy", "")
    activity.answer = answer
    with pytest.raises(AmemError) as raised:
        activity.source.front()
    assert (raised.value.code, activity.asked) == ("activitywatch_answer", ["/api/0/info"])


def test_the_address_of_activitywatch_is_on_this_machine():
    assert all(map(ACTIVITYWATCH_URL.accepts, ["http://localhost:5666/", "http://[::1]:1", "http://127.0.0.2"]))
    hosts = ["example.com", "127.0.0.1.example.com", "127.0.0.1@example.com", "192.0.2.1", "127.0.0.1:x", "[::1", ""]
    assert not any(ACTIVITYWATCH_URL.accepts(f"http://{host}") for host in hosts)
    assert ACTIVITYWATCH_URL.guarded


@pytest.mark.parametrize(
    ("env", "platform", "source"),
    [
        ({"DISPLAY": ":0"}, "linux", "x11"),
        ({"DISPLAY": ":0", "WAYLAND_DISPLAY": "wayland-0"}, "linux", "activitywatch"),
        ({"DISPLAY": ":0", "XDG_SESSION_TYPE": "wayland"}, "linux", "activitywatch"),
        ({"DISPLAY": ":0"}, "darwin", "activitywatch"),
        ({}, "linux", "activitywatch"),
    ],
)
def test_the_usual_source(env, platform, source):
    assert desktop.usual_source(env, platform) == source


def test_x11_needs_a_display_and_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "Xlib", None)
    monkeypatch.delitem(sys.modules, "amem.attention.focus.windows.x11", raising=False)
    for env, code in [({}, "invalid_input"), ({"DISPLAY": "unused"}, "missing_extra")]:
        with pytest.raises(AmemError) as raised:
            desktop.open_source("x11", env, Settings({}, ""))
        assert raised.value.code == code


class Watched:
    """The real monitor behind a watcher, on the clock of the stand-in."""

    def __init__(self, memory, activity):
        self.focus, self.activity, self.told, self.env = memory.focus, activity, [], {}
        self.watcher = Watcher(self.focus, activity.source, self.env, self.told.append)

    def look(self, window, samples=10):
        seen = []
        for _ in range(samples):
            self.activity.now += 2
            self.activity.present()
            self.activity.show(*window)
            seen.append(self.watcher.sample())
        return list(filter(None, seen))


@pytest.fixture
def watched(a, activity):
    from amem import Memory

    with Memory.open(cwd=a.cwd, env=a.env, clock=lambda: activity.now).without_upkeep() as memory:
        memory.focus.add("Coding")
        memory.focus.start("Coding")
        memory.focus.allow(app="Code")
        memory.focus.block(app="Steam")
        yield Watched(memory, activity)


def test_only_changes_and_nudges_are_reported(watched):
    assert [(seen.app, seen.verdict, seen.nudge) for seen in watched.look(EDITOR)] == [("Code", "focused", None)]
    seen = watched.look(("Steam", "Store"))
    assert [each.verdict for each in seen if each.nudge] == ["distracted"]
    assert len(seen) <= 2


def test_a_window_that_has_been_left_is_not_nudged(watched, monkeypatch):
    observe = watched.focus.observe

    def leave_and_observe(*window, **options):
        watched.activity.show(*EDITOR)
        return observe(*window, **options)

    monkeypatch.setattr(watched.focus, "observe", leave_and_observe)
    assert not any(seen.nudge for seen in watched.look(("Steam", "Store")))
    monkeypatch.setattr(watched.focus, "observe", observe)
    assert any(seen.nudge for seen in watched.look(("Steam", "Store")))


def test_trouble_is_told_once_and_time_goes_on_meanwhile(watched, monkeypatch):
    ticks = []
    with monkeypatch.context() as patch:
        patch.setattr(watched.focus, "tick", lambda: ticks.append(watched.activity.now))
        watched.activity.answer = (None, b"")
        assert watched.look(EDITOR, 3) == []
    assert len(ticks) == 3
    watched.activity.answer = None
    assert [seen.verdict for seen in watched.look(EDITOR)] == ["focused"]
    trouble, over = watched.told
    assert "does not answer" in trouble and over == "ActivityWatch works again."


def test_a_broken_config_is_outlived(a, watched):
    (a.home / "config.toml").write_text("[judge")
    assert watched.look(("Unheard", "of")) == []
    (a.home / "config.toml").unlink()
    assert watched.look(EDITOR)
    assert "not valid TOML" in watched.told[0]


@pytest.mark.skipif(sys.platform == "win32", reason="logind is Linux's")
def test_a_session_that_logind_calls_locked_is_not_observed(watched, tmp_path):
    loginctl = tmp_path / "loginctl"
    loginctl.write_text('#!/bin/sh\necho "LockedHint=$LOCKED"\n')
    loginctl.chmod(0o700)
    watched.env.update(PATH=str(tmp_path), XDG_SESSION_TYPE="wayland", LOCKED="yes")
    assert watched.look(EDITOR) == []
    watched.env["LOCKED"] = "no"
    assert watched.look(EDITOR)


def watching(a, *options, **env):
    command = [sys.executable, "-m", "amem", "focus", "watch", *options]
    # Tests that were started in the background ignore Ctrl-C, and their children would too.
    heed = {} if sys.platform == "win32" else {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return running(*command, env=a.env | env, cwd=a.cwd, **pipes, **heed)


def test_the_command_on_x11_is_alone_and_ends_at_sigterm(a, memory, screen):
    memory.focus.allow(app="Code")
    screen.focus(screen.window(*EDITOR))
    with watching(a, "--json", DISPLAY=screen.name, WAYLAND_DISPLAY="") as first:
        line = json.loads(first.stdout.readline())
        assert list(line) == ["at", "app", "verdict", "gate", "reason", "nudge"]
        assert (line["app"], line["verdict"]) == ("Code", "focused")
        with watching(a, "--json", "--source", "x11", DISPLAY=screen.name) as second:
            assert json.loads(second.stderr.read())["error"]["code"] == "already_watching"
        first.terminate()
        assert (first.communicate(), first.returncode) == (("", ""), 0)


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_the_command_on_activitywatch_ends_at_ctrl_c(a, memory, activity):
    memory.focus.allow(app="Code")
    memory.config.set("activitywatch.url", activity.url)
    activity.now = time.time() + 10
    activity.present()
    activity.show(*EDITOR)
    with watching(a, "--source", "activitywatch") as process:
        assert process.stdout.readline().split()[1:3] == ["focused", "Code:"]
        process.send_signal(signal.SIGINT)
        assert process.communicate() == ("", "Watching the front window through ActivityWatch. Ctrl-C stops it.\n")
        assert process.returncode == 0


def test_activitywatch_is_sent_its_api_key():
    with origin() as site:
        site.put("/api/0/info", json.dumps({"hostname": "here"}))
        site.put("/api/0/buckets/", status=401)
        for key, says in (("", "asks for an API key"), ("k3y", "refused the API key")):
            with pytest.raises(AmemError, match=says):
                ActivityWatch(site.url, 180, time.time, key).front()
        assert [request["Authorization"] for request in site.requests] == [None, None, "Bearer k3y", "Bearer k3y"]
