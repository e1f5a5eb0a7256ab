"""Commands for settings and the minimum amem version: `amem config` and `amem formats`."""

import json

import click

from amem.admin.config import FormatsReport, SettingValue
from amem.base.privacy.display import printable
from amem.cli import terminal
from amem.cli.base import command
from amem.errors import invalid
from amem.memory import Memory
from amem.storage.floors import SCOPES

_MEMORY_TABLES = ("brief", "capture", "machine", "privacy", "projects", "recall", "review", "sync")


def _print_value(setting: SettingValue) -> None:
    value = setting.value
    terminal.out(printable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)))


def _print_settings(settings: list[SettingValue]) -> None:
    for title, is_memory in (("# Notes and sync", True), ("\n# Only if you use the console, routing or focus", False)):
        terminal.out(terminal.styled(title, bold=True))
        for setting in settings:
            if (setting.key.partition(".")[0] in _MEMORY_TABLES) == is_memory:
                _print_setting(setting)


def _print_setting(setting: SettingValue) -> None:
    line = printable(f"{setting.key} = {json.dumps(setting.value, ensure_ascii=False)}")
    terminal.out(line.ljust(32) + terminal.styled(f"  # {setting.about}", dim=True))


_SUBCOMMANDS = {"get": "config:get", "set": "config:set_value", "unset": "config:unset", "list": "config:list_all"}


@command("config", _print_settings, subcommands=_SUBCOMMANDS)
def config(memory: Memory) -> list[SettingValue]:
    """Show and change this machine's settings."""
    return memory.config.list()


@command("list", _print_settings)
def list_all(memory: Memory) -> list[SettingValue]:
    """Show every setting."""
    return memory.config.list()


@command("get", _print_value)
@click.argument("key")
def get(memory: Memory, key: str) -> SettingValue:
    """Print one setting."""
    return memory.config.get(key)


@command("set", _print_setting, user_only=True)
@click.argument("key")
@click.argument("value")
def set_value(memory: Memory, key: str, value: str) -> SettingValue:
    """Change a setting. A list is separated by commas, or written as JSON.

    A value of - is read from stdin, which keeps a secret out of your shell's history.
    """
    if value == "-" and not (value := terminal.read_secret(key)):
        raise invalid("Nothing came on stdin.", f"Pipe the value in, or run `amem config unset {key}` to remove it.")
    return memory.config.set(key, value)


@command("unset", _print_setting, user_only=True)
@click.argument("key")
def unset(memory: Memory, key: str) -> SettingValue:
    """Return a setting to its default."""
    return memory.config.unset(key)


def _print_floors(report: FormatsReport) -> None:
    floors = {floor.scope: f"{floor.min_reader} since {floor.since}" for floor in report.floors}
    terminal.fields([("amem", report.version), *((scope, floors.get(scope, "no minimum")) for scope in SCOPES)])


@command("formats", _print_floors, subcommands={"raise": "config:raise_floor"})
def formats(memory: Memory) -> FormatsReport:
    """Show the minimum amem version that may open this home."""
    return memory.formats.get()


@command("raise", _print_floors, user_only=True)
@click.argument("scope", type=click.Choice(SCOPES))
@click.argument("version")
def raise_floor(memory: Memory, scope: str, version: str) -> FormatsReport:
    """Raise the minimum amem version, so that newer kinds of row may be written."""
    return memory.formats.raise_floor(scope, version)
