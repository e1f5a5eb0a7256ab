"""`amem health`"""

import click

from amem.base.privacy.display import count, one_line
from amem.cli import terminal
from amem.cli.base import command
from amem.cli.notelines import print_notes
from amem.knowledge.workspace.model import Health
from amem.memory import Memory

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
    terminal.say(f"{count(health.commits, 'commit')} since {health.since[:10]}.{_HISTORY[health.history]}")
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
