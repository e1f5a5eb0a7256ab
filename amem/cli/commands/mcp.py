"""`amem mcp`"""

import click

from amem.base.extras import needing
from amem.cli import terminal


@click.command()
def mcp() -> None:
    """Serve memory to an agent over MCP, on stdin and stdout.

    It needs the extra `mcp`.
    """
    with needing("mcp", "The MCP server"):
        from amem.mcp.server import serve
    if terminal.is_interactive():
        terminal.say("Waiting for an MCP client on stdin. An agent's host runs this command; Ctrl-D ends it.")
    serve()
