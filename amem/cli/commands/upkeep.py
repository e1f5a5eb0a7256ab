"""Commands that maintain the home: `amem doctor|reindex|sweep|purge`."""

import click

from amem.admin.doctor.model import Diagnosis
from amem.admin.purge import PurgeReport
from amem.admin.status import Status
from amem.admin.sweep import SweepReport
from amem.base import times
from amem.base.privacy.display import count, printable
from amem.cli import terminal
from amem.cli.base import command, confirm, fail_afterwards
from amem.errors import RefusedError, StorageError
from amem.memory import Memory


def _print_indexed(status: Status) -> None:
    terminal.out(f"Indexed {count(status.rows, 'row')}.")


@command("reindex", _print_indexed)
def reindex(memory: Memory) -> Status:
    """Rebuild the index and the prebuilt briefs from the log.

    With recall.semantic on, also download the model if need be, and embed the notes that have no vector.
    """
    return memory.upkeep.reindex()


def _print_purged(report: PurgeReport) -> None:
    terminal.out(f"Purged {count(len(report.purged), 'row')} from this machine.")
    if report.needs_sync:
        terminal.say("It leaves the remote at the next `amem sync`, and each other machine at its own next one.")
    terminal.say(report.out_of_reach)


@command("purge", _print_purged, user_only=True)
@click.argument("id")
@click.option("--yes", is_flag=True, help="Do not ask.")
def purge(memory: Memory, id: str, yes: bool) -> PurgeReport:
    """Erase the text of a note, question, task or event on every machine, for good.

    Use it when a secret was stored. It erases every version, and any machine can purge any writer's note.
    ID may also be that of a handoff, captured turn, message or focus rule, or profile:NAME, or focus:activity.
    """
    try:
        return memory.upkeep.purge(id, confirmed=yes)
    except RefusedError as refusal:
        confirm(refusal)
        return memory.upkeep.purge(id, confirmed=True)


def _print_diagnosis(diagnosis: Diagnosis) -> None:
    colors = {"ok": "green", "fixed": "green", "warning": "yellow", "problem": "red"}
    for check in diagnosis.checks:
        findings = [finding for finding in diagnosis.findings if finding.check == check]
        if not findings:
            terminal.out(f"{terminal.styled('ok     ', colors['ok'])}  {check}")
        for finding in findings:
            verdict = "fixed" if finding.fixed else finding.severity
            terminal.out(f"{terminal.styled(verdict.ljust(7), colors[verdict])}  {check}: {printable(finding.message)}")
            terminal.out(f"         {printable(finding.remedy)}")


@command("doctor", _print_diagnosis)
@click.option("--fix", is_flag=True, help="Repair what can be repaired. Damaged bytes go to quarantine.")
def doctor(memory: Memory, fix: bool) -> Diagnosis:
    """Check the log, the caches and the remote, and say how to fix them.

    It exits 1 while a problem is left. Warnings do not count.
    """
    diagnosis = memory.upkeep.doctor(fix=fix)
    if left := sum(finding.severity == "problem" and not finding.fixed for finding in diagnosis.findings):
        fail_afterwards(StorageError("unhealthy", f"{count(left, 'problem')} found.", "Each has its remedy."))
    return diagnosis


def _print_swept(report: SweepReport) -> None:
    if report.restored:
        terminal.out(f"Restored {count(report.restored, 'row')}. Any that has expired goes again at the next sweep.")
        terminal.say("To keep a note, find it with `amem list --status expired`, and run `amem promote ID`.")
    if report.rows or report.files or not report.restored:
        terminal.out(f"Swept {count(report.rows, 'expired row')} and {count(len(report.files), 'unused file')}.")
    if report.as_of:
        terminal.say(
            f"The clock has jumped since {times.local_date(report.as_of)}, so what expired after that stays for a few "
            "days. If today's date is right, `amem sweep --trust-clock` removes it now."
        )
    if report.archived:
        terminal.out(f"Archived {count(len(report.archived), 'learned note')} that nobody used: amem learn list --all")
    if report.decided:
        terminal.out(f"The policy now allows {', '.join(report.decided)}: decided as recommended.")


@command("sweep", _print_swept)
@click.option("--trust-clock", is_flag=True, help="Believe the date, even if it has jumped by over a week.")
@click.option("--restore", is_flag=True, help="Instead, put back what was swept in the last 14 days.")
def sweep(memory: Memory, trust_clock: bool, restore: bool) -> SweepReport:
    """Drop what has expired and route waiting questions again, as happens daily."""
    if not restore:
        return memory.upkeep.sweep(trust_clock=trust_clock)
    if not (report := memory.upkeep.restore_swept()).restored:
        terminal.say("The trash held no rows to restore.")
    return report
