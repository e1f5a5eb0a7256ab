"""`amem hook`, for --help. A real call never gets here: see amem.entry."""

import click


@click.command()
@click.argument("name", type=click.Choice(["session-start"]))
def hook(name: str) -> None:
    """Answer an agent host's hook: its JSON on stdin, context on stdout.

    A hook always exits 0.
    """
    from amem.hooks.main import run

    run([name])
