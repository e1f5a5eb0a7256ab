"""Where a brief's bytes go, and what it leaves out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from amem.base.privacy import agent_frame
from amem.base.privacy.display import SHORT_ID
from amem.knowledge.notes import near_duplicates
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.stored import StoredNote
from amem.recall.brief.lines import rule_text, size
from amem.recall.brief.ranking import Focus, Pool
from amem.recall.brief.rules import holds_everywhere

_FRAME = "Frame and notices"
_NOTES_NAMED = 50


@dataclass
class Section:
    name: str
    bytes: int


@dataclass
class LeftOut:
    note: Note
    reason: Literal["too_long", "repeats", "no_room"]


@dataclass
class BriefBudget:
    text: str
    budget: int
    # They add up to the size of the text.
    sections: list[Section]
    # Every preference that is left out, then the notes that came closest, of `omitted` in all.
    left_out: list[LeftOut]
    omitted: int
    # Hooks are switched off here, so no session is given it.
    off: bool


def sections(text: str) -> list[Section]:
    """Stored text can neither end a line nor start a heading, so the brief's own lines tell its sections apart."""
    sizes: dict[str, int] = {}
    name = _FRAME
    for line in agent_frame.body_of(text).split("\n")[:-1]:
        if line.startswith("## "):
            name = line.removeprefix("## ")
        elif line.startswith(("Omitted: ", "Notice: ")):
            name = _FRAME
        sizes[name] = sizes.get(name, 0) + size(line) + 1
    sizes.pop(_FRAME, None)
    sizes[_FRAME] = size(text) - sum(sizes.values())
    return [Section(name, number) for name, number in sizes.items() if number]


def left_out(
    pool: Pool, focus: Focus, live_rules: Sequence[StoredNote], shown: Collection[str]
) -> tuple[list[LeftOut], int]:
    """`shown` holds the ids in the brief, whole or short."""
    short_ids = {row_id[:SHORT_ID] for row_id in shown}
    dropped = [
        LeftOut(rule.note(), "no_room" if rule_text(rule.payload["text"]) else "too_long")
        for rule in live_rules
        if rule.id[:SHORT_ID] not in short_ids and holds_everywhere(rule)
    ]
    notes: list[LeftOut] = []
    remaining, taken, said = pool.count(focus), set(), near_duplicates.SeenNotes()
    for stored in pool.ranked(focus, len(short_ids) + _NOTES_NAMED):
        is_equal = stored.dedup_key in taken
        taken.add(stored.dedup_key)
        repeats = not is_equal and stored.status != "disputed" and said.repeats(stored.payload)
        if is_equal or stored.id[:SHORT_ID] in short_ids:
            remaining -= 1
        elif len(notes) < _NOTES_NAMED:
            notes.append(LeftOut(stored.note(), "repeats" if repeats else "no_room"))
    return dropped + notes, len(dropped) + remaining
