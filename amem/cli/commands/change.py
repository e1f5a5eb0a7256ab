"""`amem change|undo`"""

import shlex

import click

from amem.base.privacy.display import clip, one_line
from amem.cli import terminal
from amem.cli.base import allow_secret_option, command
from amem.cli.commands.decide import print_checkpoint
from amem.knowledge.notes.vocabulary import SHORT_ID
from amem.memory import Memory
from amem.work.decisions.change import Change
from amem.work.decisions.model import Checkpoint
from amem.work.decisions.vocabulary import UNDO_SECONDS


def _lines(*pairs: tuple[str, str]) -> str:
    return "\n".join(f"{name}  {clip(one_line(text), 160)}" for name, text in pairs)


def _print_change(change: Change) -> None:
    name = change.checkpoint.id
    followers = [
        ("forgets", _lines(*((note.id[:SHORT_ID], note.text) for note in change.notes))),
        ("cancels", _lines(*((task.id, f"({task.status}) {task.title}") for task in change.tasks))),
        ("asks again", _lines(*((each.id, each.question) for each in change.checkpoints))),
        ("to revert", _lines(*((c.id[:12], c.subject) for c in change.commits if c.action == "revert"))),
        ("to check", _lines(*((c.id[:12], c.subject) for c in change.commits if c.action == "check"))),
    ]
    terminal.fields([
        ("question", _lines((name, change.checkpoint.question))),
        ("from", None if change.applied else change.checkpoint.choice),
        ("to", change.choice), ("direction", change.say), *followers,
        ("takes back", None if any(listed for _, listed in followers) else "nothing"),
        ("re-plans", one_line(", ".join(change.replan))), ("preview", change.preview),
    ])  # fmt: skip
    if change.applied:
        terminal.say(f"Changed. For {UNDO_SECONDS // 60} minutes you can take that back: amem undo {name}")
    else:
        words = ["amem", "change", name, "--choice", change.choice, *(["--say", change.say] if change.say else [])]
        terminal.say(f"Nothing has changed yet. To apply it: {shlex.join([*words, '--apply', change.preview])}")


@command("change", _print_change, persons_only=True)
@click.argument("id")
@click.option("--choice", help="Another option, its number, or a choice of your own.")
@click.option("--say", metavar="TEXT", help="More direction. Alone, it keeps the choice and takes nothing back.")
@click.option("--apply", metavar="PREVIEW", help="Make the change that this preview showed.")
@allow_secret_option
def change(
    memory: Memory, id: str, choice: str | None, say: str | None, apply: str | None, allow_secret: bool
) -> Change:
    """Overturn a decision, after a preview of what followed from it.

    Commits get revert tasks. Git is never rewritten.
    """
    return memory.decisions.change(id, choice, say=say, apply=apply, allow_secret=allow_secret)


@command("undo", print_checkpoint, persons_only=True)
@click.argument("id")
def undo(memory: Memory, id: str) -> Checkpoint:
    """Reverse a change of direction, within ten minutes."""
    return memory.decisions.undo(id)
