"""`amem task [add|list|show|claim|renew|release|done|cancel|override|approve|accept]`"""

import re
import shlex
from collections.abc import Sequence

import click

from amem.cli import terminal
from amem.cli.base import allow_secret_option, command, fail_afterwards
from amem.errors import RefusedError
from amem.memory import Memory
from amem.privacy.display import one_line
from amem.tasks.model import ACCEPT_SECONDS, LEASE_SECONDS, STATUSES, Outcome, Task

_COLORS = {"claimed": "cyan", "unverified": "yellow", "conflict": "red", "done": "green"}
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600}
_SUBCOMMANDS = ("add", "list", "show", "claim", "renew", "release", "done", "cancel", "override", "approve", "accept")


def _seconds(_: click.Context, __: click.Parameter, typed: str | None) -> int | None:
    if typed is None:
        return None
    if not (span := re.fullmatch(r"([0-9]{1,9})([smh]?)", typed.strip().lower())):
        raise click.BadParameter("Give seconds, or a span such as 90s, 30m or 2h.")
    return int(span[1]) * _UNITS[span[2]]


_id = click.argument("id")
_token = click.option("--token", type=int, required=True, help="The token that the claim gave.")


def _remarks(task: Task) -> list[str]:
    unapproved = task.accept and not task.approved and task.status not in ("done", "cancelled")
    remarks = (
        task.holder and f"{task.holder} until {task.expires}",
        task.waits_for and f"waits for {', '.join(task.waits_for)}",
        task.elsewhere and task.status == "open" and "on another machine",
        unapproved and "command not approved",
        task.because and f"because {task.because}",
    )
    return [remark for remark in remarks if isinstance(remark, str)]


def _outcome(outcome: Outcome) -> str:
    commit = f", commit {outcome.commit[:12]}" if outcome.commit else ""
    result = f": {outcome.result}" if outcome.result else ""
    return one_line(f"{outcome.id[:8]} {outcome.status} by {outcome.by}{commit}{result}")


def _print_tasks(tasks: Sequence[Task]) -> None:
    width = terminal.width()
    for task in tasks:
        start = f"{one_line(task.id)}  {terminal.styled(task.status.ljust(10), _COLORS.get(task.status))}  "
        terminal.out(start + (terminal.fit(one_line(task.title), width - 24) if width else one_line(task.title)))
        rivals = [*map(_outcome, task.outcomes)] if task.status == "conflict" else []
        for line in filter(None, [one_line("; ".join(_remarks(task))), *rivals]):
            terminal.out(" " * 12 + terminal.styled(line, dim=True))
    for cycle in dict.fromkeys(tuple(task.cycle) for task in tasks if task.cycle):
        terminal.out(one_line(f"Wait cycle: {' -> '.join([*cycle, cycle[0]])}. Release or override a lease in it."))
    if not tasks:
        terminal.say("No tasks. Add one with `amem task add TITLE`.")


def _print_task(task: Task) -> None:
    terminal.out(one_line(f"{task.id} {task.title}"))
    # Every character of a command is shown as it is or as an escape, since the person approves what they read.
    argv = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shlex.join(task.accept))
    terminal.fields([
        ("status", task.status),
        ("token", task.token),
        ("paths", one_line(", ".join(task.paths))),
        ("after", one_line(", ".join(task.after))),
        ("command", argv),
        ("remarks", one_line("; ".join(_remarks(task)))),
        *(("outcome", _outcome(outcome)) for outcome in task.outcomes),
    ])  # fmt: skip
    if task.status in ("unverified", "conflict"):
        choice = " --outcome ID" if task.status == "conflict" else ""
        terminal.say(f"The person finishes it: amem task accept {task.id}{choice}")


@command("task", _print_tasks, subcommands={name: f"task:{name}_task" for name in _SUBCOMMANDS})
def task(memory: Memory) -> list[Task]:
    """Share out work among agents on this machine."""
    return memory.tasks.list()


@command("add", _print_task, persons_only=True)
@click.argument("title")
@click.option("--after", multiple=True, metavar="ID", help="A task that must be done first.")
@click.option("--path", "paths", multiple=True, metavar="PATH", help="A file, folder or glob that it changes.")
@click.option("--accept", metavar="COMMAND", help="Must pass for it to be done. Runs without a shell.")
@click.option("--because", metavar="ID", help="The checkpoint that it follows from.")
@allow_secret_option
def add_task(
    memory: Memory,
    title: str,
    after: tuple[str, ...],
    paths: tuple[str, ...],
    accept: str | None,
    because: str | None,
    allow_secret: bool,
) -> Task:
    """Add a task. An agent's acceptance command waits for approval."""
    return memory.tasks.add(title, after=after, paths=paths, accept=accept, because=because, allow_secret=allow_secret)


@command("list", _print_tasks)
@click.option("--status", type=click.Choice([*STATUSES, "all"]), help="Only tasks of this status.")
@click.option("--all", "every", is_flag=True, help="Done and cancelled ones too.")
@click.option("--all-projects", is_flag=True, help="Look beyond this project.")
def list_task(memory: Memory, status: str | None, every: bool, all_projects: bool) -> list[Task]:
    """List the unfinished tasks, what each waits for, and any wait cycle."""
    return memory.tasks.list(status=status or ("all" if every else None), all_projects=all_projects)


@command("show", _print_task)
@_id
def show_task(memory: Memory, id: str) -> Task:
    """Show a task, with its command and outcomes."""
    return memory.tasks.get(id)


@command("claim", _print_task)
@click.argument("id", required=False)
@click.option("--holder", default="", metavar="NAME", help="Who holds it; by default the agent's name.")
@click.option("--ttl", default=f"{LEASE_SECONDS // 60}m", metavar="SPAN", callback=_seconds, help="The lease's length.")
@click.option("--take", is_flag=True, help="Move it here from another machine.")
def claim_task(memory: Memory, id: str | None, holder: str, ttl: int, take: bool) -> Task:
    """Lease a task, or the oldest that is free, and get its token."""
    return memory.tasks.claim(id, holder=holder, ttl=ttl, take=take)


@command("renew", _print_task)
@_id
@_token
@click.option("--ttl", metavar="SPAN", callback=_seconds, help="How long from now; by default as long as before.")
def renew_task(memory: Memory, id: str, token: int, ttl: int | None) -> Task:
    """Extend a lease."""
    return memory.tasks.renew(id, token=token, ttl=ttl)


@command("release", _print_task)
@_id
@_token
def release_task(memory: Memory, id: str, token: int) -> Task:
    """Give a task back unfinished."""
    return memory.tasks.release(id, token=token)


@command("done", _print_task)
@_id
@_token
@click.option("--result", default="", help="What came of it.")
@click.option("--commit", metavar="SHA", help="Its commit; by default HEAD, if that moved since the claim.")
@click.option(
    "--timeout", default=f"{ACCEPT_SECONDS // 60}m", metavar="SPAN", callback=_seconds, help="The command's time limit."
)
@allow_secret_option
def done_task(
    memory: Memory, id: str, token: int, result: str, commit: str | None, timeout: int, allow_secret: bool
) -> Task:
    """Report a task done. Its approved acceptance command runs first."""
    task = memory.tasks.done(id, token=token, result=result, commit=commit, timeout=timeout, allow_secret=allow_secret)
    if task.status == "conflict":
        hint = f"All are kept. The person picks one: amem task accept {task.id} --outcome ID"
        fail_afterwards(RefusedError("conflict", f"{task.id} has rival outcomes.", hint))
    return task


@command("cancel", _print_task, persons_only=True)
@_id
def cancel_task(memory: Memory, id: str) -> Task:
    """Drop a task. Once it is reported done, only the person may."""
    return memory.tasks.cancel(id)


@command("override", _print_task)
@_id
@click.option("--why", default="", help="The reason, for the log and the holder.")
def override_task(memory: Memory, id: str, why: str) -> Task:
    """End another's lease, so that the task can be claimed."""
    return memory.tasks.override(id, why=why)


@command("approve", _print_task, persons_only=True)
@_id
@click.option("--accept", metavar="COMMAND", help="Must pass for it to be done. Runs without a shell.")
def approve_task(memory: Memory, id: str, accept: str | None) -> Task:
    """Open a proposed task, or let a task's acceptance command run on this machine."""
    return memory.tasks.approve(id, accept)


@command("accept", _print_task, persons_only=True)
@_id
@click.option("--outcome", metavar="ID", help="In a conflict, the outcome that stands.")
def accept_task(memory: Memory, id: str, outcome: str | None) -> Task:
    """Make an unverified task done, or settle a conflict."""
    return memory.tasks.accept(id, outcome=outcome)
