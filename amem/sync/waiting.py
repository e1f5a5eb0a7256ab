"""Rows that have not reached the remote, and what to say when that has gone on too long."""

import json
from collections.abc import Iterator

from amem.base import files, times
from amem.base.home import Home
from amem.base.privacy.display import count
from amem.storage import writer_id
from amem.storage.log import listing
from amem.sync.state import State


def _lines(home: Home, state: State) -> Iterator[bytes]:
    writer = writer_id.recorded_writer(home)
    for segment, signature in listing.segments(home).items():
        grew = files.signed_size(signature) > state.offered_bytes.get(segment, 0)
        if grew and writer and listing.writer_of(segment) == writer:
            with open(home.path(segment), "rb") as file:
                file.seek(state.offered_bytes.get(segment, 0))
                yield from (line for line in file if line.strip())


def number(home: Home, state: State) -> int:
    return sum(1 for _ in _lines(home, state)) + len(state.held)


def since(home: Home, state: State) -> float | None:
    """When the oldest waiting row was written."""
    for line in _lines(home, state):
        try:
            return float(json.loads(line)["clock"] / 1000)
        except (ValueError, KeyError, TypeError, RecursionError, OverflowError):
            continue
    return None


def trouble(home: Home, state: State, now: float) -> tuple[str | None, float]:
    """One line on what is wrong, if anything is, and when that would change by itself."""
    oldest = since(home, state)
    overdue_at = float("inf") if oldest is None else oldest + times.DAY
    waited = f"Rows have waited since {times.stamp(oldest)[:10]}" if oldest and 0 < overdue_at <= now else ""
    until = float("inf") if waited else overdue_at
    if state.failure:
        also = f" {waited}." if waited else ""
        return f"Sync is failing (see `amem sync status`).{also} {state.failure.get('message')}", until
    if waited:
        return f"{waited} to sync, because no sync has run since. Run `amem sync`.", until
    if state.held:
        return f"Sync is holding back {count(len(state.held), 'row')} that may hold a secret. See `amem status`.", until
    return None, until
