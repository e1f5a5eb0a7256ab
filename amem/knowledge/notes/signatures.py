"""Finding the notes that were learned from failures, by the signature of the error."""

import json
import sqlite3
from collections.abc import Sequence

from amem.knowledge.notes import queries
from amem.knowledge.notes.queries import NoteWhere
from amem.knowledge.notes.stored import StoredNote

# The tag of a note on a failure that commands alone overcame.
WORKAROUND = "workaround"
_WORKAROUNDS_IN_A_BRIEF = 2


def _with(signature: str, projects: Sequence[str]) -> NoteWhere:
    where = NoteWhere().also("n.seq IN (SELECT seq FROM note_signatures WHERE signature = ?)", signature)
    return where.in_projects(projects, by_index=False)


def ever_noted(db: sqlite3.Connection, signature: str, projects: Sequence[str], now: float) -> list[StoredNote]:
    """Every version, whatever became of it, oldest first."""
    return queries.select(db, _with(signature, projects), now)


def answering(db: sqlite3.Connection, signature: str, project_keys: Sequence[str], now: float) -> StoredNote | None:
    """What an agent may be told of this error: the note, or the one that replaces or corrects it."""
    if not (known := ever_noted(db, signature, [queries.SHARED, *project_keys], now)):
        return None
    seqs = {note.seq for note in known}
    if all(note.status in ("superseded", "accepted", "duplicate") for note in known):
        from amem.knowledge.notes import versions

        seqs.add(versions.current(db, known[-1].id, now).seq)
    seqs.update([new for new, old, _ in queries.corrections(db, project_keys) if old in seqs])
    served = queries.served_in(project_keys, now)
    # NOT INDEXED: start from these few, and not from all of the project's.
    query = f"""SELECT n.seq FROM json_each(?) CROSS JOIN notes n NOT INDEXED ON n.seq = value
        WHERE {served.sql} ORDER BY n.project = '', n.clock DESC"""
    found = db.execute(query, (json.dumps([*seqs]), *served.values)).fetchone()
    return queries.at_seq(db, found[0], now) if found else None


def left_to_the_hook(db: sqlite3.Connection, where: NoteWhere) -> set[int]:
    """What a brief leaves out. A workaround can spare an agent the failure, but a repair means nothing before it."""
    query = f"""SELECT n.seq, EXISTS (SELECT 1 FROM note_tags t WHERE t.tag = ? AND t.seq = n.seq)
        FROM note_signatures CROSS JOIN notes n NOT INDEXED USING (seq)
        WHERE {where.sql} ORDER BY n.at DESC, n.clock DESC"""
    found = db.execute(query, (WORKAROUND, *where.values)).fetchall()
    workarounds = [seq for seq, is_workaround in found if is_workaround]
    return {seq for seq, _ in found}.difference(workarounds[:_WORKAROUNDS_IN_A_BRIEF])
