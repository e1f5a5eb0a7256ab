"""What the checks find. The dataclasses' attributes are the keys of `--json`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Severity = Literal["problem", "warning"]
RUN_FIX = "Run `amem doctor --fix`."


class Symptom(NamedTuple):
    message: str
    remedy: str
    # Never discards bytes of the log. Returns what it did.
    fix: Callable[[], str] | None = None
    severity: Severity = "problem"


@dataclass
class Finding:
    check: str
    severity: Severity
    message: str
    # What to do or, once fixed, what was done.
    remedy: str
    fixed: bool


@dataclass
class Diagnosis:
    # Whether no problem is left. Warnings do not count.
    ok: bool
    checks: list[str]
    findings: list[Finding]
