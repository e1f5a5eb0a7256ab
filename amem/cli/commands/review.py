"""Commands for reviewing candidates: `amem review [list|accept|reject]`."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import click

from amem.base.privacy.display import SHORT_ID, count, named, one_line, printable, some_named
from amem.cli import terminal
from amem.cli.base import command, fail_afterwards, may_ask
from amem.cli.editing import edit_and_save, warn_if_over_budget
from amem.cli.filters import filter_options, is_confirmed, is_filtered, preview_options, say_way_back
from amem.cli.notelines import print_notes, shown_project
from amem.cli.running import open_memory
from amem.errors import AmemError
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.vocabulary import KINDS
from amem.memory import Memory
from amem.work.review.service import Candidate, Reviewed

_KEYS = "[a]ccept  [e]dit  [r]eject  [s]kip  [q]uit"


def _print_waiting(waiting: Sequence[Note]) -> None:
    print_notes(waiting)
    if not waiting:
        terminal.say("No candidates are waiting.")
    else:
        terminal.say("For each: `amem review accept ID` or `amem review reject ID`. Both take --all, or filters.")


def _print_candidate(candidate: Candidate, position: str) -> None:
    """Print everything that accepting the candidate would store, uncut."""
    place = shown_project(candidate.project) or "shared by all projects"
    about = one_line(f"{position}  {candidate.id[:SHORT_ID]}  {candidate.kind} from {candidate.by}, {place}")
    terminal.out("\n" + terminal.styled(about, bold=True))
    labels = {"title": candidate.title or "", "paths": ", ".join(candidate.paths), "tags": ", ".join(candidate.tags)}
    labels |= {"topic": candidate.topic or "", "route": candidate.route or "", "profile": candidate.profile or ""}
    terminal.fields((label, one_line(value)) for label, value in labels.items())
    terminal.out("  " + printable(candidate.text).rstrip().replace("\n", "\n  "))
    for heading, notes in (("It would replace", candidate.supersedes), ("Similar notes", candidate.similar)):
        if notes:
            terminal.out(terminal.styled(heading, dim=True))
            print_notes(notes)


def _prompt_for_action(memory: Memory, candidate: Candidate) -> bool:
    """Ask what to do with a candidate, and ask again after a refusal. Returns False if the user quits."""
    while True:
        click.echo(f"{_KEYS} ", nl=False)
        key = click.getchar()[:1].lower()
        terminal.out()
        try:
            if key == "a":
                terminal.out(
                    f"Stored as {warn_if_over_budget(memory, memory.review.accept(candidate.id)).id[:SHORT_ID]}."
                )
            elif key == "e":
                note = edit_and_save(candidate.text, lambda text: memory.review.accept(candidate.id, text=text))
                terminal.out(f"Stored as {warn_if_over_budget(memory, note).id[:SHORT_ID]}.")
            elif key == "r":
                terminal.out(f"Rejected. To undo: amem restore {memory.review.reject(candidate.id).id[:SHORT_ID]}")
            elif key not in ("s", "q", ""):
                continue
        except AmemError as error:
            terminal.say(str(error))
            continue
        return key not in ("q", "")


def _print_remaining(waiting: list[Candidate]) -> None:
    if waiting and may_ask():
        terminal.say(f"{count(len(waiting), 'candidate')} still waiting.")
    else:
        _print_waiting(waiting)


@command("review", _print_remaining, subcommands={name: f"review:{name}_some" for name in ("list", "accept", "reject")})
def review(memory: Memory) -> list[Candidate]:
    """Accept, edit or reject what agents and imports have proposed.

    Without a terminal it lists them.
    """
    memory.exchange.refresh_sources()
    if may_ask():
        waiting = memory.review.list()
        with open_memory(as_person=True) as own:
            for number, listed in enumerate(waiting, 1):
                candidate = own.review.get(listed.id)  # what was accepted a moment ago may be similar
                if candidate.status == "unreviewed":
                    _print_candidate(candidate, f"{number}/{len(waiting)}")
                    if not _prompt_for_action(own, candidate):
                        break
    return memory.review.list()


@command("list", _print_waiting)
def list_some(memory: Memory) -> list[Candidate]:
    """List the waiting candidates of all projects."""
    memory.exchange.refresh_sources()
    return memory.review.list()


_ids = click.argument("ids", metavar="[ID]...", nargs=-1)
_all = click.option("--all", "every", is_flag=True, help="Every waiting candidate, of all projects.")


def _previewed(
    memory: Memory, verb: str, ids: Sequence[str], every: bool, dry_run: bool, yes: bool, filters: dict[str, Any]
) -> tuple[Sequence[str], list[Note]]:
    """The ids to act on and, where there is nothing to do but show them, the candidates."""
    has_filters = is_filtered(filters)
    if bool(ids) == (every or has_filters):
        raise click.UsageError("Give either ids, or --all or filters such as --tag or --since.")
    if ids and not dry_run:
        return ids, []
    filters = {**filters, "all_projects": every or filters["all_projects"]}
    found: list[Note] = [memory.review.get(id) for id in ids] if ids else memory.review.matching(**filters)
    if not (found or has_filters):
        terminal.say("No candidates are waiting.")
    elif is_confirmed(verb, "candidate", found, dry_run=dry_run, yes=yes or not has_filters):
        return [candidate.id for candidate in found], []
    return [], found


def _reported(memory: Memory, reviewed: Reviewed) -> list[Note]:
    """Fail the command afterwards if any candidate was refused, with one error for them all."""
    for id, first in [*reviewed.refused.items()][:1]:
        name = id[:SHORT_ID]
        with suppress(AmemError):  # the id may name nothing
            if first.code != "secret":
                name = named(id, memory.review.get(id).text)
        others = f" {count(len(reviewed.refused) - 1, 'other')} failed too." if len(reviewed.refused) > 1 else ""
        fail_afterwards(AmemError(first.code, f"{name}: {first.message}{others}", first.hint))
    return reviewed.done


def _warn_of_left_out(memory: Memory) -> None:
    if left_out := [each for each in memory.recall.budget().left_out if each.note.kind == "preference"]:
        too_long = sum(each.reason == "too_long" for each in left_out)
        which = some_named([(each.note.id, each.note.text) for each in left_out])
        terminal.say(
            f"The session brief has no room for {count(len(left_out), 'preference')}"
            f"{f', {too_long} of them too long' * bool(too_long)}: {which}. "
            "Those come only with a prompt that they match. Forget or shorten some, or raise the setting brief.bytes."
        )


@command("accept", print_notes, user_only=True)
@_ids
@_all
@click.option("--kind", type=click.Choice(KINDS), help="Store them as this kind instead.")
@click.option("--allow-secret", is_flag=True, help="Accept although the secret screen objects.")
@filter_options(limit=0, kind_flag="--of-kind")
@preview_options
def accept_some(
    memory: Memory, ids: tuple[str, ...], every: bool, kind: str | None, allow_secret: bool, dry_run: bool, yes: bool,
    **filters: Any,
) -> list[Note]:  # fmt: skip
    """Store candidates as notes. A candidate that cannot be stored keeps waiting.

    Give ids, --all, or the filters of `amem list`. With filters, it shows what matches and asks first.
    """
    filters["kind"] = filters.pop("of_kind")
    chosen, shown = _previewed(memory, "accept", ids, every, dry_run, yes, filters)
    if not chosen:
        return shown
    accepted = _reported(memory, memory.review.accept_all(chosen, kind=kind, allow_secret=allow_secret))
    if len(rules := [note for note in accepted if note.kind == "preference"]) == 1:
        warn_if_over_budget(memory, rules[0])
    elif rules:
        _warn_of_left_out(memory)
    if is_filtered(filters):
        say_way_back("forget", accepted)
    return accepted


@command("reject", print_notes)
@_ids
@_all
@filter_options(limit=0)
@preview_options
def reject_some(
    memory: Memory, ids: tuple[str, ...], every: bool, dry_run: bool, yes: bool, **filters: Any
) -> list[Note]:
    """Turn candidates down. The same words are not queued again.

    Give ids, --all, or the filters of `amem list`. With filters, it shows what matches and asks first.
    """
    chosen, shown = _previewed(memory, "reject", ids, every, dry_run, yes, filters)
    if not chosen:
        return shown
    rejected = _reported(memory, memory.review.reject_all(chosen))
    say_way_back("restore", rejected)
    return rejected
