"""`amem brief`. It is apart from search, whose result types are slow to load."""

import click

from amem.cli import terminal
from amem.cli.base import ANY_PATH, command
from amem.memory import Memory
from amem.recall.brief.model import Brief


def _print_brief(result: Brief) -> None:
    if result.text:
        terminal.out(result.text)
    else:
        terminal.remark('There is nothing to tell an agent here. To add a note: amem note add "TEXT"')


@command("brief", _print_brief)
@click.option("--for", "intent", metavar="TEXT", help="What you are about to do.")
@click.option("--path", "paths", multiple=True, type=ANY_PATH, help="A file at hand. Repeatable.")
@click.option("--bytes", "size", type=int, help="The budget, in place of the setting brief.bytes.")
def brief(memory: Memory, intent: str | None, paths: tuple[str, ...], size: int | None) -> Brief:
    """Print what an agent should know here."""
    return memory.recall.brief(intent, paths=paths, bytes=size)
