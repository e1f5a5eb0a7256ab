"""Saving and importing instruction files, and asking what a host would be told of them."""

from amem.base.home import Home
from amem.knowledge.notes import queries
from amem.knowledge.notes.live_sources import LiveSources


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def _accept_all(memory):
    for candidate in memory.review.list():
        memory.review.accept(candidate.id)


def bring(machine, path, text=None, *, accept=True):
    if text is not None:
        save(machine.cwd / path, text)
    with machine.open() as memory:
        report = memory.exchange.import_path(path)
        if accept:
            _accept_all(memory)
        return report


def refresh(machine, cwd=None, *, accept=False):
    with machine.open(cwd) as memory:
        wrote = memory.exchange.refresh_sources()
        if accept:
            _accept_all(memory)
        return wrote


def waiting(machine):
    with machine.open() as memory:
        return [candidate.text for candidate in memory.review.list()]


def served(machine, host="", cwd=None):
    """The sorted texts of the live notes that are not withheld from this host."""
    with machine.open(cwd) as memory:
        checkout = memory.projects.repository, memory.projects.keys_here()
        sources = LiveSources(Home(memory.home), lambda: checkout, machine.env, host)
        live = queries.visible_from(checkout[1]).stored_as(["active", "disputed"])
        notes = queries.select(memory._store.db(), live, 0)
        return sorted(note.payload["text"] for note in notes if not sources.withholds(note))
