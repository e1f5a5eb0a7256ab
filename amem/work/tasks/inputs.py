"""Checking what callers give for a task."""

import os
import re
import shlex
import sys
from collections.abc import Sequence

from amem.base import times
from amem.base.privacy.screen import drop_private
from amem.errors import InputError, invalid
from amem.knowledge.projects.service import Projects
from amem.work.tasks.board import looks_like_file

_MAX_BYTES = 4096
_SHELL_SYNTAX = re.compile(r"&&?|\|\|?|;|\d?>>?|<|\d?>&\d")


def text(what: str, given: str, *, required: bool = False) -> str:
    if len(given.encode(errors="replace")) > _MAX_BYTES:
        raise InputError("too_large", f"A task's {what} is limited to 4 KiB.", "Put the details in a note.")
    kept = drop_private(given).strip()
    if required and not kept:
        raise invalid(f"The {what} is empty.", "Give a few words.")
    return kept


def seconds(what: str, given: int) -> int:
    if not 1 <= given <= times.DAY:
        raise invalid(f"The {what} must be from 1 second to 24 hours.", "Give it in seconds, such as 600.")
    return given


def token(given: int) -> int:
    if not 0 <= given < 2**63:
        raise invalid("That is not a token.", "Give the number that the claim returned.")
    return given


def split(command: str, platform: str = sys.platform) -> list[str]:
    """Split as a POSIX shell would, except that on Windows a backslash is part of a path. Raises ValueError."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if platform == "win32":
        lexer.escape = ""
    return list(lexer)


def argv(command: str | Sequence[str]) -> list[str]:
    """The command as an argv. A string is only split into words: nothing in it is expanded."""
    try:
        words = split(command) if isinstance(command, str) else list(command)
    except ValueError as error:
        raise invalid(f"The acceptance command cannot be read: {error}.", "Check its quotes.") from error
    if not words or not words[0] or any("\0" in word for word in words):
        raise invalid("The acceptance command is empty or holds a NUL.", "Give a program and its arguments.")
    return words


def shell_syntax(words: Sequence[str]) -> str | None:
    return next(filter(_SHELL_SYNTAX.fullmatch, words), None)


def path(projects: Projects, typed: str) -> str:
    if not typed.strip() or "\0" in typed:
        raise invalid("A path is empty or holds a NUL.", "Give a file, a folder or a glob.")
    repository = projects.repository
    anchored = projects.anchor(typed if repository else os.path.join(projects.cwd, os.path.expanduser(typed)))
    is_folder = typed.endswith("/") or os.path.isdir(os.path.join(repository.root if repository else "", anchored))
    return f"{anchored}/" if is_folder and looks_like_file(anchored) else anchored


def commit(given: str) -> str:
    if not re.fullmatch(r"[0-9a-fA-F]{7,64}", given):
        raise invalid(f"{given[:40]!r} is not a commit id.", "Give 7 or more hex digits, as `git rev-parse` prints.")
    return given.lower()
