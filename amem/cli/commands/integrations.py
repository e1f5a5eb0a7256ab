"""The commands that hosts run: `amem mcp` and `amem hook`.

`hook` is defined here for --help. A real hook call is dispatched earlier, in amem.entry.
"""

import click

from amem.cli import terminal
from amem.hooks.main import HOOKS, run


@click.command()
@click.argument("name", type=click.Choice(list(HOOKS)))
def hook(name: str) -> None:
    """Answer an agent host's hook: its JSON on stdin, context on stdout.

    A hook always exits 0.
    """
    run([name])


@click.command()
def mcp() -> None:
    """Serve memory to an agent over MCP, on stdin and stdout.

    It needs the extra `mcp`.
    """
    from amem.mcp import opening

    opening.require_sdk()
    if terminal.is_interactive():
        terminal.say("Waiting for an MCP client on stdin. An agent's host runs this command; Ctrl-D ends it.")
    opening.serve()
