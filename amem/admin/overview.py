"""Queries that span capabilities: looking up any id, and listing everything that waits for the user."""

from dataclasses import dataclass

from amem.attention.routing.vocabulary import is_event_id
from amem.errors import NotFoundError
from amem.knowledge.history.model import Turn
from amem.knowledge.history.service import History
from amem.knowledge.notes.explain import Disagreement, NoteWithChain
from amem.knowledge.notes.service import Notes
from amem.work.decisions.model import Checkpoint
from amem.work.decisions.overview import Question
from amem.work.decisions.service import Decisions
from amem.work.decisions.vocabulary import is_question_id
from amem.work.review.service import Candidate, Review
from amem.work.tasks.model import Task
from amem.work.tasks.service import Tasks


@dataclass
class Inbox:
    questions: list[Question]
    # The oldest candidates, up to the limit. `unreviewed` is the total.
    candidates: list[Candidate]
    unreviewed: int
    disputes: list[Disagreement]
    tasks: list[Task]

    def count(self) -> int:
        return len(self.questions) + self.unreviewed + len(self.disputes) + len(self.tasks)


def inbox(notes: Notes, review: Review, decisions: Decisions, tasks: Tasks, limit: int) -> Inbox:
    unreviewed = notes.list(status="unreviewed", all_projects=True, limit=0)[::-1]
    return Inbox(
        questions=decisions.waiting(),
        candidates=[review.get(note.id) for note in unreviewed[:limit]],
        unreviewed=len(unreviewed),
        disputes=notes.disagreements(),
        tasks=[task for task in tasks.list(all_projects=True) if task.needs_person],
    )


def look_up(notes: Notes, decisions: Decisions, history: History, id: str) -> NoteWithChain | Turn | Checkpoint:
    if is_event_id(id):
        raise NotFoundError("not_found", "That is the id of an event.", "`amem why ID` shows how it was routed.")
    if is_question_id(id):
        return decisions.get(id)
    try:
        return notes.open(id)
    except NotFoundError as no_note:
        if no_note.code != "not_found":
            raise
        try:
            return history.get(id)
        except NotFoundError:
            raise no_note from None
