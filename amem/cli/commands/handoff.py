"""`amem handoff`"""

import click

from amem.base.privacy.display import one_line, printable
from amem.base.times import local_clock
from amem.cli import terminal
from amem.cli.base import allow_secret_option, command
from amem.cli.commands.note import piped_text
from amem.knowledge.notes.vocabulary import SHORT_ID
from amem.knowledge.workspace.model import Handoff
from amem.memory import Memory


def _print_handoffs(handoffs: list[Handoff]) -> None:
    is_reading = click.get_current_context().params["text"] is None
    for handoff in handoffs:
        about = [handoff.id[:SHORT_ID], handoff.branch or "detached HEAD", local_clock(handoff.at), f"by {handoff.by}"]
        about += ["concurrent"] * handoff.concurrent + ["no longer in briefs"] * handoff.expired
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
    elif len(found) > 1:
        terminal.say("These were written without knowledge of each other. The next handoff replaces them all.")
    return found
