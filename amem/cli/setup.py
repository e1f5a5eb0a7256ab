"""`amem setup`"""

import click

from amem.cli import terminal
from amem.cli.base import command, fail_afterwards, wants_json
from amem.errors import InputError
from amem.hosts.known import HOSTS
from amem.hosts.model import HostSetup
from amem.memory import Memory
from amem.privacy.display import count, printable

_COLORS = {"+": "green", "-": "red", "@": "cyan"}
_DONE = {"create": "created", "edit": "edited", "remove": "removed"}


def _print_diffs(results: list[HostSetup]) -> None:
    for change in (change for result in results for change in result.changes):
        for line in printable(change.diff).splitlines():
            terminal.out(terminal.styled(line, _COLORS.get(line[:1])))
        terminal.out()


def _print_outcome(results: list[HostSetup], *, undo: bool) -> None:
    if not results:
        terminal.out("No host has entries of amem's here.")
    for result in results:
        title = terminal.styled(result.title, bold=True)
        if result.error:
            terminal.out(f"{title}: left as it was. {printable(result.error.message)}")
        elif result.written:
            terminal.out(f"{title}: {'disconnected' if undo else 'connected'}.")
            for change in result.changes:
                terminal.out(f"  {_DONE[change.action]} {printable(change.path)}")
        elif result.changes:
            terminal.out(f"{title}: {count(len(result.changes), 'file')} would change. Add --apply to write.")
        else:
            terminal.out(f"{title}: {'nothing to undo' if undo else 'already connected'}.")
        for step in result.steps:
            terminal.out(f"  To do: {printable(step)}")


def _may_ask() -> bool:
    return terminal.is_interactive() and not wants_json()


# It prints as it goes, because its questions come between the diff and the outcome.
@command("setup", lambda _: None)
@click.argument("host", required=False, type=click.Choice(list(HOSTS), case_sensitive=False))
@click.option("--project", is_flag=True, help="Use this project's settings instead of your own.")
@click.option("--apply", is_flag=True, help="Write the changes without asking.")
@click.option("--undo", is_flag=True, help="Take amem's entries out again.")
def setup(memory: Memory, host: str | None, project: bool, apply: bool, undo: bool) -> list[HostSetup]:
    """Connect an agent: hooks, the MCP server and a skill.

    With no host it finds those installed. It shows the diff, and writes on --apply or when you agree.
    """
    if apply and undo:
        raise click.UsageError("Give --apply or --undo, not both.", click.get_current_context())
    hosts = memory.hosts
    results = hosts.undo(host, project=project) if undo else hosts.setup(host, project=project, apply=apply)
    if not wants_json():
        _print_diffs(results)
        is_pending = any(result.changes and not result.written for result in results)
        if is_pending and _may_ask() and click.confirm("Write these changes?", err=True):
            results = hosts.setup(host, project=project, apply=True)
        _print_outcome(results, undo=undo)
    if error := next((result.error for result in results if result.error), None):
        fail_afterwards(InputError(error.code, error.message, error.hint))
    return results
