"""Screenshots of real windows, sent to a stand-in for each provider."""

import base64
import io
import json
import os
import subprocess
import sys
import threading

import pytest
from PIL import Image

from amem.attention.focus import screenshots
from amem.attention.focus.window import Window
from amem.attention.focus.windows import desktop, x11
from amem.attention.focus.windows.watcher import Watcher
from amem.base.settings import Settings
from amem.errors import AmemError
from tests.support.desks import UNKNOWN
from tests.support.model_server import judge_model
from tests.support.screens import running
from tests.support.servers import program
from tests.support.world import files_holding, wait_until

GREEN, RED, BLACK = (0, 200, 50), (255, 0, 0), (0, 0, 0)
PAGE = ("firefox", "Untitled — Mozilla Firefox")


@pytest.fixture(autouse=True)
def no_settling(monkeypatch):
    monkeypatch.setattr(x11, "_SETTLE_SECONDS", 0)


def painted(screen, color, *named, size=(400, 300), **options):
    window = screen.window(*named, size=size, background_pixel=int.from_bytes(color), **options)
    screen.client.sync()
    return window


def colors(png):
    return {color: pixels for pixels, color in Image.open(io.BytesIO(png)).getcolors()}


def shot(screen):
    assert screen.front()
    return screen.source.screenshot()


def test_the_picture_holds_nothing_of_other_windows(screen):
    painted(screen, RED, "Below", size=(640, 480))
    window = screen.focus(painted(screen, GREEN, *UNKNOWN))
    assert colors(shot(screen)) == {GREEN: 400 * 300}
    cover = painted(screen, RED, size=(90, 40), override_redirect=True)
    cover.configure(x=20, y=20, border_width=5)
    assert colors(shot(screen)) == {GREEN: 400 * 300 - 5000, BLACK: 5000}
    cover.configure(width=390, height=250)
    assert shot(screen) is None
    cover.destroy()
    window.configure(x=-50, y=200)
    assert colors(shot(screen)) == {GREEN: 350 * 280}
    window.configure(x=0, y=0)
    window.shape_rectangles(0, 0, 0, 0, 0, [(0, 0, 400, 200), (0, 200, 100, 100)])
    assert colors(shot(screen)) == {GREEN: 90_000, BLACK: 30_000}


@pytest.mark.parametrize("size", [(640, 30), (40, 480)])
def test_a_strip_is_no_window(screen, size):
    screen.focus(painted(screen, GREEN, *UNKNOWN, size=size))
    assert shot(screen) is None


@pytest.mark.parametrize("moment", ["before", "while settling", "just after"])
@pytest.mark.parametrize("change", ["a twin takes its place", "it is renamed", "it closes"])
def test_a_window_that_changes_after_its_title_was_read_is_not_shown(screen, monkeypatch, change, moment):
    window = screen.focus(painted(screen, GREEN, *PAGE))
    assert screen.front() == PAGE

    def happen():
        if change == "it is renamed":
            screen.set(window, "_NET_WM_NAME", "UTF8_STRING", b"My vault")
        else:
            window.destroy() if change == "it closes" else screen.focus(painted(screen, RED, *PAGE))
        screen.client.sync()

    pauses = iter(["while settling", "just after"])
    monkeypatch.setattr(x11.time, "sleep", lambda _: next(pauses) == moment and happen())
    if moment == "before":
        happen()
    assert screen.source.screenshot() is None
    monkeypatch.undo()


def test_a_real_terminal_is_shown_without_its_frame_or_what_is_on_top(screen):
    env = {**os.environ, "DISPLAY": screen.name}
    xterm = [program("xterm"), "-bg", "#00c832", "-fg", "#00c832", "-cr", "#00c832", "-geometry", "60x20+0+0"]
    with running(program("openbox"), "--sm-disable", env=env, stderr=subprocess.DEVNULL):
        wait_until(lambda: screen.root.get_full_property(screen.client.get_atom("_NET_SUPPORTED"), 0))
        with running(*xterm, "-T", "work", "-e", "cat", env=env, stderr=subprocess.DEVNULL):
            wait_until(
                lambda: screen.front() == ("XTerm", "work") and (png := shot(screen)) and [*colors(png)] == [GREEN]
            )
            painted(screen, RED, size=(100, 100), override_redirect=True)
            assert set(colors(shot(screen))) == {GREEN, BLACK}


@pytest.mark.parametrize(
    ("app", "title", "is_shown"),
    [
        (*PAGE, True),
        ("firefox-esr", "Mozilla Firefox", True),
        ("vlc", "compass.mp4", True),
        ("firefox", "News — Mozilla Firefox Private Browsing", False),
        ("firefox", "Nieuws — Mozilla Firefox privénavigatie", False),
        ("firefox", "Новини — Приватний перегляд Mozilla Firefox", False),
        ("Chromium", "Hello - Chromium", False),  # as an incognito window is named
        ("Google-chrome", "Get Firefox - Mozilla Firefox", False),
        ("Tor Browser", "News — Tor Browser", False),
        ("firefox", "Vaults | Bitwarden Web vault — Mozilla Firefox", False),
        ("firefox", "Passwords — Mozilla Firefox", False),
        ("KeePassXC", "Home.kdbx", False),
        ("1Password", "All items", False),
        ("Proton Pass", "", False),
        ("org.gnome.World.Secrets", "Home", False),
        ("Pinentry-gtk-2", "", False),
        ("unknown", "Home", False),
    ],
)
def test_which_windows_may_be_shown(app, title, is_shown):
    assert screenshots.may_show(Window(app, title)) == is_shown


def picture_in(path, request):
    """The PNG of a request, where its provider's API reference says that it is."""
    message = request["messages"][-1]
    if path == "/api/chat":
        assert isinstance(message["content"], str)
        return message.get("images", [""])[0]
    if isinstance(message["content"], str):
        return ""
    image, text = message["content"]
    assert text["type"] == "text" and json.loads(text["text"])
    if path == "/v1/messages":
        assert (image["type"], image["source"]["type"], image["source"]["media_type"]) == (
            "image",
            "base64",
            "image/png",
        )
        return image["source"]["data"]
    assert (path, image["type"]) == ("/v1/chat/completions", "image_url")
    kind, data = image["image_url"]["url"].split(",")
    assert kind == "data:image/png;base64"
    return data


class Judge:
    """A model behind a watcher. It gives `by_title` without a picture, and `by_sight` with one."""

    def __init__(self, desk, screen):
        self.desk, self.pictures, self.said = desk, [], []
        self.by_title, self.by_sight, self.meanwhile = "unclear", "focused", lambda: None
        self.ended = threading.Event()
        self.watcher = Watcher(desk.focus, screen.source, {}, self.said.append)

    def watch(self, samples=2, every=5):
        for _ in range(samples):
            self.desk.now += every
            self.watcher.sample()
        return self.desk.focus.state().observation


@pytest.fixture
def judge(desk, screen):
    made = Judge(desk, screen)

    def answer(path, request):
        if picture := picture_in(path, request):
            made.pictures.append(base64.b64decode(picture, validate=True))
        made.meanwhile()
        if not (verdict := made.by_sight if picture else made.by_title):
            made.ended.wait(30)
            return None
        return {"verdict": verdict, "confidence": 0.9, "reason": "So it seems."}

    with judge_model(desk.memory, answer):
        desk.memory.config.set("focus.send_screenshots", True)
        desk.begin()
        made.window = screen.focus(painted(screen, GREEN, *UNKNOWN))
        yield made
        made.ended.set()


@pytest.mark.parametrize("kind", ["ollama", "openai", "anthropic"])
def test_an_unclear_window_is_judged_again_from_a_picture_that_is_not_kept(a, desk, judge, kind):
    desk.memory.config.set("judge.kind", kind)
    seen = judge.watch()
    assert (seen.verdict, seen.reason) == ("focused", "from a screenshot: So it seems.")
    assert [*map(colors, judge.pictures)] == [{GREEN: 400 * 300}]
    assert not files_holding(a.home, "IHDR") and not files_holding(a.home, "iVBORw0KGgo")


@pytest.mark.parametrize("why", ["off", "clear", "private", "denied", "turned off meanwhile", "paused meanwhile"])
def test_no_picture_is_sent(a, desk, screen, judge, why):
    def meanwhile():
        with a.open(clock=lambda: desk.now) as memory:
            memory.focus.pause() if "paused" in why else memory.config.unset("focus.send_screenshots")

    if why == "off":
        meanwhile()
    elif why == "clear":
        judge.by_title = "tolerated"
    elif why == "private":
        screen.focus(painted(screen, GREEN, "firefox", "Untitled — Mozilla Firefox Private Browsing"))
    elif why == "denied":
        desk.memory.config.set("privacy.deny", "untitled")
    else:
        judge.meanwhile = meanwhile
    assert judge.watch().gate in (None, "paused") and not judge.pictures


def test_a_browser_title_earns_a_rule_only_from_a_picture(desk, screen, judge):
    desk.memory.config.set("focus.send_titles", True)
    screen.focus(painted(screen, GREEN, *PAGE))
    judge.by_title = "focused"
    for _ in range(4):
        desk.now += 1800
        assert judge.watch().verdict == "focused"
    assert not desk.focus.rules()
    judge.by_title = "unclear"
    desk.now += 1800
    judge.watch()
    assert [rule.effect for rule in desk.focus.rules()] == ["allow"]


def test_after_three_timeouts_titles_alone_are_judged_for_five_minutes(a, desk, judge):
    desk.memory.config.set("judge.timeout", 1)
    judge.by_sight, before = None, (a.home / "config.toml").read_bytes()
    seen = judge.watch(4, every=61)
    assert (seen.verdict, len(judge.pictures)) == ("unclear", 3) and "no verdict in 1 s" in seen.reason
    judge.by_sight = "focused"
    assert (judge.watch(4, every=61).reason, len(judge.pictures)) == ("So it seems.", 3)
    assert judge.watch(1, every=61).verdict == "focused"
    assert (a.home / "config.toml").read_bytes() == before


def test_an_agent_cannot_turn_it_on(a):
    refusal = a.error("config", "set", "focus.send_screenshots", "true", env={"CODEX_THREAD_ID": "t"})
    assert refusal["code"] == "person_required"


def test_without_the_extra_watching_says_what_to_install(a, screen, judge, monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL.Image", None)
    with pytest.raises(AmemError, match=r"\[screenshots\]"):
        desktop.open_source("x11", {"DISPLAY": screen.name}, Settings.load(str(a.home / "config.toml")))
