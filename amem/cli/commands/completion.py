"""`amem completion`, and the ids and names that its shell scripts ask for."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

import click
from click.shell_completion import CompletionItem, get_completion_class

from amem.base.actor import AUTOMATIC
from amem.base.privacy.display import SHORT_ID, clip, one_line
from amem.cli import terminal
from amem.cli.base import COMPLETION_VARIABLE, json_option, wants_json
from amem.errors import AmemError
from amem.memory import Memory

# Returns the possible values, each with a short description.
Completer = Callable[[Memory], Iterable[tuple[str, str]]]
_MAX_ITEMS = 500
# A key press must not wait for an index to be rebuilt.
_BACKLOG_BYTES = 2 << 20


def _notes(*statuses: str) -> Completer:
    return lambda memory: (
        (note.id[:SHORT_ID], f"{note.title}: {note.text}" if note.title else note.text)
        for note in memory.notes.list(limit=_MAX_ITEMS, status=statuses)
    )


def _questions(*, asked: bool = False) -> Completer:
    return lambda memory: (
        (c.id, c.question) for c in memory.decisions.list(asked=asked, all_projects=True, limit=_MAX_ITEMS)
    )


def _events(memory: Memory) -> Iterable[tuple[str, str]]:
    return ((event.id, event.summary) for event in memory.attention.events())


def _notes_questions_events(memory: Memory) -> Iterable[tuple[str, str]]:
    return (item for completer in (_notes(), _questions(), _events) for item in completer(memory))


def _tasks(memory: Memory) -> Iterable[tuple[str, str]]:
    return ((task.id, task.title) for task in memory.tasks.list())


def _profiles(memory: Memory) -> Iterable[tuple[str, str]]:
    return ((profile.name, profile.about or "") for profile in memory.focus.list())


# A key is a parameter's name, optionally preceded by the first words of its command. The longest match wins.
COMPLETERS: dict[str, Completer] = {
    **dict.fromkeys(["id", "ids", "supersedes"], _notes()),
    "purge id": lambda memory: (*_notes_questions_events(memory), *_tasks(memory)),
    "show id": lambda memory: (*_notes_questions_events(memory), *_tasks(memory)),
    "restore id": _notes("forgotten", "archived"),
    "resolve id": _notes("disputed"),
    "review ids": lambda memory: ((each.id[:SHORT_ID], each.text) for each in memory.review.list()),
    "sync allow": lambda memory: ((row.id[:SHORT_ID], row.reason) for row in memory.sync.status().held),
    "answer id": _questions(asked=True),
    **dict.fromkeys(["change id", "undo id", "because"], _questions()),
    **dict.fromkeys(["why id", "feedback id"], _events),
    **dict.fromkeys(["task id", "task after"], _tasks),
    "outbox id": lambda memory: ((each.id, each.summary) for each in memory.delivery.status().outbox),
    "focus rules id": lambda memory: ((rule.id, rule.app or rule.title or "") for rule in memory.focus.rules()),
    **dict.fromkeys(["profile", "focus start name", "focus remove name"], _profiles),
    **dict.fromkeys(
        ["source remove name", "source poll name"],
        lambda memory: ((each.name, each.kind or "") for each in memory.sources.list()),
    ),
    "pins remove topic": lambda memory: ((pin.topic, "") for pin in memory.attention.pins()),
    "config key": lambda memory: ((each.key, each.about) for each in memory.config.list()),
}


class _CompletingType(click.types.StringParamType):
    def __init__(self, completer: Completer) -> None:
        self._completer = completer

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        found = []
        with suppress(AmemError), Memory.open(actor=AUTOMATIC, max_backlog=_BACKLOG_BYTES) as memory:
            found = [item for item in self._completer(memory) if item[0].lower().startswith(incomplete.lower())]
        # bash would put a name with a space or a $ on the command line unquoted.
        quoted = _for_bash if os.environ[COMPLETION_VARIABLE].startswith("bash") else one_line
        return [CompletionItem(quoted(value), help=clip(one_line(about), 80) or None) for value, about in found]


def _for_bash(value: str) -> str:
    """Escape a value for bash, with doubled backslashes since the completion script's `read` removes one level."""
    return "".join(c if c.isalnum() or c in "._-" else rf"\\{c}" for c in one_line(value))


def prepare(root: click.Command) -> None:
    """Attach completers for ids and names to the command that is being typed. click does the rest."""
    shell, _, request = os.environ[COMPLETION_VARIABLE].partition("_")
    if request != "complete" or not (protocol := get_completion_class(shell)):
        return
    command = root
    path: list[str] = []
    for word in protocol(root, {}, "amem", COMPLETION_VARIABLE).get_completion_args()[0]:
        if isinstance(command, click.Group) and (inner := command.get_command(click.Context(command), word)):
            command = inner
            path.append(word)
    for parameter in command.params:
        keys = (" ".join([*path[:length], str(parameter.name)]) for length in range(len(path), -1, -1))
        if key := next((key for key in keys if key in COMPLETERS), None):
            parameter.type = _CompletingType(COMPLETERS[key])


@dataclass
class Script:
    shell: str
    script: str


def _script(shell: str) -> Script:
    protocol = get_completion_class(shell)
    assert protocol
    root = click.get_current_context().find_root().command
    return Script(shell, protocol(root, {}, "amem", COMPLETION_VARIABLE).source())


@click.command(params=[json_option()])
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands, flags and ids.

    \b
    bash 4.4+, in ~/.bashrc:  eval "$(amem completion bash)"
    zsh, in ~/.zshrc after compinit:  eval "$(amem completion zsh)"
    fish:  amem completion fish > ~/.config/fish/completions/amem.fish
    """
    made = _script(shell)
    terminal.print_json(made) if wants_json() else click.echo(made.script)


vars(completion.callback)["returns"] = _script  # the contract of --json, as in base.command
