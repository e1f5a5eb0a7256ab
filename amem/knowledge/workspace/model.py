"""What the views of a workspace report. The attributes are the keys of `--json`."""

from dataclasses import dataclass, field
from typing import Literal

from amem.knowledge.notes.model import Note


@dataclass
class Handoff:
    id: str
    text: str
    project: str
    # None on a detached HEAD.
    branch: str | None
    at: str
    by: str
    # Over 7 days old, and so no longer in briefs.
    expired: bool
    # Whether another handoff is live too, because neither writer had seen the other's.
    concurrent: bool
    # Whether amem made it from a session of the host in `by`.
    recap: bool = False


@dataclass
class Playbook:
    # The marked section.
    text: str
    # The ids of the notes in it.
    notes: list[str]
    file: str | None = None
    # Whether the file already held this text, and whether it was written now.
    up_to_date: bool | None = None
    written: bool = False


ScanAction = Literal["add", "update", "confirm", "retire"]


@dataclass
class ScanChange:
    """`confirm` re-anchors a note that still holds, and `retire` archives one whose source no longer says it."""

    action: ScanAction
    kind: str
    title: str | None
    text: str
    source: str


@dataclass
class ScanProblem:
    file: str
    code: str
    message: str


@dataclass
class ScanReport:
    applied: bool
    changes: list[ScanChange] = field(default_factory=list)
    # Facts that need no change, or whose notes the user has edited or forgotten.
    unchanged: int = 0
    problems: list[ScanProblem] = field(default_factory=list)


# How much history was read: `shallow` for a shallow clone, `limited` beyond the newest 5,000 commits.
HistoryRead = Literal["complete", "shallow", "limited", "none", "unreadable"]


@dataclass
class Area:
    # A folder, or "." for the root's own files and for notes without a path.
    path: str
    commits: int = 0
    files_changed: int = 0
    # The ids of live notes.
    failures: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    disputed: list[str] = field(default_factory=list)
    # Whether two or more `fail` notes are about this area.
    recurring: bool = False


@dataclass
class Health:
    since: str
    commits: int
    history: HistoryRead
    # The areas that most need attention come first.
    areas: list[Area]
    # The notes that the areas name.
    notes: list[Note]
