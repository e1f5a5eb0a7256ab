"""Which of the notes that a session was shown have since been replaced or taken back."""

import sqlite3
from collections.abc import Collection, Sequence

from amem.base.privacy.display import SHORT_ID
from amem.knowledge.notes import queries
from amem.knowledge.notes.stored import StoredNote

# An archived or expired note has only grown old, which a running session need not hear.
_ENDED = ("superseded", "forgotten", "purged", "accepted", "rejected")


class Outdated:
    def __init__(self) -> None:
        # The short ids that have ended since the session last heard, and those of them whose words no longer hold.
        self.ended: list[str] = []
        self.untrue: list[str] = []
        # The notes that stand in their place, and those that were withdrawn and hold again.
        self.current: list[StoredNote] = []
        # The short ids of current notes whose words the session has: accepting a candidate gives it a new id.
        self.known: list[str] = []


def among(
    db: sqlite3.Connection,
    shown: Collection[str],
    withdrawn: Collection[str],
    project_keys: Sequence[str],
    visible: queries.NoteWhere,
    now: float,
) -> Outdated:
    """The session already knows that those in `withdrawn` do not apply. While all hold, no note is parsed."""
    found = Outdated()
    heard = queries.statuses(db, (word for word in shown if len(word) == SHORT_ID))
    corrected_by = {old: new for new, old, _ in queries.corrections(db, project_keys)}
    holding = {i[:SHORT_ID]: seq for seq, i, status in heard if status not in _ENDED and seq not in corrected_by}
    ended = [(seq, i, status) for seq, i, status in heard if not (i[:SHORT_ID] in holding or i[:SHORT_ID] in withdrawn)]
    seqs = {seq for short_id, seq in holding.items() if short_id in withdrawn}
    if ended:
        from amem.knowledge.notes import chains

        seqs.update(seq for seq, _, _ in queries.statuses(db, chains.connected(db, (i for _, i, _ in ended))))
    while corrections := {corrected_by[seq] for seq in seqs & corrected_by.keys()} - seqs:
        seqs |= corrections
    if seqs:
        found.current = queries.select(db, visible.only(seqs), now)
    for seq, row_id, status in ended:
        words = queries.at_seq(db, seq, now).payload["text"] if status == "accepted" else None
        same = [note.id[:SHORT_ID] for note in found.current if note.payload["text"] == words]
        found.ended.append(row_id[:SHORT_ID])
        found.known += same
        if not same:
            found.untrue.append(row_id[:SHORT_ID])
    return found
