"""An X server of the test's own."""

import subprocess
from contextlib import closing, contextmanager

import pytest

from tests.support.servers import program, unavailable


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Screen:
    """An Xvfb of the test's own, and a client that makes windows on it."""

    def __init__(self, server):
        from Xlib import X
        from Xlib.display import Display

        from amem.attention.focus.windows.x11 import X11

        self.X, self.server = X, server
        number = server.stdout.readline().decode().strip() or unavailable("Xvfb does not start here")
        self.name = f"unix/:{number}"  # with no fallback to TCP
        self.client = Display(self.name)
        self.root = self.client.screen().root
        self.source = X11(self.name, 180)

    def window(self, app=None, title=None, *, parent=None, size=(100, 100), **attributes):
        window = (parent or self.root).create_window(0, 0, *size, 0, self.X.CopyFromParent, **attributes)
        if app:
            self.set(window, "WM_CLASS", "STRING", f"{app.lower()}\0{app}\0".encode())
        if title:
            self.set(window, "_NET_WM_NAME", "UTF8_STRING", title.encode())
        window.map()
        return window

    def set(self, window, name, kind, value):
        window.change_property(*map(self.client.get_atom, (name, kind)), 32 if kind == "WINDOW" else 8, value)

    def focus(self, window):
        window.set_input_focus(self.X.RevertToNone, self.X.CurrentTime)
        self.client.sync()
        return window

    def front(self):
        self.client.sync()
        return self.source.front()


@pytest.fixture
def screen():
    options = ["-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp", "-noreset", "-extension", "GLX"]
    with running(program("Xvfb"), *options, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        made = Screen(server)
        with closing(made.source), closing(made.client.display.socket):
            yield made
