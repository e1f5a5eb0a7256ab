"""What imports and exports report. The attributes are the keys of `--json`."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from amem.knowledge.notes.model import Note

FormatName = Literal[
    "jsonl", "amem-markdown", "claude-memory", "codex-memory", "instructions", "adr",
    "basic-memory", "markdown", "server-memory", "engram", "mem0",
    "gemini-memory", "memory-bank", "claude-mem", "beads",
]  # fmt: skip
FORMAT_NAMES: tuple[FormatName, ...] = get_args(FormatName)
Action = Literal["add", "update", "archive", "queue"]


@dataclass
class BadLine:
    line: int
    code: str
    message: str
    hint: str
    # None for JSONL, which is one file.
    file: str | None = None

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}" if self.file else f"line {self.line}"


@dataclass
class Planned:
    """What an import would do with one item. `archive` adds a note that is not live."""

    action: Action
    kind: str
    project: str | None
    title: str | None
    text: str


@dataclass
class UndoReport:
    """What `import --undo` did or would do. Each note has the status that it had before."""

    imported_at: str
    forgotten: list[Note]
    # Rules that no longer wait for review.
    unqueued: list[Note]
    # Earlier versions that the import had replaced.
    restored: list[Note]
    # Versions that were written after the import, and stay.
    kept: list[Note]
    dry_run: bool


@dataclass
class ImportReport:
    imported: int = 0
    # How many of the imported notes superseded an earlier import of the same origin.
    updated: int = 0
    # Items that were already in the log, in any status.
    skipped: int = 0
    errors: list[BadLine] = field(default_factory=list)
    # Preferences that now wait for review. They are not among the imported.
    queued: int = 0
    # Turns of transcripts, which go to the history.
    turns: int = 0
    formats: list[str] = field(default_factory=list)
    dry_run: bool = False
    # Filled by a dry run only.
    planned: list[Planned] = field(default_factory=list)
    questions: int = 0
    tasks: int = 0
    handoffs: int = 0
    # Filled by `amem import --undo` only.
    undone: UndoReport | None = None
    # Set when the source held nothing at all: why not.
    reason: str | None = None

    @property
    def has_items(self) -> bool:
        work = self.questions + self.tasks + self.handoffs
        return bool(self.imported or self.skipped or self.queued or self.turns or work)

    @property
    def is_empty(self) -> bool:
        return not (self.has_items or self.errors)


@dataclass
class FoundSource:
    path: str
    format: str
    # How many of its notes and preferences are not imported yet.
    notes: int


@dataclass
class ExportReport:
    path: str
    notes: int
    # Files of an earlier export whose notes are gone.
    removed: int = 0
    # Files left as they are, because someone else wrote or edited them.
    kept: list[str] = field(default_factory=list)
    questions: int = 0
    tasks: int = 0
    handoffs: int = 0
