"""What memory did in the last seven days, from the lines of `Home.record_usage` and from the log."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from amem.base import files, times
from amem.base.home import FIRED_SUFFIX, Home
from amem.errors import NotFoundError
from amem.knowledge.learned import mode
from amem.knowledge.notes import queries, versions
from amem.knowledge.notes.vocabulary import SERVED
from amem.learning.ledger import Ledger
from amem.storage import writer_id
from amem.storage.store import Store

_SECONDS = 7 * times.DAY
_LINE = re.compile(r"^(\d{1,12}) (hook|failure|mcp) (\d{1,12})((?: [0-9a-f]{8})*)$", re.MULTILINE)


@dataclass
class Week:
    """The last seven days. All but `learned` is counted on this machine alone."""

    learning: bool
    # Learned notes that still stand, and how many of them another machine wrote.
    learned: int
    learned_elsewhere: int
    # The sessions in which a hook ran.
    sessions: int
    # The different notes and preferences that hooks and MCP tools gave to agents, and how often in all.
    notes_served: int
    servings: int
    # Commands that failed with an error, and how many of them the hook answered with a note.
    failures: int
    failures_answered: int
    # The text that agents were given, in UTF-8. The skill and the descriptions of the tools are not counted.
    hook_bytes: int
    mcp_bytes: int
    mcp_calls: int


class _Use(NamedTuple):
    source: str
    size: int
    short_ids: list[str]


def _changed_since(folder: str, since: float, suffix: str = "") -> Iterator[str]:
    with suppress(OSError):
        for name in files.names_in(folder):
            with suppress(OSError):  # the sweep may have just taken it
                if name.endswith(suffix) and os.path.getmtime(path := os.path.join(folder, name)) >= since:
                    yield path


def _uses(home: Home, since: float) -> Iterator[_Use]:
    for path in _changed_since(home.usage, since):
        with suppress(OSError):
            for at, source, size, short_ids in _LINE.findall(files.read(path).decode(errors="replace")):
                if int(at) >= since:
                    yield _Use(source, int(size), short_ids.split())


def _by_note(store: Store, uses: list[_Use]) -> Counter[str]:
    """How often each note was served, in any version. A brief's other lines, such as a handoff, have ids too."""
    db, now, served = store.db(), store.now(), Counter[str]()
    for short_id, number in Counter(short_id for use in uses for short_id in use.short_ids).items():
        with suppress(NotFoundError):
            served[versions.current(db, short_id, now).id] += number
    return served


def past_week(store: Store) -> Week:
    db, home, now = store.db(), store.home, store.now()
    since, writer = now - _SECONDS, writer_id.recorded_writer(home)
    learned = list(queries.without_equals(db, Ledger(db, now).notes(SERVED, since)))
    uses = list(_uses(home, since))
    served = _by_note(store, uses)
    failures = [use for use in uses if use.source == "failure"]
    calls = [use for use in uses if use.source == "mcp"]
    return Week(
        learning=mode.current(db) != "off",
        learned=len(learned),
        learned_elsewhere=sum(stored.row["writer"] != writer for stored in learned),
        sessions=sum(1 for _ in _changed_since(home.sessions, since, FIRED_SUFFIX)),
        notes_served=len(served),
        servings=served.total(),
        failures=len(failures),
        failures_answered=sum(bool(use.short_ids) for use in failures),
        hook_bytes=sum(use.size for use in uses if use.source != "mcp"),
        mcp_bytes=sum(use.size for use in calls),
        mcp_calls=len(calls),
    )
