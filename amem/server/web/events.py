"""Pushing events and giving feedback on them."""

from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from amem.attention.routing.model import Routed
from amem.attention.routing.reports import Feedback
from amem.attention.routing.vocabulary import SIGNALS, URGENCIES
from amem.server.web.site import CurrentSite, UserMemory, any_token

router = APIRouter(tags=["events"])


class NewEvent(BaseModel):
    source: str
    summary: str
    topic: str | None = None
    detail: str | None = None
    urgency: Annotated[str, Field(json_schema_extra={"enum": [*URGENCIES]})] | None = None
    key: str | None = None


class Signal(BaseModel):
    id: str
    signal: Annotated[str, Field(json_schema_extra={"enum": [*SIGNALS]})]


@router.post("/events", dependencies=[Depends(any_token)])
async def push_event(event: NewEvent, site: CurrentSite) -> Routed:
    """Route an event, as `amem push` does. Either token will do."""
    return await site.intake.push(**event.model_dump())


@router.post("/feedback")
def give_feedback(given: Signal, memory: UserMemory) -> Feedback:
    """Say how an event should have been treated, as `amem feedback` does."""
    return memory.attention.feedback(given.id, given.signal)
