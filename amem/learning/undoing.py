"""Taking back all that was learned since a date, and bringing it back."""

from dataclasses import dataclass

from amem.knowledge.handoffs import recaps
from amem.knowledge.learned import marks
from amem.knowledge.learned.tables import REDO, UNDO, LearningMarkPayload
from amem.knowledge.notes import queries, rows
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.set_status import mark_notes
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import SERVED
from amem.learning.ledger import Ledger
from amem.storage.store import Store
from amem.work.decisions import answered

_HIDDEN = ("forgotten", "rejected")


@dataclass
class UndoReport:
    notes: list[Note]
    answers: int
    recaps: int
    # Learned in that time, and left alone because the user has accepted, edited or confirmed them.
    kept: list[Note]


def _due(store: Store, since: float) -> tuple[list[StoredNote], list[str], list[str], list[Note]]:
    db = store.db()
    ledger = Ledger(db, store.now())
    # Superseded ones too: each would come back in the place of its successor.
    notes = ledger.notes((*SERVED, "archived", "superseded"), since)
    kept = [stored.note() for stored in notes if ledger.is_kept(stored) and stored.status in SERVED]
    unkept = [stored for stored in notes if not ledger.is_kept(stored)]
    return unkept, answered.learned_since(db, since), recaps.learned_since(store.home, db, since), kept


def _notes(store: Store, stored: list[StoredNote]) -> list[Note]:
    return [each.note() for each in queries.by_ids(store.db(), [each.id for each in stored], store.now())]


def undo(store: Store, since: float, *, dry_run: bool) -> UndoReport:
    notes, questions, recapped, kept = _due(store, since)
    if (notes or questions or recapped) and not dry_run:
        with store.writing():
            notes, questions, recapped, kept = _due(store, since)
            # First, so that `redo` also mends an undo that was killed half-way.
            undone = LearningMarkPayload(of=[*(n.id for n in notes), *questions, *recapped])
            store.append(store.draft(UNDO, undone, after=marks.last_undo_clock(store.db())))
            mark_notes(store, rows.FORGET, notes)
            store.changed(everywhere=True)
    return UndoReport(_notes(store, notes), len(questions), len(recapped), kept)


def redo(store: Store) -> UndoReport:
    """Reverses the last undo that still stands."""
    if not marks.last_undone(store.db()):
        return UndoReport([], 0, 0, [])
    with store.writing():
        ids = marks.last_undone(store.db())
        notes = [each for each in queries.by_ids(store.db(), ids, store.now()) if each.status in _HIDDEN]
        mark_notes(store, rows.RESTORE, notes)
        store.append(store.draft(REDO, LearningMarkPayload(of=ids), after=marks.last_undo_clock(store.db())))
        store.changed(everywhere=True)
    db, back = store.db(), set(ids)
    questions, recapped = answered.learned_since(db, 0), recaps.learned_since(store.home, db, 0)
    return UndoReport(_notes(store, notes), len(back.intersection(questions)), len(back.intersection(recapped)), [])
