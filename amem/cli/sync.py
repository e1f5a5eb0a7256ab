"""`amem sync [init|status|off]`"""

import click

from amem.cli import terminal
from amem.cli.base import command, confirm
from amem.errors import RefusedError
from amem.memory import Memory
from amem.notes.model import SHORT_ID
from amem.privacy.display import count, one_line
from amem.sync.model import SyncStatus, Writer


def _writer(writer: Writer) -> str:
    about = [f"amem {writer.version}" if writer.version else "", "this machine" if writer.this_machine else ""]
    return f"{writer.id}  {writer.name or 'unnamed'}" + (f" ({', '.join(filter(None, about))})" if any(about) else "")


def _held(status: SyncStatus) -> list[str]:
    return [
        f"{(short := row.id[:SHORT_ID])} may hold a secret ({row.reason}). "
        f"Run `amem purge {short}`, or `amem sync --allow {short}` to publish it."
        for row in status.held
    ]


def status_fields(status: SyncStatus) -> list[tuple[str, object]]:
    if not status.remote:
        return [("sync", "off. To start: amem sync init URL")]
    last = f"{status.last_success}, sent {status.sent:,} and received {status.received:,}"
    return [
        ("remote", f"{status.remote} ({'synced in the background' if status.auto else 'sync.auto is off'})"),
        ("last success", (status.last_success if status.failure else last) if status.last_success else "never"),
        ("waiting", count(status.waiting, "row")),
        ("trouble", status.trouble and f"{status.trouble}\n{status.failure.hint if status.failure else ''}".strip()),
        ("held back", "\n".join(_held(status))),
        ("ignored", "\n".join(status.ignored)),
        ("writers", "\n".join(map(_writer, status.writers))),
    ]


def _print_run(status: SyncStatus) -> None:
    terminal.out(f"Sent {count(status.sent, 'row')}, received {status.received:,}.")
    for line in _held(status):
        terminal.say(f"Held back: {line}")
    for line in status.ignored:
        terminal.say(f"Ignored on the remote: {line}.")


@command(
    "sync", _print_run, persons_only=True, subcommands={name: f"sync:{name}" for name in ("init", "status", "off")}
)
@click.option("--allow", metavar="ID", multiple=True, help="Publish a row that the secret screen held back.")
def sync(memory: Memory, allow: tuple[str, ...]) -> SyncStatus:
    """Exchange rows with your other machines, through any git remote."""
    return memory.sync.run(allow=allow, attended=terminal.is_interactive())


def _print_init(status: SyncStatus) -> None:
    terminal.out(f"Syncing with {one_line(status.remote or '')}.")
    others = [_writer(writer) for writer in status.writers if not writer.this_machine]
    terminal.fields([("other writers", "\n".join(others) or "none yet")])


@command("init", _print_init)
@click.argument("url")
@click.option("--yes", is_flag=True, help="Use a remote that has other branches.")
def init(memory: Memory, url: str, yes: bool) -> SyncStatus:
    """Choose the remote, or change it."""
    try:
        status = memory.sync.init(url, confirmed=yes, attended=terminal.is_interactive())
    except RefusedError as refusal:
        confirm(refusal)
        status = memory.sync.init(url, confirmed=True, attended=True)
    terminal.say("Rows are not encrypted: whoever can read the remote can read your notes. Next: amem sync")
    return status


def _print_status(status: SyncStatus) -> None:
    terminal.fields(status_fields(status))


@command("status", _print_status)
def status(memory: Memory) -> SyncStatus:
    """Show the last sync, what waits, and the writers."""
    return memory.sync.status()


@command("off", lambda _: terminal.out("Sync is off. Every row stays, here and on the remote."))
def off(memory: Memory) -> SyncStatus:
    """Stop syncing."""
    return memory.sync.off()
