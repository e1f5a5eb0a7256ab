"""The root command, and click's failures as amem's."""

import os
from typing import Any

import click

from amem.cli import running, terminal
from amem.cli.base import COMPLETION_VARIABLE, JSON_WANTED, Group, printing_flag
from amem.cli.sections import SECTIONS
from amem.errors import AmemError
from amem.version import VERSION


class _Root(Group):
    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from amem.cli.commands.help import write_overview

        write_overview(self, ctx, formatter)

    def invoke(self, ctx: click.Context) -> Any:
        result = super().invoke(ctx)
        if ctx.invoked_subcommand is None:
            from amem.cli.commands.status import first_screen

            result = first_screen.main(["--json"] * (JSON_WANTED in ctx.meta), "amem", standalone_mode=False)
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


def _usage(error: click.UsageError) -> AmemError:
    from amem.cli import usage

    return usage.explain(error)


def _through_click(arguments: list[str], as_json: bool) -> object:
    if os.environ.get(COMPLETION_VARIABLE):
        from amem.cli.commands import completion

        completion.prepare(root)
    try:
        return root.main(arguments, "amem", standalone_mode=False, windows_expand_args=False)
    except click.exceptions.NoArgsIsHelpError as error:
        if as_json:
            running.fail(_usage(error), as_json=True, exit_code=2)
        error.show()
        return 2
    except click.UsageError as error:
        running.fail(_usage(error), as_json=as_json, exit_code=2)
    except click.ClickException as error:
        raise AmemError("failed", error.format_message(), "Nothing was changed.") from error
    except click.Abort as error:
        raise running.interrupted() from error


def run(arguments: list[str]) -> None:
    running.run(arguments, lambda as_json: _through_click(arguments, as_json))
