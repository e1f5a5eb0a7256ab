"""`amem mcp`"""

import click

from amem.cli import terminal
from amem.errors import AmemError


@click.command()
def mcp() -> None:
    """Serve memory to an agent over MCP, on stdin and stdout.

    It needs the extra `mcp`.
    """
    try:
        from amem.mcp.server import serve
    except ImportError as error:
        raise AmemError(
            "missing_extra",
            f"The MCP server needs amem's extra `mcp` ({error}).",
            'Install amem again with it. In its clone: `uv tool install --force ".[mcp]"`, or `pip install ".[mcp]"`.',
        ) from error
    if terminal.is_interactive():
        terminal.say("Waiting for an MCP client on stdin. An agent's host runs this command; Ctrl-D ends it.")
    serve()
