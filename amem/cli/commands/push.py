"""Commands that route events: `amem push|replay`."""

import sys
from collections.abc import Callable, Iterator
from typing import IO, Any

import click

from amem.attention.routing.model import Routed
from amem.attention.routing.vocabulary import URGENCIES
from amem.base import streams, text
from amem.base.privacy.display import count, one_line
from amem.cli import terminal
from amem.cli.base import command, fail_afterwards, json_option, wants_json
from amem.errors import AmemError
from amem.memory import Memory

_MAX_LINE_BYTES = 1 << 20


def _lines(stream: IO[bytes], *, may_be_wide: bool = True) -> Iterator[bytes]:
    """Yield each line as it arrives, so that a sender can wait for its answer. An overlong line is truncated."""
    while line := stream.readline(_MAX_LINE_BYTES + 1):
        if may_be_wide and not text.is_utf8(line):
            with streams.as_utf8(line, stream, "The input") as copy:
                yield from _lines(copy, may_be_wide=False)
            return
        may_be_wide = False  # only the start tells UTF-16 or -32
        yield line
        while len(line) > _MAX_LINE_BYTES and not line.endswith(b"\n"):
            line = stream.readline(_MAX_LINE_BYTES + 1)


def _answer_each(stream: IO[bytes], answer: Callable[[bytes], None]) -> AmemError | None:
    """Call `answer` for each line, carrying on past bad ones. Returns the error to fail with afterwards, if any."""
    failures, first = 0, None
    for number, line in enumerate(_lines(stream), 1):
        try:
            answer(line)
        except AmemError as error:
            failures, first = failures + 1, first or (number, error)
            if not wants_json():
                terminal.say(f"line {number}: {error.message}")
    if not first:
        return None
    number, cause = first
    message = f"{count(failures, 'line')} could not be routed, starting with line {number}: {cause.message}"
    return AmemError(cause.code, message, cause.hint)


def _print_routed(routed: Routed | None) -> None:
    if routed:
        terminal.out(f"{routed.id}  {routed.route}  {one_line(routed.reason)}")


def _push_lines(memory: Memory, defaults: dict[str, Any]) -> None:
    from amem.attention.routing import jsonl

    def answer(raw: bytes) -> None:
        if (value := jsonl.parse(raw)) is not None:
            fields = jsonl.checked(jsonl.EventLine, value).model_dump(exclude_none=True)
            terminal.print_json(memory.routing.push(**{**defaults, **fields}), compact=True)

    if failure := _answer_each(sys.stdin.buffer, answer):
        fail_afterwards(failure)


@command("push", _print_routed)
@click.argument("summary", required=False)
@click.option("--topic", help="What it is about, such as ci.failed. Rules, pins and learning go by topic.")
@click.option("--source", help="Who sends it.")
@click.option("--urgency", type=click.Choice(URGENCIES), help="The sender's view of it: a hint to the judge.")
@click.option("--detail", help="What does not fit the summary's 200 characters.")
@click.option("--key", help="Events with the same key count once in 24 hours.")
def push(memory: Memory, summary: str | None, **fields: Any) -> Routed | None:
    """Route an event: interrupt, digest, dispatch, curate or drop.

    Without a summary, or with -, each line of stdin is an event in JSON, with these options as its
    defaults, and is answered by a line of JSON.
    """
    if summary not in (None, "-"):
        return memory.routing.push(str(summary), **fields)
    if summary is None and sys.stdin.isatty():
        raise click.UsageError("Give a summary, or pipe in JSON lines.")
    _push_lines(memory, fields)
    return None


@click.command(params=[json_option()])
@click.argument("file", type=click.File("rb"))
def replay(file: IO[bytes]) -> None:
    """Run recorded events through the pipeline, on scratch state.

    Each case is answered by a line of JSON. With - the lines are read from stdin.
    """
    from amem.cli.replay_run import Replay

    with Replay() as run:

        def answer(raw: bytes) -> None:
            if routed := run.take(raw):
                terminal.print_json(routed, compact=True)

        if failure := _answer_each(file, answer):
            raise failure
    if run.expected:
        terminal.say(f"{run.matched} of {run.expected} routes were as expected.")
