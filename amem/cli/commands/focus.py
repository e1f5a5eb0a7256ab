"""`amem focus`: the commands for profiles, for the focus monitor and for its rules."""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

import click

from amem.attention.focus.model import Allowance, DayReport, FocusState, Observation, Profile, Rule, Stopped
from amem.attention.focus.templates import TEMPLATES
from amem.attention.focus.vocabulary import COOLDOWNS, HOW_TO_ANSWER
from amem.attention.focus.windows.model import SOURCES
from amem.attention.routing.vocabulary import THRESHOLDS
from amem.base.home import Home
from amem.base.privacy.display import count, one_line
from amem.base.settings import Settings
from amem.base.times import local_clock, seconds_of
from amem.cli import terminal
from amem.cli.base import command, json_option, wants_json
from amem.cli.commands.attention import print_topics
from amem.cli.running import open_memory
from amem.memory import Memory

if TYPE_CHECKING:
    from amem.attention.focus.windows.watcher import WatchUpdate

_MONITOR_IDLE = "has seen nothing lately. To start it: amem focus watch"
_SUBCOMMANDS = {
    "add": "focus:add",
    "start": "focus:start",
    "stop": "focus:stop",
    "list": "focus:list_profiles",
    "remove": "focus:remove",
    "watch": "focus:watch",
    **{
        name: f"focus:{name}"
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
        ("monitor", observation_line(state.observation) if state.observation else _MONITOR_IDLE),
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


@command("add", _print_profile, user_only=True)
@click.argument("name", required=False)
@click.option("--about", help="What the work is. It narrows what counts as focused.")
@click.option(
    "--scene", type=click.Choice(list(THRESHOLDS)), help="Sets the interrupt threshold; deep_work by default."
)
@click.option("--daily", metavar="FROM-TO", help="Hours when it is active each day, such as 09:00-12:00.")
@click.option("--cadence", type=click.Choice(list(COOLDOWNS)), help="How soon the monitor asks its judge again.")
@click.option(
    "--template", type=click.Choice(list(TEMPLATES)), help="Start from a template, with its preferences for agents."
)
def add(memory: Memory, name: str | None, **fields: Any) -> Profile:
    """Define a profile, or change one. An empty --about or --daily clears that field."""
    known = {each.name.casefold() for each in memory.focus.list()}
    profile = memory.focus.add(name, **fields)
    if profile.name.casefold() in known:
        terminal.say(f"{one_line(profile.name)} was already a profile, so only what you gave has changed.")
    return profile


@command("start", print_state, user_only=True)
@click.argument("name")
@click.option("--for", "duration", metavar="SPAN", help="How long, such as 50m or 2h. By default until you stop it.")
def start(memory: Memory, name: str, duration: str | None) -> FocusState:
    """Make a profile the active one on this machine."""
    return memory.focus.start(name, duration=duration)


def _print_stopped(stopped: Stopped) -> None:
    if not stopped.profile:
        return terminal.say("No profile is active. To start one: amem focus start NAME")
    held = "Held back meanwhile:" if stopped.held else "Nothing was held back."
    terminal.out(f"{one_line(stopped.profile)} has ended, after {count(stopped.minutes, 'minute')}. {held}")
    return print_topics(stopped.held)


@command("stop", _print_stopped, user_only=True)
def stop(memory: Memory) -> Stopped:
    """End the active profile, and show what it held back."""
    return memory.focus.stop()


@command("list", _print_profiles)
def list_profiles(memory: Memory) -> list[Profile]:
    """Show the profiles."""
    return memory.focus.list()


@command("remove", _print_profiles, user_only=True)
@click.argument("name")
def remove(memory: Memory, name: str) -> list[Profile]:
    """Remove a profile. Its preferences and rules are kept, but inactive."""
    return memory.focus.remove(name)


F = TypeVar("F", bound=Callable[..., object])
_COLORS = {"focused": "green", "distracted": "red", "unclear": "yellow"}


def _print_observation(seen: Observation) -> None:
    terminal.out(observation_line(seen))
    if seen.nudge:
        terminal.out(one_line(seen.nudge))
        terminal.say(HOW_TO_ANSWER)


@command("observe", _print_observation)
@click.option("--app", required=True, help="The app that is in front.")
@click.option("--title", default="", help="Its window's title.")
def observe(memory: Memory, app: str, title: str) -> Observation:
    """Judge one observation of the front window."""
    return memory.focus.observe(app, title)


@command("say", print_state, user_only=True)
@click.argument("text")
@click.option(
    "--for", "duration", metavar="SPAN", default="1h", show_default=True, help="At most until the profile ends."
)
def say(memory: Memory, text: str, duration: str) -> FocusState:
    """Tell the monitor what you are doing, which overrides all else. An empty text clears it."""
    return memory.focus.say(text, duration=duration)


def _print_allowance(allowed: Allowance) -> None:
    what = allowed.app if allowed.title is None else f'"{allowed.title}" in {allowed.app}'
    terminal.out(one_line(f"{what} is fine until {local_clock(allowed.until)}."))


@command("fine", _print_allowance, user_only=True)
@click.argument("reason", required=False)
def fine(memory: Memory, reason: str | None) -> Allowance:
    """Say that the last nudge was wrong, which allows that window for 15 minutes."""
    return memory.focus.fine(reason)


@command("pause", print_state, user_only=True)
@click.option("--for", "duration", metavar="SPAN", default="15m", show_default=True, help="How long, such as 1h.")
def pause(memory: Memory, duration: str) -> FocusState:
    """Pause the monitor. The profile stays active."""
    return memory.focus.pause(duration)


@command("resume", print_state, user_only=True)
def resume(memory: Memory) -> FocusState:
    """End a pause."""
    return memory.focus.resume()


def _rule_line(rule: Rule) -> str:
    what = " with ".join(filter(None, [rule.app, rule.title and f'"{rule.title}" in the title']))
    learned = f", learned, until {local_clock(rule.until)}" if rule.until else ""
    remarks = ", with * and ? as plain characters" * rule.literal
    remarks += f", overridden by {rule.overridden_by}" * bool(rule.overridden_by)
    return one_line(f"{rule.id} {rule.effect} {what} (in {rule.profile or 'every profile'}{learned}{remarks})")


def _print_rule(rule: Rule) -> None:
    terminal.out(_rule_line(rule))


def _print_removed(rule: Rule) -> None:
    terminal.out(f"Removed {_rule_line(rule)}")


def _rule_options(function: F) -> F:
    for option in (
        click.option("--always", is_flag=True, help="Apply in every profile (the default when none is active)."),
        click.option("--profile", metavar="NAME", help="The profile it applies in; the active one by default."),
        click.option(
            "--title", default="", help="Words of a window's title (not a URL), in any case. * and ? are wildcards."
        ),
        click.option("--app", default="", help="An app's name, or a word of it."),
    ):
        function = option(function)
    return function


@command("allow", _print_rule, user_only=True)
@_rule_options
def allow(memory: Memory, **rule: Any) -> Rule:
    """Count an app or a title as focused."""
    return memory.focus.allow(**rule)


@command("block", _print_rule, user_only=True)
@_rule_options
def block(memory: Memory, **rule: Any) -> Rule:
    """Count an app or a title as a distraction, even if a rule allows it."""
    return memory.focus.block(**rule)


def _print_rules(listed: list[Rule]) -> None:
    for rule in listed:
        _print_rule(rule)
    if not listed:
        terminal.say("There are no rules. To add one: amem focus block --app NAME")


@command("rules", _print_rules, subcommands={"remove": "focus:remove_rule"}, lists=True)
def rules(memory: Memory) -> list[Rule]:
    """Show the allow and block rules, learned ones too."""
    return memory.focus.rules()


@command("remove", _print_removed, user_only=True)
@click.argument("id")
def remove_rule(memory: Memory, id: str) -> Rule:
    """Remove one rule."""
    return memory.focus.remove_rule(id)


def _span(seconds: int) -> str:
    if seconds >= 3600:
        return f"{seconds // 3600}h{seconds // 60 % 60:02}m"
    return f"{seconds // 60}m" if seconds >= 60 else f"{seconds}s"


def _print_report(report: DayReport) -> None:
    if not report.timeline:
        return terminal.say(f"Nothing was observed on {report.day}. `amem focus watch` starts the monitor.")
    profile = None
    for each in report.timeline:
        if each.profile != profile:
            terminal.out(terminal.styled(one_line(profile := each.profile), bold=True))
        verdict = terminal.styled((each.verdict or "skipped").ljust(10), _COLORS.get(each.verdict or ""))
        window = terminal.fit(one_line(": ".join(filter(None, [each.app, each.title]))), 60)
        why = terminal.styled(one_line(f"({each.reason}{'; nudged' * bool(each.nudge)})"), dim=True)
        terminal.out(f"  {local_clock(each.since)[-5:]} {_span(each.seconds):>5}  {verdict} {window} {why}")
    totals = [f"{_span(seconds)} {name}" for name, seconds in report.seconds.items() if seconds]
    share = [] if report.focused_share is None else [f"on task {report.focused_share:.0%}"]
    return terminal.out(f"{report.day}: {', '.join([*totals, *share, count(report.nudges, 'nudge')])}")


@command("report", _print_report)
@click.argument("day", required=False)
def report(memory: Memory, day: str | None) -> DayReport:
    """Show a day as a timeline, with the reason for each verdict: today, yesterday or a date."""
    return memory.focus.report(day)


def _print_watched(seen: WatchUpdate) -> None:
    when = terminal.styled(time.strftime("%H:%M:%S", time.localtime(seconds_of(seen.at))), dim=True)
    terminal.out(f"{when}  {seen.verdict or '':<10}  {one_line(f'{seen.app}: {seen.reason}')}")
    if seen.nudge:
        terminal.out(f"{when}  {terminal.styled(one_line(seen.nudge), 'yellow', bold=True)}")
        terminal.say(HOW_TO_ANSWER)


@click.command(params=[json_option()])
@click.option("--source", type=click.Choice(SOURCES), help="By default x11 on an X11 desktop, and else activitywatch.")
def watch(source: str | None) -> None:
    """Feed the monitor from the front window, until stopped.

    It prints a line when the verdict changes, and each nudge. X11 needs the extra `serve`.
    """
    from amem.attention.focus.windows.desktop import open_source, screenshot_notice
    from amem.attention.focus.windows.watcher import Watcher, sole_watcher

    home = Home.locate(os.environ)
    say_once = lru_cache(maxsize=64)(terminal.say)
    # Turn SIGTERM into KeyboardInterrupt, which also ends the wait for a slow judge.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        open_memory(notify=say_once) as memory,
        closing(open_source(source, os.environ, Settings.load(home.config))) as windows,
    ):
        memory.prepare()
        with sole_watcher(home):
            if not wants_json():
                terminal.say(f"Watching the front window through {windows.name}. Ctrl-C stops it.")
            if notice := screenshot_notice(windows, Settings.load(home.config)):
                terminal.say(notice)
            for seen in Watcher(memory.focus, windows, os.environ, terminal.say).updates():
                terminal.print_json(seen, compact=True) if wants_json() else _print_watched(seen)
