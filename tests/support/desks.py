"""A machine with a clock that the test moves, for the focus monitor."""

from datetime import datetime

import pytest

from amem.base import jobs

MORNING = datetime(2026, 6, 1, 8).timestamp()
EDITOR = ("Code", "invoice.py - billing - Visual Studio Code")
NETFLIX = ("Firefox", "Netflix — Mozilla Firefox")
UNKNOWN = ("Frobnicator", "Untitled")


class Desk:
    def __init__(self):
        self.now = MORNING

    def begin(self, name="Coding", *, duration=None, **definition):
        """Starts a profile, and lets its lenient first minutes pass."""
        self.focus.start(self.focus.add(name, **definition).name, duration=duration)
        self.now += 301

    def look(self, window, after=5, **options):
        self.now += after
        return self.focus.observe(*window, **options)

    def stay(self, window, seconds, **options):
        return [self.look(window, **options) for _ in range(seconds // 5)]

    def verdict(self, window, **options):
        """Of a window that has been in front for a minute, with nothing before it."""
        self.now += 200
        self.look(window, **options)
        return self.look(window, after=60, **options).verdict


@pytest.fixture
def desk(a, monkeypatch):
    made = Desk()
    made.workers = []
    monkeypatch.setattr(jobs, "start", lambda home, env, job: made.workers.append(job))
    with a.open(clock=lambda: made.now) as made.memory:
        made.focus = made.memory.focus
        yield made
