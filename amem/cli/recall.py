"""`amem search|list|show|brief`"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from amem.cli import terminal
from amem.cli.base import command
from amem.cli.notelines import print_disputes, print_notes
from amem.history.model import Turn
from amem.memory import Memory
from amem.notes.model import KINDS, SCOPES, SHORT_ID, STATUSES
from amem.notes.note import Note, NoteWithChain
from amem.privacy.display import one_line, printable
from amem.recall.brief import Brief
from amem.recall.search import Hit

F = TypeVar("F", bound=Callable[..., Any])
_PATH = click.Path(readable=False)


def _filters(limit: int) -> Callable[[F], F]:
    options = [
        click.option("--kind", multiple=True, type=click.Choice(KINDS), help="Only this kind. Repeatable."),
        click.option("--scope", type=click.Choice(SCOPES), help="Only this scope."),
        click.option("--tag", "tags", multiple=True, help="Only with this tag. Repeat to require several."),
        click.option("--path", "paths", multiple=True, type=_PATH, help="Only about this file or folder."),
        click.option("--status", multiple=True, type=click.Choice([*STATUSES, "all"]), help="Only in this status."),
        click.option("--since", metavar="WHEN", help="A date, or a span such as 12h, 7d or 3mo."),
        click.option("--all-projects", is_flag=True, help="Not only this project and the shared notes."),
        click.option("--limit", type=click.IntRange(min=0), default=limit, show_default=True, help="0 for all."),
    ]

    def decorate(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def _print_parts(hit: Hit) -> None:
    parts = " ".join(f"{value:+.2f} {one_line(name)}" for name, value in hit.explain.items())
    terminal.out(terminal.styled(f"          {hit.score:.2f} = {parts.removeprefix('+')}", dim=True))


def _print_found(notes: Sequence[Note]) -> None:
    given = click.get_current_context().params
    print_notes(notes, _print_parts if given.get("explain") else lambda _: None)
    if not notes:
        terminal.say("No notes found." + ("" if given["all_projects"] else " --all-projects looks further."))
    elif len(notes) == given["limit"] and "query" not in given:
        terminal.say(f"These are the newest {len(notes)}. --limit 0 shows all.")


def _print_hits(hits: Sequence[Hit | Turn]) -> None:
    given = click.get_current_context().params
    if not given["history"]:
        _print_found([hit for hit in hits if isinstance(hit, Hit)])
    elif not hits:
        terminal.say("No turns found." + ("" if given["all_projects"] else " --all-projects looks further."))
    for turn in (hit for hit in hits if isinstance(hit, Turn)):
        about = one_line(f"{turn.at[:10]} {turn.by} in session {turn.session}")
        terminal.out(f"{terminal.styled(turn.id[:SHORT_ID], 'yellow')}  {terminal.styled(about, dim=True)}")
        terminal.out(f"  {one_line(turn.snippet)}")


def _search_history(
    memory: Memory, question: str, *, limit: int, since: str | None, all_projects: bool, **for_notes: object
) -> list[Turn]:
    from amem.history.service import TURN_ON

    if any(for_notes.values()):
        raise click.UsageError("With --history, the filters are --since, --all-projects and --limit.")
    turns = memory.history.search(question, limit=limit, since=since, all_projects=all_projects)
    if not turns and not memory.history.is_on():
        terminal.say(f"Transcripts are not being captured. To start: {TURN_ON}")
    return turns


@command("search", _print_hits)
@click.argument("query", nargs=-1, required=True)
@click.option("--history", is_flag=True, help="Search captured conversations in place of notes.")
@click.option("--explain", is_flag=True, help="Show the parts of each note's score. --json always has them.")
@_filters(limit=10)
def search(
    memory: Memory, query: tuple[str, ...], history: bool, explain: bool, **filters: Any
) -> Sequence[Hit | Turn]:
    """Find notes with a plain question.

    Any word may match, and nothing is query syntax.
    """
    question = " ".join(query)
    return _search_history(memory, question, **filters) if history else memory.recall.search(question, **filters)


@command("list", _print_found)
@_filters(limit=50)
def list_notes(memory: Memory, **filters: Any) -> list[Note]:
    """List this project's notes and the shared ones, newest first."""
    return memory.notes.list(**filters)


def _print_note(note: NoteWithChain) -> None:
    terminal.fields([
        ("id", note.id), ("kind", note.kind), ("status", note.status), ("scope", note.scope),
        ("project", note.project), ("tier", note.tier), ("at", note.at), ("by", one_line(note.by)),
        ("paths", "\n".join(map(one_line, note.paths))), ("tags", one_line(", ".join(note.tags))),
        ("ref", one_line(note.ref or "")), ("title", one_line(note.title or "")),
        ("topic", one_line(note.topic or "")), ("route", one_line(note.route or "")),
    ])  # fmt: skip
    terminal.out(f"\n{printable(note.text).rstrip()}")
    print_disputes(note.disputes)
    if note.stale:
        terminal.say(f"\nIt is stale. `amem explain {note.id[:SHORT_ID]}` says what changed.")
    if len(note.chain) > 1:
        terminal.out(terminal.styled("\nVersions, oldest first", bold=True))
        print_notes(note.chain)
    if note.status == "disputed":
        terminal.say("\nIt is disputed. Keep one side with `amem resolve ID`, or none with `amem forget ID --chain`.")


def _print_shown(shown: NoteWithChain | Turn) -> None:
    if isinstance(shown, NoteWithChain):
        _print_note(shown)
        return
    terminal.fields([
        ("id", shown.id), ("kind", shown.kind), ("session", one_line(shown.session)), ("project", shown.project),
        ("at", shown.at), ("by", one_line(shown.by)),
    ])  # fmt: skip
    terminal.out(f"\n{printable(shown.text)}")


@command("show", _print_shown)
@click.argument("id")
def show(memory: Memory, id: str) -> NoteWithChain | Turn:
    """Show a note whole, with its versions, or a captured turn.

    Any unique prefix of an id will do. A superseded id leads to the version that replaced it.
    """
    note = memory.look_up(id)
    if not note.id.startswith(id.lower()):
        terminal.say(f"{id} leads to this version.")
    return note


def _print_brief(result: Brief) -> None:
    if result.text:
        terminal.out(result.text)


@command("brief", _print_brief)
@click.option("--for", "intent", metavar="TEXT", help="What you are about to do.")
@click.option("--path", "paths", multiple=True, type=_PATH, help="A file at hand. Repeatable.")
@click.option("--bytes", "size", type=int, help="The budget, in place of the setting brief.bytes.")
def brief(memory: Memory, intent: str | None, paths: tuple[str, ...], size: int | None) -> Brief:
    """Print what an agent should know here."""
    return memory.recall.brief(intent, paths=paths, bytes=size)
