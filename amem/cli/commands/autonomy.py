"""`amem autonomy [level|reserve|allow|cap]`"""

from typing import Any

import click

from amem.base.privacy.display import one_line
from amem.cli import terminal
from amem.cli.base import command
from amem.memory import Memory
from amem.work.decisions.autonomy import CAPS, AutonomyReport, Rule
from amem.work.decisions.policy import PROJECT_CAP_DAYS
from amem.work.decisions.vocabulary import CLASSES, LEVELS

_project = click.option("--project", is_flag=True, help="In this project only.")
_path = click.option("--path", type=click.Path(readable=False), help="In this file or folder of this project only.")
_class = click.argument("of_class", metavar="CLASS", type=click.Choice(CLASSES))


def _rule(rule: Rule) -> str:
    what = f"{rule.value} {rule.of_class}" if rule.of_class else f"{rule.setting.replace('_', ' ')} {rule.value}"
    return one_line(what + (f" at {rule.path}" if rule.path else "") + (f" in {rule.project}" if rule.project else ""))


def _print_report(report: AutonomyReport) -> None:
    caps = f"{report.daily_cap:g} in 24 hours, {report.project_cap:g} for a project in {PROJECT_CAP_DAYS} days"
    terminal.fields([
        ("level", report.level), ("agents decide", ", ".join(report.decides) or "nothing"),
        ("reserved", ", ".join(report.reserved)), ("cost caps", caps), ("rules", "\n".join(map(_rule, report.rules))),
    ])  # fmt: skip


@command("autonomy", _print_report, subcommands={n: f"autonomy:{n}" for n in ("level", "reserve", "allow", "cap")})
@click.option("--project", is_flag=True, help="As it holds in this project, which is the default.")
@click.option("--path", type=click.Path(readable=False), help="As it holds for this file or folder.")
def autonomy(memory: Memory, project: bool, path: str | None) -> AutonomyReport:
    """Show and set what agents may decide without you."""
    return memory.autonomy.get(path=path)


def _scope(given: dict[str, Any]) -> dict[str, Any]:
    """The flags may stand before the subcommand too, and dropping them would set the rule everywhere."""
    outer = click.get_current_context().parent
    return {name: value or (outer and outer.params.get(name)) for name, value in given.items()}


@command("level", _print_report, persons_only=True)
@click.argument("level", type=click.Choice(LEVELS))
@_project
@_path
def level(memory: Memory, level: str, **scope: Any) -> AutonomyReport:
    """careful decides nothing; standard scope, tech, ux and ordering; tryout also follow_up."""
    return memory.autonomy.set_level(level, **_scope(scope))


@command("reserve", _print_report, persons_only=True)
@_class
@_project
@_path
def reserve(memory: Memory, of_class: str, **scope: Any) -> AutonomyReport:
    """Keep a class of question for yourself."""
    return memory.autonomy.reserve(of_class, **_scope(scope))


@command("allow", _print_report, persons_only=True)
@_class
@_project
@_path
def allow(memory: Memory, of_class: str, **scope: Any) -> AutonomyReport:
    """Lift a reservation."""
    return memory.autonomy.allow(of_class, **_scope(scope))


@command("cap", _print_report, persons_only=True)
@click.argument("which", type=click.Choice(CAPS))
@click.argument("amount", type=float)
@_project
def cap(memory: Memory, which: str, amount: float, **scope: Any) -> AutonomyReport:
    """Limit the --cost that agents may commit to, daily or for a project."""
    return memory.autonomy.set_cap(which, amount, **_scope(scope))
