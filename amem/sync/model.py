"""What sync reports. The attributes are the keys of `--json`."""

from dataclasses import dataclass, field

from amem.base.home import PERSONAL


@dataclass
class Writer:
    id: str
    name: str | None
    version: str | None
    last_push: str | None
    this_machine: bool


@dataclass
class HeldRow:
    id: str
    reason: str


@dataclass
class Failure:
    code: str
    message: str
    hint: str


@dataclass
class SpaceSync:
    """How syncing one space goes."""

    space: str = field(default=PERSONAL, kw_only=True)
    remote: str | None  # without credentials
    encrypted: bool = field(default=False, kw_only=True)
    auto: bool
    # How many rows the last sync sent and received.
    sent: int
    received: int
    # Rows written here that the remote does not have yet, the held ones included.
    waiting: int
    last_success: str | None
    last_attempt: str | None
    failure: Failure | None
    # One line, when sync is failing, holds rows back, or has left rows waiting for over a day.
    trouble: str | None
    held: list[HeldRow]
    # What is on the remote and was ignored.
    ignored: list[str]
    writers: list[Writer]


@dataclass
class SyncStatus(SpaceSync):
    """The remote, times and writers are those of `personal`. The counts and problems cover every space."""

    # Candidates that wait for review. No sync sends them until they are accepted.
    candidates: int = 0
    # Learned answers that are on this machine only, until `learn send`.
    answers: int = 0
    # Each space by itself. Empty in a home that has only `personal`.
    spaces: list[SpaceSync] = field(default_factory=list)
