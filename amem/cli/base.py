"""What every command shares: lazy loading, --json, and an open Memory."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from importlib import import_module
from typing import Any, TypeVar

import click

from amem.base.when import spans
from amem.cli import terminal
from amem.cli.running import open_memory
from amem.errors import AmemError, RefusedError

R = TypeVar("R")
JSON_WANTED = "amem.json"
COMPLETION_VARIABLE = "_AMEM_COMPLETE"
_FAILURE = "amem.failure"

allow_secret_option = click.option("--allow-secret", is_flag=True, help="Store it although it looks like a credential.")


def json_option() -> click.Option:
    def remember(context: click.Context, _: click.Parameter, given: bool) -> None:
        if given:
            context.meta[JSON_WANTED] = True

    return click.Option(["--json"], is_flag=True, expose_value=False, callback=remember, help="Print JSON.")


def seconds(_: click.Context, __: click.Parameter, typed: str | None) -> float | None:
    """Parse an option's value, a span such as 30m or a bare number, into seconds. Used as a click callback."""
    if typed is None:
        return None
    if (given := spans.read(typed, bare=1)) is None:
        raise click.BadParameter("Give seconds, or a span such as 90s, 30m or 2h.")
    return given


def wants_json() -> bool:
    return JSON_WANTED in click.get_current_context().meta


def may_ask() -> bool:
    """Whether the command may put a question to the user."""
    return terminal.is_interactive() and not wants_json()


def fail_afterwards(error: AmemError) -> None:
    """Make the command fail with `error` after its partial result has been printed."""
    click.get_current_context().meta[_FAILURE] = error


class _AnyPath(click.types.StringParamType):
    """A path that need not exist. click.Path would have its name translated at every run."""

    name = "path"

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[Any]:
        return click.Path().shell_complete(ctx, param, incomplete)


ANY_PATH = _AnyPath()


class AdvancedOption(click.Option):
    """An option that only questions, routing or focus need. --help lists these in a section of their own."""


def printing_flag(names: list[str], text: Callable[[click.Context], str], about: str) -> click.Option:
    """A flag that prints a text and exits. click's own translate their help at every run, which is slow."""

    def show(context: click.Context, _: click.Parameter, given: bool) -> None:
        if given and not context.resilient_parsing:
            click.echo(text(context), color=context.color)
            context.exit()

    return click.Option(names, is_flag=True, is_eager=True, expose_value=False, callback=show, help=about)


class _WithHelp(click.Command):
    @cached_property
    def _help(self) -> click.Option:
        return printing_flag(["-h", "--help"], click.Context.get_help, "Show this message and exit.")

    def get_help_option(self, ctx: click.Context) -> click.Option | None:
        return self._help if self.add_help_option else None


class Command(_WithHelp):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, advanced in (("Options", False), ("Only if you use questions, routing or focus", True)):
            chosen = (each for each in self.get_params(ctx) if isinstance(each, AdvancedOption) == advanced)
            if records := [record for each in chosen if (record := each.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(records)


class Group(_WithHelp, click.Group):
    """A command group that imports a subcommand only when it is run, from "module:attribute" under amem.cli.commands.

    With `lists`, the group prints a list when run alone, and also accepts `list` as a subcommand that does the same.
    """

    def __init__(self, name: str, lazy: Mapping[str, str], *, lists: bool = False, **options: Any) -> None:
        super().__init__(name, **options)
        self._lazy, self._lists = lazy, lists
        self.params.append(json_option())

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args[1:] if self._lists and args[:1] == ["list"] else args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._lazy)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._lazy:
            return None
        module, _, attribute = self._lazy[cmd_name].partition(":")
        found: click.Command = getattr(import_module(f"amem.cli.commands.{module}"), attribute)
        return found

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self._lazy and not args[0].startswith("-") and not ctx.resilient_parsing:
            from amem.cli.usage import no_such_command

            ctx.fail(no_such_command(ctx, args[0], list(self._lazy)))
        return super().resolve_command(ctx, args)


def command(
    name: str,
    show: Callable[[R], None],
    *,
    user_only: bool = False,
    subcommands: Mapping[str, str] | None = None,
    lists: bool = False,
) -> Callable[[Callable[..., R]], click.Command]:
    """Turn a function that takes a Memory and returns data into a command.

    `show` prints that data for people. With --json the data is printed as it is, and the function's return type is the
    contract of that output. `user_only` adds the flag --as-person.
    """

    def decorate(function: Callable[..., R]) -> click.Command:
        def run(as_person: bool = False, **arguments: Any) -> None:
            context = click.get_current_context()
            if context.invoked_subcommand:
                return
            as_person = user_only and (as_person or terminal.is_interactive())
            with terminal.deferring_messages(wants_json()), open_memory(as_person=as_person) as memory:
                result = function(memory, **arguments)
                if not wants_json():
                    show(result)
                elif result is not None:  # a command that streams has printed its own lines
                    terminal.print_json(result)
                if error := context.meta.get(_FAILURE):
                    raise error

        params = list(reversed(getattr(function, "__click_params__", [])))
        if user_only:
            help = "Confirm that the user asked for this. Needed in an agent's shell."
            params.append(click.Option(["--as-person"], is_flag=True, help=help))
        options: dict[str, Any] = {"callback": run, "params": params, "help": function.__doc__}
        vars(run)["returns"] = function
        if subcommands:
            return Group(name, subcommands, lists=lists, invoke_without_command=True, **options)
        params.append(json_option())
        return Command(name, **options)

    return decorate


def confirm(refusal: RefusedError) -> None:
    """Ask the user to confirm after a `confirmation_required` refusal, and return only if they agree.

    Any other refusal is raised again, as is this one when there is no terminal to ask at.
    """
    if refusal.code != "confirmation_required" or not may_ask():
        raise refusal
    terminal.say(refusal.message)
    if not click.confirm("Go on?", err=True):
        sys.exit(1)
