"""Commands for tasks: `amem task` and its subcommands."""

from dataclasses import dataclass
from math import ceil

import click

from amem.base.privacy.display import one_line
from amem.cli import terminal
from amem.cli.base import allow_secret_option, command, fail_afterwards, seconds, wants_json
from amem.cli.tasklines import print_task, print_tasks
from amem.errors import RefusedError
from amem.memory import Memory
from amem.work.tasks.model import ACCEPT_SECONDS, LEASE_SECONDS, STATUSES, Task

_SUBCOMMANDS = (
    "add", "list", "show", "claim", "renew", "release", "done", "cancel", "override", "approve", "accept",
    "run", "retry",
)  # fmt: skip


_id = click.argument("id")
_token = click.option("--token", type=int, required=True, help="The token that `amem task claim` gave.")


@command("task", print_tasks, subcommands={name: f"task:{name}_task" for name in _SUBCOMMANDS})
def task(memory: Memory) -> list[Task]:
    """Share out work among agents on this machine."""
    return memory.tasks.list()


@command("add", print_task, user_only=True)
@click.argument("title")
@click.option("--after", multiple=True, metavar="ID", help="A task that must be done first.")
@click.option("--path", "paths", multiple=True, metavar="PATH", help="A file, folder or glob that it changes.")
@click.option("--accept", metavar="COMMAND", help="Must pass for the task to be done. Runs without a shell.")
@click.option("--because", metavar="ID", help="The decided question (K-…) that it follows from.")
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


@command("list", print_tasks)
@click.option("--status", type=click.Choice([*STATUSES, "all"]), help="Only tasks of this status.")
@click.option("--all-projects", is_flag=True, help="Include the tasks of every project.")
@click.option("--limit", type=click.IntRange(min=0), default=0, show_default=True, help="0 for all.")
def list_task(memory: Memory, status: str | None, all_projects: bool, limit: int) -> list[Task]:
    """List the unfinished tasks, what each waits for, and any wait cycle."""
    return memory.tasks.list(status=status, all_projects=all_projects)[: limit or None]


@dataclass
class ProposingEvent:
    id: str
    source: str
    summary: str
    detail: str | None


@dataclass
class ShownTask(Task):
    event: ProposingEvent | None


def _print_shown(shown: ShownTask) -> None:
    event = shown.event
    origin = [("source", one_line(f"{event.source} ({event.id})")), ("detail", event.detail)] if event else []
    print_task(shown, origin)


@command("show", _print_shown)
@_id
def show_task(memory: Memory, id: str) -> ShownTask:
    """Show a task, with its command, its outcomes, and the event that proposed it."""
    found = memory.tasks.get(id)
    why = memory.routing.task_events([found.id]).get(found.id)
    return ShownTask(**vars(found), event=ProposingEvent(why.id, why.source, why.summary, why.detail) if why else None)


@command("claim", print_task)
@click.argument("id", required=False)
@click.option("--holder", default="", metavar="NAME", help="Who holds it; by default the agent's name.")
@click.option(
    "--for", "ttl", default=f"{LEASE_SECONDS // 60}m", metavar="SPAN", callback=seconds, help="The lease's length."
)
@click.option("--take", is_flag=True, help="Move it here from another machine.")
def claim_task(memory: Memory, id: str | None, holder: str, ttl: float, take: bool) -> Task:
    """Lease a task, or the oldest that is free, and get its token."""
    claimed = memory.tasks.claim(id, holder=holder, ttl=ceil(ttl), take=take)
    if not wants_json():
        terminal.say(f"When it is finished: amem task done {claimed.id} --token {claimed.token}")
    return claimed


@command("renew", print_task)
@_id
@_token
@click.option("--for", "ttl", metavar="SPAN", callback=seconds, help="How long from now; by default as long as before.")
def renew_task(memory: Memory, id: str, token: int, ttl: float | None) -> Task:
    """Extend a lease."""
    return memory.tasks.renew(id, token=token, ttl=None if ttl is None else ceil(ttl))


@command("release", print_task)
@_id
@_token
def release_task(memory: Memory, id: str, token: int) -> Task:
    """Give a task back unfinished."""
    return memory.tasks.release(id, token=token)


@command("done", print_task)
@_id
@_token
@click.option("--result", default="", help="What came of it.")
@click.option("--commit", metavar="SHA", help="Its commit; by default HEAD, if that moved since the claim.")
@click.option(
    "--timeout", default=f"{ACCEPT_SECONDS // 60}m", metavar="SPAN", callback=seconds, help="The command's time limit."
)
@allow_secret_option
def done_task(
    memory: Memory, id: str, token: int, result: str, commit: str | None, timeout: float, allow_secret: bool
) -> Task:
    """Report a task done. Its approved acceptance command runs first."""
    task = memory.tasks.done(
        id, token=token, result=result, commit=commit, timeout=ceil(timeout), allow_secret=allow_secret
    )
    if task.status == "conflict":
        hint = f"All are kept. The user picks one: amem task accept {task.id} --outcome ID"
        fail_afterwards(RefusedError("conflict", f"{task.id} has rival outcomes.", hint))
    return task


@command("cancel", print_task, user_only=True)
@_id
def cancel_task(memory: Memory, id: str) -> Task:
    """Cancel a task. Once it is reported done, only the user can."""
    return memory.tasks.cancel(id)


@command("override", print_task)
@_id
@click.option("--why", default="", help="The reason, for the log and the holder.")
def override_task(memory: Memory, id: str, why: str) -> Task:
    """End another agent's lease, so that the task can be claimed."""
    return memory.tasks.override(id, why=why)


@command("approve", print_task, user_only=True)
@_id
@click.option("--accept", metavar="COMMAND", help="Must pass for the task to be done. Runs without a shell.")
@allow_secret_option
def approve_task(memory: Memory, id: str, accept: str | None, allow_secret: bool) -> Task:
    """Open a proposed task, or let a task's acceptance command run on this machine."""
    return memory.tasks.approve(id, accept, allow_secret=allow_secret)


@command("accept", print_task, user_only=True)
@_id
@click.option("--outcome", metavar="ID", help="In a conflict, the outcome that stands.")
def accept_task(memory: Memory, id: str, outcome: str | None) -> Task:
    """Make an unverified or handed-over task done, or settle a conflict."""
    return memory.tasks.accept(id, outcome=outcome)


def _print_executed(tasks: list[Task]) -> None:
    for executed in tasks:
        print_task(executed)
    if not tasks:
        terminal.say("No approved dispatch task is due.")


@command("run", _print_executed)
@click.argument("id", required=False)
def run_task(memory: Memory, id: str | None) -> list[Task]:
    """Run the approved dispatch tasks, or one, through the executor."""
    return memory.executor.run(id)


@command("retry", print_task, user_only=True)
@_id
def retry_task(memory: Memory, id: str) -> Task:
    """Let the executor try again at a task that it handed over to you."""
    return memory.tasks.retry(id)
