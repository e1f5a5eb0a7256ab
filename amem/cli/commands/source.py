"""`amem source [list|add|remove|poll]`"""

from collections.abc import Callable

import click

from amem.attention.routing.vocabulary import URGENCIES
from amem.attention.sources.model import GITHUB_API, Polled, SourceStatus
from amem.base.privacy.display import count, one_line
from amem.base.times import local_clock
from amem.cli import terminal
from amem.cli.base import Group, command, fail_afterwards
from amem.errors import AmemError
from amem.memory import Memory

_name_option = click.option("--name", default="", help="What to call it.")


def _every_option(default: str) -> Callable[[Callable[..., SourceStatus]], Callable[..., SourceStatus]]:
    return click.option("--every", metavar="SPAN", default=default, help=f"How often to poll it, by default {default}.")


def _described(status: SourceStatus) -> str:
    lines = [f"{status.kind}, {status.place}"] if status.kind else []
    if status.kind:
        last, due = (at and local_clock(at) for at in (status.last_poll, status.next_poll))
        lines.append(f"last poll {last or 'none'}, next {due or 'now'}")
    if failure := status.failure:
        lines.append(f"failed {count(failure.times, 'time')}: {failure.message} {failure.hint}")
    if status.skipped:
        lines.append(f"{count(status.skipped, 'event')} could not be read")
    return "\n".join(map(one_line, lines))


def _print_sources(listed: list[SourceStatus]) -> None:
    terminal.fields((status.name, _described(status)) for status in listed)
    if not listed:
        terminal.say("No sources. See `amem source add --help`.")


@command(
    "source",
    _print_sources,
    subcommands={"list": "source:list_", **{name: f"source:{name}" for name in ("add", "remove", "poll")}},
)
def source(memory: Memory) -> list[SourceStatus]:
    """Follow feeds, GitHub notifications and calendars."""
    return memory.sources.list()


@command("list", _print_sources)
def list_(memory: Memory) -> list[SourceStatus]:
    """Show each source's last poll, its next, and any failure."""
    return memory.sources.list()


add = Group("add", {name: f"source:{name}" for name in ("feed", "github", "calendar")}, help="Check and add a source.")


def _print_added(status: SourceStatus) -> None:
    _print_sources([status])
    follows = "Its meetings set the scene." if status.kind == "calendar" else "What is new from now on is an event."
    terminal.say(f"{follows} `amem serve` polls it, or run `amem source poll`.")


def _address(given: str) -> str:
    return terminal.read_secret("URL") if given == "-" else given


@command("feed", _print_added, user_only=True)
@click.argument("url")
@_name_option
@_every_option("30m")
@click.option("--topic", default="", help="The topic of its events, by default feed.NAME.")
@click.option("--urgency", type=click.Choice(URGENCIES), help="The urgency of its events.")
def feed(memory: Memory, url: str, name: str, every: str, topic: str, urgency: str | None) -> SourceStatus:
    """Follow an RSS or Atom feed. With - a private URL is read from stdin."""
    return memory.sources.add_feed(_address(url), name=name, every=every, topic=topic, urgency=urgency or "")


@command("github", _print_added, user_only=True)
@click.argument("token", default="-")
@click.option("--api", metavar="URL", default=GITHUB_API, help="For Enterprise Server: https://HOST/api/v3.")
@_name_option
@_every_option("1m")
def github(memory: Memory, token: str, api: str, name: str, every: str) -> SourceStatus:
    """Follow your GitHub notifications.

    It needs a classic personal access token with the scope `notifications`. Leave TOKEN out, or give -, and it is
    asked for or read from stdin.
    """
    token = terminal.read_secret("Token") if token == "-" else token
    return memory.sources.add_github(token, api=api, name=name, every=every)


@command("calendar", _print_added, user_only=True)
@click.argument("url_or_file")
@_name_option
@_every_option("5m")
@click.option("--email", multiple=True, help="Your address, so that events you declined do not count.")
def calendar(memory: Memory, url_or_file: str, name: str, every: str, email: tuple[str, ...]) -> SourceStatus:
    """Let an ICS calendar set the scene `meeting`. With - a private URL is read from stdin."""
    return memory.sources.add_calendar(_address(url_or_file), name=name, every=every, emails=email)


@command("remove", lambda _: terminal.out("Removed. Its events stay."), user_only=True)
@click.argument("name")
def remove(memory: Memory, name: str) -> SourceStatus:
    """Stop following a source, and delete its token or URL."""
    return memory.sources.remove(name)


def _outcome(polled: Polled) -> str:
    if failure := polled.source.failure:
        return f"failed: {failure.message}"
    return "read" if polled.source.kind == "calendar" else count(polled.events, "new event")


def _print_polls(polls: list[Polled]) -> None:
    terminal.fields((polled.source.name, _outcome(polled)) for polled in polls)
    if not polls:
        terminal.say("Nothing to poll.")


@command("poll", _print_polls)
@click.argument("name", required=False)
@click.option("--due", is_flag=True, help="Only those whose time has come, as for cron.")
def poll(memory: Memory, name: str | None, due: bool) -> list[Polled]:
    """Poll one source or all, now. It fails if any of them did."""
    polls = memory.sources.poll(name, force=not due)
    for polled in polls:
        if failure := polled.source.failure:
            fail_afterwards(AmemError(failure.code, f"{polled.source.name}: {failure.message}", failure.hint))
    return polls
