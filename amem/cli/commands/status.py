"""`amem status`, and `amem` alone, which puts the past week before it. A feature that is not in use gets no line."""

from amem.admin.status import Status
from amem.admin.week import Week
from amem.base.privacy.display import count
from amem.cli import terminal
from amem.cli.base import command
from amem.cli.commands.connect import undelivered_line
from amem.cli.commands.project import project_fields
from amem.cli.commands.space import remote_line, to_move_line
from amem.cli.commands.sync import problem_fields, staying_line, summary_fields
from amem.memory import Memory

_NO_AGENTS = "none is connected. To give them your notes: amem setup"


def _sync_fields(status: Status) -> list[tuple[str, object]]:
    if not status.spaces:
        return summary_fields(status.sync)
    lines = [
        f"{each.name}: {remote_line(each)}" + f", {count(each.waiting, 'row')} to send" * bool(each.waiting)
        for each in status.spaces
    ]
    lines += ["To sync now: amem sync"] * any(each.waiting for each in status.spaces)
    return [
        ("sync", "\n".join(lines)),
        *problem_fields(status.sync),
        ("to move", "\n".join(filter(None, map(to_move_line, status.spaces)))),
    ]


def _space_here(status: Status) -> str:
    here = status.project.key if status.project else None
    return next((each.name for each in status.spaces if here in each.projects), "")


def _print_status(status: Status) -> None:
    notes = ", ".join(f"{number:,} {name}" for name, number in status.notes.items() if number)
    disputed, unknown, damaged = status.notes["disputed"], status.unknown_rows, status.damaged_lines
    new, asked, tasks = status.decisions_new, status.decisions_asked, status.tasks_waiting
    waiting, learned = status.notes["unreviewed"], status.learned_new
    is_synced = status.sync.remote or any(each.remote for each in status.spaces)
    review = staying_line(waiting) if is_synced else "Candidates are waiting: amem review" * bool(waiting)
    outdated = ", ".join(status.agents_outdated)
    terminal.fields([
        ("home", status.home),
        *project_fields(status.project),
        ("space", _space_here(status)),
        ("notes", notes or 'none yet. To add one: amem note add "TEXT"'),
        ("agents", ", ".join(status.agents) or _NO_AGENTS),
        ("hooks", outdated and f"out of date in {outdated}. To update them: amem setup"),
        *_sync_fields(status),
        ("focus", status.profile and f"{status.profile}. To end it: amem focus stop"),
        ("disputes", "See `amem list --status disputed --all-projects`, then `amem resolve ID`." if disputed else ""),
        ("review", review),
        ("learned", f"{learned:,} since you looked: amem learn list --new" if learned else ""),
        ("decided", f"{new:,} since you looked: amem decisions --new --all-projects" if new else ""),
        ("questions", f"{asked:,} waiting for you: amem decisions --asked --all-projects" if asked else ""),
        ("tasks", f"{tasks:,} waiting for you: amem task list --all-projects" if tasks else ""),
        ("outbox", undelivered_line(status.delivery)),
        ("sources", status.source_trouble),
        ("judge", status.judge_trouble),
        ("upgrade", f"{count(unknown, 'row')} kept and synced, but waiting for a newer amem." if unknown else ""),
        ("damage", f"{count(damaged, 'damaged line')}. Run `amem doctor`." if damaged else ""),
    ])  # fmt: skip


@command("status", _print_status)
def status(memory: Memory) -> Status:
    """Show where things stand, and what to do next."""
    return memory.upkeep.status()


def _size(size: int) -> str:
    if size < 1000:
        return count(size, "byte")
    return f"{size / 1e3:.1f} kB" if size < 999_950 else f"{size / 1e6:,.1f} MB"


def _learned_line(week: Week) -> str:
    if not week.learned:
        return "nothing new" if week.learning else "nothing, since learning is off: amem learn on --auto"
    elsewhere = f", {week.learned_elsewhere:,} of them on other machines" * bool(week.learned_elsewhere)
    return f"{count(week.learned, 'note')}{elsewhere}: amem learn list --since 7d"


def _usage_fields(week: Week) -> list[tuple[str, object]]:
    served = count(week.notes_served, "note") + f", {week.servings:,} times in all" * (
        week.servings > week.notes_served
    )
    failures = f"{week.failures:,} met, {week.failures_answered:,} answered with a note"
    cost = f"{_size(week.hook_bytes)} from hooks in {count(week.sessions, 'session')}"
    cost += f", {_size(week.mcp_bytes)} from {count(week.mcp_calls, 'MCP call')}" * bool(week.mcp_calls)
    return [
        ("served", served if week.servings else "no notes"),
        ("failures", failures if week.failures else "none met"),
        ("cost", cost),
    ]


def _print_week(status: Status) -> None:
    week = status.week
    has_hooks_run = bool(week.sessions or week.hook_bytes or week.failures)
    is_used = has_hooks_run or bool(week.mcp_calls)
    if is_used or week.learned:
        terminal.out(terminal.styled("The last 7 days", bold=True))
        terminal.fields([("learned", _learned_line(week)), *(_usage_fields(week) if is_used else [])])
    if has_hooks_run:
        return
    if not status.agents:
        if not is_used:
            terminal.out("Start with `amem setup`. This screen then shows what memory did each week.")
    elif not status.rows:  # hooks leave no trace in such a home, so they may well have run
        terminal.out("Memory is empty. To let it learn from your agents: amem learn on --auto")
    else:
        terminal.out("amem has seen no hook run in the last 7 days. Start a new session in your agent.")
        terminal.out("If you have, `amem setup` lists what is left to do, and `amem doctor` checks it.")


def _print_first_screen(status: Status) -> None:
    _print_week(status)
    terminal.out()
    _print_status(status)


@command("amem", _print_first_screen)
def first_screen(memory: Memory) -> Status:
    return memory.upkeep.status()
