"""`amem space [add|set|move|remove|key]`"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import click

from amem.admin.spaces.model import MoveReport, RemoveReport, SpaceInfo
from amem.base.home import PERSONAL
from amem.base.privacy.display import SHORT_ID, count, one_line
from amem.base.times import local_clock
from amem.cli import keys, terminal
from amem.cli.base import command, confirm, may_ask, wants_json
from amem.cli.notelines import shown_project
from amem.errors import RefusedError
from amem.memory import Memory

_LINES_SHOWN = 20

_match = click.option(
    "--match", multiple=True, metavar="PATTERN", help="A glob over project keys: 'github.com/acme/*'. Repeatable."
)
_encrypt = click.option("--encrypt", is_flag=True, help="Encrypt a new, empty remote, with a new key.")


def _lines(lines: Sequence[str]) -> str:
    more = [f"... and {len(lines) - _LINES_SHOWN:,} more"] * (len(lines) > _LINES_SHOWN)
    return "\n".join([*map(one_line, lines[:_LINES_SHOWN]), *more])


def remote_line(space: SpaceInfo) -> str:
    if not space.remote:
        return "not known" if space.trouble else "none, so it stays on this machine"
    last = f"last synced {local_clock(space.last_success)}" if space.last_success else "never synced"
    return f"{space.remote}, {'encrypted' if space.encrypted else 'not encrypted'}, {last}"


def to_move_line(space: SpaceInfo) -> str:
    line = f"{count(space.to_move, 'row')} for {space.name} in another space. To move: amem space move {space.name}"
    return line * bool(space.to_move)


def _print_space(space: SpaceInfo) -> None:
    rest = ["whatever no other space matches"] * (space.name == PERSONAL)
    none = f"nothing yet. To give it projects: amem space set {space.name} --match PATTERN"
    terminal.fields([
        ("space", space.name),
        ("matches", _lines([*space.match, *rest]) or none),
        ("projects", _lines([*map(shown_project, space.projects)]) or "none known yet"),
        ("remote", remote_line(space)),
        ("to send", f"{count(space.waiting, 'row')}. To sync now: amem sync" * bool(space.waiting)),
        ("to move", to_move_line(space)),
        ("trouble", space.trouble),
    ])  # fmt: skip


def _print_spaces(spaces: list[SpaceInfo]) -> None:
    for position, each in enumerate(spaces):
        if position:
            terminal.out()
        _print_space(each)
    if len(spaces) == 1:
        terminal.remark("To keep work apart: amem space add work --match 'github.com/acme/*' --remote URL")


@command(
    "space",
    _print_spaces,
    subcommands={
        "add": "space:add",
        "set": "space:set_space",
        "move": "space:move",
        "remove": "space:remove",
        "key": "space:key",
    },
    lists=True,
)
def space(memory: Memory) -> list[SpaceInfo]:
    """Keep some projects, such as an employer's, on a remote of their own.

    Alone, it shows each space with its projects, its remote and the rows that wait.
    """
    return memory.spaces.all()


def _offer_move(memory: Memory, added: SpaceInfo) -> SpaceInfo:
    """Moving rewrites the old remote, so --yes, which is about the new one, does not stand for it."""
    if not added.to_move or not may_ask():
        return added
    terminal.say(f"The space {added.name} is ready, and some of its rows were written before it.")
    _print_move(memory.spaces.preview_move(added.name))
    if click.confirm("Move them now?", err=True):
        _print_move(memory.spaces.move(added.name, confirmed=True))
    terminal.out()
    return memory.spaces.get(added.name)


@command("add", _print_space, user_only=True)
@click.argument("name")
@_match
@click.option("--remote", metavar="URL", help="A private git repository used only by this space.")
@_encrypt
@click.option("--yes", is_flag=True, help="Use a remote that has other branches.")
def add(memory: Memory, name: str, match: tuple[str, ...], remote: str | None, encrypt: bool, yes: bool) -> SpaceInfo:
    """Make a space, or join the one at a remote.

    Whatever is written about a project that a pattern matches goes to the space. `amem project` shows a project's key.
    Patterns travel with the space, so your other machines need only --remote. With no remote it stays on this machine.

    The key of an encrypted remote is read from AMEM_KEY, stdin or a hidden prompt.
    """
    added = keys.connect(partial(memory.spaces.add, name, match=match, remote=remote, encrypt=encrypt), yes=yes)
    return _offer_move(memory, added)


@command("set", _print_space, user_only=True)
@click.argument("name")
@_match
@click.option("--remote", metavar="URL", help="Its new remote.")
@_encrypt
@click.option("--yes", is_flag=True, help="Use a remote that has other branches.")
def set_space(
    memory: Memory, name: str, match: tuple[str, ...], remote: str | None, encrypt: bool, yes: bool
) -> SpaceInfo:
    """Change a space's patterns or its remote.

    --match replaces all its patterns. An empty value removes the patterns, or the remote. No row moves.
    """
    before = memory.spaces.get(name)
    changed = keys.connect(
        partial(memory.spaces.set, name, match=match or None, remote=remote, encrypt=encrypt), yes=yes
    )
    if released := [key for key in before.projects if key not in changed.projects]:
        terminal.say(
            f"No longer in {name}: {', '.join(map(one_line, released))}. "
            "What is written there from now on goes to another space, which `amem space` shows."
        )
    return changed


def _print_move(report: MoveReport) -> None:
    sources = " and ".join(report.sources)
    if not report.rows:
        terminal.out(f"Nothing to move: no row for {report.space} lies in another space.")
    elif report.moved:
        terminal.out(f"Moved {count(report.rows, 'row')} from {sources} to {report.space}.")
    else:
        shared = f". Shared ones that an agent wrote in these projects: {report.shared_notes:,}" * bool(
            report.shared_notes
        )
        terminal.fields([
            ("from", sources),
            ("to", report.space + ", which has no remote: they will be on this machine only" * report.only_here),
            ("projects", _lines([*map(shown_project, report.projects)])),
            ("rows", f"{report.rows:,}"),
            ("notes", f"{report.notes:,}, counting each version{shared}" * bool(report.notes)),
        ])  # fmt: skip
    if report.staying:
        ids = " ".join(each[:SHORT_ID] for each in report.staying[:_LINES_SHOWN])
        terminal.say(
            f"Staying: {count(len(report.staying), 'shared note')} of yours, with the key of the project that you "
            f"were in: {ids}. `amem purge ID` erases one."
        )
    old_writers = sorted(report.old_writers, key=lambda writer: writer.last_push or "", reverse=True)
    for writer in old_writers[:_LINES_SHOWN]:
        terminal.say(
            f"{one_line(writer.name or writer.id)} runs amem {one_line(writer.version or '0.1.0')}, which would put "
            f"the rows back on the remote of {sources}. Upgrade it before it syncs again."
        )
    if unnamed := old_writers[_LINES_SHOWN:]:
        terminal.say(f"The same goes for {count(len(unnamed), 'more machine')}. `amem sync status --json` lists them.")


def _preview_and_ask(refusal: RefusedError, show_preview: Callable[[], None]) -> None:
    if refusal.code == "confirmation_required" and not wants_json():
        show_preview()
    confirm(refusal)


@command("move", _print_move, user_only=True)
@click.argument("name")
@click.option("--project", help="Only this one: a checkout's folder, a remote URL or a project key.")
@click.option("--yes", is_flag=True, help="Do not ask.")
def move(memory: Memory, name: str, project: str | None, yes: bool) -> MoveReport:
    """Move in the rows that a space's patterns match and that lie in another.

    They keep their ids. The next sync takes them off the old remote, and off the machines that lack this space.
    """
    try:
        return memory.spaces.move(name, project=project, confirmed=yes)
    except RefusedError as refusal:
        _preview_and_ask(refusal, lambda: _print_move(memory.spaces.preview_move(name, project=project)))
        return memory.spaces.move(name, project=project, confirmed=True)


def _print_removal(report: RemoveReport) -> None:
    lost = [f"{row.id[:SHORT_ID]}  {row.op}  {row.text}" for row in report.only_here]
    if report.removed:
        kept = f" {one_line(report.remote)} keeps its copy." if report.remote else ""
        terminal.out(f"Removed {report.space} from this machine, with its {count(report.rows, 'row')}.{kept}")
    else:
        terminal.fields([
            ("space", f"{report.space}, with {count(report.rows, 'row')}"),
            ("remote", f"{report.remote}, which keeps its copy" if report.remote else "none"),
            ("nowhere else", _lines(lost) or "nothing"),
        ])  # fmt: skip
    if report.left_behind:
        step = "" if report.removed else f" To include them, first run `amem space move {report.space}`."
        terminal.say(f"Staying: {count(report.left_behind, 'row')} about its projects, in other spaces.{step}")
    if report.checkouts:
        terminal.say(
            f"Without {report.space}, what is written in these checkouts goes to {PERSONAL}. "
            f"Delete them, or run `amem project off` in each:\n{_lines(report.checkouts)}"
        )


@command("remove", _print_removal, user_only=True)
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask, even if rows are nowhere else.")
def remove(memory: Memory, name: str, yes: bool) -> RemoveReport:
    """Take a space off this machine, with its rows and its key.

    Its remote and your other machines keep it. Rows that are nowhere else are named first.
    """
    try:
        return memory.spaces.remove(name, confirmed=yes)
    except RefusedError as refusal:
        _preview_and_ask(refusal, lambda: _print_removal(memory.spaces.preview_remove(name)))
        return memory.spaces.remove(name, confirmed=True)


@dataclass
class SpaceKey:
    space: str
    key: str


def _print_key(shown: SpaceKey) -> None:
    terminal.out(one_line(shown.key))


@command("key", _print_key, user_only=True)
@click.argument("name")
def key(memory: Memory, name: str) -> SpaceKey:
    """Print an encrypted space's key, and nothing else.

    Store it in a password manager: without it the remote is unreadable. With one remote, NAME is `personal`.
    """
    return SpaceKey(name, memory.spaces.key(name))
