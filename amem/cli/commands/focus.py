"""`amem focus` and its profiles. The monitor's commands are in focus_monitor."""

from typing import Any

import click

from amem.attention.focus.model import FocusState, Observation, Profile, Stopped
from amem.attention.focus.templates import TEMPLATES
from amem.attention.focus.vocabulary import COOLDOWNS
from amem.attention.routing.vocabulary import THRESHOLDS
from amem.base.privacy.display import count, one_line
from amem.base.times import local_clock
from amem.cli import terminal
from amem.cli.base import command
from amem.cli.commands.attention import print_topics
from amem.memory import Memory

_SILENT = "has seen nothing lately. To start it: amem focus watch"
_SUBCOMMANDS = {
    "add": "focus:add",
    "start": "focus:start",
    "stop": "focus:stop",
    "list": "focus:list_profiles",
    "remove": "focus:remove",
    "watch": "focus_watch:watch",
    **{
        name: f"focus_monitor:{name}"
        for name in ("observe", "say", "fine", "pause", "resume", "allow", "block", "rules", "report")
    },
}


def observation_line(seen: Observation) -> str:
    return one_line(f"{seen.verdict or 'skipped'}{f' ({seen.gate})' * bool(seen.gate)}: {seen.reason}")


def print_state(state: FocusState) -> None:
    until = f"{local_clock(state.until)}{', extended once' * state.extended}" if state.until else None
    terminal.fields([
        ("profile", state.profile if state.since else "everyday. To switch: amem focus start NAME"),
        ("about", state.about), ("since", state.since and local_clock(state.since)), ("until", until),
        ("scene", state.scene), ("you said", state.said),
        ("paused", state.paused_until and f"until {local_clock(state.paused_until)}"),
        ("monitor", observation_line(state.observation) if state.observation else _SILENT),
    ])  # fmt: skip


@command("focus", print_state, subcommands=_SUBCOMMANDS)
def focus(memory: Memory) -> FocusState:
    """Switch what agents are told, what may interrupt, and what counts as drift."""
    return memory.focus.state()


def _print_profiles(profiles: list[Profile]) -> None:
    def described(each: Profile) -> str:
        parts = ["active" * each.active, each.scene, each.daily and f"daily {each.daily}", each.cadence, each.about]
        return ", ".join(filter(None, parts))

    terminal.fields((one_line(each.name), described(each)) for each in profiles)


def _print_profile(profile: Profile) -> None:
    _print_profiles([profile])


@command("add", _print_profile, persons_only=True)
@click.argument("name", required=False)
@click.option("--about", help="What the work is. It narrows what counts as focused.")
@click.option("--scene", type=click.Choice(list(THRESHOLDS)), help="Sets the bar for interrupts; deep_work by default.")
@click.option("--daily", metavar="FROM-TO", help="Such as 09:00-12:00: it is active then, each day.")
@click.option("--cadence", type=click.Choice(list(COOLDOWNS)), help="How soon the monitor asks its judge again.")
@click.option(
    "--template", type=click.Choice(list(TEMPLATES)), help="Comes with preferences that put agents in a mode."
)
def add(memory: Memory, name: str | None, **fields: Any) -> Profile:
    """Define a profile, or change one. An empty --about or --daily takes it off."""
    return memory.focus.add(name, **fields)


@command("start", print_state, persons_only=True)
@click.argument("name")
@click.option("--for", "duration", metavar="SPAN", help="Such as 50m or 2h. Without it, until you stop it.")
def start(memory: Memory, name: str, duration: str | None) -> FocusState:
    """Make a profile the active one on this machine."""
    return memory.focus.start(name, duration=duration)


def _print_stopped(stopped: Stopped) -> None:
    if not stopped.profile:
        return terminal.say("No profile is active. To start one: amem focus start NAME")
    held = "Held back meanwhile:" if stopped.held else "Nothing was held back."
    terminal.out(f"{one_line(stopped.profile)} has ended, after {count(stopped.minutes, 'minute')}. {held}")
    return print_topics(stopped.held)


@command("stop", _print_stopped, persons_only=True)
def stop(memory: Memory) -> Stopped:
    """End the active profile, and show what it held back."""
    return memory.focus.stop()


@command("list", _print_profiles)
def list_profiles(memory: Memory) -> list[Profile]:
    """Show the profiles."""
    return memory.focus.list()


@command("remove", _print_profiles, persons_only=True)
@click.argument("name")
def remove(memory: Memory, name: str) -> list[Profile]:
    """Remove a profile. Its preferences and rules stay, and lie dormant."""
    return memory.focus.remove(name)
