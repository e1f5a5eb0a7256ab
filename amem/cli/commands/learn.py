"""Commands for learning from work: `amem learn [on|off|from|list|send|undo|redo]`."""

import click

from amem.base.privacy.display import SHORT_ID, count
from amem.cli import terminal
from amem.cli.base import command, may_ask
from amem.cli.notelines import print_notes
from amem.errors import AmemError
from amem.learning.ledger import LearnedNote
from amem.learning.model.backlog import ModelState
from amem.learning.run import LearnReport
from amem.learning.service import LearningState
from amem.learning.undoing import UndoReport
from amem.memory import Memory

_ACCEPT_WAITING = "amem learn on --auto --accept-waiting"
_WHAT_IS_READ = """amem can learn from your agents' sessions.
  It reads: each session's transcript, on this machine, after each turn.
  It keeps: failures that recur and their fixes, your answers to an agent, and
            where work stopped, with short quotes and without credentials.
  It goes:  to your agents, and to your own git remote if you set up sync.
            {}
  A learned preference waits for you. Your choice holds on all your machines."""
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
    counts = {"stored": state.notes, "waiting for review": state.candidates, "archived as unused": state.archived}
    learned = ", ".join(f"{number:,} {name}" for name, number in counts.items() if number)
    nothing = "nothing yet. To start from past sessions: amem learn from ~/.claude/projects" * (state.mode != "off")
    stranded = len(state.acceptable) * (state.mode == "auto")
    terminal.fields([
        ("learned", learned or nothing),
        ("new", f"{state.new:,} since you looked: amem learn list --new" * bool(state.new)),
        ("review", "Candidates stay on this machine until you accept them: amem review" * bool(state.candidates)),
        ("earlier", f"{count(stranded, 'candidate')} could be stored now: {_ACCEPT_WAITING}" * bool(stranded)),
        ("answers", f"{state.unsent_answers:,} on this machine only: amem learn send" * bool(state.unsent_answers)),
        ("trouble", state.problem and f"The last session could not be learned from. {state.problem}"),
    ])  # fmt: skip
    _print_model(state.model)


def _print_report(report: LearnReport) -> None:
    print_notes(report.notes)
    for problem in report.problems:
        terminal.say(problem)
    answers = f" and {count(report.answers, 'answer')}" * bool(report.answers)
    terminal.out(f"Learned {count(len(report.notes), 'note')}{answers} from {count(report.sessions, 'session')}.")
    if report.skipped:
        terminal.say(f"Skipped {count(report.skipped, 'session')} where amem is off.")
    if any(note.status == "unreviewed" for note in report.notes):
        terminal.say("What is unreviewed stays on this machine until you accept it: amem review")
    _print_model(report.model)


def what_is_read(state: LearningState) -> str:
    if state.model:
        return _WHAT_IS_READ.format(f"Sessions' turns are also sent to {state.model.name}, your learn.model.")
    return _WHAT_IS_READ.format("The transcript itself is neither stored nor sent.")


def _warn_of_missing_hooks(memory: Memory, state: LearningState) -> LearningState:
    if state.mode != "off" and not memory.hosts.connected(hook="stop"):
        terminal.say("No agent on this machine has the hook that learning needs. Run `amem setup`.")
    return state


_SUBCOMMANDS = {
    "on": "on", "off": "off", "from": "learn_from", "list": "list_learned", "send": "send", "undo": "undo",
    "redo": "redo",
}  # fmt: skip


@command("learn", _print_state, subcommands={name: f"learn:{function}" for name, function in _SUBCOMMANDS.items()})
def learn(memory: Memory) -> LearningState:
    """Show whether amem learns from your agents' sessions, and what waits."""
    return _warn_of_missing_hooks(memory, memory.learning.state())


@command("on", _print_state, user_only=True)
@click.option("--auto", is_flag=True, help="Store what is learned, and what agents remember, as synced notes.")
@click.option("--accept-waiting", is_flag=True, help="With --auto: also store waiting candidates and answers, no rule.")
def on(memory: Memory, auto: bool, accept_waiting: bool) -> LearningState:
    """Learn from sessions, on all your machines."""
    if accept_waiting and not auto:
        raise click.UsageError("--accept-waiting goes with --auto.")
    state = memory.learning.on(auto=auto)
    waiting = state.acceptable if auto else []
    numbers = {"waiting candidate": len(waiting), "earlier answer": state.unsent_answers * auto}
    what = " and ".join(count(number, noun) for noun, number in numbers.items() if number)
    if what and not accept_waiting and may_ask():
        print_notes([memory.review.get(id) for id in waiting])
        accept_waiting = click.confirm(f"Store {what} too?", err=True)
    if accept_waiting:
        memory.learning.send_answers()
    for id in waiting if accept_waiting else ():
        try:
            memory.review.accept(id)
        except AmemError as error:
            terminal.say(f"{id[:SHORT_ID]} keeps waiting: {error}")
    return _warn_of_missing_hooks(memory, memory.learning.state())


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


def _print_learned(notes: list[LearnedNote]) -> None:
    print_notes(notes)
    if notes:
        terminal.remark("`amem explain ID` shows where one came from, and `amem forget ID` drops it for good.")
    else:
        terminal.say("There is nothing to list. `amem learn` shows the state.")


@command("list", _print_learned)
@click.option("--since", metavar="DATE", help="Only what amem has learned since then, such as 2026-05-01 or 7d.")
@click.option("--new", is_flag=True, help="Only what was learned since you looked, which then counts as seen.")
@click.option("--all", "every", is_flag=True, help="Also what is archived, forgotten or rejected.")
def list_learned(memory: Memory, since: str | None, new: bool, every: bool) -> list[LearnedNote]:
    """List what was learned in all projects, the latest first."""
    notes = memory.learning.list(since=since, new=new, all=every)
    if new:
        memory.learning.mark_looked([note.id for note in notes])
    return notes


def _print_sent(sent: dict[str, int]) -> None:
    number = sent["answers"]
    terminal.out(f"The next sync sends {count(number, 'answer')}." if number else "No answer is on this machine only.")


@command("send", _print_sent, user_only=True)
def send(memory: Memory) -> dict[str, int]:
    """Let the answers that were kept on this machine only sync."""
    return {"answers": memory.learning.send_answers()}


def _print_undone(report: UndoReport, verb: str) -> bool:
    """Returns whether there was anything."""
    print_notes(report.notes)
    numbers = {"note": len(report.notes), "answer": report.answers, "recap": report.recaps}
    what = ", ".join(count(number, noun) for noun, number in numbers.items() if number)
    terminal.out(f"{verb} {what or 'nothing'}.")
    if report.kept:
        ids = " ".join(note.id[:SHORT_ID] for note in report.kept)
        terminal.say(f"What you accepted, edited or confirmed stays. To drop that too: amem forget {ids}")
    return bool(what)


def _print_undo(report: UndoReport) -> None:
    if click.get_current_context().params["dry_run"]:
        _print_undone(report, "This would take back")
    elif _print_undone(report, "Took back"):
        terminal.say("It is not learned again. `amem learn redo` brings it all back, and `amem restore ID` one note.")


@command("undo", _print_undo)
@click.option("--since", metavar="DATE", required=True, help="Such as 2026-05-01, today or 2h.")
@click.option("--dry-run", is_flag=True, help="Show what would be taken back.")
def undo(memory: Memory, since: str, dry_run: bool) -> UndoReport:
    """Take back what was learned since a date, in all projects.

    The date is when amem learned it, and not when it was said.
    """
    return memory.learning.undo(since, dry_run=dry_run)


def _print_redo(report: UndoReport) -> None:
    _print_undone(report, "Brought back")


@command("redo", _print_redo)
def redo(memory: Memory) -> UndoReport:
    """Bring back what the last `learn undo` took."""
    return memory.learning.redo()
