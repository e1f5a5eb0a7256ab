"""`amem playbook`"""

import shlex

import click

from amem.base.privacy.display import count
from amem.cli import terminal
from amem.cli.base import command, fail_afterwards
from amem.errors import AmemError
from amem.knowledge.workspace.model import Playbook
from amem.memory import Memory


def _print_playbook(playbook: Playbook) -> None:
    if playbook.file is None:
        terminal.out(playbook.text)
    elif playbook.written:
        terminal.say(f"Wrote {count(len(playbook.notes), 'note')} to {playbook.file}.")
    elif playbook.up_to_date:
        terminal.say(f"{playbook.file} is up to date.")


@command("playbook", _print_playbook)
@click.option("--write", "file", metavar="FILE", type=click.Path(readable=False), help="Put it in this file's section.")
@click.option("--check", is_flag=True, help="Write nothing, and fail if FILE (by default AGENTS.md) is out of date.")
@click.option("--shared", is_flag=True, help="Include your shared notes, which are personal.")
def playbook(memory: Memory, file: str | None, check: bool, shared: bool) -> Playbook:
    """Preferences, contracts, decisions and known failures as Markdown.

    For agents that have no hooks. Only one marked section of FILE is ever changed.
    """
    result = memory.workspace.playbook(file, check=check, shared=shared)
    if check and not result.up_to_date:
        again = f"amem playbook --write {shlex.quote(result.file or '')}{' --shared' * shared}"
        fail_afterwards(AmemError("out_of_date", f"The playbook in {result.file} is out of date.", f"Run `{again}`."))
    return result
