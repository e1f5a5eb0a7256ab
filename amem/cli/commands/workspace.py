"""Commands about the current checkout: `amem handoff|health|playbook|scan`."""

import shlex

import click

from amem.base.privacy.display import SHORT_ID, clip, count, one_line, printable
from amem.base.times import local_clock, local_date
from amem.cli import terminal
from amem.cli.base import ANY_PATH, allow_secret_option, command, fail_afterwards
from amem.cli.note_add import piped_text
from amem.cli.notelines import print_notes
from amem.errors import AmemError
from amem.knowledge.workspace.model import Handoff, Health, Playbook, ScanReport
from amem.memory import Memory


def _print_handoffs(handoffs: list[Handoff]) -> None:
    is_reading = click.get_current_context().params["text"] is None
    for handoff in handoffs:
        about = [handoff.id[:SHORT_ID], handoff.branch or "detached HEAD", local_clock(handoff.at), f"by {handoff.by}"]
        about += (
            ["recap"] * handoff.recap + ["concurrent"] * handoff.concurrent + ["no longer in briefs"] * handoff.expired
        )
        terminal.out(terminal.styled("  ".join(map(one_line, about)), dim=True))
        if is_reading:
            terminal.out(printable(handoff.text).rstrip())


@command("handoff", _print_handoffs)
@click.argument("text", required=False)
@click.option("--clear", is_flag=True, help="Leave this branch without a handoff.")
@allow_secret_option
def handoff(memory: Memory, text: str | None, clear: bool, allow_secret: bool) -> list[Handoff]:
    """Say where work on this branch stands, or show what was said.

    It replaces the branch's earlier handoff, and is in briefs for 7 days. With - the text is read from stdin.
    With learning on, the recaps of later sessions are shown too.
    """
    if text is not None:
        if clear:
            raise click.UsageError("Give either TEXT or --clear.")
        return [memory.workspace.hand_off(piped_text() if text == "-" else text, allow_secret=allow_secret)]
    found = memory.workspace.clear_handoff() if clear else memory.workspace.handoffs()
    if not found:
        terminal.say('This branch has no handoff. To leave one: amem handoff "TEXT"')
    elif clear:
        terminal.say("Cleared:")
    elif any(each.concurrent for each in found):
        terminal.say("These were written without knowledge of each other. The next handoff replaces them all.")
    return found


_AREAS_SHOWN = 20
_FAILURES_SHOWN = 5
_HISTORY = {
    "complete": "",
    "shallow": " The clone is shallow, so earlier ones are missing.",
    "limited": " Only the newest were read.",
    "none": " The branch has none yet.",
    "unreadable": " git could not read the history.",
}


def _print_health(health: Health) -> None:
    terminal.say(f"{count(health.commits, 'commit')} since {local_date(health.since)}.{_HISTORY[health.history]}")
    if not health.areas:
        return
    terminal.out(terminal.styled("commits  files  fails  stale  disputed  area", dim=True))
    for area in health.areas[:_AREAS_SHOWN]:
        notes = f"{len(area.failures):5}  {len(area.stale):5}  {len(area.disputed):8}"
        terminal.out(f"{area.commits:7}  {area.files_changed:5}  {notes}  {one_line(area.path)}")
    if len(health.areas) > _AREAS_SHOWN:
        terminal.say(f"--json also has the other {count(len(health.areas) - _AREAS_SHOWN, 'area')}.")
    by_id = {note.id: note for note in health.notes}
    for area in health.areas[:_AREAS_SHOWN]:
        if area.recurring:
            terminal.out("\n" + terminal.styled(f"Recurring failures in {one_line(area.path)}", bold=True))
            print_notes([by_id[failure] for failure in area.failures[:_FAILURES_SHOWN]])
    if any(area.stale for area in health.areas):
        terminal.say("`amem stale` lists the stale notes.")
    if any(area.disputed for area in health.areas):
        terminal.say("`amem list --status disputed` lists the disputed notes.")


@command("health", _print_health)
@click.option("--since", default="90d", show_default=True, help="Count commits from this date or span.")
def health(memory: Memory, since: str) -> Health:
    """Show churn, recurring failures and doubtful notes, by area."""
    return memory.workspace.health(since)


def _print_playbook(playbook: Playbook) -> None:
    if playbook.file is None:
        terminal.out(playbook.text)
    elif playbook.written:
        terminal.say(f"Wrote {count(len(playbook.notes), 'note')} to {playbook.file}.")
    elif playbook.up_to_date:
        terminal.say(f"{playbook.file} is up to date.")


@command("playbook", _print_playbook)
@click.option("--write", "file", metavar="FILE", type=ANY_PATH, help="Put it in this file's section.")
@click.option("--check", is_flag=True, help="Write nothing, and fail if FILE (by default AGENTS.md) is out of date.")
@click.option("--shared", is_flag=True, help="Include your shared notes, which are personal.")
@click.option("--findings", is_flag=True, help="Include findings too.")
def playbook(memory: Memory, file: str | None, check: bool, shared: bool, findings: bool) -> Playbook:
    """Print preferences, contracts, decisions and known failures as Markdown.

    This is for agents that have no hooks. Only one marked section of FILE is ever changed.
    """
    result = memory.workspace.playbook(file, check=check, shared=shared, findings=findings)
    if check and not result.up_to_date:
        again = f"amem playbook --write {shlex.quote(result.file or '')}{' --shared' * shared}"
        again += " --findings" * findings
        fail_afterwards(AmemError("out_of_date", f"The playbook in {result.file} is out of date.", f"Run `{again}`."))
    return result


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
