"""Printing tasks in the terminal."""

import shlex
from collections.abc import Sequence

from amem.base.privacy.display import one_line
from amem.base.times import local_clock
from amem.cli import terminal
from amem.work.tasks.model import Attempt, Task, TaskOutcome

_COLORS = {"claimed": "cyan", "unverified": "yellow", "conflict": "red", "done": "green"}


def _remarks(task: Task) -> list[str]:
    unapproved = task.accept and not task.approved and task.status not in ("done", "cancelled")
    remarks = (
        task.needs_person and (f"needs you: {task.handover}" if task.handover else "needs you"),
        task.dispatched and task.status == "open" and not task.needs_person and "for the executor",
        task.expires and f"held by {task.holder} until {local_clock(task.expires)}",
        task.waits_for and f"waits for {', '.join(task.waits_for)}",
        task.elsewhere and task.status == "open" and "on another machine",
        unapproved and "command not approved",
        task.because and f"because {task.because}",
    )
    return [remark for remark in remarks if isinstance(remark, str)]


def _outcome(outcome: TaskOutcome) -> str:
    commit = f", commit {outcome.commit[:12]}" if outcome.commit else ""
    result = f": {outcome.result}" if outcome.result else ""
    return one_line(f"{outcome.id[:8]} {outcome.status} by {outcome.by}{commit}{result}")


def _attempt(attempt: Attempt) -> tuple[str, str]:
    heading = one_line(f"{attempt.status}, begun {local_clock(attempt.at)} in {attempt.folder}")
    output = [f"| {line}" for line in attempt.output.splitlines()]
    return f"attempt {attempt.number}", "\n".join(filter(None, [heading, one_line(attempt.what), *output]))


def print_tasks(tasks: Sequence[Task]) -> None:
    width = terminal.width()
    for task in tasks:
        start = f"{one_line(task.id)}  {terminal.styled(task.status.ljust(10), _COLORS.get(task.status))}  "
        terminal.out(start + (terminal.fit(one_line(task.title), width - 24) if width else one_line(task.title)))
        rivals = [*map(_outcome, task.outcomes)] if task.status == "conflict" else []
        for line in filter(None, [one_line("; ".join(_remarks(task))), *rivals]):
            terminal.out(" " * 12 + terminal.styled(line, dim=True))
    for cycle in dict.fromkeys(tuple(task.cycle) for task in tasks if task.cycle):
        terminal.out(one_line(f"Wait cycle: {' -> '.join([*cycle, cycle[0]])}. Release or override a lease in it."))
    if any(task.needs_person for task in tasks):
        terminal.say("`amem task show ID` says what a task needs from you.")
    if not tasks:
        terminal.say("No tasks. Add one with `amem task add TITLE`.")


def print_task(task: Task, origin: Sequence[tuple[str, str | None]] = ()) -> None:
    terminal.out(one_line(f"{task.id} {task.title}"))
    # Unprintable characters are shown as escapes, so that the user sees all of the command that they approve.
    argv = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shlex.join(task.accept))
    terminal.fields([
        ("status", task.status),
        *origin,
        ("token", task.token),
        ("paths", one_line(", ".join(task.paths))),
        ("after", one_line(", ".join(task.after))),
        ("command", argv),
        ("remarks", one_line("; ".join(_remarks(task)))),
        *(("outcome", _outcome(outcome)) for outcome in task.outcomes),
        *map(_attempt, task.attempts),
    ])  # fmt: skip
    if task.handover:
        terminal.say(f"This is up to the user: amem task retry {task.id}, or accept it as done, or cancel it.")
    elif task.status == "proposed" or (task.accept and not task.approved and task.status in ("open", "claimed")):
        terminal.say(f"This is up to the user: amem task approve {task.id}, or cancel it.")
    if task.status in ("unverified", "conflict"):
        choice = " --outcome ID" if task.status == "conflict" else ""
        terminal.say(f"Only the user can finish it: amem task accept {task.id}{choice}")
