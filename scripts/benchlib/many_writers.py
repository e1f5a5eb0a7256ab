"""Fills a remote as years of containers would, or visits each project. Run by the installed amem's Python."""

import json
import shutil
import sys
from pathlib import Path

import amem
from amem.base.home import Home
from amem.storage import writer_id
from amem.sync import state
from amem.version import VERSION


def _checkouts(count):
    """The working folder, and copies of it with other origins."""
    folders = [Path.cwd(), *(Path.cwd().with_name(f"app{number}") for number in range(1, count))]
    for folder in folders[1:]:
        shutil.copytree(folders[0], folder)
        config = folder / ".git" / "config"
        config.write_text(config.read_text().replace("/app.git", f"/{folder.name}.git"))
    return folders


def write(projects, writers, notes_file):
    """One home takes each writer id in turn, and pushes all their branches as it would to refill a remote."""
    folders, cards = _checkouts(projects), {}
    notes = [json.loads(line) for line in Path(notes_file).read_text().splitlines()]
    for number in range(writers):
        with amem.Memory.open(cwd=folders[number % projects]) as memory:
            home = Home(str(memory.home))
            cards[writer_id.writer(home, renew=True)] = {"card": {"name": f"container-{number}", "version": VERSION}}
            memory.exchange.import_notes(notes[number::writers])
    with amem.Memory.open() as memory:
        known = state.load(home.personal, memory.sync.status().remote)
        known.writers = cards
        known.save(home.personal)
        assert len(memory.sync.run().writers) == writers


def visit(projects):
    for folder in _checkouts(projects):
        with amem.Memory.open(cwd=folder) as memory:
            memory.recall.refresh()


if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
    else:
        visit(int(sys.argv[2]))
