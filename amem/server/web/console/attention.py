"""Console routes for events, the digest, routing rules and pins."""

from dataclasses import dataclass

from fastapi import APIRouter
from pydantic import BaseModel

from amem.attention.delivery.reports import DeliveryStatus
from amem.attention.focus.model import Profile
from amem.attention.routing.policy.model import PolicyChange, PolicyReport
from amem.attention.routing.reports import (
    DayOfRoutes,
    DigestTopic,
    Feedback,
    ListedEvent,
    Pin,
    PinException,
    SceneReport,
)
from amem.knowledge.notes.vocabulary import Route
from amem.server.web.console.common import CurrentListing, Done, Ids, Limit, Text, open_in_project, run_action
from amem.server.web.site import CurrentSite
from amem.work.decisions.model import Checkpoint

router = APIRouter()


@dataclass
class Activity:
    events: list[ListedEvent]
    days: list[DayOfRoutes]
    scene: SceneReport
    delivery: DeliveryStatus
    # A line if the judge is down, and one if a source fails.
    troubles: list[str]
    # How many events match, before the limit.
    total: int


@dataclass
class Rules:
    policy: PolicyReport
    pins: list[Pin]
    profiles: list[Profile]
    exceptions: list[PinException]


@dataclass
class DigestOverview:
    # Grouped by topic, and within one oldest first.
    events: list[ListedEvent]
    questions: list[Checkpoint]
    new_decisions: int


class GivenSignal(BaseModel):
    signal: Text
    # False takes it back.
    given: bool


class RuleDefinition(BaseModel):
    topic: Text
    route: Route
    profile: Text = ""
    # The rule to change. Without it, a shared rule is added.
    id: Text | None = None


class Pinning(BaseModel):
    topic: Text
    pinned: bool


@router.get("/activity")
def get_activity(site: CurrentSite, listing: CurrentListing, route: Route | None = None) -> Activity:
    """The newest events with why each was routed, and two weeks of routes by day."""
    with open_in_project(site) as memory:
        attention = memory.attention
        events, total = attention.events_in(
            listing.period(), route=route, oldest_first=listing.oldest_first, limit=listing.limit
        )
        days = attention.routes_by_day()
        troubles = [*filter(None, (memory.routing.trouble(), memory.sources.trouble()))]
        return Activity(events, days, attention.scene(), memory.delivery.status(), troubles, total)


@router.get("/events/{id}")
def get_event(site: CurrentSite, id: Text) -> ListedEvent:
    with open_in_project(site) as memory:
        return memory.attention.explain([id])[0]


@router.post("/events/{id}/feedback")
def set_feedback(site: CurrentSite, id: Text, given: GivenSignal) -> Done[Feedback]:
    """Give a signal on an event, or take it back."""
    return run_action(
        site, lambda m: (m.attention.feedback if given.given else m.attention.undo_feedback)(id, given.signal)
    )


@router.post("/outbox/retry")
def retry_delivery(site: CurrentSite) -> Done[DeliveryStatus]:
    return run_action(site, lambda m: m.delivery.retry())


@router.get("/digest")
def peek_at_digest(site: CurrentSite, limit: Limit = 50) -> list[DigestTopic]:
    """The digest's newest events. Nothing is marked as read."""
    with open_in_project(site) as memory:
        return memory.attention.unread(limit=limit)


@router.get("/digest/overview")
def get_digest_overview(site: CurrentSite, limit: Limit = 50) -> DigestOverview:
    """What `amem digest --peek` lists, with the whole of each of the newest events."""
    with open_in_project(site) as memory:
        ids = [event.id for topic in memory.attention.unread(limit=limit) for event in topic.events]
        waiting = memory.decisions.list(asked=True, all_projects=True, limit=0)
        return DigestOverview(memory.attention.explain(ids), waiting, memory.decisions.count_new())


@router.post("/digest/read")
def mark_digest_read(site: CurrentSite, given: Ids) -> Done[None]:
    """Mark the digest as read up to the newest of these events."""
    return run_action(site, lambda m: m.attention.mark_read(given.ids))


@router.get("/rules")
def get_rules(site: CurrentSite) -> Rules:
    """The routing policy, pins and profiles. A routing rule is a note, so the note routes forget it."""
    with open_in_project(site) as memory:
        return Rules(
            memory.policy.get(), memory.attention.pins(), memory.focus.list(), memory.attention.pin_exceptions()
        )


@router.post("/rules")
def set_rule(site: CurrentSite, given: RuleDefinition) -> Done[PolicyChange]:
    """Add or change a routing rule. It replaces any other for the same topic, project and profile."""
    return run_action(site, lambda m: m.policy.set_rule(**given.model_dump()))


@router.post("/pins")
def set_pin(site: CurrentSite, given: Pinning) -> Done[list[Pin]]:
    return run_action(site, lambda m: (m.attention.pin if given.pinned else m.attention.unpin)(given.topic))
