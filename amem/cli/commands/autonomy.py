"""Commands that control what agents decide: `amem change|undo` and `amem autonomy [level|reserve|allow|cap]`."""

import shlex
from typing import Any

import click

from amem.base.privacy.display import SHORT_ID, clip, one_line
from amem.cli import terminal
from amem.cli.base import ANY_PATH, allow_secret_option, command
from amem.cli.commands.decide import print_question
from amem.cli.notelines import shown_project
from amem.memory import Memory
from amem.work.decisions.autonomy import CAPS, AutonomyReport, Rule
from amem.work.decisions.change import Change
from amem.work.decisions.model import Checkpoint
from amem.work.decisions.policy import PROJECT_CAP_DAYS
from amem.work.decisions.vocabulary import CLASSES, LEVELS, UNDO_SECONDS

_project = click.option("--project", is_flag=True, help="In this project only.")
_path = click.option("--path", type=ANY_PATH, help="In this file or folder of this project only.")
_class = click.argument("of_class", metavar="CLASS", type=click.Choice(CLASSES))


def _rule(rule: Rule) -> str:
    what = f"{rule.value} {rule.of_class}" if rule.of_class else f"{rule.setting.replace('_', ' ')} {rule.value}"
    return one_line(
        what
        + (f" at {rule.path}" if rule.path else "")
        + (f" in {shown_project(rule.project)}" if rule.project else "")
    )


def _print_report(report: AutonomyReport) -> None:
    caps = f"{report.daily_cap:g} in 24 hours, {report.project_cap:g} for a project in {PROJECT_CAP_DAYS} days"
    terminal.fields([
        ("level", report.level), ("agents decide", ", ".join(report.decides) or "nothing"),
        ("reserved", ", ".join(report.reserved)), ("cost caps", caps), ("rules", "\n".join(map(_rule, report.rules))),
    ])  # fmt: skip


@command("autonomy", _print_report, subcommands={n: f"autonomy:{n}" for n in ("level", "reserve", "allow", "cap")})
@click.option("--project", is_flag=True, help="Show what applies in this project (the default).")
@click.option("--path", type=ANY_PATH, help="Show what applies to this file or folder.")
def autonomy(memory: Memory, project: bool, path: str | None) -> AutonomyReport:
    """Show and set what agents may decide without you."""
    return memory.autonomy.get(path=path)


def _scope(given: dict[str, Any]) -> dict[str, Any]:
    """Merge in a --project or --path typed before the subcommand. Ignoring it would set the rule everywhere."""
    outer = click.get_current_context().parent
    return {name: value or (outer and outer.params.get(name)) for name, value in given.items()}


@command("level", _print_report, user_only=True)
@click.argument("level", type=click.Choice(LEVELS))
@_project
@_path
def level(memory: Memory, level: str, **scope: Any) -> AutonomyReport:
    """Set which classes of question are decided without you.

    careful: none. standard: scope, tech, ux and ordering. tryout: those and follow_up.
    """
    return memory.autonomy.set_level(level, **_scope(scope))


@command("reserve", _print_report, user_only=True)
@_class
@_project
@_path
def reserve(memory: Memory, of_class: str, **scope: Any) -> AutonomyReport:
    """Keep a class of question for yourself."""
    return memory.autonomy.reserve(of_class, **_scope(scope))


@command("allow", _print_report, user_only=True)
@_class
@_project
@_path
def allow(memory: Memory, of_class: str, **scope: Any) -> AutonomyReport:
    """Stop reserving a class of question for yourself."""
    return memory.autonomy.allow(of_class, **_scope(scope))


@command("cap", _print_report, user_only=True)
@click.argument("which", type=click.Choice(CAPS))
@click.argument("amount", type=float)
@_project
def cap(memory: Memory, which: str, amount: float, **scope: Any) -> AutonomyReport:
    """Limit the --cost that agents may commit to, daily or for a project."""
    return memory.autonomy.set_cap(which, amount, **_scope(scope))


def _lines(*pairs: tuple[str, str]) -> str:
    return "\n".join(f"{name}  {clip(one_line(text), 160)}" for name, text in pairs)


def _print_change(change: Change) -> None:
    name = change.checkpoint.id
    followers = [
        ("withdraws", "\n".join(map(one_line, change.withdrawn_directions))),
        ("forgets", _lines(*((note.id[:SHORT_ID], note.text) for note in change.notes))),
        ("cancels", _lines(*((task.id, f"({task.status}) {task.title}") for task in change.tasks))),
        ("asks again", _lines(*((each.id, each.question) for each in change.checkpoints))),
        ("to revert", _lines(*((c.id[:12], c.subject) for c in change.commits if c.action == "revert"))),
        ("to check", _lines(*((c.id[:12], c.subject) for c in change.commits if c.action == "check"))),
    ]
    terminal.fields([
        ("question", _lines((name, change.checkpoint.question))),
        ("from", None if change.applied else change.checkpoint.choice),
        ("to", change.choice), *(("direction", said) for said in change.directions), *followers,
        ("takes back", None if any(listed for _, listed in followers) else "nothing"),
        ("re-plans", one_line(", ".join(change.replan))), ("preview", change.preview),
    ])  # fmt: skip
    if change.applied:
        way_back = f"amem undo {name} --change {change.preview}"
        terminal.say(f"Changed. For {UNDO_SECONDS // 60} minutes you can take that back: {way_back}")
    else:
        words = ["amem", "change", name, "--choice", change.choice, *(["--say", change.say] if change.say else [])]
        terminal.say(f"Nothing has changed yet. To apply it: {shlex.join([*words, '--apply', change.preview])}")


@command("change", _print_change, user_only=True)
@click.argument("id")
@click.option("--choice", help="Another option, its number, or a choice of your own.")
@click.option(
    "--say", metavar="TEXT", help="Further direction. Without --choice, the choice stays and nothing is undone."
)
@click.option("--apply", metavar="PREVIEW", help="Make the change that this preview showed.")
@allow_secret_option
def change(
    memory: Memory, id: str, choice: str | None, say: str | None, apply: str | None, allow_secret: bool
) -> Change:
    """Change a question's outcome, after a preview of what followed from it.

    Commits that followed get tasks to revert them. Git history is never rewritten.
    """
    return memory.decisions.change(id, choice, say=say, apply=apply, allow_secret=allow_secret)


@command("undo", print_question, user_only=True)
@click.argument("id")
@click.option("--change", metavar="PREVIEW", help="Only if the last change is the one made from this preview.")
def undo(memory: Memory, id: str, change: str | None) -> Checkpoint:
    """Reverse a change of direction, within ten minutes."""
    return memory.decisions.undo(id, change=change)
