"""What an import reports. The attributes are the keys of `--json`."""

from dataclasses import dataclass, field


@dataclass
class BadLine:
    line: int
    code: str
    message: str
    hint: str


@dataclass
class ImportReport:
    imported: int = 0
    # Of those, how many superseded an earlier import of the same origin.
    updated: int = 0
    # Already in the log, in any status.
    skipped: int = 0
    errors: list[BadLine] = field(default_factory=list)
