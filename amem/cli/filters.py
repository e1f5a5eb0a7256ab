"""The filters of `list`, and the preview that a command shows before it acts on all that they match."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import click

from amem.base.privacy.display import SHORT_ID, count
from amem.cli import terminal
from amem.cli.base import ANY_PATH, confirm, wants_json
from amem.cli.notelines import print_notes
from amem.errors import RefusedError
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.vocabulary import KINDS, SCOPES, STATUSES

F = TypeVar("F", bound=Callable[..., Any])


def filter_options(limit: int, kind_flag: str = "--kind", *, with_before: bool = True) -> Callable[[F], F]:
    options = [
        click.option(kind_flag, multiple=True, type=click.Choice(KINDS), help="Only this kind. Repeatable."),
        click.option("--scope", type=click.Choice(SCOPES), help="Only this scope."),
        click.option("--tag", "tags", multiple=True, help="Only with this tag. Repeat to require several."),
        click.option("--path", "paths", multiple=True, type=ANY_PATH, help="Only about this file or folder."),
        click.option("--status", multiple=True, type=click.Choice([*STATUSES, "all"]), help="Only in this status."),
        click.option("--since", metavar="WHEN", help="A date, yesterday, last week, or a span such as 12h or 7d."),
        *[click.option("--before", metavar="WHEN", help="Only from before this, written as for --since.")]
        * with_before,
        click.option("--all-projects", is_flag=True, help="Include the notes of every project."),
        click.option("--space", metavar="NAME", help="Only this space, with all its projects."),
        click.option("--limit", type=click.IntRange(min=0), default=limit, show_default=True, help="0 for all."),
    ]

    def decorate(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def preview_options(function: F) -> F:
    function = click.option("--yes", "-y", is_flag=True, help="Act on what the filters match without asking.")(function)
    return click.option("--dry-run", is_flag=True, help="Only list what it would act on.")(function)


def is_filtered(filters: Mapping[str, Any]) -> bool:
    """A filter that is given as an empty text, as by an unset shell variable, would match everything."""
    given = [each for value in filters.values() for each in (value if isinstance(value, tuple) else [value])]
    if any(isinstance(each, str) and not each.strip(", ") for each in given):
        raise click.UsageError("A filter is empty. Give it a value, or leave it out.")
    return any(filters.values())


def is_confirmed(verb: str, noun: str, notes: Sequence[Note], *, dry_run: bool, yes: bool) -> bool:
    """Whether to act on these notes. Without `yes`, it shows them and asks, or refuses where nobody can be asked."""
    would = f"This would {verb} {count(len(notes), noun)}."
    if not notes:
        terminal.say(f"No {noun} matches.")
    elif dry_run:
        terminal.say(f"{would} Nothing was changed.")
    elif not yes:
        if not wants_json():
            print_notes(notes)
        confirm(RefusedError("confirmation_required", would, "Add --yes to do it, or --dry-run to only list them."))
    return bool(notes) and not dry_run


def say_way_back(command: str, notes: Sequence[Note]) -> None:
    if notes:
        terminal.say(f"To undo: amem {command} {' '.join(note.id[:SHORT_ID] for note in notes)}")
