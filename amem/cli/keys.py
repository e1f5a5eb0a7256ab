"""Asking for what joining a remote needs: a confirmation, or the key, which is never taken from the arguments."""

import sys
from collections.abc import Callable
from typing import TypeVar

import click

from amem.cli import terminal
from amem.cli.base import confirm
from amem.errors import AmemError, RefusedError

T = TypeVar("T")
_LONGEST_INPUT = 4096
_STDIN_SECONDS = 30


def _piped() -> str:
    """Stdin, up to its end. A program that leaves it open and silent gets `key_required`, and does not hang."""
    if sys.stdin is None or sys.stdin.isatty():
        return ""
    try:
        if sys.platform != "win32":
            import select

            if not select.select([sys.stdin], [], [], _STDIN_SECONDS)[0]:
                return ""
    except (OSError, ValueError):  # not a real file, so it cannot block
        pass
    data = sys.stdin.buffer.read(_LONGEST_INPUT)
    return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", errors="replace")


def _read_key(required: AmemError) -> str:
    if terminal.is_interactive():
        terminal.say(required.message)
        typed: str = click.prompt("Key", hide_input=True, default="", show_default=False, err=True)
    else:
        typed = _piped()
    if not typed.strip():
        raise required
    return typed


def with_key(call: Callable[..., T]) -> T:
    """Run `call(key=None)`, and on `key_required` run it again with a key from stdin or a hidden prompt."""
    try:
        return call(key=None)
    except AmemError as error:
        if error.code != "key_required":
            raise
        return call(key=_read_key(error))


def connect(call: Callable[..., T], *, yes: bool) -> T:
    """Run a call that takes `key`, `confirmed` and `attended`, and ask the person for whichever it lacks."""

    def confirming(key: str | None) -> T:
        nonlocal yes
        try:
            return call(key=key, confirmed=yes, attended=terminal.is_interactive())
        except RefusedError as refusal:
            confirm(refusal)
            yes = True
            return call(key=key, confirmed=True, attended=True)

    return with_key(confirming)
