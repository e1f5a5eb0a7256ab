"""Commands for delivery channels: `amem connect|outbox`."""

import os
from typing import Any

import click

from amem.attention.delivery.model import REACH
from amem.attention.delivery.reports import Connected, DeliveryStatus
from amem.base.privacy.display import count, one_line, printable
from amem.base.times import local_clock
from amem.cli import terminal
from amem.cli.base import command
from amem.memory import Memory


def _print_connected(done: Connected) -> None:
    is_on = done.channel in done.channels
    tested = "is in its outbox, for OpenClaw to send" if done.channel == "openclaw" else "was delivered"
    terminal.out(f"{done.channel} is connected, and a test message {tested}." if is_on else f"{done.channel} is off.")
    if done.secret:
        terminal.out(f"Your receiver can check signatures with this secret: {done.secret}")
    if is_on and done.channel == "telegram":
        terminal.say("amem receives button taps and your messages while `amem serve` runs.")


@command("connect", _print_connected, user_only=True)
@click.argument("channel", type=click.Choice(list(REACH)))
@click.option("--url", help="A webhook's receiver, or another base URL for Telegram.")
@click.option("--secret", help="A webhook's signing secret; - reads stdin. One is made if there is none.")
@click.option("--token", help="A Telegram bot's token; - reads stdin.")
@click.option("--chat", type=int, help="The Telegram chat. Without it, you pair one by sending a code.")
@click.option("--folder", type=click.Path(), help="The folder shared with OpenClaw. By default, amem in its workspace.")
@click.option("--off", is_flag=True, help="Stop using the channel.")
def connect(memory: Memory, channel: str, off: bool, **given: Any) -> Connected:
    """Set up a channel through which interrupts reach you, and test it."""
    if off:
        if any(value is not None for value in given.values()):
            raise click.UsageError("--off takes no other option.")
        return memory.delivery.disconnect(channel)
    read: dict[str, Any] = {
        name: terminal.read_secret(name) if value == "-" else value for name, value in given.items()
    }
    if read["folder"]:
        read["folder"] = os.path.abspath(os.path.expanduser(read["folder"]))
    return memory.delivery.connect(channel, **read, prompt=lambda line: click.echo(printable(line), err=True))


def undelivered_line(status: DeliveryStatus) -> str:
    if not status.waiting:
        return ""
    why = (
        next((each.error for each in status.outbox if each.error), "") if status.channels else "no channel is connected"
    )
    return f"{count(status.waiting, 'message')} not delivered yet{f' ({why})' * bool(why)}: amem outbox"


def _print_outbox(status: DeliveryStatus) -> None:
    terminal.fields([
        ("channels", ", ".join(status.channels) or f"none. To get interrupts: amem connect {'|'.join(REACH)}"),
        ("waiting", f"{status.waiting:,}" if status.waiting else "nothing"),
    ])  # fmt: skip
    for each in status.outbox:
        terminal.out(f"{each.id}  {one_line(each.topic)}  {one_line(each.summary)}")
        if each.error:
            due = f"at {local_clock(each.next_attempt)}" if each.next_attempt else "now"
            tried = f"  {count(each.failures, 'attempt')}, the next {due}. {one_line(each.error)}"
            terminal.out(terminal.styled(tried, dim=True))


@command("outbox", _print_outbox, subcommands={"retry": "connect:retry", "drop": "connect:drop"}, lists=True)
@click.option("--limit", type=click.IntRange(0), default=20, show_default=True, help="At most this many; 0 for all.")
def outbox(memory: Memory, limit: int) -> DeliveryStatus:
    """Show the channels, and what has not reached you yet."""
    return memory.delivery.status(limit=limit)


@command("retry", _print_outbox)
def retry(memory: Memory) -> DeliveryStatus:
    """Try again now to deliver the waiting messages."""
    return memory.delivery.retry()


@command("drop", _print_outbox, user_only=True)
@click.argument("id", required=False)
@click.option("--all", "everything", is_flag=True, help="Every message.")
def drop(memory: Memory, id: str | None, everything: bool) -> DeliveryStatus:
    """Stop trying to deliver a message. Its event stays in the digest."""
    if (id is not None) == everything:
        raise click.UsageError("Give an id, or --all.")
    return memory.delivery.drop(id)
