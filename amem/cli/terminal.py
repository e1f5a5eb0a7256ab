"""Writing for people and for programs: results on stdout, messages on stderr."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import click

from amem.base.privacy.display import printable
from amem.base.text import decode

_deferred: list[list[str]] = []


def is_interactive() -> bool:
    return os.isatty(0) and os.isatty(2)


def read_secret(label: str) -> str:
    """Asked for without an echo at a terminal, and else read from stdin."""
    if not is_interactive():
        return decode(sys.stdin.buffer.read(), "The input").strip()
    typed: str = click.prompt(label, hide_input=True, err=True)
    return typed.strip()


def width() -> int | None:
    """None for a pipe, where nothing is cut to fit."""
    if not sys.stdout.isatty():
        return None
    import shutil

    return max(shutil.get_terminal_size().columns, 20)


def styled(text: str, color: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not sys.stdout.isatty():
        return text
    return click.style(text, fg=color, bold=bold or None, dim=dim or None)


def cell_width(character: str) -> int:
    import unicodedata

    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def fit(text: str, columns: int) -> str:
    """Cut to the columns that a terminal gives it, wide characters taking two."""
    used, last_fitting = 0, 0
    for position, character in enumerate(text):
        used += cell_width(character)
        if used > columns:
            return text[:last_fitting].rstrip() + "…"
        if used < columns:
            last_fitting = position + 1
    return text


def out(line: str = "") -> None:
    """The caller has made any stored text in the line printable."""
    click.echo(line)


def fields(pairs: Iterable[tuple[str, object]]) -> None:
    """A two-column table, without the rows that have no value."""
    shown = [(label, printable(str(value))) for label, value in pairs if value not in (None, "")]
    column = max((len(label) for label, _ in shown), default=0) + 2
    for label, value in shown:
        out(styled(label.ljust(column), dim=True) + value.replace("\n", "\n" + " " * column))


def say(message: str) -> None:
    if _deferred:
        _deferred[-1].append(message)
    else:
        click.echo(printable(message), err=True)


def remark(message: str) -> None:
    """For a person at a terminal. A script or an agent gets the result alone."""
    if sys.stdout.isatty() and sys.stderr.isatty():
        say(message)


@contextmanager
def deferring_messages(defer: bool) -> Iterator[None]:
    """With --json, a failure's stderr is the error object alone, so messages wait for success."""
    if not defer:
        yield
        return
    messages: list[str] = []
    _deferred.append(messages)
    try:
        yield
    finally:
        _deferred.pop()
    for message in messages:
        say(message)


def escape_json_controls(data: bytes) -> bytes:
    """Escapes what JSON lets stand raw, but some terminals obey or some line readers split at."""
    if b"\xc2" not in data and b"\xe2\x80" not in data:
        return data
    escapes = {code: f"\\u{code:04x}" for code in (*range(0x80, 0xA0), *range(0x2028, 0x202F))}
    return data.decode().translate(escapes).encode()


def print_json(value: object, *, err: bool = False, compact: bool = False) -> None:
    import orjson

    click.echo(
        escape_json_controls(
            orjson.dumps(value, option=orjson.OPT_INDENT_2 if sys.stdout.isatty() and not compact else 0)
        ),
        err=err,
    )


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """A bar on stderr, at a terminal only. The callback takes the share that is done."""
    with click.progressbar(length=100, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield lambda share: bar.update(int(share * 100) - bar.pos)
