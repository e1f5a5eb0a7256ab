"""Choosing the few commands of CI that add to what the manifests say."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from amem.knowledge.workspace.scan import purpose
from amem.knowledge.workspace.scan.facts import Fact, listed
from amem.knowledge.workspace.scan.purpose import Command

_MOST_FILES = 2
_MOST_COMMANDS = 5
_COMMAND_LENGTH = 80
_NOTE_LENGTH = 240
_WORTH = {"test": 3, "check": 2, "build": 1}


def _plainest(commands: Sequence[Command]) -> list[Command]:
    """The shortest form of each task, since a longer one tends to be for one platform or one special run."""
    by_task: dict[tuple[str, ...], list[Command]] = {}
    for command in commands:
        if len(command.text) <= _COMMAND_LENGTH:
            by_task.setdefault(command.task, []).append(command)
    return [min(forms, key=lambda command: len(command.text)) for forms in by_task.values()]


def _bare(command: str) -> str:
    return re.sub(r" run(?:-script)? ", " ", command)


def _is_said(command: Command, said: set[str]) -> bool:
    # tox's options only pick among the environments of its own file.
    return _bare(command.text) in said or (command.task == ("tox",) and "tox" in said)


def _fitting(commands: list[Command]) -> list[str]:
    """The first of each purpose, then the second of each, and so on while there is room. In CI's own order."""
    by_purpose = [[command for command in commands if command.purpose == wanted] for wanted in _WORTH]
    chosen: list[str] = []
    for command in (command for turn in zip_longest(*by_purpose) for command in turn if command):
        if len(chosen) < _MOST_COMMANDS and len(listed([*chosen, command.text])) <= _NOTE_LENGTH:
            chosen.append(command.text)
    return [command.text for command in commands if command.text in chosen]


def facts(by_file: Mapping[str, Sequence[Command]], already_said: str) -> Iterator[tuple[str, Fact]]:
    """A note on the file that covers most, and one on another only for a purpose that the first does not cover."""
    said = {_bare(command) for command in re.findall(r"`([^`]+)`", already_said)}
    left = {name: _plainest(commands) for name, commands in by_file.items()}

    def rank(name: str) -> tuple[bool, int, int]:
        is_named_for_it = purpose.of_name(posixpath.basename(name)) is not None
        return is_named_for_it, sum(_WORTH[covered] for covered in {c.purpose for c in left[name]}), -len(name)

    for _ in range(_MOST_FILES):
        if not (name := max((name for name in left if left[name]), key=rank, default="")):
            return
        if chosen := _fitting([command for command in left[name] if not _is_said(command, said)]):
            yield name, Fact("commands", f"CI runs {listed(chosen)}.")
        covered = {command.purpose for command in left[name]}
        left = {other: [command for command in rest if command.purpose not in covered] for other, rest in left.items()}
