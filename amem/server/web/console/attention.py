"""Console routes for events, the digest, routing rules and pins."""

from dataclasses import dataclass

from fastapi import APIRouter
from pydantic import BaseModel

from amem.attention.delivery.reports import DeliveryStatus
from amem.attention.focus.model import Profile
from amem.attention.routing.policy.model import PolicyReport
from amem.attention.routing.reports import DayOfRoutes, DigestTopic, ListedEvent, Pin, SceneReport
from amem.knowledge.notes.vocabulary import Route
from amem.server.web.console.common import Done, Ids, Limit, Text, open_in_project, run_action
from amem.server.web.site import CurrentSite

router = APIRouter()


@dataclass
class Activity:
    events: list[ListedEvent]
    days: list[DayOfRoutes]
    scene: SceneReport
    delivery: DeliveryStatus
    # A line if the judge is down, and one if a source fails.
    troubles: list[str]


@dataclass
class Rules:
    policy: PolicyReport
    pins: list[Pin]
    profiles: list[Profile]


class Pinning(BaseModel):
    topic: Text
    pinned: bool


@router.get("/activity")
def get_activity(site: CurrentSite, route: Route | None = None, limit: Limit = 50) -> Activity:
    """The newest events with why each was routed, and two weeks of routes by day."""
    with open_in_project(site) as memory:
        attention = memory.attention
        events, days = attention.events(route=route, limit=limit), attention.routes_by_day()
        troubles = [*filter(None, (memory.routing.trouble(), memory.sources.trouble()))]
        return Activity(events, days, attention.scene(), memory.delivery.status(), troubles)


@router.post("/outbox/retry")
def retry_delivery(site: CurrentSite) -> Done[DeliveryStatus]:
    return run_action(site, lambda m: m.delivery.retry())


@router.get("/digest")
def peek_at_digest(site: CurrentSite, limit: Limit = 50) -> list[DigestTopic]:
    """The digest's newest events. Nothing is marked as read."""
    with open_in_project(site) as memory:
        return memory.attention.unread(limit=limit)


@router.post("/digest/read")
def mark_digest_read(site: CurrentSite, given: Ids) -> Done[None]:
    """Mark the digest as read up to the newest of these events."""
    return run_action(site, lambda m: m.attention.mark_read(given.ids))


@router.get("/rules")
def get_rules(site: CurrentSite) -> Rules:
    """The routing policy, pins and profiles. A routing rule is a note, so the note routes add and forget it."""
    with open_in_project(site) as memory:
        return Rules(memory.policy.get(), memory.attention.pins(), memory.focus.list())


@router.post("/pins")
def set_pin(site: CurrentSite, given: Pinning) -> Done[list[Pin]]:
    return run_action(site, lambda m: (m.attention.pin if given.pinned else m.attention.unpin)(given.topic))
