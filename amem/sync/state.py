"""sync-state.json, and what it tells about unsent rows and about sync trouble.

The file records how the last sync went, which segments need no comparing, which rows have been published, and which
held rows the user allowed. Deleting it loses no row, but it is more than a cache: any row that the remote lacks is then
screened again, and one that looks like a secret is held back even if it was allowed or published before.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any

from amem.base import files, times
from amem.base.git.remote_urls import without_credentials
from amem.base.home import Home, Space
from amem.base.privacy.display import count
from amem.storage import writer_id
from amem.storage.log import listing

# GitHub recommends at most six pushes a minute to a repository.
_PUSH_INTERVAL = 10.0
# What `listing.segments` returns, where the caller has it at hand.
Listed = dict[str, str] | None


@dataclass(eq=False, repr=False)  # each generated method costs every write a little start-up time
class State:
    """What this home knows about its syncs with one remote."""

    remote: str = ""  # without credentials
    last_success: float = 0.0
    last_attempt: float = 0.0
    failures: int = 0  # in a row
    failure: dict[str, str] = field(default_factory=dict)  # code, message and hint
    sent: int = 0
    received: int = 0
    # By writer: the tip that was read, its files' blobs, and under "card" the contents of its writer.json.
    writers: dict[str, dict[str, Any]] = field(default_factory=dict)
    # By segment: the blob and the file signature at which the remote and this home held the same rows.
    settled: dict[str, list[str]] = field(default_factory=dict)
    # By segment: how many of its bytes need no sending, and the last row known to have been on this remote.
    offered_bytes: dict[str, int] = field(default_factory=dict)
    published_through: dict[str, str] = field(default_factory=dict)
    # Rows that the screen keeps back, with the kind of secret, and those that the user let through.
    held: dict[str, str] = field(default_factory=dict)
    allowed: list[str] = field(default_factory=list)
    # What is on the remote and was ignored, by where it is.
    ignored: dict[str, str] = field(default_factory=dict)
    # Tampering with an encrypted remote that a sync has undone, by where it was: what it was, and when.
    repaired: dict[str, list[Any]] = field(default_factory=dict)
    # The commit of the marker that was last verified, and the key check in it.
    marker: str = ""
    # When the background pushes so far would have ended, had each taken a whole interval.
    paced_until: float = 0.0

    def pause(self, now: float) -> float:
        """Seconds until the next background push: two may follow each other at once, and then one each interval."""
        left = self.paced_until - _PUSH_INTERVAL - now
        return left if 0 < left <= _PUSH_INTERVAL else 0.0  # any longer, and the clock has been set back

    def note_background_push(self, now: float) -> None:
        is_recent = now < self.paced_until <= now + 2 * _PUSH_INTERVAL
        start = min(self.paced_until, now + _PUSH_INTERVAL) if is_recent else now
        self.paced_until = float(start + _PUSH_INTERVAL)

    def note_repair(self, where: str, what: str, now: float) -> None:
        self.repaired = {**self.recent_repairs(now), where: [what, now]}

    def recent_repairs(self, now: float) -> dict[str, list[Any]]:
        """A background sync has nobody to tell, so a repair is reported for a week."""
        return {where: repair for where, repair in self.repaired.items() if now - repair[1] < 7 * times.DAY}

    def save(self, space: Space) -> None:
        files.write_json(space.sync_state, vars(self))

    def for_remote(self, remote: str) -> "State":
        """This state if it is about that remote; otherwise only what holds for every remote."""
        return self if remote == self.remote else self.for_new_remote(remote)

    def for_new_remote(self, remote: str) -> "State":
        names = {writer: {"card": known.get("card", {})} for writer, known in self.writers.items()}
        return State(remote, writers=names, held=self.held, allowed=self.allowed)


def load(space: Space, url: str) -> State:
    saved, state = files.read_cache(space.sync_state), State()
    for name in (declared.name for declared in fields(State)):
        if type(saved.get(name)) is type(getattr(state, name)):
            setattr(state, name, saved[name])
    return state.for_remote(without_credentials(url))


def _unsent_lines(home: Home, space: Space, state: State, listed: Listed = None) -> Iterator[bytes]:
    writer = writer_id.recorded_writer(home)
    folder = listing.writer_folder(space, writer or "")
    if listed is None:
        listed = listing.segments_in(home, [folder] if writer else [], with_copies=False)
    for segment, signature in listed.items():
        grew = files.size_from_signature(signature) > state.offered_bytes.get(segment, 0)
        if grew and segment[:-13] == folder:  # not a conflict copy, whose name is longer
            with open(home.path(segment), "rb") as file:
                file.seek(state.offered_bytes.get(segment, 0))
                yield from (line for line in file if line.strip())


def has_unsent(home: Home, space: Space, state: State) -> bool:
    """Whether a sync would have new rows to offer. Those that it held back do not count."""
    return any(_unsent_lines(home, space, state))


def count_unsent(home: Home, space: Space, state: State) -> int:
    return sum(1 for _ in _unsent_lines(home, space, state)) + len(state.held)


def _oldest_unsent_at(home: Home, space: Space, state: State, listed: Listed) -> float | None:
    """When the oldest waiting row was written."""
    for line in _unsent_lines(home, space, state, listed):
        try:
            return float(json.loads(line)["clock"] / 1000)
        except (ValueError, KeyError, TypeError, RecursionError, OverflowError):
            continue
    return None


def trouble(home: Home, space: Space, state: State, now: float, listed: Listed = None) -> tuple[str | None, float]:
    """One line on what is wrong, if anything is, and when that would change by itself."""
    oldest = _oldest_unsent_at(home, space, state, listed)
    overdue_at = float("inf") if oldest is None else oldest + times.DAY
    of_space = f" of the space {space.name}" * bool(home.added_spaces())
    waited = f"Rows{of_space} have waited since {times.day_at(oldest)}" if oldest and 0 < overdue_at <= now else ""
    until = float("inf") if waited else overdue_at
    sync = f"Sync{of_space}"
    if state.failure:
        also = f" {waited}." if waited else ""
        return f"{sync} is failing (see `amem sync status`).{also} {state.failure.get('message')}", until
    if waited:
        return f"{waited} to sync, because no sync has run since. Run `amem sync`.", until
    if state.held:
        held = count(len(state.held), "row")
        return f"{sync} is holding back {held} that may hold a secret. See `amem status`.", until
    return None, until
