"""What needs the person, and the review queue."""

from dataclasses import dataclass

from fastapi import APIRouter
from pydantic import BaseModel

from amem.knowledge.notes.explain import Disagreement
from amem.knowledge.notes.model import Note
from amem.knowledge.notes.vocabulary import Kind
from amem.memory import Memory
from amem.server.web.console.common import Done, Limit, Text, act, seen_from
from amem.server.web.site import Here
from amem.work.decisions.overview import Question
from amem.work.review.service import Candidate
from amem.work.tasks.model import Task

router = APIRouter()


@dataclass
class Counts:
    needs_you: int
    new_decisions: int


@dataclass
class Inbox:
    questions: list[Question]
    # The oldest, of `unreviewed` in all.
    candidates: list[Candidate]
    unreviewed: int
    disputes: list[Disagreement]
    tasks: list[Task]


class Acceptance(BaseModel):
    text: Text | None = None
    kind: Kind | None = None
    allow_secret: bool = False


def _inbox(memory: Memory, limit: int) -> Inbox:
    unreviewed = memory.notes.list(status="unreviewed", all_projects=True, limit=0)[::-1]
    return Inbox(
        questions=memory.decisions.waiting(),
        candidates=[memory.review.get(note.id) for note in unreviewed[:limit]],
        unreviewed=len(unreviewed),
        disputes=memory.notes.disagreements(),
        tasks=[task for task in memory.tasks.list(all_projects=True) if task.needs_person],
    )


@router.get("/counts")
def get_counts(site: Here) -> Counts:
    """How much waits for the person."""
    with seen_from(site) as memory:
        inbox = _inbox(memory, limit=0)
        waiting = len(inbox.questions) + inbox.unreviewed + len(inbox.disputes) + len(inbox.tasks)
        return Counts(waiting, memory.decisions.count_new())


@router.get("/inbox")
def get_inbox(site: Here, limit: Limit = 50) -> Inbox:
    """All that waits for the person, in every project. `limit` is on candidates."""
    with seen_from(site) as memory:
        return _inbox(memory, limit)


@router.post("/candidates/{id}/accept")
def accept_candidate(site: Here, id: Text, given: Acceptance) -> Done[Note]:
    return act(site, lambda m: m.review.accept(id, **given.model_dump()), lambda m: m.review.get(id).project)


@router.post("/candidates/{id}/reject")
def reject_candidate(site: Here, id: Text) -> Done[Note]:
    return act(site, lambda m: m.review.reject(id))
