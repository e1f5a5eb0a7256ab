"""`amem setup`"""

from collections.abc import Callable
from functools import partial

import click

from amem.admin.hosts.known import HOSTS
from amem.admin.hosts.model import HostSetup
from amem.admin.spaces.model import SpaceInfo
from amem.base.git.remote_urls import without_credentials
from amem.base.home import PERSONAL
from amem.base.privacy.display import count, one_line, printable
from amem.cli import keys, terminal
from amem.cli.base import command, fail_afterwards, may_ask, wants_json
from amem.cli.commands import setup_dialog
from amem.errors import AmemError, InputError, NotFoundError
from amem.memory import Memory

_DONE = {"create": "created", "edit": "edited", "remove": "removed"}


def _print_outcome(results: list[HostSetup], *, undo: bool, to_write: str = "Add --apply") -> None:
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
            terminal.out(f"{title}: {count(len(result.changes), 'file')} would change. {to_write} to write.")
        else:
            terminal.out(f"{title}: {'nothing to undo' if undo else 'already connected'}.")
        for step in result.steps:
            terminal.out(f"  To do: {printable(step)}")


def _fail_for_hosts(results: list[HostSetup]) -> None:
    if error := next((result.error for result in results if result.error), None):
        fail_afterwards(InputError(error.code, error.message, error.hint))


def _print_joined(memory: Memory, joined: list[SpaceInfo]) -> None:
    for space in joined:
        named = (
            ""
            if space.name == PERSONAL
            else f" as the space {space.name}, for {', '.join(space.match) or 'no project yet'}"
        )
        terminal.out(one_line(f"Joined {space.remote}{named}."))
        if space.to_move:
            terminal.out(f"  To do: `amem space move {space.name}`, for {count(space.to_move, 'row')} outside it.")
    if not joined:
        return
    status = memory.sync.status()
    terminal.out(f"Sent {count(status.sent, 'row')}, received {status.received:,}.")
    if not status.remote:
        terminal.out("Notes on any other project stay on this machine. To sync them too, add your own --sync URL.")
    terminal.out("If this machine is short-lived, run `amem sync` before it goes.")


def _join_each(memory: Memory, urls: tuple[str, ...], *, yes: bool) -> list[SpaceInfo]:
    had_remote = bool(memory.sync.status().remote)
    joined: list[SpaceInfo] = []
    for url in urls:
        try:
            joined.append(keys.connect(partial(memory.machine.join, url), yes=yes))
        except AmemError as error:
            error.message = f"Joining {one_line(without_credentials(url))} did not finish. {error.message}"
            error.hint = f"{error.hint} Then run this command again.".strip()
            if not had_remote and any(space.name == PERSONAL for space in joined):
                # Without the failed space's patterns, its projects' notes would go to the personal remote.
                memory.sync.off()
                joined = [space for space in joined if space.name != PERSONAL]
                error.hint += " Until then, your own remote is not synced either."
            fail_afterwards(error)
            break
    return joined


def _set_up_and_join(
    memory: Memory, set_up: Callable[..., list[HostSetup]], urls: tuple[str, ...], *, dry_run: bool, yes: bool
) -> list[HostSetup]:
    """Asks nothing that it can do without: a container's start-up command may have a terminal that nobody watches.

    A missing host does not stop the join, nor a failing remote the hosts. Running it again does what is left.
    """
    results: list[HostSetup] = []
    try:
        results = set_up(apply=not dry_run)
    except NotFoundError as error:
        fail_afterwards(error)
    _fail_for_hosts(results)
    if results and not wants_json():
        setup_dialog.print_diffs(results if dry_run else [])
        _print_outcome(results, undo=False, to_write="Leave out --dry-run")
    if dry_run:
        for url in urls:
            terminal.say(f"Would join {one_line(without_credentials(url))} and sync with it. It was not contacted.")
        return results
    joined = _join_each(memory, urls, yes=yes)
    if not wants_json():
        _print_joined(memory, joined)
    for result in results:
        result.joined = joined
    return results


# This command prints for itself, because its questions come between the plan and the outcome.
@command("setup", lambda _: None, user_only=True)
@click.argument("host", required=False, type=click.Choice(list(HOSTS), case_sensitive=False))
@click.option("--project", is_flag=True, help="Use this project's settings instead of your own.")
@click.option("--apply", is_flag=True, help="Write the changes without a confirmation.")
@click.option("--undo", is_flag=True, help="Take amem's entries out again. Implies --apply, unless --dry-run is given.")
@click.option(
    "--sync", "urls", metavar="URL", multiple=True, help="Also join this remote and pull it. Implies --apply."
)
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--yes", is_flag=True, help="With --sync: replace another remote, or use one that has other branches.")
@click.option("--keep-sandbox", is_flag=True, help="Do not let commands in Codex's sandbox write amem's home.")
def setup(
    memory: Memory,
    host: str | None,
    project: bool,
    apply: bool,
    undo: bool,
    urls: tuple[str, ...],
    dry_run: bool,
    yes: bool,
    keep_sandbox: bool,
) -> list[HostSetup]:
    """Connect an agent: hooks, the MCP server and a skill.

    With no host it finds those installed. At a terminal it asks up to three questions: whether to connect them, to
    import what they remember, and to learn from their sessions. Elsewhere it shows the diff, and writes on --apply.
    With --sync it readies a new machine or container in one step.
    """
    for is_clash, flags in (
        (urls and undo, "--sync or --undo"),
        (keep_sandbox and undo, "--keep-sandbox or --undo"),
        (dry_run and apply, "--dry-run or --apply"),
    ):
        if is_clash:
            raise click.UsageError(f"Give {flags}, not both.", click.get_current_context())
    if yes and not urls:
        raise click.UsageError(
            "--yes goes with --sync. To write without asking, give --apply.", click.get_current_context()
        )
    set_up = partial(memory.hosts.setup, host, project=project, keep_sandbox=keep_sandbox)
    if urls:
        return _set_up_and_join(memory, set_up, urls, dry_run=dry_run, yes=yes)
    ask = may_ask() and not (dry_run or undo)
    if ask and not apply:
        results = setup_dialog.run(memory, host, project=project, keep_sandbox=keep_sandbox)
        _fail_for_hosts(results)
        return results
    results = memory.hosts.undo(host, project=project, apply=not dry_run) if undo else set_up(apply=apply)
    if not wants_json():
        setup_dialog.print_diffs(results)
        _print_outcome(results, undo=undo, to_write="Replace --dry-run with --apply" if dry_run else "Add --apply")
        if not undo:
            setup_dialog.offer_imports(memory, ask=ask)
            setup_dialog.offer_learning(memory, ask=ask)
    _fail_for_hosts(results)
    return results
