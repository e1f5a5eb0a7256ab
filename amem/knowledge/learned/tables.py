"""The rows that turn learning on or off and that say what became of its notes, and their tables."""

import sqlite3
from typing import TYPE_CHECKING, Literal, NotRequired, TypedDict

from amem.storage.index.projection import Projection
from amem.storage.log.rowtypes import RowType

if TYPE_CHECKING:
    from amem.storage.index.projection import Entry


class LearningPayload(TypedDict):
    """With `on`, what is learned is a candidate. With `auto`, it is a note."""

    mode: Literal["off", "on", "auto"]
    # Only a no to `setup`'s question, which a new machine may ask before it has synced. Any other choice outweighs it.
    declined: NotRequired[bool]
    seen: NotRequired[list[str]]


class LearningMarkPayload(TypedDict):
    # Not `targets`: a version that cannot read the row would count those as marks on the notes.
    of: list[str]


LEARNING = RowType("learning", LearningPayload, personal=True)
# Notes that were repeated or opened or, in a row by the user, kept.
USED = RowType("learning.used", LearningMarkPayload, divisible="of")
LOOKED = RowType("learning.looked", LearningMarkPayload, activity=True)
# The origins of rejected candidates. A rejection is local, and other machines would learn the lesson again.
VETO = RowType("learning.veto", LearningMarkPayload)
# What one `learn undo` took back: notes, and the recaps and answers' origins that are hidden until a `learn redo`.
UNDO = RowType("learning.undo", LearningMarkPayload, divisible="of")
REDO = RowType("learning.redo", LearningMarkPayload, divisible="of")


def _insert(db: sqlite3.Connection, entries: "list[Entry]") -> None:
    for seq, row, _ in entries:
        if row["op"] != LEARNING.op:
            marks = [(seq, row["op"], each, row["by"]) for each in row["payload"]["of"]]
            db.executemany("INSERT INTO learning_marks VALUES (?, ?, ?, ?)", marks)
        elif row["by"] == "person":  # only the user's choice counts, whatever wrote the row
            db.execute("INSERT INTO learning_modes VALUES (?)", (seq,))


PROJECTION = Projection(
    types=(LEARNING, USED, LOOKED, VETO, UNDO, REDO),
    tables=(
        "CREATE TABLE learning_modes(seq INTEGER PRIMARY KEY)",
        "CREATE TABLE learning_marks(seq INT, op TEXT, subject TEXT, actor TEXT)",
    ),
    indexes=("CREATE INDEX learning_marks_by_subject ON learning_marks(op, subject)",),
    insert=_insert,
    reaching_others=(UNDO.op, REDO.op),
)
