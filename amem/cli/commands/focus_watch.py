"""`amem focus watch`"""

from __future__ import annotations

import os
import signal
import time
from contextlib import closing, suppress
from functools import lru_cache
from typing import TYPE_CHECKING

import click

from amem.attention.focus.vocabulary import HOW_TO_ANSWER
from amem.attention.focus.windows.model import SOURCES
from amem.base.home import Home
from amem.base.privacy.display import one_line
from amem.base.settings import Settings
from amem.base.times import seconds_of
from amem.cli import terminal
from amem.cli.base import json_option, open_memory, wants_json

if TYPE_CHECKING:
    from amem.attention.focus.windows.watcher import Sighting


def _print_sighting(seen: Sighting) -> None:
    when = terminal.styled(time.strftime("%H:%M:%S", time.localtime(seconds_of(seen.at))), dim=True)
    terminal.out(f"{when}  {seen.verdict or '':<10}  {one_line(f'{seen.app}: {seen.reason}')}")
    if seen.nudge:
        terminal.out(f"{when}  {terminal.styled(one_line(seen.nudge), 'yellow', bold=True)}")
        terminal.say(HOW_TO_ANSWER)


@click.command(params=[json_option()])
@click.option("--source", type=click.Choice(SOURCES), help="By default x11 on an X11 desktop, and else activitywatch.")
def watch(source: str | None) -> None:
    """Feed the monitor from the front window, until stopped.

    It prints a line when the verdict changes, and each nudge. X11 needs the extra `serve`.
    """
    from amem.attention.focus.windows.desktop import open_source
    from amem.attention.focus.windows.watcher import Watcher, sole_watcher

    home = Home.locate(os.environ)
    say_once = lru_cache(maxsize=64)(terminal.say)
    # As an exception it also ends the wait for a slow judge.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        open_memory(notify=say_once) as memory,
        closing(open_source(source, os.environ, Settings.load(home.config))) as windows,
    ):
        memory.prepare()
        with sole_watcher(home):
            if not wants_json():
                terminal.say(f"Watching the front window through {windows.name}. Ctrl-C stops it.")
            for seen in Watcher(memory.focus, windows, os.environ, terminal.say).sightings():
                terminal.print_json(seen, compact=True) if wants_json() else _print_sighting(seen)
