"""Console routes for questions: the timeline, answering, and changing direction."""

from fastapi import APIRouter, Response
from pydantic import BaseModel

from amem.server.web.console.common import TOTAL_HEADER, CurrentListing, Done, Ids, Text, open_in_project, run_action
from amem.server.web.site import CurrentSite
from amem.work.decisions.change import Change
from amem.work.decisions.model import Checkpoint
from amem.work.decisions.overview import TimelineEntry

router = APIRouter()


class Answer(BaseModel):
    choice: Text | None = None
    say: Text | None = None
    allow_secret: bool = False


class Direction(Answer):
    # A preview's id. Without it, nothing changes.
    apply: Text | None = None
    # Whether a choice such as "2" names the second option.
    by_number: bool = True


class Undo(BaseModel):
    # The id of the preview that was applied. Without it, the last change is undone, whichever that is.
    change: Text | None = None


# For a request without a body.
_LAST_CHANGE = Undo()


@router.get("/decisions")
def list_decisions(
    site: CurrentSite, response: Response, listing: CurrentListing, new: bool = False
) -> list[TimelineEntry]:
    """The timeline of questions, newest first. Nothing is marked as seen."""
    with open_in_project(site) as memory:
        # Folding every question is slow, so the usual page is read without that.
        if new or listing.since or listing.before or listing.oldest_first:
            found = listing.arrange(memory.decisions.timeline(new=new, limit=0), lambda entry: entry.at)
            total = len(found)
        else:
            found, total = memory.decisions.timeline(limit=listing.limit), memory.decisions.count()
    response.headers[TOTAL_HEADER] = str(total)
    return found[: listing.limit]


@router.get("/decisions/{id}")
def get_decision(site: CurrentSite, id: Text) -> TimelineEntry:
    with open_in_project(site) as memory:
        return memory.decisions.timeline_entry(id)


@router.post("/decisions/seen")
def mark_seen(site: CurrentSite, given: Ids) -> Done[None]:
    return run_action(site, lambda m: m.decisions.mark_looked(given.ids))


@router.post("/decisions/take-recommendations")
def take_recommendations(site: CurrentSite, given: Ids) -> Done[list[Checkpoint]]:
    """Answer these questions as recommended, if they still wait. Tier 0, irreversible and costly ones are skipped."""
    return run_action(site, lambda m: m.decisions.take_recommendations(given.ids))


@router.post("/decisions/{id}/answer")
def answer_question(site: CurrentSite, id: Text, given: Answer) -> Done[Checkpoint]:
    return run_action(site, lambda m: m.decisions.answer(id, **given.model_dump()))


@router.post("/decisions/{id}/change")
def change_direction(site: CurrentSite, id: Text, given: Direction) -> Done[Change]:
    return run_action(
        site, lambda m: m.decisions.change(id, **given.model_dump()), lambda m: m.decisions.get(id).project
    )


@router.post("/decisions/{id}/undo")
def undo_change(site: CurrentSite, id: Text, given: Undo = _LAST_CHANGE) -> Done[Checkpoint]:
    return run_action(site, lambda m: m.decisions.undo(id, change=given.change))
