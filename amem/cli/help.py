"""`amem --help`, which fits a screen, and `amem help`, which has it all."""

import click

from amem.cli.base import json_option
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


@click.command("help", params=[json_option()])
@click.argument("words", metavar="[COMMAND]...", nargs=-1)
def help_command(words: tuple[str, ...]) -> None:
    """Explain every command in a line, or one in full."""
    context = click.get_current_context().find_root()
    root = context.command
    assert isinstance(root, click.Group)
    if words:
        root.main([*words, "--help"], "amem", standalone_mode=False)
        return
    formatter = context.make_formatter()
    for title in SECTIONS:
        _explain(root, context, formatter, title)
    click.echo(formatter.getvalue(), nl=False)
