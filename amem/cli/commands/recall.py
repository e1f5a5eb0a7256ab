"""Commands that read notes: `amem search|list`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

import click

from amem.base.privacy.display import SHORT_ID, one_line
from amem.base.times import local_date
from amem.cli import terminal
from amem.cli.base import command, wants_json
from amem.cli.filters import filter_options
from amem.cli.notelines import print_notes, side_line
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.queries import MOST_COUNTED_EXACTLY
from amem.knowledge.search.hits import CheckpointHit, Hit
from amem.memory import Memory

if TYPE_CHECKING:
    from amem.knowledge.commits.model import CommitHit
    from amem.knowledge.history.model import Turn

# Where `list` leaves the lines that follow its notes.
_REMARKS = "amem.list.remarks"


def _print_parts(hit: Hit) -> None:
    parts = " ".join(f"{value:+.2f} {one_line(name)}" for name, value in hit.explain.items())
    terminal.out(terminal.styled(f"          {hit.score:.2f} = {parts.removeprefix('+')}", dim=True))


def _next_step(given: dict[str, Any]) -> str:
    further = "" if given["all_projects"] or given["space"] else " --all-projects looks further."
    if any(given.get(name) for name in ("kind", "scope", "tags", "paths", "status", "since", "before", "space")):
        return f"Try fewer filters.{further}"
    if "query" in given:
        return f"Try other words.{further}"
    return f'`amem note add "TEXT"` adds one.{further}'


def _print_found(notes: Sequence[Note]) -> None:
    given = click.get_current_context().params
    print_notes(notes, _print_parts if given.get("explain") else lambda _: None)
    if not notes:
        terminal.say(f"No notes found. {_next_step(given)}")
    for remark in click.get_current_context().meta.get(_REMARKS, ()):
        terminal.say(remark)


def _print_hits(hits: Sequence[Hit | CheckpointHit | Turn | CommitHit]) -> None:
    given = click.get_current_context().params
    if given["commits"]:
        from amem.cli.commitlines import print_commits

        print_commits(hits)
    elif not given["history"]:
        questions = [hit for hit in hits if isinstance(hit, CheckpointHit)]
        if (notes := [hit for hit in hits if isinstance(hit, Hit)]) or not questions:
            _print_found(notes)
        for hit in questions:
            line, columns = f"[{hit.status}] {hit.snippet}", terminal.width()
            room = columns and max(columns - len(hit.id) - 2, 1)
            terminal.out(f"{terminal.styled(hit.id, 'yellow')}  {terminal.fit(line, room) if room else line}")
    elif not hits:
        terminal.say("No turns found." + ("" if given["all_projects"] else " --all-projects looks further."))
    else:
        _print_turns(cast("Sequence[Turn]", hits))


def _print_turns(turns: Sequence[Turn]) -> None:
    for turn in turns:
        about = one_line(f"{local_date(turn.at)} {turn.by} in session {turn.session}")
        terminal.out(f"{terminal.styled(turn.id[:SHORT_ID], 'yellow')}  {terminal.styled(about, dim=True)}")
        terminal.out(f"  {one_line(turn.snippet)}")


def _search_history(
    memory: Memory, question: str, *, limit: int, since: str | None, all_projects: bool, **for_notes: object
) -> list[Turn]:
    from amem.knowledge.history.service import TURN_ON

    if any(for_notes.values()):
        raise click.UsageError("With --history, the filters are --since, --all-projects and --limit.")
    turns = memory.history.search(question, limit=limit, since=since, all_projects=all_projects)
    if not turns and not memory.history.is_on():
        terminal.say(f"Transcripts are not being captured. To start: {TURN_ON}")
    return turns


def _search_commits(
    memory: Memory, question: str, *, limit: int, since: str | None, paths: Sequence[str], **others: object
) -> list[CommitHit]:
    if any(others.values()):
        raise click.UsageError("With --commits, the options are --path, --since and --limit.")
    return memory.commits.search(question, paths=paths, since=since, limit=limit)


@command("search", _print_hits)
@click.argument("query", nargs=-1, required=True)
@click.option("--history", is_flag=True, help="Search captured conversations in place of notes.")
@click.option("--commits", is_flag=True, help="Search git's history in place of notes. --path then ranks.")
@click.option("--explain", is_flag=True, help="Show the parts of each note's score. --json always has them.")
@filter_options(limit=10, with_before=False)
def search(
    memory: Memory, query: tuple[str, ...], history: bool, commits: bool, explain: bool, **filters: Any
) -> Sequence[Hit | CheckpointHit | Turn | CommitHit]:
    """Find notes, in plain words.

    Any word may match, and nothing is query syntax. Matching questions are listed after the notes.
    """
    question = " ".join(query)
    if commits:
        return _search_commits(memory, question, history=history, **filters)
    return _search_history(memory, question, **filters) if history else memory.recall.search_all(question, **filters)


@command("list", _print_found)
@filter_options(limit=50)
@click.option("--oldest-first", is_flag=True, help="Start with the oldest.")
def list_notes(memory: Memory, limit: int, oldest_first: bool, **filters: Any) -> list[Note]:
    """List this project's notes and the shared ones, newest first."""
    notes = memory.notes.list(limit=limit, oldest_first=oldest_first, **filters)
    if wants_json():
        return notes
    remarks = click.get_current_context().meta[_REMARKS] = []
    if "disputed" in filters["status"]:
        remarks += [side_line(side) for note in notes for side in memory.notes.get(note.id).sides if side.id == note.id]
    most = max(limit, MOST_COUNTED_EXACTLY)
    if limit and len(notes) == limit and (total := memory.notes.count(up_to=most + 1, **filters)) > limit:
        which, among = "oldest" if oldest_first else "newest", f"over {most:,}" if total > most else f"{total:,}"
        remarks.append(f"These are the {which} {limit} of {among}. --limit 0 shows all.")
    return notes
