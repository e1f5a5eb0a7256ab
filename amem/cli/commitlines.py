"""Printing the commits that search found, for a terminal or a pipe."""

from collections.abc import Sequence

from amem.base.privacy.display import clip, one_line
from amem.base.times import local_date
from amem.cli import terminal
from amem.cli.terminal import styled
from amem.knowledge.commits.model import CommitHit

_SHORT_HASH = 10
_LINE_BYTES = 400
_PATHS_SHOWN = 3


def _files(hit: CommitHit) -> str:
    more = len(hit.paths) - _PATHS_SHOWN
    return one_line(", ".join(hit.paths[:_PATHS_SHOWN])) + f" and {more} more" * (more > 0)


def print_commits(hits: Sequence[object]) -> None:
    """Each as its subject, the part of its body that matches, and its files."""
    columns = terminal.width()

    def fitted(text: str, used: int) -> str:
        return terminal.fit(text, max(columns - used, 1)) if columns else clip(text, _LINE_BYTES)

    for hit in (hit for hit in hits if isinstance(hit, CommitHit)):
        short, date, subject = hit.ref[:_SHORT_HASH], local_date(hit.at), one_line(hit.text.partition("\n")[0])
        terminal.out(f"{styled(short, 'yellow')}  {date}  {fitted(subject, len(short + date) + 4)}")
        body = hit.snippet.removeprefix(subject).strip()
        if body and body.strip("…") not in subject:
            terminal.out(f"  {body}")
        if hit.paths:
            terminal.out(f"  {styled(fitted(_files(hit), 2), dim=True)}")
    if not hits:
        terminal.say("No commits found.")
