"""`amem consolidate`"""

import click

from amem.base.privacy.display import count
from amem.cli import terminal
from amem.cli.base import command
from amem.cli.notelines import print_notes
from amem.memory import Memory
from amem.recall.consolidation import Duplicates


def _print_groups(groups: list[Duplicates]) -> None:
    for number, group in enumerate(groups):
        if number:
            terminal.out("")
        print_notes([group.keep, *group.folded])


@command("consolidate", _print_groups)
@click.option("--apply", is_flag=True, help="Fold them. Without this, only list them.")
@click.option("--all-projects", is_flag=True, help="Not only this project and the shared notes.")
def consolidate(memory: Memory, apply: bool, all_projects: bool) -> list[Duplicates]:
    """Fold notes that say the same into the newest of them. Never a preference.

    It takes over their paths and tags. Notes that differ by a negation, a number or a name are left alone.
    """
    groups = memory.recall.consolidate(apply=apply, all_projects=all_projects)
    folded = f"{count(sum(len(group.folded) for group in groups), 'note')} into the first of each group"
    if not groups:
        terminal.say("There is nothing to fold.")
    elif apply:
        terminal.say(f"Folded {folded}. `amem forget ID` on that one brings its group back.")
    else:
        terminal.say(f"--apply would fold {folded}:")
    return groups
