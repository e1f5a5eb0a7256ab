"""Console routes for what waits for the user, and for reviewing candidates."""

from dataclasses import dataclass

from fastapi import APIRouter
from pydantic import BaseModel

from amem.admin.overview import Inbox
from amem.attention.routing.reports import Why
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.vocabulary import Kind
from amem.server.web.console.common import Done, Limit, Text, open_in_project, run_action
from amem.server.web.site import CurrentSite

router = APIRouter()


@dataclass
class Counts:
    needs_you: int
    new_decisions: int
    new_learned: int
    # By key, what to call the projects that have no remote.
    folder_names: dict[str, str]


@dataclass
class InboxPage(Inbox):
    # By task id, the event that proposed it.
    task_events: dict[str, Why]


class Acceptance(BaseModel):
    text: Text | None = None
    kind: Kind | None = None
    # An empty title removes the candidate's.
    title: Text | None = None
    allow_secret: bool = False


@router.get("/counts")
def get_counts(site: CurrentSite) -> Counts:
    """Count what waits for the user, the newly decided questions and the newly learned notes."""
    with open_in_project(site) as memory:
        learned = len(memory.learning.list(new=True))
        return Counts(
            memory.inbox(limit=0).count(), memory.decisions.count_new(), learned, memory.projects.folder_names()
        )


@router.get("/inbox")
def get_inbox(site: CurrentSite, limit: Limit = 50) -> InboxPage:
    """Everything that waits for the user, in every project. `limit` applies to candidates only."""
    with open_in_project(site) as memory:
        inbox = memory.inbox(limit)
        return InboxPage(**vars(inbox), task_events=memory.routing.task_events([task.id for task in inbox.tasks]))


@router.post("/candidates/{id}/accept")
def accept_candidate(site: CurrentSite, id: Text, given: Acceptance) -> Done[Note]:
    return run_action(site, lambda m: m.review.accept(id, **given.model_dump()), lambda m: m.review.get(id).project)


@router.post("/candidates/{id}/reject")
def reject_candidate(site: CurrentSite, id: Text) -> Done[Note]:
    return run_action(site, lambda m: m.review.reject(id))
