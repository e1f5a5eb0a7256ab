"""Commands for questions: `amem ask|decide|answer|decisions`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import click

from amem.base.privacy.display import clip, one_line
from amem.base.times import local_clock
from amem.cli import terminal
from amem.cli.base import ANY_PATH, allow_secret_option, command, seconds
from amem.cli.notelines import print_related
from amem.memory import Memory
from amem.work.decisions.model import Checkpoint, Outcome
from amem.work.decisions.related import Related
from amem.work.decisions.vocabulary import CLASSES, HOLDS, WAITING

F = TypeVar("F", bound=Callable[..., Any])
_STATUS_COLORS = {"asked": "yellow", "disputed": "red", "decided": "green"}
_PIPED_BYTES = 1000


def print_questions(questions: Sequence[Checkpoint]) -> None:
    columns = terminal.width()
    for each in questions:
        outcome = f"→ {each.choice}" if each.choice else f"({', '.join(each.holds) or 'choices differ'})"
        question, outcome = one_line(each.question), clip(one_line(outcome), 200)
        room = columns and max(columns - len(each.id) - 14 - len(outcome), 20)
        status = terminal.styled(each.status.ljust(8), _STATUS_COLORS.get(each.status, "cyan"))
        terminal.out(
            f"{each.id}  {status}  {terminal.fit(question, room) if room else clip(question, _PIPED_BYTES)}  {outcome}"
        )


def _chosen(step: Outcome) -> str:
    direction = f', adding "{step.say}"' if step.say and step.say != step.choice else ""
    return f": {step.choice}{direction}" if step.choice else ""


def print_question(each: Checkpoint) -> None:
    options = [
        f"{number}. {one_line(option)}{' (recommended)' * (option == each.recommend)}"
        for number, option in enumerate(each.options, 1)
    ]
    history = [one_line(f"{local_clock(step.at)} {step.action} by {step.by}{_chosen(step)}") for step in each.history]
    terminal.fields([
        ("id", each.id), ("status", each.status), ("question", each.question), ("options", "\n".join(options)),
        ("choice", each.choice), *(("direction", said) for said in each.directions), ("why", each.why),
        ("classes", ", ".join(each.classes)),
        ("holds", "\n".join(f"{hold}: {HOLDS.get(hold, 'a newer amem knows why')}" for hold in each.holds)),
        ("paths", "\n".join(each.paths)), ("because", each.because),
        ("history", "\n".join(history) if len(history) > 1 else None),
    ])  # fmt: skip
    if each.status in WAITING:
        terminal.say(f"It waits for the user: amem answer {each.id} CHOICE")


def _question_options(function: F) -> F:
    options = [
        click.argument("question"),
        click.option("--option", "options", metavar="TEXT", multiple=True, help="A possible choice. Repeatable."),
        click.option("--why", metavar="TEXT", help="The reason for the pick."),
        click.option(
            "--class",
            "classes",
            multiple=True,
            type=click.Choice(CLASSES),
            help="What it is about. amem may add classes from its wording.",
        ),
        click.option("--irreversible", is_flag=True, help="The choice cannot be undone, so the question waits."),
        click.option("--for-person", is_flag=True, help="Wait for the user, whatever the policy allows."),
        click.option(
            "--cost", type=float, default=0, metavar="N", help="The cost of the choice, counted against the caps."
        ),
        click.option("--path", "paths", multiple=True, type=ANY_PATH, help="A file it is about."),
        click.option("--key", help="A name for the question, the same for every agent that may meet it."),
        click.option("--because", metavar="ID", help="The decided question (K-…) that it follows from."),
        click.option(
            "--wait", metavar="SECONDS", callback=seconds, help="Wait for an answer: seconds, or a span such as 5m."
        ),
        allow_secret_option,
    ]
    for option in reversed(options):
        function = option(function)
    return function


@dataclass(eq=False, repr=False)
class AskedQuestion(Checkpoint):
    """A question, and the few notes and answers that bear on it."""

    related: list[Related]


def _print_asked(asked: AskedQuestion) -> None:
    print_question(asked)
    print_related(asked.related)


def _outcome(memory: Memory, question: Checkpoint, wait: float | None) -> AskedQuestion:
    if wait and question.status in WAITING:
        terminal.say(f"Waiting up to {wait:g} seconds for `amem answer {question.id}`.")
        question = memory.decisions.wait(question.id, wait)
    return AskedQuestion(**vars(question), related=memory.decisions.related(question.id))


@command("ask", _print_asked)
@_question_options
@click.option("--recommend", metavar="OPTION", help="The option to take, by its text or number.")
def ask(memory: Memory, wait: float | None, **inputs: Any) -> AskedQuestion:
    """Ask a question as an agent. It is decided at once if the policy allows.

    Otherwise it waits for the user, with the status `asked`. Asking it again returns the same id, with any answer.
    """
    return _outcome(memory, memory.decisions.ask(**inputs), wait)


@command("decide", _print_asked)
@_question_options
@click.option("--choice", required=True, help="What you picked.")
def decide(memory: Memory, wait: float | None, **inputs: Any) -> AskedQuestion:
    """Record an agent's own pick. The same policy applies as for `amem ask`."""
    return _outcome(memory, memory.decisions.decide(**inputs), wait)


@command("answer", print_question, user_only=True)
@click.argument("id")
@click.argument("choice", required=False)
@click.option("--say", metavar="TEXT", help="Answer in your own words, or add direction to the choice.")
@allow_secret_option
def answer(memory: Memory, id: str, choice: str | None, say: str | None, allow_secret: bool) -> Checkpoint:
    """Answer a waiting question, by an option's text or number."""
    if choice is None and say is None:
        raise click.UsageError("Give a CHOICE, or --say TEXT.")
    return memory.decisions.answer(id, choice, say=say, allow_secret=allow_secret)


def _print_listed(questions: list[Checkpoint]) -> None:
    given = click.get_current_context().params
    print_questions(questions)
    if not questions:
        nothing = "No question waits for you." if given["asked"] else "No questions found."
        nothing = "Nothing was decided since you looked." if given["new"] else nothing
        terminal.say(nothing + ("" if given["all_projects"] else " --all-projects looks further."))
    elif len(questions) == given["limit"]:
        terminal.say(f"These are the newest {len(questions)}. --limit 0 shows all.")
    if any(each.status in WAITING for each in questions):
        terminal.say("`amem show ID` has the options, and `amem answer ID CHOICE` answers.")


@command("decisions", _print_listed)
@click.option("--new", is_flag=True, help="Only questions decided since you last looked.")
@click.option("--asked", is_flag=True, help="Only questions that wait for you.")
@click.option("--all-projects", is_flag=True, help="Include the questions of every project.")
@click.option("--limit", type=click.IntRange(min=0), default=50, show_default=True, help="0 for all.")
def decisions(memory: Memory, **filters: Any) -> list[Checkpoint]:
    """List questions, newest first."""
    return memory.decisions.list(**filters)
