"""`amem status`, which is also what `amem` alone shows. A feature that is not in use gets no line."""

from amem.admin.status import Status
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
    terminal.fields([
        ("home", status.home),
        *project_fields(status.project),
        ("space", _space_here(status)),
        ("notes", notes or 'none yet. To add one: amem note add "TEXT"'),
        ("agents", ", ".join(status.agents) or _NO_AGENTS),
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
