"""Running a command, with or without click, and turning its failure into a message and an exit code."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from amem.base import actor
from amem.cli import terminal
from amem.errors import AmemError, out_of_memory, unsupported_sqlite

if TYPE_CHECKING:
    from amem.memory import Memory


def open_memory(*, as_person: bool = False, notify: Callable[[str], None] = terminal.say) -> Memory:
    from amem.memory import Memory

    by = actor.from_environment(os.environ, at_terminal=terminal.is_interactive())
    # A user-only action counts as the user's if they are at the terminal, or if --as-person says so.
    # Never for the executor's program: it reads untrusted text, and runs with no user present.
    return Memory.open(actor=actor.PERSON if as_person and by != actor.EXECUTOR else by, notify=notify)


def _force_utf8(arguments: list[str]) -> None:
    """Write UTF-8 whatever the locale says, and read the arguments as UTF-8 if they are valid as such."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if sys.getfilesystemencoding() == "utf-8":
        return
    try:
        typed = os.fsencode(" ".join([*arguments, os.getcwd()])).decode()
    except (UnicodeError, OSError):
        return
    if not typed.isascii():
        # Decoding them here would give text that no longer names its file, so start again in UTF-8 mode.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def fail(error: AmemError, *, as_json: bool, exit_code: int = 1) -> NoReturn:
    if as_json:
        fields = {"code": error.code, "message": error.message, "hint": error.hint}
        readable = {name: text.encode(errors="replace").decode() for name, text in fields.items()}
        terminal.print_json({"error": readable}, err=True)
    else:
        terminal.say(f"amem: {error.message} [{error.code}]\n{error.hint}")
    sys.exit(exit_code)


def interrupted() -> AmemError:
    return AmemError("interrupted", "Interrupted.", "Whatever was stored before that is safe.")


def run(arguments: list[str], work: Callable[[bool], object]) -> NoReturn:
    """`work` is told whether JSON is wanted, and returns the exit code."""
    _force_utf8(arguments)
    as_json = "--json" in arguments[: arguments.index("--") if "--" in arguments else None]
    try:
        raise SystemExit(work(as_json))
    except AmemError as error:
        fail(error, as_json=as_json)
    except KeyboardInterrupt:
        fail(interrupted(), as_json=as_json)
    except MemoryError:
        fail(out_of_memory(), as_json=as_json)
    except OSError as error:
        fail(AmemError("io", f"{error}.", "Check the file or pipe, and the free space."), as_json=as_json)
    except Exception as error:
        if os.environ.get("AMEM_DEBUG"):
            raise
        if isinstance(error, ImportError) and error.name == "_sqlite3":
            fail(unsupported_sqlite("no sqlite3 module that loads"), as_json=as_json)
        hint = "This is a bug in amem. Run the command with AMEM_DEBUG=1 for a traceback to report."
        fail(AmemError("internal", f"{type(error).__name__}: {error}", hint), as_json=as_json)
