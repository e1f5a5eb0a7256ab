"""Commands that move notes in and out: `amem import|export`."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace

import click
import orjson

from amem.base.privacy.display import count, one_line
from amem.base.times import local_clock
from amem.cli import terminal
from amem.cli.base import ANY_PATH, command, fail_afterwards, may_ask
from amem.cli.notelines import print_notes, shown_project, space_names
from amem.errors import InputError
from amem.knowledge.exchange.jsonl import Line
from amem.knowledge.exchange.model import FORMAT_NAMES, ExportReport, ImportReport, UndoReport
from amem.knowledge.history.transcripts import is_transcript
from amem.memory import Memory

_ERRORS_SHOWN = 20
_PLANNED_SHOWN = 200
_TRANSCRIPTS = ("claude-transcript", "codex-transcript")


def _print_report(report: ImportReport) -> None:
    for error in report.errors[:_ERRORS_SHOWN]:
        terminal.say(f"{error.place}: {error.message}")
    for planned in report.planned[:_PLANNED_SHOWN]:
        said = one_line(f"{shown_project(planned.project) or 'shared'}  {planned.text[:200]}")
        terminal.out(terminal.fit(f"{planned.action:8}{planned.kind:11}{said}", terminal.width() or 160))
    if len(report.planned) > _PLANNED_SHOWN:
        terminal.out(f"... and {len(report.planned) - _PLANNED_SHOWN:,} more, which --json lists.")
    terminal.out(summary(report))
    if report.dry_run:
        terminal.say(f"Read as {', '.join(report.formats)}. Nothing was written.")


def summary(report: ImportReport) -> str:
    """What an import did, or would do. It opens with what happened, and leaves out what did not."""
    if report.is_empty:
        return f"Found nothing to import. {report.reason or 'It has no turns that are recent enough to keep.'}"
    imported, queued, skipped = ("import", "queue", "skip") if report.dry_run else ("imported", "queued", "skipped")
    added = [count(number, what) for number, what in ((report.imported, "note"), (report.turns, "turn")) if number]
    added += _work_counts(report)
    updated = f" ({report.updated:,} superseding an earlier import)" if report.updated else ""
    parts = [f"{imported} {', '.join([added[0] + updated, *added[1:]])}"] if added else []
    if report.queued:
        parts.append(f"{queued} {count(report.queued, 'rule')} for `amem review`")
    if not parts:
        known = f"{count(report.skipped, 'item')} already known"
        return f"Nothing new: {known}." if report.skipped else "Nothing could be imported."
    said = ", ".join([*parts, *([f"{skipped} {report.skipped:,} already known"] if report.skipped else [])])
    return f"Would {said}." if report.dry_run else f"{said[0].upper()}{said[1:]}."


def _failure(report: ImportReport) -> InputError:
    first = report.errors[0]
    failed = count(len(report.errors), "item" if first.file else "line")
    return InputError(
        first.code,
        f"{failed} could not be imported, starting with {first.place}: {first.message}",
        f"{first.hint} Importing again adds no duplicates.",
    )


def _import_path(
    memory: Memory, path: str, format: str | None, dry_run: bool, progress: Callable[[float], None]
) -> ImportReport:
    """Import a file or folder. Transcripts go to the history, and an agent's folder may hold notes as well."""
    has_transcripts = format in _TRANSCRIPTS or (format is None and is_transcript(path))
    report = ImportReport(dry_run=dry_run)
    if not has_transcripts or (format is None and os.path.isdir(path)):
        try:
            report = memory.exchange.import_path(path, format=format, dry_run=dry_run, progress=progress)
        except InputError as error:
            if not (has_transcripts and error.code == "nothing_to_import"):
                raise
    if has_transcripts and (memory.history.is_on() or not report.formats):
        captured = memory.history.import_path(path, dry_run=dry_run)
        report.formats.append(format or "transcript")
        report.turns, report.reason = captured.turns, None
        report.skipped += captured.skipped
        for problem in captured.problems[:_ERRORS_SHOWN]:
            terminal.say(problem)
    return report


def _print_undo(report: UndoReport) -> None:
    if report.dry_run:
        print_notes([*report.forgotten, *report.unqueued])
    taken = f"{count(len(report.forgotten), 'note')} and {count(len(report.unqueued), 'queued rule')}"
    did = "Would take" if report.dry_run else "Took"
    terminal.out(f"{did} back {taken} from the import of {local_clock(report.imported_at)}.")
    for heading, notes in (
        ("Back in place of what replaced them", report.restored),
        ("Kept, as edited since", report.kept),
    ):
        if notes:
            terminal.out(f"{heading}:")
            print_notes([replace(note, status="active") if note.status == "superseded" else note for note in notes])
    if not report.dry_run and (report.forgotten or report.unqueued):
        terminal.say("To bring them back, import the file again.")


def _work_counts(report: ImportReport | ExportReport) -> list[str]:
    numbers = {"question": report.questions, "task": report.tasks, "handoff": report.handoffs}
    return [count(number, noun) for noun, number in numbers.items() if number]


def _print_import(report: ImportReport) -> None:
    if report.undone:
        _print_undo(report.undone)
        return
    _print_report(report)
    if report.tasks:
        terminal.say("A task's check command runs only after `amem task approve`.")


def _undo(memory: Memory, path: str | None, format: str | None, dry_run: bool, yes: bool) -> UndoReport:
    if path == "-" or format in _TRANSCRIPTS:
        raise click.UsageError("--undo takes back notes and rules: those of the last import, or of a file or folder.")
    if may_ask() and not (dry_run or yes):
        _print_undo(memory.exchange.undo_import(path, format=format, dry_run=True))
        click.confirm("Go on?", err=True, abort=True)
    return memory.exchange.undo_import(path, format=format, dry_run=dry_run)


@command("import", _print_import, user_only=True)
@click.argument("path", required=False, type=click.Path(allow_dash=True, readable=False))
@click.option(
    "--from",
    "format",
    type=click.Choice([*FORMAT_NAMES, *_TRANSCRIPTS]),
    metavar="FORMAT",
    help="Its format, if detected wrongly.",
)
@click.option("--dry-run", is_flag=True, help="Show what would happen, and write nothing.")
@click.option("--undo", is_flag=True, help="Take back the last import, or the last one of PATH.")
@click.option("--yes", "-y", is_flag=True, help="With --undo, do not ask at a terminal.")
def import_notes(
    memory: Memory, path: str | None, format: str | None, dry_run: bool, undo: bool, yes: bool
) -> ImportReport:
    """Bring in another tool's memory, Markdown or JSONL. Importing twice adds nothing.

    PATH is a file, a folder, or - for stdin. What reads as a standing rule waits for `amem review`.

    Formats: claude-memory, codex-memory, gemini-memory, instructions (CLAUDE.md, AGENTS.md, rule files), adr,
    memory-bank, basic-memory, server-memory, engram, mem0, claude-mem, beads, markdown, amem-markdown,
    claude-transcript, codex-transcript and jsonl.
    A JSONL line is an object with `text`, and optionally
    kind, title, at, scope, project, tier, origin, session, ref, paths and tags.
    """
    if undo:
        return ImportReport(dry_run=dry_run, undone=_undo(memory, path, format, dry_run, yes))
    if path is None:
        raise click.UsageError("Missing argument 'PATH'.")
    with terminal.progress("Importing") as progress:
        if path == "-":
            report = memory.exchange.import_stream(sys.stdin.buffer, format=format, dry_run=dry_run, progress=progress)
        else:
            report = _import_path(memory, path, format, dry_run, progress)
    if report.errors:
        fail_afterwards(_failure(report))
    return report


def _print_export(result: list[Line] | ExportReport) -> None:
    if isinstance(result, ExportReport):
        for name in result.kept:
            terminal.say(f"Left {name} as it is: it was written or edited by someone else.")
        removed = f", and removed {count(result.removed, 'outdated file')}" if result.removed else ""
        written = ", ".join([count(result.notes, "note"), *_work_counts(result)])
        terminal.out(f"Exported {written} to {one_line(result.path)}{removed}.")
        return
    if not result:
        terminal.remark("There are no notes to export.")
    for line in result:
        sys.stdout.buffer.write(terminal.escape_json_controls(orjson.dumps(line)) + b"\n")
    sys.stdout.buffer.flush()


@command("export", _print_export)
@click.argument("path", required=False, type=ANY_PATH)
@click.option("--format", type=click.Choice(["jsonl", "markdown"]), help="jsonl unless given.")
@click.option("--project", help="Only this project: a checkout's folder, a remote URL or a key.")
@click.option("--space", metavar="NAME", help="Only this space.")
@click.option("--include", multiple=True, metavar="KINDS", help="Also questions, tasks, handoffs, or all. JSONL only.")
def export(
    memory: Memory,
    path: str | None,
    format: str | None,
    project: str | None,
    space: str | None,
    include: tuple[str, ...],
) -> list[Line] | ExportReport:
    """Write the notes of all projects as JSONL, or as a Markdown folder for Obsidian. Both import back.

    Without a PATH, JSONL is printed.
    """
    if space is None and project is None and len(names := space_names()) > 1:
        terminal.say(f"This export spans the spaces {', '.join(names)}. For one of them, add --space NAME.")
    if path and path != "-":
        if not format and path.lower().endswith(("/", os.sep, ".md")):
            raise click.UsageError(
                "This would write one JSONL file. For Markdown: amem export --format markdown FOLDER"
            )
        return memory.exchange.export_path(
            path, format=format or "jsonl", space=space, project=project, include=include
        )
    if format == "markdown":
        raise click.UsageError("Markdown needs a folder: amem export --format markdown FOLDER")
    return memory.exchange.export(space=space, project=project, include=include)
