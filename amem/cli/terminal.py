"""Terminal input and output. Results go to stdout, and messages to stderr."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from amem.base.privacy.display import printable
from amem.base.text import decode
from amem.errors import InputError

_deferred: list[list[str]] = []

_MAX_SECRET_BYTES = 64 << 10


def is_interactive() -> bool:
    return os.isatty(0) and os.isatty(2)


def read_secret(label: str) -> str:
    """Prompt for a secret without echoing it or, if there is no terminal, read it from stdin."""
    if not is_interactive():
        if len(data := sys.stdin.buffer.read(_MAX_SECRET_BYTES + 1)) > _MAX_SECRET_BYTES:
            raise InputError("too_large", "The input is limited to 64 KiB.", "Pipe in the secret alone.")
        return decode(data, "The input").strip()
    import click

    typed: str = click.prompt(label, hide_input=True, err=True)
    return typed.strip()


def width() -> int | None:
    """The terminal's width in columns. None for a pipe, where nothing is cut to fit."""
    if not sys.stdout.isatty():
        return None
    import shutil

    return max(shutil.get_terminal_size().columns, 20)


def styled(text: str, color: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not sys.stdout.isatty():
        return text
    import click

    return click.style(text, fg=color, bold=bold or None, dim=dim or None)


def cell_width(character: str) -> int:
    import unicodedata

    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def fit(text: str, columns: int) -> str:
    """Cut text to a number of terminal columns. A wide character takes two."""
    used, last_fitting = 0, 0
    for position, character in enumerate(text):
        used += cell_width(character)
        if used > columns:
            return text[:last_fitting].rstrip() + "…"
        if used < columns:
            last_fitting = position + 1
    return text


def _echo(line: str | bytes, *, err: bool = False) -> None:
    """A command that runs without click prints no styles, and so needs it only for a Windows console."""
    if "click" in sys.modules or sys.platform == "win32":
        import click

        click.echo(line, err=err)
    elif stream := sys.stderr if err else sys.stdout:
        stream.write((line if isinstance(line, str) else line.decode()) + "\n")
        stream.flush()


def out(line: str = "") -> None:
    """Print a line to stdout. The caller must have made any stored text in it printable."""
    _echo(line)


def fields(pairs: Iterable[tuple[str, object]]) -> None:
    """Print a two-column table, leaving out the rows that have no value."""
    shown = [(label, printable(str(value))) for label, value in pairs if value not in (None, "")]
    column = max((len(label) for label, _ in shown), default=0) + 2
    for label, value in shown:
        out(styled(label.ljust(column), dim=True) + value.replace("\n", "\n" + " " * column))


def say(message: str) -> None:
    if _deferred:
        _deferred[-1].append(message)
    else:
        _echo(printable(message), err=True)


def remark(message: str) -> None:
    """Print a message only at a terminal, so that a script or an agent gets the result alone."""
    if sys.stdout.isatty() and sys.stderr.isatty():
        say(message)


@contextmanager
def deferring_messages(defer: bool) -> Iterator[None]:
    """Hold messages back until the block succeeds, since with --json a failure's stderr is the error object alone."""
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
    """Escape characters that JSON allows raw, but that some terminals act on or some readers split lines at."""
    if b"\xc2" not in data and b"\xe2\x80" not in data:
        return data
    escapes = {code: f"\\u{code:04x}" for code in (*range(0x80, 0xA0), *range(0x2028, 0x202F))}
    return data.decode().translate(escapes).encode()


def print_json(value: object, *, err: bool = False, compact: bool = False) -> None:
    import orjson

    _echo(
        escape_json_controls(
            orjson.dumps(value, option=orjson.OPT_INDENT_2 if sys.stdout.isatty() and not compact else 0)
        ),
        err=err,
    )


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """Show a progress bar on stderr, at a terminal only. The callback takes the fraction that is done."""
    import click

    with click.progressbar(length=100, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield lambda share: bar.update(int(share * 100) - bar.pos)
