"""The root command, and the one place where a failure becomes a message and an exit code."""

import io
import os
import sys
from typing import Any, NoReturn

import click

from amem.cli import terminal
from amem.cli.base import COMPLETION_VARIABLE, JSON_WANTED, Group, printing_flag
from amem.cli.sections import SECTIONS
from amem.errors import AmemError, out_of_memory, unsupported_sqlite
from amem.version import VERSION


class _Root(Group):
    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from amem.cli.commands.help import write_overview

        write_overview(self, ctx, formatter)

    def invoke(self, ctx: click.Context) -> Any:
        result = super().invoke(ctx)
        if ctx.invoked_subcommand is None:
            result = self.main(["status", *["--json"] * (JSON_WANTED in ctx.meta)], "amem", standalone_mode=False)
            if JSON_WANTED not in ctx.meta:
                terminal.say("`amem --help` lists the commands.")
        return result


root = _Root(
    "amem",
    {name: target for section in SECTIONS.values() for name, target in section.items()},
    help="One memory for all your coding agents, on all your machines.",
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
root.params.append(printing_flag(["--version"], lambda _: f"amem {VERSION}", "Show the version and exit."))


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


def _fail(error: AmemError, *, as_json: bool, exit_code: int = 1) -> NoReturn:
    if as_json:
        fields = {"code": error.code, "message": error.message, "hint": error.hint}
        readable = {name: text.encode(errors="replace").decode() for name, text in fields.items()}
        terminal.print_json({"error": readable}, err=True)
    else:
        terminal.say(f"amem: {error.message} [{error.code}]\n{error.hint}")
    sys.exit(exit_code)


def _usage(error: click.UsageError) -> AmemError:
    from amem.cli import usage

    return usage.explain(error)


def run(arguments: list[str]) -> None:
    _force_utf8(arguments)
    if os.environ.get(COMPLETION_VARIABLE):
        from amem.cli.commands import completion

        completion.prepare(root)
    as_json = "--json" in arguments[: arguments.index("--") if "--" in arguments else None]
    try:
        sys.exit(root.main(arguments, "amem", standalone_mode=False, windows_expand_args=False))
    except AmemError as error:
        _fail(error, as_json=as_json)
    except click.exceptions.NoArgsIsHelpError as error:
        if as_json:
            _fail(_usage(error), as_json=True, exit_code=2)
        error.show()
        sys.exit(2)
    except click.UsageError as error:
        _fail(_usage(error), as_json=as_json, exit_code=2)
    except click.ClickException as error:
        _fail(AmemError("failed", error.format_message(), "Nothing was changed."), as_json=as_json)
    except click.Abort:
        _fail(AmemError("interrupted", "Interrupted.", "Whatever was stored before that is safe."), as_json=as_json)
    except MemoryError:
        _fail(out_of_memory(), as_json=as_json)
    except OSError as error:
        _fail(AmemError("io", f"{error}.", "Check the file or pipe, and the free space."), as_json=as_json)
    except Exception as error:
        if os.environ.get("AMEM_DEBUG"):
            raise
        if isinstance(error, ImportError) and error.name == "_sqlite3":
            _fail(unsupported_sqlite("no sqlite3 module that loads"), as_json=as_json)
        hint = "This is a bug in amem. Run the command with AMEM_DEBUG=1 for a traceback to report."
        _fail(AmemError("internal", f"{type(error).__name__}: {error}", hint), as_json=as_json)
