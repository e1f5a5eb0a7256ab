"""`amem hook`, for --help. A real call never gets here: see amem.entry."""

import click

from amem.hooks.main import HOOKS, run


@click.command()
@click.argument("name", type=click.Choice(list(HOOKS)))
def hook(name: str) -> None:
    """Answer an agent host's hook: its JSON on stdin, context on stdout.

    A hook always exits 0.
    """
    run([name])
