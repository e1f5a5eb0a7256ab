"""`amem sync [init|status|off]`"""

from collections import Counter
from functools import partial

import click

from amem.base.privacy.display import SHORT_ID, count, one_line
from amem.base.times import local_clock, local_date
from amem.cli import keys, terminal
from amem.cli.base import command
from amem.memory import Memory
from amem.sync.model import SpaceSync, SyncStatus, Writer

_LINES_SHOWN = 8
_SEE_ALL = "To list all: amem sync status --json"


def _writer(writer: Writer) -> str:
    about = [f"amem {writer.version}" if writer.version else "", "this machine" if writer.this_machine else ""]
    return f"{writer.id}  {writer.name or 'unnamed'}" + (f" ({', '.join(filter(None, about))})" if any(about) else "")


def _machines(writers: list[Writer]) -> str:
    """Each container that ever synced is a writer. Of many, only this one and the latest to send rows are named."""
    if len(writers) <= _LINES_SHOWN:
        return "\n".join(map(_writer, writers))
    ranked = sorted(writers, key=lambda writer: (writer.this_machine, writer.last_push or ""), reverse=True)
    named, rest = ranked[: _LINES_SHOWN - 2], ranked[_LINES_SHOWN - 2 :]
    versions = Counter(f"amem {writer.version}" if writer.version else "an unknown version" for writer in rest)
    running = ", ".join(f"{'all' if n == len(rest) else n} on {version}" for version, n in versions.most_common(3))
    latest = f", last heard from on {local_date(rest[0].last_push)}" if rest[0].last_push else ""
    return "\n".join([*map(_writer, named), f"and {len(rest):,} more ({running}){latest}", _SEE_ALL])


def _ignored(status: SpaceSync) -> list[str]:
    if len(status.ignored) <= _LINES_SHOWN:
        return status.ignored
    return [*status.ignored[: _LINES_SHOWN - 1], f"and {len(status.ignored) - _LINES_SHOWN + 1:,} more. {_SEE_ALL}"]


def _held(status: SpaceSync) -> list[str]:
    return [
        f"{(short := row.id[:SHORT_ID])} may hold a secret ({row.reason}). "
        f"Run `amem purge {short}`, or `amem sync --allow {short}` to publish it."
        for row in status.held
    ]


def staying_line(candidates: int) -> str:
    return (
        f"{count(candidates, 'candidate')} on this machine only, and lost with it. To send: amem review accept --all, "
        "then amem sync. To choose: amem review"
    ) * bool(candidates)


def _staying_answers(status: SyncStatus) -> str:
    what = f"{count(status.answers, 'learned answer')} on this machine only, and lost with it."
    return f"{what} To send: amem learn send, then amem sync" * bool(status.answers)


def _sync_problems(status: SpaceSync) -> list[tuple[str, object]]:
    return [
        ("trouble", status.trouble and f"{status.trouble}\n{status.failure.hint if status.failure else ''}".strip()),
        ("held back", "\n".join(_held(status))),
        ("ignored", "\n".join(_ignored(status))),
    ]


def problem_fields(status: SyncStatus) -> list[tuple[str, object]]:
    return [("answers", _staying_answers(status)), *_sync_problems(status)]


def summary_fields(status: SyncStatus) -> list[tuple[str, object]]:
    """The sync lines of `amem status`: one line, unless something is wrong."""
    if not status.remote:
        return [("sync", "off. To start: amem sync init URL")]
    last = f"last synced {local_clock(status.last_success)}" if status.last_success else "never synced"
    waiting = f", {count(status.waiting, 'row')} to send" * bool(status.waiting)
    step = ". To sync now: amem sync" * bool(status.waiting or not status.last_success)
    return [
        ("sync", f"{status.remote}{', encrypted' * status.encrypted}, {last}{waiting}{step}"),
        *problem_fields(status),
    ]


def _print_run(status: SyncStatus) -> None:
    if not status.spaces:
        terminal.out(f"Sent {count(status.sent, 'row')}, received {status.received:,}.")
    for each in status.spaces:
        moved = f"sent {count(each.sent, 'row')}, received {each.received:,}"
        terminal.out(f"{each.space}: {moved if each.remote else 'no remote, so it stays on this machine'}.")
    if status.candidates:
        terminal.out(f"Not sent: {staying_line(status.candidates)}")
    if status.answers:
        terminal.out(f"Not sent: {_staying_answers(status)}")
    for line in _held(status):
        terminal.say(f"Held back: {line}")
    for line in _ignored(status):
        terminal.say(f"Ignored on the remote: {line}.")


@command("sync", _print_run, user_only=True, subcommands={name: f"sync:{name}" for name in ("init", "status", "off")})
@click.option("--allow", metavar="ID", multiple=True, help="Publish a row that the secret screen held back.")
def sync(memory: Memory, allow: tuple[str, ...]) -> SyncStatus:
    """Exchange notes with your other machines, through any git remote."""
    memory.learning.catch_up()
    return memory.sync.run(allow=allow, attended=terminal.is_interactive())


def _print_init(status: SyncStatus) -> None:
    terminal.out(f"Syncing with {one_line(status.remote or '')}{', encrypted' * status.encrypted}.")
    others = [writer for writer in status.writers if not writer.this_machine]
    terminal.fields([("other machines", _machines(others) or "none yet")])
    terminal.say("Next: amem sync")


@command("init", _print_init)
@click.argument("url")
@click.option("--encrypt", is_flag=True, help="Encrypt a new, empty remote, with a new key.")
@click.option("--yes", is_flag=True, help="Use a remote that has other branches.")
def init(memory: Memory, url: str, encrypt: bool, yes: bool) -> SyncStatus:
    """Choose the remote, or change it.

    URL is a private git repository used only by amem, and empty at first. Give each machine the same one.

    The key of an encrypted remote is read from AMEM_KEY, stdin or a hidden prompt.
    """
    status = keys.connect(partial(memory.sync.init, url, encrypt=encrypt), yes=yes)
    if not status.encrypted:
        terminal.say(
            "Rows are not encrypted: whoever can read the remote can read your notes. "
            "To encrypt them, give an empty remote with --encrypt."
        )
    return status


def _progress_fields(status: SpaceSync) -> list[tuple[str, object]]:
    if not status.remote:
        return [("remote", "not known" if status.trouble else "none, so it stays on this machine")]
    how = "encrypted, " * status.encrypted + ("synced in the background" if status.auto else "sync.auto is off")
    moved = "" if status.failure else f", sent {status.sent:,} and received {status.received:,}"
    return [
        ("remote", f"{status.remote} ({how})"),
        ("last synced", local_clock(status.last_success) + moved if status.last_success else "never"),
        ("to send", count(status.waiting, "row")),
    ]


def _machines_field(status: SpaceSync) -> tuple[str, object]:
    return "machines", _machines(status.writers if status.remote else [])


def _print_status(status: SyncStatus) -> None:
    staying = ("not sent", staying_line(status.candidates))
    if status.spaces:
        for position, each in enumerate(status.spaces):
            if position:
                terminal.out()
            terminal.fields(
                [("space", each.space), *_progress_fields(each), *_sync_problems(each), _machines_field(each)]
            )
        if status.candidates or status.answers:
            terminal.out()
            terminal.fields([staying, ("answers", _staying_answers(status))])
    elif status.remote:
        terminal.fields([*_progress_fields(status), staying, *problem_fields(status), _machines_field(status)])
    else:
        terminal.fields(summary_fields(status))


@command("status", _print_status)
def status(memory: Memory) -> SyncStatus:
    """Show the last sync, what waits, and your machines."""
    return memory.sync.status()


def _print_off(status: SyncStatus) -> None:
    still = [each.space for each in status.spaces if each.remote]
    terminal.out(f"Sync is off{' for personal' * bool(still)}. Every note stays, here and on the remote.")
    for name in still:
        terminal.say(f"The space {name} still syncs. To stop it: amem space set {name} --remote ''")


@command("off", _print_off)
def off(memory: Memory) -> SyncStatus:
    """Stop syncing."""
    return memory.sync.off()
