"""Commands for the routing policy: `amem policy [edit|import]`."""

import os
from typing import BinaryIO

import click

from amem.attention.routing.policy.model import PolicyChange, PolicyReport, RoutingRule
from amem.base.privacy.display import SHORT_ID, one_line
from amem.base.text import decode
from amem.cli import terminal
from amem.cli.base import command
from amem.cli.editing import edit_and_save
from amem.cli.notelines import shown_project
from amem.errors import InputError
from amem.memory import Memory

_MAX_BYTES = 1 << 20


def _print_policy(report: PolicyReport) -> None:
    terminal.out(report.markdown.rstrip())


def _rule(verb: str, rule: RoutingRule) -> str:
    where = f" in {shown_project(rule.project)}" * bool(rule.project) + f" (profile {rule.profile})" * bool(
        rule.profile
    )
    return f"{verb} {rule.id[:SHORT_ID]}: {rule.topic} -> {rule.route}{where}"


def _print_change(change: PolicyChange) -> None:
    lines = [_rule("Added", rule) for rule in change.added] + [_rule("Removed", rule) for rule in change.removed]
    if change.quiet_hours is not None:
        allowed = f", except {', '.join(change.whitelist)}" if change.whitelist else ""
        lines.append(f"Quiet hours: {', '.join(change.quiet_hours) or 'none'}{allowed}")
    lines += [f"Threshold: {scene} = {value:g}" for scene, value in change.thresholds.items()]
    for line in lines or ["Nothing changed."]:
        terminal.out(one_line(line))
    if change.removed:
        terminal.say("`amem restore ID` brings a rule back.")


@command("policy", _print_policy, subcommands={"edit": "policy:edit", "import": "policy:import_file"})
def policy(memory: Memory) -> PolicyReport:
    """Print the routing rules, quiet hours and thresholds as a POLICY.md."""
    return memory.policy.get()


@command("edit", _print_change, user_only=True)
def edit(memory: Memory) -> PolicyChange:
    """Change the policy in $EDITOR."""
    if not (os.isatty(0) or os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise click.UsageError("There is no terminal for an editor. Use `amem policy import FILE`.")
    start = memory.policy.get().markdown
    memory.policy.import_text(start, edited_from=start)  # changes nothing, but refuses an agent before the editor opens
    return edit_and_save(start, lambda text: memory.policy.import_text(text, edited_from=start))


@command("import", _print_change, user_only=True)
@click.argument("file", type=click.File("rb"))
def import_file(memory: Memory, file: BinaryIO) -> PolicyChange:
    """Read a POLICY.md, or stdin if FILE is -.

    Each section in the file replaces your current one, so a rule that the section leaves out is forgotten. Sections
    that the file lacks stay as they are.
    """
    data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise InputError("too_large", "A policy is limited to 1 MiB.", "`amem policy` prints the form.")
    return memory.policy.import_text(decode(data, "The policy"))
