"""What every command shares: lazy loading, --json, and an open Memory."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

import click

from amem.cli import terminal
from amem.errors import AmemError, RefusedError
from amem.home import actor

if TYPE_CHECKING:
    from amem.memory import Memory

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


def wants_json() -> bool:
    return JSON_WANTED in click.get_current_context().meta


def fail_afterwards(error: AmemError) -> None:
    """For a partial result: it is printed, and then the command fails."""
    click.get_current_context().meta[_FAILURE] = error


class Group(click.Group):
    """Its commands are imported only when named, from "module:attribute" under amem.cli."""

    def __init__(self, name: str, lazy: Mapping[str, str], **options: Any) -> None:
        super().__init__(name, **options)
        self._lazy = lazy
        self.params.append(json_option())

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._lazy)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._lazy:
            return None
        module, _, attribute = self._lazy[cmd_name].partition(":")
        found: click.Command = getattr(import_module(f"amem.cli.{module}"), attribute)
        return found

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self._lazy and not args[0].startswith("-") and not ctx.resilient_parsing:
            from difflib import get_close_matches

            meant = ["note add"] if args[0] in ("add", "remember") and not ctx.parent else []
            meant = meant or get_close_matches(args[0], self._lazy, n=1)
            ctx.fail(f"No such command {args[0][:40]!r}." + "".join(f" Did you mean `{name}`?" for name in meant))
        return super().resolve_command(ctx, args)


def open_memory(*, as_person: bool = False, notify: Callable[[str], None] = terminal.say) -> Memory:
    from amem.memory import Memory

    by = actor.from_environment(os.environ, at_terminal=terminal.is_interactive())
    # An action that is the person's alone is theirs if they are at the terminal, or say so.
    # The executor's program reads what strangers wrote, and nobody is there to have asked for anything.
    return Memory.open(actor=actor.PERSON if as_person and by != actor.EXECUTOR else by, notify=notify)


def command(
    name: str,
    show: Callable[[R], None],
    *,
    persons_only: bool = False,
    subcommands: Mapping[str, str] | None = None,
) -> Callable[[Callable[..., R]], click.Command]:
    """Makes a command of a function that takes a Memory and returns data.

    `show` prints that data for people; with --json it is printed as it is, and the function's return type
    is its contract.
    """

    def decorate(function: Callable[..., R]) -> click.Command:
        def run(as_person: bool = False, **arguments: Any) -> None:
            context = click.get_current_context()
            if context.invoked_subcommand:
                return
            as_person = persons_only and (as_person or terminal.is_interactive())
            with terminal.holding_messages(wants_json()), open_memory(as_person=as_person) as memory:
                result = function(memory, **arguments)
                if not wants_json():
                    show(result)
                elif result is not None:  # a command that streams has printed its own lines
                    terminal.print_json(result)
                if error := context.meta.get(_FAILURE):
                    raise error

        params = list(reversed(getattr(function, "__click_params__", [])))
        if persons_only:
            help = "The person asked for this: needed in an agent's shell."
            params.append(click.Option(["--as-person"], is_flag=True, help=help))
        options: dict[str, Any] = {"callback": run, "params": params, "help": function.__doc__}
        vars(run)["returns"] = function
        if subcommands:
            return Group(name, subcommands, invoke_without_command=True, **options)
        params.append(json_option())
        return click.Command(name, **options)

    return decorate


def confirm(refusal: RefusedError) -> None:
    """Put a `confirmation_required` refusal to the person. Raises it again unless they agree."""
    if refusal.code != "confirmation_required" or wants_json() or not terminal.is_interactive():
        raise refusal
    terminal.say(refusal.message)
    if not click.confirm("Go on?", err=True):
        sys.exit(1)
