"""`amem focus observe|say|fine|pause|resume|allow|block|rules|report`"""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from amem.attention.focus.model import Allowance, DayReport, FocusState, Observation, Rule
from amem.attention.focus.vocabulary import HOW_TO_ANSWER
from amem.base.privacy.display import count, one_line
from amem.base.times import local_clock
from amem.cli import terminal
from amem.cli.base import command
from amem.cli.commands.focus import observation_line, print_state
from amem.memory import Memory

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


@command("say", print_state, persons_only=True)
@click.argument("text")
@click.option(
    "--for", "duration", metavar="SPAN", default="1h", show_default=True, help="At most until the profile ends."
)
def say(memory: Memory, text: str, duration: str) -> FocusState:
    """Say what you are doing, which counts before all else. An empty text takes it back."""
    return memory.focus.say(text, duration=duration)


def _print_allowance(allowed: Allowance) -> None:
    what = allowed.app if allowed.title is None else f'"{allowed.title}" in {allowed.app}'
    terminal.out(one_line(f"{what} is fine until {local_clock(allowed.until)}."))


@command("fine", _print_allowance, persons_only=True)
@click.argument("reason", required=False)
def fine(memory: Memory, reason: str | None) -> Allowance:
    """Correct the last nudge, or appeal it: that window is fine for 15 minutes."""
    return memory.focus.fine(reason)


@command("pause", print_state, persons_only=True)
@click.option("--for", "duration", metavar="SPAN", default="15m", show_default=True, help="Such as 1h.")
def pause(memory: Memory, duration: str) -> FocusState:
    """Pause the monitor. The profile goes on."""
    return memory.focus.pause(duration)


@command("resume", print_state, persons_only=True)
def resume(memory: Memory) -> FocusState:
    """End a pause."""
    return memory.focus.resume()


def _rule_line(rule: Rule) -> str:
    what = " with ".join(filter(None, [rule.app, rule.title and f'"{rule.title}" in the title']))
    learned = f", learned, until {local_clock(rule.until)}" if rule.until else ""
    return one_line(f"{rule.id} {rule.effect} {what} (in {rule.profile or 'every profile'}{learned})")


def _print_rule(rule: Rule) -> None:
    terminal.out(_rule_line(rule))


def _print_removed(rule: Rule) -> None:
    terminal.out(f"Removed {_rule_line(rule)}")


def _rule_options(function: F) -> F:
    for option in (
        click.option("--always", is_flag=True, help="In every profile, as it is when none is active."),
        click.option("--profile", metavar="NAME", help="The one in which it holds; the active one by default."),
        click.option("--title", default="", help="Words of a window's title (not a URL), in any case."),
        click.option("--app", default="", help="An app's name, or a word of it."),
    ):
        function = option(function)
    return function


@command("allow", _print_rule, persons_only=True)
@_rule_options
def allow(memory: Memory, **rule: Any) -> Rule:
    """Count an app or a title as focused."""
    return memory.focus.allow(**rule)


@command("block", _print_rule, persons_only=True)
@_rule_options
def block(memory: Memory, **rule: Any) -> Rule:
    """Count an app or a title as a distraction, whatever allows it."""
    return memory.focus.block(**rule)


def _print_rules(listed: list[Rule]) -> None:
    for rule in listed:
        _print_rule(rule)
    if not listed:
        terminal.say("There are no rules. To add one: amem focus block --app NAME")


@command("rules", _print_rules, subcommands={"remove": "focus_monitor:remove_rule"}, lists=True)
def rules(memory: Memory) -> list[Rule]:
    """Show the allow and block rules, learned ones too."""
    return memory.focus.rules()


@command("remove", _print_removed, persons_only=True)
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
