"""`amem demo`: two machines and one remote, all in a temporary folder."""

import signal
import tempfile

import click

from amem.cli import terminal
from amem.cli.base import json_option, wants_json
from amem.cli.commands.demo.story import play


def _serve_sample(port: int, *, open_browser: bool) -> None:
    from amem.base.home import Home
    from amem.cli.commands.demo import sample
    from amem.cli.commands.serve import load_server

    def announce(link: str) -> None:
        if wants_json():
            return terminal.print_json({"url": link}, compact=True)
        terminal.out(f"The console is at {link}")
        return terminal.say("Its data is made up. Ctrl-C stops it and removes all of that.")

    server = load_server()
    # Being told to stop, or losing the terminal, must remove the folder as Ctrl-C does.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: signal.raise_signal(signal.SIGINT))
    with tempfile.TemporaryDirectory(prefix="amem-demo-") as root:
        env = sample.build(root)
        server.serve(Home.locate(env), env, port=port, open_browser=open_browser, announce=announce)


@click.command(params=[json_option()])
@click.option("--serve", is_flag=True, help="Open the console on sample data instead. It needs the extra `serve`.")
@click.option("--port", type=click.IntRange(0, 65535), help="With --serve. Any free one by default.")
@click.option("--no-open", is_flag=True, help="With --serve: only print the link.")
def demo(serve: bool, port: int | None, no_open: bool) -> None:
    """Correct one agent, and watch another know it. Touches no real home."""
    if serve:
        return _serve_sample(port or 0, open_browser=not no_open)
    if port is not None or no_open:
        raise click.UsageError("--port and --no-open go with --serve.")
    steps = play(wants_json())
    if wants_json():
        return terminal.print_json(steps)
    return terminal.say(
        "You and the agents were scripted. amem's hooks, learning and git sync were real, in a temporary folder "
        "that is now removed.\nTo connect your own agents: amem setup"
    )


vars(demo.callback)["returns"] = play  # the contract of --json, as in base.command
