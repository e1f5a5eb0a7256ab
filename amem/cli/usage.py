"""Turning a mistyped command line into an error that says what to type instead.

click's own errors quote the argument that it could not parse. That may be a secret or a whole note, so these errors
quote only a short word.
"""

import re
from difflib import get_close_matches

import click

from amem.errors import AmemError

_WORD = re.compile(r"-{0,2}[A-Za-z][A-Za-z_-]{0,17}")
_MESSAGE_CHARACTERS = 200
# Maps a command name that other tools use, as typed after `amem`, to amem's command.
_SUGGESTIONS = {
    **dict.fromkeys(["add", "remember", "new", "save", "note new", "note create"], "note add"),
    **dict.fromkeys(["edit", "update", "note update"], "note edit"),
    **dict.fromkeys(["delete", "remove", "rm", "note delete", "note remove", "note rm"], "forget"),
    **dict.fromkeys(["find", "recall", "query", "grep"], "search"),
    **dict.fromkeys(["ls", "notes", "log", "note ls"], "list"),
    **dict.fromkeys(["init", "install"], "setup"),
    **dict.fromkeys(["pull", "fetch", "sync pull", "sync push", "sync now"], "sync"),
    **dict.fromkeys(["console", "ui", "web", "open"], "serve --open"),
    **dict.fromkeys(["sync on", "sync setup"], "sync init URL"),
    "sync list": "sync status",
    "move": "note move",
    "questions": "decisions --asked",
    "uninstall": "setup --undo",
    "disconnect": "connect CHANNEL --off",
    "version": "--version",
}


def no_such_command(context: click.Context, typed: str, names: list[str]) -> str:
    group = context.command_path.split()[1:]
    close = [" ".join([*group, name]) for name in get_close_matches(typed, names, n=1, cutoff=0.7)]
    fallback = 'note add "TEXT"' if group == ["note"] else None
    meant = _SUGGESTIONS.get(" ".join([*group, typed])) or next(iter(close), fallback)
    message = f"No such command {typed!r}." if _WORD.fullmatch(typed) else "No such command."
    return f"{message} Did you mean `amem {meant}`?" if meant else message


def _no_such_option(typed: str, command: click.Command) -> tuple[str, str]:
    if not _WORD.fullmatch(typed):
        return "No such option.", "Put -- before text that starts with a dash."
    flags = [flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")]
    meant = [flag for flag in flags if flag.startswith(typed)] or get_close_matches(typed, flags, n=1, cutoff=0.7)
    if typed == "--dry-run" and "--apply" in flags:
        hint = "Leave it out: nothing is written until you add --apply or agree."
    elif typed == "--apply" and "--dry-run" in flags:
        hint = "Leave it out: this writes unless you add --dry-run."
    elif meant:
        hint = f"Did you mean {' or '.join(meant)}?"
    else:
        hint = "Put -- before text that starts with a dash."
    return f"No such option {typed!r}.", hint


def _cause_and_hint(error: click.UsageError) -> tuple[str, str]:
    message, context = error.format_message(), error.ctx
    if isinstance(error, click.exceptions.NoArgsIsHelpError):
        return "Missing command.", ""
    if isinstance(error, click.NoSuchOption) and context:
        return _no_such_option(error.option_name, context.command)
    if isinstance(error, click.BadParameter) and (parameter := error.param):
        is_missing = isinstance(error, click.MissingParameter)
        if isinstance(parameter.type, click.Choice):
            name = parameter.opts[0] if isinstance(parameter, click.Option) else str(parameter.name).upper()
            cause = f"Missing {name}." if is_missing else f"Invalid value for {name}."
            return cause, f"Give one of: {', '.join(parameter.type.choices)}."
        if is_missing and isinstance(parameter, click.Option):
            return message, parameter.help or ""
    if "unexpected extra argument" in message and context:
        if any(isinstance(parameter, click.Argument) for parameter in context.command.params):
            return "There are too many arguments.", "Put text with spaces in quotes."
        return f"`{context.command_path}` takes no arguments.", "Put an option's text in quotes if it has spaces."
    return message if len(message) < _MESSAGE_CHARACTERS and "\n" not in message else "Bad arguments.", ""


def explain(error: click.UsageError) -> AmemError:
    cause, step = _cause_and_hint(error)
    return AmemError("usage", cause, f"{step} See `{error.ctx.command_path if error.ctx else 'amem'} --help`.".lstrip())
