"""`amem --help`, which fits on one screen, and `amem help`, which lists every command."""

from collections.abc import Sequence
from dataclasses import dataclass

import click

from amem.cli import terminal
from amem.cli.base import json_option, wants_json
from amem.cli.sections import SECTIONS


def _explain(root: click.Group, context: click.Context, formatter: click.HelpFormatter, title: str) -> None:
    commands = {name: root.get_command(context, name) for name in SECTIONS[title]}
    with formatter.section(title):
        formatter.write_dl([(name, each.get_short_help_str(120)) for name, each in commands.items() if each])


def write_overview(root: click.Group, context: click.Context, formatter: click.HelpFormatter) -> None:
    first, *others = SECTIONS
    formatter.write_usage("amem", "[--json] [--version] COMMAND ...")
    formatter.write_text(root.help or "")
    _explain(root, context, formatter, first)
    with formatter.section("More, for when you want it (`amem help` explains each)"):
        formatter.write_dl([(title, " ".join(SECTIONS[title])) for title in others])


@dataclass
class Explained:
    command: str
    summary: str
    help: str


def _descend(root: click.Context, words: Sequence[str]) -> click.Context:
    context = root
    for word in words:
        if not isinstance(group := context.command, click.Group):
            break
        if not (inner := group.resolve_command(context, [word])[1]):  # it raises, except while completing
            break
        context = click.Context(inner, parent=context, info_name=word, resilient_parsing=root.resilient_parsing)
    return context


def _explained(root: click.Context, words: Sequence[str]) -> list[Explained]:
    paths = [words] if words else [[name] for section in SECTIONS.values() for name in section]
    contexts = (_descend(root, path) for path in paths)
    return [Explained(c.command_path, c.command.get_short_help_str(120), c.get_help()) for c in contexts]


def _complete(context: click.Context, _: click.Parameter, incomplete: str) -> list[str]:
    inner = _descend(context.find_root(), context.params.get("words") or ())
    names = inner.command.list_commands(inner) if isinstance(inner.command, click.Group) else []
    return [name for name in names if name.startswith(incomplete)]


@click.command("help", params=[json_option()])
@click.argument("words", metavar="[COMMAND]...", nargs=-1, shell_complete=_complete)
def help_command(words: tuple[str, ...]) -> None:
    """Explain every command in a line, or one in full."""
    context = click.get_current_context().find_root()
    root = context.command
    assert isinstance(root, click.Group)
    if wants_json():
        terminal.print_json(_explained(context, words))
    elif words:
        click.echo(_descend(context, words).get_help())
    else:
        formatter = context.make_formatter()
        for title in SECTIONS:
            _explain(root, context, formatter, title)
        click.echo(formatter.getvalue(), nl=False)


vars(help_command.callback)["returns"] = _explained  # the contract of --json, as in base.command
