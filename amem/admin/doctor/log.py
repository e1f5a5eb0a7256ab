"""Checks of the log: damaged lines, stray files, unreadable rows, unfinished purges and clocks."""

import os
from collections.abc import Iterator
from functools import cache, partial

from amem.admin.doctor.model import RUN_FIX, Symptom
from amem.admin.purge import finish
from amem.base import files, times
from amem.base.privacy.display import count, one_line
from amem.errors import AmemError
from amem.storage import purge, writer_id
from amem.storage.log import copies, listing, rows, segments
from amem.storage.store import Store
from amem.sync import auto
from amem.sync.service import Sync

_LINES_NAMED = 5
_SKEW_SECONDS = 300


def _cause(line: bytes) -> str:
    if len(line) > rows.MAX_ROW_BYTES:
        return "over 1 MiB"
    return "does not match its id" if line.startswith(b"{") and rows.parse(line) else "torn or not a row"


def _quarantine(store: Store, segment: str) -> str:
    home = store.home
    with store.writing():
        contents = segments.read(home, segment)
        if not contents.damaged:
            return f"The damaged bytes are in {home.quarantine}."
        path = segments.quarantine(home, segment, (line for _, line in contents.damaged))
        segments.rewrite(home, segment, contents.lines.values())
        store.changed()
    return f"The damaged bytes are in {path}."


def damaged_lines(store: Store, sync: Sync) -> Iterator[Symptom]:
    @cache
    def refill() -> str:
        try:
            if not auto.remotes(store.home, store.settings):
                return ""
            sync.run()
        except AmemError:
            return " The remote could not be reached; the next sync refills whatever it holds."
        return " Whatever the remote holds of the segment is back in it."

    def fix(segment: str) -> str:
        # Refill first: while the damaged lines are still there, sync does not mistake the missing rows for a fork.
        refilled = refill() if listing.writer_of(segment) else ""
        return _quarantine(store, segment) + refilled

    for segment in listing.segments(store.home):
        if damaged := segments.read(store.home, segment).damaged:
            named = ", ".join(f"line {number} ({_cause(line)})" for number, line in damaged[:_LINES_NAMED])
            yield Symptom(
                f"{segment} has {count(len(damaged), 'damaged line')}: {named}.",
                "`amem doctor --fix` moves the bytes to quarantine, and refills the segment from the remote.",
                partial(fix, segment),
            )


def stray_files(store: Store) -> Iterator[Symptom]:
    home = store.home
    found = [copy for space in home.spaces() for copy in copies.of_segments(home, space) if copy.original]
    copied_folders = {os.path.dirname(copy.name) for copy in found} - {os.path.dirname(copy.original) for copy in found}
    for listed in (each for space in home.spaces() for each in listing.synced_folders(space)):
        folder = home.path(listed)
        if listed in copied_folders:
            continue
        if os.path.isdir(folder) and not writer_id.is_writer_id(os.path.basename(listed)):
            yield Symptom(
                f"{one_line(listed)} is read, but cannot sync under that name.",
                "Rename the folder, using only lower-case letters and digits.",
            )
        for name in files.names_in(folder):
            is_read = listing.is_segment_name(name) or listing.original_name(name)
            if not (is_read or name.startswith(".") or name.endswith(files.TEMPORARY_SUFFIX)):
                yield Symptom(
                    f"{one_line(listed)}/{one_line(name)} is not a segment, and is not read.",
                    "If it holds rows, move it to a new folder in log/ as 000001.jsonl. A row held twice counts once.",
                    severity="warning",
                )


def unreadable_rows(store: Store) -> Iterator[Symptom]:
    if inert := store.index.row_counts()[1]:
        yield Symptom(
            f"This amem cannot read {count(inert, 'row')}, which it keeps and syncs.",
            "Upgrade amem to see what another machine wrote.",
            severity="warning",
        )


def purges(store: Store, sync: Sync) -> Iterator[Symptom]:
    def fix() -> str:
        finish(store, sync)
        return "The purge is complete on this machine."

    if purge.is_unfinished(store):
        yield Symptom("The text of a purged note may still be in this home.", RUN_FIX, fix)
    if stubs := purge.count_unexplained_stubs(store):
        yield Symptom(
            f"No purge row accounts for {count(stubs, 'stub')}.",
            "Run `amem sync`, which brings the purge row if there is one.",
            severity="warning",
        )


def clocks(store: Store) -> Iterator[Symptom]:
    if ahead := store.rows_far_ahead():
        yield Symptom(
            f"The clock of {count(ahead, 'row')} is over a year ahead. It is ignored when new rows are ordered.",
            "Check the date on each of your machines, this one included.",
            severity="warning",
        )
    now = store.now()
    # The first row beyond the tolerance is from the fast machine: later ones may only have followed its clock.
    window = (int((now + _SKEW_SECONDS) * 1000), int((now + times.YEAR) * 1000))
    first = "SELECT clock, line FROM rows WHERE clock > ? AND clock <= ? ORDER BY clock LIMIT 1"
    if found := store.db().execute(first, window).fetchone():
        writer = one_line(str(rows.parse(found[1]).get("writer")))[:64]
        yield Symptom(
            f"Writer {writer} wrote a row dated {times.stamp(found[0] / 1000)}, but here it is {times.stamp(now)}.",
            "Set the clock of whichever machine is wrong. Edits keep their order meanwhile; ages are off.",
            severity="warning",
        )
