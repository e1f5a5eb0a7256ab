"""Console routes for the user's actions on a task: approve, accept, retry and cancel."""

from fastapi import APIRouter
from pydantic import BaseModel

from amem.server.web.console.common import Done, Text, run_action
from amem.server.web.site import CurrentSite
from amem.work.tasks.model import Task

router = APIRouter(prefix="/tasks/{id}")


class Approval(BaseModel):
    # An acceptance command, split as a shell would split it.
    accept: Text | None = None
    allow_secret: bool = False


class Ruling(BaseModel):
    outcome: Text | None = None


@router.post("/approve")
def approve_task(site: CurrentSite, id: Text, given: Approval) -> Done[Task]:
    return run_action(site, lambda m: m.tasks.approve(id, **given.model_dump()), lambda m: m.tasks.get(id).project)


@router.post("/accept")
def accept_task(site: CurrentSite, id: Text, given: Ruling) -> Done[Task]:
    return run_action(site, lambda m: m.tasks.accept(id, outcome=given.outcome))


@router.post("/retry")
def retry_task(site: CurrentSite, id: Text) -> Done[Task]:
    """Let the executor try again at a task that it handed over to the user."""
    return run_action(site, lambda m: m.tasks.retry(id))


@router.post("/cancel")
def cancel_task(site: CurrentSite, id: Text) -> Done[Task]:
    return run_action(site, lambda m: m.tasks.cancel(id))
