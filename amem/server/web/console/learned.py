"""Console routes for what amem has learned."""

from dataclasses import dataclass

from fastapi import APIRouter

from amem.knowledge.learned.mode import Mode
from amem.knowledge.notes.model import Note
from amem.learning.ledger import LearnedNote
from amem.server.web.console.common import CurrentListing, Done, Ids, Text, open_in_project, run_action
from amem.server.web.site import CurrentSite

router = APIRouter()


@dataclass
class LearnedPage:
    mode: Mode
    # Up to the limit, the new ones first. `new` is the total of those.
    notes: list[LearnedNote]
    new: int
    total: int


@router.get("/learned")
def list_learned(site: CurrentSite, listing: CurrentListing) -> LearnedPage:
    """What was learned, in every project. Nothing is marked as seen."""
    with open_in_project(site) as memory:
        notes = listing.arrange(memory.learning.list(), lambda note: note.learned.stored)
        notes.sort(key=lambda note: not note.new)
        new = sum(note.new for note in notes)
        return LearnedPage(memory.learning.state().mode, notes[: listing.limit], new, len(notes))


@router.post("/learned/seen")
def mark_learned_seen(site: CurrentSite, given: Ids) -> Done[None]:
    return run_action(site, lambda m: m.learning.mark_looked(given.ids))


@router.post("/learned/{id}/keep")
def keep_learned(site: CurrentSite, id: Text) -> Done[Note]:
    """Vouch for a learned note, or accept it if it is a candidate."""
    return run_action(site, lambda m: m.learning.keep(id))
