"""Commands for learning from work: `amem learn [on|off|from]`."""

import click

from amem.base.privacy.display import count
from amem.cli import terminal
from amem.cli.base import command
from amem.cli.notelines import print_notes
from amem.learning.model.backlog import ModelState
from amem.learning.run import LearnReport
from amem.learning.service import LearningState
from amem.memory import Memory

_MODES = {
    "off": "Learning is off. `amem learn on` turns it on.",
    "on": "Learning is on. What is learned is served on this machine, marked unreviewed, until you accept it.",
    "auto": "Learning is on, with --auto. What is learned becomes a note, and syncs. Preferences wait for you.",
}


def _print_model(model: ModelState | None) -> None:
    if not model:
        return
    terminal.out(f"Model: {model.name}, with {model.calls} of {count(model.calls_per_day, 'call')} used in 24 hours.")
    if model.problem:
        terminal.out(f"Its last call failed, and will be tried again: {model.problem}")
    if model.waiting:
        is_spent = model.calls >= model.calls_per_day
        when = "the budget allows (learn.calls_per_day)" if is_spent else "an agent next ends a turn"
        terminal.out(f"It has {count(model.waiting, 'session')} left to read, and goes on when {when}.")


def _print_state(state: LearningState) -> None:
    terminal.out(_MODES[state.mode])
    _print_model(state.model)


def _print_report(report: LearnReport) -> None:
    print_notes(report.notes)
    for problem in report.problems:
        terminal.say(problem)
    terminal.out(f"Learned {count(len(report.notes), 'note')} from {count(report.sessions, 'session')}.")
    _print_model(report.model)


@command("learn", _print_state, subcommands={"on": "learn:on", "off": "learn:off", "from": "learn:learn_from"})
def learn(memory: Memory) -> LearningState:
    """Show whether amem learns from your agents' sessions."""
    return memory.learning.state()


@command("on", _print_state, user_only=True)
@click.option("--auto", is_flag=True, help="Store what is learned as synced notes, with no review.")
def on(memory: Memory, auto: bool) -> LearningState:
    """Learn from sessions, on all your machines."""
    return memory.learning.on(auto=auto)


@command("off", _print_state, user_only=True)
def off(memory: Memory) -> LearningState:
    """Stop learning. What was learned stays."""
    return memory.learning.off()


@command("from", _print_report)
@click.argument("path")
def learn_from(memory: Memory, path: str) -> LearnReport:
    """Learn from a past transcript, or from all those below a folder."""
    with terminal.progress("Learning") as progress:
        return memory.learning.learn_from(path, progress=progress)
