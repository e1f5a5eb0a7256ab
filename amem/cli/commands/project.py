"""Commands for the current project: `amem project [link|unlink|off|on]`."""

from dataclasses import dataclass

import click

from amem.base.privacy.display import count
from amem.cli import terminal
from amem.cli.base import command
from amem.cli.notelines import shown_project
from amem.knowledge.projects.checkouts import is_url_key
from amem.knowledge.projects.service import Project
from amem.memory import Memory


@dataclass
class ProjectReport:
    project: Project | None
    # Every project key that has notes, with how many are live.
    notes: dict[str, int]
    # Whether hooks and capture are silenced here.
    off: bool


def project_fields(project: Project | None) -> list[tuple[str, object]]:
    if not project:
        return [("project", "none: outside a git repository, notes are shared")]
    here = shown_project(project.key)
    suggestion = "Run `amem project link` if it is the same project, or `amem project unlink` if not."
    return [
        ("project", here + " (no remote)" * (not is_url_key(project.key))),
        ("linked", "\n".join(dict.fromkeys(name for name in map(shown_project, project.linked) if name != here))),
        ("origin was", project.previous and f"{project.previous}\n{suggestion}"),
    ]


def _print_project(project: Project) -> None:
    terminal.fields(project_fields(project))


def _print_report(report: ProjectReport) -> None:
    known = "\n".join(f"{shown_project(key)} ({count(number, 'note')})" for key, number in report.notes.items())
    hooks = "silenced, by `amem project off` or AMEM_OFF" if report.off else ""
    upstream = report.project.upstream if report.project and not report.project.previous else None
    fork = f"{upstream}\nTo share its notes: amem project link" if upstream and report.notes.get(upstream) else ""
    terminal.fields([*project_fields(report.project), ("fork of", fork), ("hooks", hooks), ("all projects", known)])


@command(
    "project",
    _print_report,
    subcommands={name: f"project:{name}" for name in ("link", "unlink", "off", "on")},
    lists=True,
)
def project(memory: Memory) -> ProjectReport:
    """Show which project this folder belongs to, or link it to another."""
    return ProjectReport(memory.projects.current(), memory.notes.count_by_project(), memory.projects.is_off())


@command("link", _print_project)
@click.argument("other", required=False)
def link(memory: Memory, other: str | None) -> Project:
    """Join this project with another, so that they share notes on every machine.

    OTHER is a checkout's folder, a remote URL or a key; by default, this checkout's earlier origin, or else its
    remote `upstream`.
    """
    return memory.projects.link(other)


@command("unlink", _print_project)
@click.argument("other", required=False)
def unlink(memory: Memory, other: str | None) -> Project:
    """Undo a link, or dismiss the suggestion of one."""
    return memory.projects.unlink(other)


@command("off", _print_project)
def off(memory: Memory) -> Project:
    """Silence hooks and capture for this project, on this machine."""
    silenced = memory.projects.switch(on=False)
    terminal.say("Hooks and capture are silent here. To undo: amem project on")
    return silenced


@command("on", _print_project)
def on(memory: Memory) -> Project:
    """Let hooks and capture run for this project again."""
    return memory.projects.switch(on=True)
