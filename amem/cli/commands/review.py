"""Commands for reviewing candidates: `amem review [list|accept|reject]`."""

from collections.abc import Callable, Sequence

import click

from amem.base.privacy.display import SHORT_ID, count, one_line, printable
from amem.cli import terminal
from amem.cli.base import command, fail_afterwards, wants_json
from amem.cli.editing import edit_and_save, warn_if_over_budget
from amem.cli.notelines import print_notes
from amem.cli.running import open_memory
from amem.errors import AmemError
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.vocabulary import KINDS
from amem.memory import Memory
from amem.work.review.service import Candidate

_KEYS = "[a]ccept  [e]dit  [r]eject  [s]kip  [q]uit"


def _print_waiting(waiting: Sequence[Note]) -> None:
    print_notes(waiting)
    if not waiting:
        terminal.say("No candidates are waiting.")
    else:
        terminal.say("For each: `amem review accept ID` or `amem review reject ID`. Both take --all.")


def _print_candidate(candidate: Candidate, position: str) -> None:
    """Print everything that accepting the candidate would store, uncut."""
    place = candidate.project or "shared by all projects"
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


def _is_live_review() -> bool:
    return terminal.is_interactive() and not wants_json()


def _print_remaining(waiting: list[Candidate]) -> None:
    if waiting and _is_live_review():
        terminal.say(f"{count(len(waiting), 'candidate')} still waiting.")
    else:
        _print_waiting(waiting)


@command("review", _print_remaining, subcommands={name: f"review:{name}_some" for name in ("list", "accept", "reject")})
def review(memory: Memory) -> list[Candidate]:
    """Accept, edit or reject what agents and imports have proposed.

    Without a terminal it lists them.
    """
    memory.exchange.refresh_sources()
    if _is_live_review():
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


def _chosen(memory: Memory, ids: Sequence[str], every: bool) -> Sequence[str]:
    if bool(ids) == every:
        raise click.UsageError("Give either ids or --all.")
    chosen = ids or [candidate.id for candidate in memory.review.list()]
    if not chosen:
        terminal.say("No candidates are waiting.")
    return chosen


def _apply_to_each(ids: Sequence[str], action: Callable[[str], Note]) -> list[Note]:
    """Apply `action` to each id. A failure does not stop the rest, and fails the command afterwards."""
    done, refused = [], []
    for id in ids:
        try:
            done.append(action(id))
        except AmemError as error:
            refused.append((id, error))
    if refused:
        id, first = refused[0]
        others = f" {count(len(refused) - 1, 'other')} failed too." if len(refused) > 1 else ""
        fail_afterwards(AmemError(first.code, f"{id[:SHORT_ID]}: {first.message}{others}", first.hint))
    return done


@command("accept", print_notes, user_only=True)
@_ids
@_all
@click.option("--kind", type=click.Choice(KINDS), help="Store them as this kind instead.")
@click.option("--allow-secret", is_flag=True, help="Accept although the secret screen objects.")
def accept_some(memory: Memory, ids: tuple[str, ...], every: bool, kind: str | None, allow_secret: bool) -> list[Note]:
    """Store candidates as notes. A candidate that cannot be stored keeps waiting."""
    chosen = _chosen(memory, ids, every)
    accepted = _apply_to_each(chosen, lambda id: memory.review.accept(id, kind=kind, allow_secret=allow_secret))
    if len(rules := [note for note in accepted if note.kind == "preference"]) == 1:
        warn_if_over_budget(memory, rules[0])
    elif rules and (left_out := [each for each in memory.recall.budget().left_out if each.note.kind == "preference"]):
        too_long = sum(each.reason == "too_long" for each in left_out)
        terminal.say(
            f"The session brief has no room for {count(len(left_out), 'preference')}, {too_long} of them too long. "
            "Those come only with a prompt that they match. Forget or shorten some, or raise the setting brief.bytes."
        )
    return accepted


@command("reject", print_notes)
@_ids
@_all
def reject_some(memory: Memory, ids: tuple[str, ...], every: bool) -> list[Note]:
    """Turn candidates down. The same words are not queued again."""
    return _apply_to_each(_chosen(memory, ids, every), memory.review.reject)
