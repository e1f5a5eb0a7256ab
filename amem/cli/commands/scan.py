"""`amem scan`"""

import click

from amem.base.privacy.display import clip, count, one_line
from amem.cli import terminal
from amem.cli.base import command
from amem.knowledge.workspace.model import ScanReport
from amem.memory import Memory

_TEXT_BYTES = 400


def _print_report(report: ScanReport) -> None:
    for change in report.changes:
        terminal.out(f"{terminal.styled(change.action.ljust(7), bold=True)}  {one_line(change.source)}")
        terminal.out(f"         {clip(one_line(change.title or change.text), _TEXT_BYTES)}")
    for problem in report.problems:
        terminal.say(one_line(f"{problem.file}: {problem.message} [{problem.code}]"))
    changes = count(len(report.changes), "change")
    if report.changes:
        terminal.say(f"Made {changes}." if report.applied else f"Nothing was written. --apply makes {changes}.")
    elif report.unchanged:
        terminal.say("Nothing has changed.")
    else:
        terminal.say("Found no manifest, CI file or ADR to take notes from.")


@command("scan", _print_report)
@click.option("--apply", is_flag=True, help="Store them. Without this, only list them.")
def scan(memory: Memory, apply: bool) -> ScanReport:
    """Propose notes from manifests, CI files and ADR folders.

    Each is anchored to its source. Scanning again supersedes what changed, and leaves what you edited or forgot.
    """
    return memory.workspace.scan(apply=apply)
