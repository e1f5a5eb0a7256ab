"""The three questions of `amem setup`: whether to connect the hosts, to import, and to learn."""

import os
import shlex
import textwrap
from collections.abc import Mapping
from functools import partial

import click

from amem.admin.hosts import sandbox
from amem.admin.hosts.model import HostSetup
from amem.base.privacy.display import count, printable
from amem.cli import terminal
from amem.cli.commands import learn
from amem.errors import AmemError
from amem.memory import Memory

_COLORS = {"+": "green", "-": "red", "@": "cyan"}
_COLUMNS = 80
_SANDBOX = """Codex's sandbox stops its commands from writing amem's home, so `amem note add`
and `amem ask` fail there. Hooks, learning and MCP tools work all the same.
Widening it also lets those commands change amem's settings, which can name
programs that run outside the sandbox."""
_LEARNING = {
    "yes": "learn by itself; `amem forget ID` drops a note",
    "review": "learn, but keep each note on this machine until I accept it",
    "no": "do not learn",
}
# The modes as `amem learn` names them are answers too.
_MODE_ANSWERS = {"auto": "yes", "on": "review", "off": "no"}


def print_diffs(results: list[HostSetup]) -> None:
    for change in (change for result in results for change in result.changes):
        for line in printable(change.diff).splitlines():
            terminal.out(terminal.styled(line, _COLORS.get(line[:1])))
        terminal.out()


def _short(path: str) -> str:
    home = os.path.join(os.path.expanduser("~"), "")
    return printable(f"~{os.sep}{path.removeprefix(home)}" if path.startswith(home) else path)


def _print_item(label: str, text: str) -> None:
    """Paths are never broken, so that they can be copied."""
    line = f"  {label}: {printable(text)}"
    terminal.out(
        textwrap.fill(line, _COLUMNS, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)
    )


def _choose(question: str, choices: Mapping[str, str], aliases: Mapping[str, str] | None = None) -> str:
    """One of `choices`, typed whole or as its first letter. The first is the default."""
    for choice, meaning in choices.items():
        terminal.say(f"  {choice[0]} = {meaning}")
    answers = {**(aliases or {}), **{typed: choice for choice in choices for typed in (choice, choice[0])}}
    letters = "/".join(choice[0] for choice in choices).capitalize()

    def understood(typed: str) -> str:
        if answer := answers.get(typed.strip().lower()):
            return answer
        raise click.UsageError(f"Type one of {letters.lower()}.")

    default = next(iter(choices))
    return str(click.prompt(f"{question} [{letters}]", default, show_default=False, value_proc=understood, err=True))


def _ask_to_connect(plan: list[HostSetup], *, offer_sandbox: bool) -> str:
    """Returns yes, widen or no. The sandbox is widened only by an answer that names it, and never by Enter."""
    terminal.out("To connect your agents, amem adds its own entries to these files:")
    for result in plan:
        if result.changes:
            _print_item(result.title, ", ".join(_short(change.path) for change in result.changes))
    terminal.out("`amem setup --undo` takes them out again.")
    choices = {"yes": "connect"}
    if offer_sandbox:
        terminal.out(f"\n{_SANDBOX}")
        choices = {"yes": "connect, and leave the sandbox as it is", "widen": "connect, and widen the sandbox"}
    choices |= {"diff": "show the changes first", "no": "change nothing"}
    while (answer := _choose("Connect?", choices)) == "diff":
        print_diffs(plan)
    return answer


def _connect(memory: Memory, host: str | None, *, project: bool, keep_sandbox: bool) -> tuple[list[HostSetup], bool]:
    """The first question. Also returns whether to go on."""
    hosts = memory.hosts
    set_up = partial(hosts.setup, host, project=project)
    plan = set_up(keep_sandbox=True)
    has_codex = any(result.host == sandbox.HOST and not result.error for result in plan)
    # Whoever has declined is asked again only if they name Codex.
    is_settled = project or keep_sandbox or (hosts.is_sandbox_declined() and not host)
    offer_sandbox = has_codex and not is_settled and hosts.is_sandbox_closed()
    answer = "yes"
    if any(result.changes for result in plan):
        answer = _ask_to_connect(plan, offer_sandbox=offer_sandbox)
    elif offer_sandbox:
        terminal.out(_SANDBOX)
        answer = "widen" if click.confirm("Widen the sandbox?", err=True) else "yes"
    if answer == "no":
        return plan, False
    if offer_sandbox:
        hosts.answer_sandbox(widen=answer == "widen")
    results = set_up(apply=True, keep_sandbox=answer != "widen")
    return results, not all(result.error for result in results)


def _import(memory: Memory, path: str, format: str) -> None:
    from amem.cli.commands.exchange import summary

    try:
        report = memory.exchange.import_path(path, format=format)
    except AmemError as error:
        terminal.say(f"{path}: {error}")
        return
    for failure in report.errors:
        terminal.say(f"{failure.place}: {failure.message}")
    _print_item(_short(path), summary(report))


def offer_imports(memory: Memory, *, ask: bool) -> None:
    sources = [source for source in memory.exchange.discover() if source.notes]
    if not sources:
        return
    if ask:
        terminal.out("\nYour tools already remember these. An import shares them with all your agents:")
        for source in sources:
            _print_item(_short(source.path), count(source.notes, "note"))
        terminal.out("A rule among them counts only once you accept it in `amem review`.")
        if click.confirm("Import them? The files stay as they are.", default=True, err=True):
            for source in sources:
                _import(memory, source.path, source.format)
            return
    terminal.out("To import one later:" if ask else "\nYour tools already remember these, which you can bring along:")
    for source in sources:
        line = shlex.join(["amem", "import", source.path, "--from", source.format])
        terminal.out(f"  {printable(line)}  # {count(source.notes, 'note')}")


def offer_learning(memory: Memory, *, ask: bool) -> None:
    """Ask until the user has chosen, on any machine."""
    if (state := memory.learning.state()).chosen:
        return
    terminal.out(f"\n{learn.what_is_read(state)}")
    if not ask:
        terminal.out("It is off. To turn it on: amem learn on [--auto]")
    elif (answer := _choose("Learn from sessions?", _LEARNING, _MODE_ANSWERS)) == "no":
        memory.learning.decline()
        terminal.out("Learning is off. To turn it on later: amem learn on --auto")
    else:
        memory.learning.on(auto=answer == "yes")
        terminal.out("Learning is on. To stop it: amem learn off")


def _print_next_steps(memory: Memory, results: list[HostSetup]) -> None:
    """A step that every host has is given once."""
    connected = [result for result in results if not result.error]
    common = [step for step in connected[0].steps if len(connected) > 1 and all(step in r.steps for r in connected)]
    terminal.out(f"\n{terminal.styled('Next:', bold=True)}")
    for result in connected:
        for step in result.steps:
            if step not in common:
                _print_item(result.title, step)
    for step in common:
        _print_item("All", step)
    learns = ", and amem learns as you work" * (memory.learning.state().mode != "off")
    terminal.out(f"Each new session then starts with your notes{learns}.")
    terminal.out("Run `amem` at any time to see what it did.")


def run(memory: Memory, host: str | None, *, project: bool, keep_sandbox: bool) -> list[HostSetup]:
    results, go_on = _connect(memory, host, project=project, keep_sandbox=keep_sandbox)
    for result in results:
        if result.error:
            terminal.out(f"{result.title}: left as it was. {printable(result.error.message)}")
    if not go_on:
        terminal.out("Nothing was changed. To connect one agent only: amem setup HOST")
        return results
    for label, was_written in (("Connected", True), ("Already connected", False)):
        if titles := [result.title for result in results if result.written == was_written and not result.error]:
            terminal.out(f"{label}: {', '.join(titles)}.")
    offer_imports(memory, ask=True)
    offer_learning(memory, ask=True)
    _print_next_steps(memory, results)
    return results
