"""`amem import|export`"""

import sys

import click
import orjson

from amem.cli import terminal
from amem.cli.base import command, fail_afterwards
from amem.errors import InputError
from amem.exchange.lines import Line
from amem.exchange.model import ImportReport
from amem.memory import Memory
from amem.privacy.display import count

_ERRORS_SHOWN = 20


def _print_report(report: ImportReport) -> None:
    for error in report.errors[:_ERRORS_SHOWN]:
        terminal.say(f"line {error.line}: {error.message}")
    updated = f" ({report.updated:,} superseding an earlier import)" if report.updated else ""
    terminal.out(f"Imported {count(report.imported, 'note')}{updated}, skipped {report.skipped:,} already known.")


def _failure(report: ImportReport) -> InputError:
    first = report.errors[0]
    return InputError(
        first.code,
        f"{count(len(report.errors), 'line')} could not be imported, starting with line {first.line}: {first.message}",
        f"{first.hint} Importing again doubles nothing.",
    )


@command("import", _print_report)
@click.argument("file", type=click.Path(allow_dash=True, readable=False))
def import_notes(memory: Memory, file: str) -> ImportReport:
    """Add notes from a JSONL file. Importing twice adds nothing.

    Each line is an object with `text`, and optionally kind, title, at, scope, project, tier, origin,
    session, ref, paths and tags. With - the lines are read from stdin.
    """
    with terminal.progress("Importing") as progress:
        if file == "-":
            report = memory.exchange.import_bytes(sys.stdin.buffer.read(), progress=progress)
        else:
            report = memory.exchange.import_file(file, progress=progress)
    if report.errors:
        fail_afterwards(_failure(report))
    return report


def _print_lines(lines: list[Line]) -> None:
    for line in lines:
        sys.stdout.buffer.write(terminal.inert_json(orjson.dumps(line)) + b"\n")
    sys.stdout.buffer.flush()


@command("export", _print_lines)
def export(memory: Memory) -> list[Line]:
    """Print the notes of all projects as JSONL that imports back."""
    return memory.exchange.export()
