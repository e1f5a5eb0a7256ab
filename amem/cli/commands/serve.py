"""`amem serve`"""

import os
import sys
from types import ModuleType

import click

from amem.base.extras import requiring_extra
from amem.base.home import Home
from amem.base.settings import Settings
from amem.cli import terminal
from amem.cli.base import json_option, wants_json
from amem.server.settings import PORT


def load_server() -> ModuleType:
    with requiring_extra("serve", "The server"):
        from amem.server import run
    return run


@click.command(params=[json_option()])
@click.option(
    "--port", type=click.IntRange(0, 65535), help="On 127.0.0.1; 0 for any free one. The setting serve.port by default."
)
@click.option("--open", "open_browser", is_flag=True, help="Open the console, even if a server is already running.")
@click.option("--no-link", is_flag=True, help="Print the address without the token, for a log.")
@click.option("--unit", is_flag=True, help="Print a systemd or launchd unit that keeps it running, and exit.")
def serve(port: int | None, open_browser: bool, no_link: bool, unit: bool) -> None:
    """Run the console, delivery, sources and upkeep, until stopped.

    It prints a link that logs in. It needs the extra `serve`.
    """
    home, server = Home.locate(os.environ), load_server()
    if unit:
        from amem.server.service_file import for_system

        made = for_system(sys.platform, sys.executable, home.root, port, os.environ)
        terminal.print_json({"unit": made.text}) if wants_json() else click.echo(made.text, nl=False)
        return terminal.say(made.steps)

    def announce(link: str) -> None:
        link = link.partition("#")[0] if no_link else link
        terminal.print_json({"url": link}, compact=True) if wants_json() else terminal.out(f"The console is at {link}")

    port = Settings.load(home.config)[PORT] if port is None else port
    server.serve(home, os.environ, port=port, open_browser=open_browser, announce=announce)
    return None
