"""sync-state.json: how the last sync went, and what it need not compare again. Deleting it costs only time."""

from dataclasses import dataclass, field, fields
from typing import Any

from amem.base import files
from amem.base.git.remote_urls import without_credentials
from amem.base.home import Home


@dataclass(eq=False, repr=False)  # each generated method costs every write a little start-up time
class State:
    """About one remote."""

    remote: str = ""  # without credentials
    last_success: float = 0.0
    last_attempt: float = 0.0
    failures: int = 0  # in a row
    failure: dict[str, str] = field(default_factory=dict)  # code, message and hint
    sent: int = 0
    received: int = 0
    # By writer: the tip that was read, its files' blobs, and the name and version in its writer.json.
    writers: dict[str, dict[str, Any]] = field(default_factory=dict)
    # By segment: the blob and the file signature at which the two held the same rows.
    settled: dict[str, list[str]] = field(default_factory=dict)
    # By segment: how many of its bytes need no sending, and the last row known to have been on a remote.
    offered_bytes: dict[str, int] = field(default_factory=dict)
    published_through: dict[str, str] = field(default_factory=dict)
    # Rows that the screen keeps back, with the kind of secret, and those that the person let through.
    held: dict[str, str] = field(default_factory=dict)
    allowed: list[str] = field(default_factory=list)
    # What is on the remote and was ignored, by where it is.
    ignored: dict[str, str] = field(default_factory=dict)

    def save(self, home: Home) -> None:
        files.write_json(home.sync_state, vars(self))

    def for_remote(self, remote: str) -> "State":
        """This state if it is about that remote; otherwise only what holds for every remote."""
        if remote == self.remote:
            return self
        names = {writer: {"card": known.get("card", {})} for writer, known in self.writers.items()}
        return State(
            remote, writers=names, published_through=self.published_through, held=self.held, allowed=self.allowed
        )


def load(home: Home, url: str) -> State:
    saved, state = files.read_cache(home.sync_state), State()
    for name in (declared.name for declared in fields(State)):
        if type(saved.get(name)) is type(getattr(state, name)):
            setattr(state, name, saved[name])
    return state.for_remote(without_credentials(url))
