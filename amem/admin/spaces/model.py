"""What `memory.spaces` reports. The attributes are the keys of `--json`."""

from dataclasses import dataclass

from amem.sync.model import Writer


@dataclass
class SpaceInfo:
    name: str
    # Globs over project keys.
    match: list[str]
    # The keys of the known projects whose new rows go here.
    projects: list[str]
    remote: str | None  # without credentials
    encrypted: bool
    # Rows written here that the remote does not have yet.
    waiting: int
    # Rows that belong here and lie in another space, until `space move`.
    to_move: int
    last_success: str | None
    trouble: str | None


@dataclass
class MoveReport:
    space: str
    # False for a preview.
    moved: bool
    # The spaces that the rows leave, and the projects that they are about.
    sources: list[str]
    projects: list[str]
    rows: int
    # Of those rows, how many are versions of notes, and how many of these are shared ones that an agent wrote.
    notes: int
    shared_notes: int
    # The ids of your own shared notes that record one of these projects as where they were written. They stay.
    staying: list[str]
    # Machines whose amem knows no spaces, and would put the rows back on the remote that they leave.
    old_writers: list[Writer]
    # Whether the space has no remote, so that the rows end up on this machine alone.
    only_here: bool


@dataclass
class UnsentRow:
    id: str
    op: str
    # The start of its text, if it has any.
    text: str


@dataclass
class RemoveReport:
    space: str
    # False for a preview.
    removed: bool
    remote: str | None
    rows: int
    # Rows that are nowhere else, and are lost with the space.
    only_here: list[UnsentRow]
    # Rows about its projects that lie in other spaces, and stay.
    left_behind: int
    # Checkouts of its projects on this machine. What is written there afterwards goes to `personal`.
    checkouts: list[str]
