"""`amem setup`"""

import shlex

import click

from amem.admin.hosts.known import HOSTS
from amem.admin.hosts.model import HostSetup
from amem.base.privacy.display import count, printable
from amem.cli import terminal
from amem.cli.base import command, fail_afterwards, wants_json
from amem.cli.commands import learn
from amem.errors import AmemError, InputError
from amem.memory import Memory

_COLORS = {"+": "green", "-": "red", "@": "cyan"}
_DONE = {"create": "created", "edit": "edited", "remove": "removed"}


def _print_diffs(results: list[HostSetup]) -> None:
    for change in (change for result in results for change in result.changes):
        for line in printable(change.diff).splitlines():
            terminal.out(terminal.styled(line, _COLORS.get(line[:1])))
        terminal.out()


def _print_outcome(results: list[HostSetup], *, undo: bool) -> None:
    if not results:
        terminal.out("No host has amem entries here.")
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


def _is_pending(result: HostSetup) -> bool:
    return bool(result.changes) and not result.written


def _may_ask() -> bool:
    return terminal.is_interactive() and not wants_json()


def _import(memory: Memory, path: str, format: str) -> None:
    try:
        report = memory.exchange.import_path(path, format=format)
    except AmemError as error:
        terminal.say(f"{path}: {error}")
        return
    for failure in report.errors:
        terminal.say(f"{failure.place}: {failure.message}")
    rules = f", and queued {count(report.queued, 'rule')} for `amem review`" if report.queued else ""
    terminal.out(f"Imported {count(report.imported, 'note')} from {printable(path)}{rules}.")


def _offer_imports(memory: Memory, *, ask: bool) -> None:
    sources = [source for source in memory.exchange.discover() if source.notes]
    if not sources:
        return
    terminal.out("\nYour tools already remember these, which you can bring along:")
    for source in sources:
        line = shlex.join(["amem", "import", source.path, "--from", source.format])
        terminal.out(f"  {printable(line)}  # {count(source.notes, 'note')}")
    if ask and click.confirm("Import them now?", err=True):
        for source in sources:
            _import(memory, source.path, source.format)


# This command prints for itself, because its prompts come between the diff and the outcome.
@command("setup", lambda _: None)
@click.argument("host", required=False, type=click.Choice(list(HOSTS), case_sensitive=False))
@click.option("--project", is_flag=True, help="Use this project's settings instead of your own.")
@click.option("--apply", is_flag=True, help="Write the changes without a confirmation.")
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
        if any(map(_is_pending, results)) and _may_ask() and click.confirm("Write these changes?", err=True):
            results = hosts.setup(host, project=project, apply=True)
        _print_outcome(results, undo=undo)
        if not undo:
            may_ask = _may_ask() and not any(map(_is_pending, results))
            _offer_imports(memory, ask=may_ask)
            learn.offer(memory, ask=may_ask)
    if error := next((result.error for result in results if result.error), None):
        fail_afterwards(InputError(error.code, error.message, error.hint))
    return results
