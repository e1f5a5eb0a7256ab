"""Replays real sessions in order, and counts the repeated failures that the hook meets. See docs/performance.md."""

import os
import subprocess
import tarfile
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

import amem
from amem.learning import reading
from amem.learning.failures.signature import errors_in
from amem.learning.session import Command
from amem.recall import reminders
from benchlib.harness import environment

CWD = b"/home/dev/app"


class Met(NamedTuple):
    session: int
    is_later_half: bool
    command: Command
    # In how many earlier sessions the most frequent of its errors was seen.
    seen_before: int
    notes: list


def _transcripts(data, folder, project):
    with tarfile.open(data / "sessions.tar.xz") as archive:
        for member in (member for member in archive if member.name.endswith(".jsonl")):
            path = folder / Path(member.name).name
            path.write_bytes(archive.extractfile(member).read().replace(CWD, os.fsencode(project)))
            yield str(path)


def _answer(memory, signatures):
    audience = reminders.Audience(memory.recall.session_start().keys, (), time.time())
    shown = memory.recall.remind(partial(reminders.at_failure, signatures=signatures), audience).shown
    return [memory.notes.get(short_id) for short_id in shown]


def replay(data):
    """Each failed command, with what the hook had for it. A session is learned from only after its failures."""
    with tempfile.TemporaryDirectory(prefix="amem-failures-") as name:
        folder, env = Path(name), environment()
        subprocess.run(["git", "init", "--quiet", project := folder / "app"], check=True)
        subprocess.run(["git", "-C", project, "remote", "add", "origin", "https://example.com/app.git"], check=True)
        paths = sorted(_transcripts(data, folder, project), key=reading.started)
        sessions_with, replayed = Counter(), set()
        with amem.Memory.open(folder / "home", project, env=env, actor="person") as memory:
            memory.learning.on(auto=True)
            for number, path in enumerate(paths):
                failed = [step for step in reading.read(path).steps if isinstance(step, Command) and step.failed]
                own = set()
                for command in (command for command in failed if command.identity not in replayed):
                    replayed.add(command.identity)
                    own.update(signatures := [error.signature for error in errors_in(command.output)])
                    seen_before = max((sessions_with[signature] for signature in signatures), default=0)
                    yield Met(number, 2 * number >= len(paths), command, seen_before, _answer(memory, signatures))
                sessions_with.update(own)
                if failed:
                    memory.learning.learn_from(path)


def repeats(data, report):
    failures = [*replay(data)]
    for name, halves in (("all", (False, True)), ("first half", (False,)), ("second half", (True,))):
        part = [failure for failure in failures if failure.is_later_half in halves]
        report(f"{name}: failures that are repeats", [failure.seen_before > 0 for failure in part])
        report(f"{name}: repeats met", [bool(failure.notes) for failure in part if failure.seen_before], 0.5)
        report(f"{name}: met from the third sighting on", [bool(each.notes) for each in part if each.seen_before > 1])
