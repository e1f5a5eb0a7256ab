"""Commands that show and tune routing: `amem digest|why|feedback|scene|pins|shadow`."""

import click

from amem.attention.routing.reports import Digest, DigestItem, DigestTopic, Feedback, Pin, SceneReport, Why
from amem.attention.routing.vocabulary import SIGNALS, THRESHOLDS
from amem.base.privacy.display import SHORT_ID, one_line
from amem.base.times import local_clock
from amem.cli import terminal
from amem.cli.base import command
from amem.cli.commands.decide import print_questions
from amem.memory import Memory


def _item(event: DigestItem) -> str:
    remarks = [one_line(event.source), *([event.route] if event.route != "digest" else []), event.task]
    remarks += ["would have interrupted" * event.shadow, f"{event.repeats + 1} times" * bool(event.repeats)]
    return f"  {event.id}  {one_line(event.summary)} " + terminal.styled(
        f"({', '.join(filter(None, remarks))})", dim=True
    )


def print_topics(topics: list[DigestTopic]) -> None:
    for group in topics:
        terminal.out(terminal.styled(one_line(group.topic), bold=True))
        for event in group.events:
            terminal.out(_item(event))


def _print_digest(digest: Digest) -> None:
    for heading, questions in (("Waiting for you", digest.questions), ("Decided since you looked", digest.decisions)):
        if questions:
            terminal.out(terminal.styled(heading, bold=True))
            print_questions(questions)
    print_topics(digest.topics)
    if not (digest.topics or digest.questions or digest.decisions):
        terminal.say("Nothing since the last digest.")


@command("digest", _print_digest)
@click.option("--peek", is_flag=True, help="Do not mark anything as read.")
def digest(memory: Memory, peek: bool) -> Digest:
    """Show the events since the last digest, and the waiting and newly decided questions."""
    return memory.attention.digest(peek=peek)


def print_why(why: Why) -> None:
    weights = why.weights or {}
    scores = [f"{name} {score:.2f} × {weights.get(name, 0):.2f}" for name, score in (why.scores or {}).items()]
    spent = f"{why.judge}: {why.tokens_in:,} tokens in, {why.tokens_out:,} out, cost {why.cost:g}"
    terminal.fields([
        ("event", f"{why.id} from {one_line(why.source)} at {local_clock(why.at)}"), ("topic", why.topic),
        ("summary", one_line(why.summary)), ("detail", why.detail), ("route", why.route),
        ("stages", "\n".join(one_line(f"{step.stage} {step.check}: {step.result}") for step in why.steps)),
        ("scene", f"{why.scene}, threshold {why.threshold:g}"), ("scores", "\n".join(scores)),
        ("judge", one_line(spent) if why.judge else "no verdict, and no cost"),
        ("note", why.note and why.note[:SHORT_ID]), ("task", why.task), ("feedback", ", ".join(why.feedback)),
    ])  # fmt: skip


@command("why", print_why)
@click.argument("id")
def why(memory: Memory, id: str) -> Why:
    """Show how an event was routed, stage by stage."""
    return memory.routing.why(id)


def _print_feedback(given: Feedback) -> None:
    did = f"{'Took back' if given.taken_back else 'Recorded'} {given.signal} for {given.id}."
    effects = given.effects or [f"{given.topic} is pinned."] * given.pinned
    terminal.out(one_line(" ".join([did, *effects])))
    if given.effects and not given.taken_back:
        terminal.say(f"To take it back: amem feedback {given.id} {given.signal} --undo")


@command("feedback", _print_feedback, user_only=True)
@click.argument("id")
@click.argument("signal", type=click.Choice(SIGNALS))
@click.option("--undo", is_flag=True, help="Take the signal back, with what it did to weights, pins and rules.")
def feedback(memory: Memory, id: str, signal: str, undo: bool) -> Feedback:
    """Say how an event should have been treated, so that routing learns."""
    return (memory.attention.undo_feedback if undo else memory.attention.feedback)(id, signal)


def _print_scene(report: SceneReport) -> None:
    learned = f" ({report.adjustment:+.2f} from your feedback)" if report.adjustment else ""
    shadow = report.shadow_until and f"until {local_clock(report.shadow_until)}, or {report.shadow_signals} signals"
    terminal.fields([
        ("scene", report.scene), ("until", report.until and local_clock(report.until)),
        ("threshold", f"{report.threshold:g}{learned}"), ("shadow mode", shadow),
    ])  # fmt: skip


@command("scene", _print_scene)
@click.argument("name", required=False, type=click.Choice(list(THRESHOLDS)))
@click.option("--for", "duration", metavar="SPAN", help="How long, such as 50m or 1h. By default until you set idle.")
def scene(memory: Memory, name: str | None, duration: str | None) -> SceneReport:
    """Show or set what you are doing, which sets the threshold for interrupts."""
    if duration and not name:
        raise click.UsageError("--for needs the name of a scene.")
    return memory.attention.set_scene(name, duration=duration) if name else memory.attention.scene()


@command("shadow", _print_scene, user_only=True)
@click.argument("state", required=False, type=click.Choice(["on", "off"]))
def shadow(memory: Memory, state: str | None) -> SceneReport:
    """Only record what would have interrupted, for 7 days or 50 signals."""
    report = memory.attention.set_shadow(state == "on") if state else memory.attention.scene()
    if not report.shadow_until:
        terminal.say("Shadow mode is off. To start it: amem shadow on")
    return report


def _about_pin(pin: Pin) -> str:
    remarks = [
        f"learned; lapses {local_clock(pin.lapses)} unless it fires" if pin.lapses else "yours",
        "without subtopics, until you add it again" * (not (pin.subtopics or pin.learned or pin.topic.endswith("*"))),
        f"except {', '.join(pin.exceptions)}, from your feedback" * bool(pin.exceptions),
        *map(str, pin.overridden_by),
    ]
    return one_line("; ".join(filter(None, remarks)))


def _print_pins(listed: list[Pin]) -> None:
    terminal.fields((one_line(pin.topic), _about_pin(pin)) for pin in listed)
    if not listed:
        terminal.say("No topic is pinned. To have one always interrupt: amem pins add TOPIC")


@command("pins", _print_pins, subcommands={"add": "attention:add", "remove": "attention:remove"}, lists=True)
def pins(memory: Memory) -> list[Pin]:
    """Show, add or remove the topics that always interrupt."""
    return memory.attention.pins()


@command("add", _print_pins, user_only=True)
@click.argument("topic")
def add(memory: Memory, topic: str) -> list[Pin]:
    """Pin a topic or a glob, with its subtopics."""
    return memory.attention.pin(topic)


@command("remove", _print_pins, user_only=True)
@click.argument("topic")
def remove(memory: Memory, topic: str) -> list[Pin]:
    """Unpin a topic."""
    return memory.attention.unpin(topic)
