"""`memory.attention`: what the user does with routing, such as feedback, the digest, the scene and pins."""

import math
from collections.abc import Sequence
from itertools import islice

from amem.attention.routing import digests, feedback, learning, queries, reports, rows, scene
from amem.attention.routing.policy import current
from amem.attention.routing.policy.service import RoutingPolicy
from amem.attention.routing.reports import (
    DayOfRoutes,
    Digest,
    DigestTopic,
    Feedback,
    ListedEvent,
    Pin,
    PinException,
    SceneReport,
)
from amem.attention.routing.vocabulary import THRESHOLDS
from amem.base import times
from amem.base.actor import PERSON, require_person
from amem.base.when import spans
from amem.errors import NotFoundError, one_of
from amem.knowledge.notes.filters import check_limit
from amem.knowledge.notes.vocabulary import ROUTES
from amem.knowledge.projects.service import Projects
from amem.storage.store import Capability, Store, operation
from amem.work.decisions.service import Decisions


class Attention(Capability):
    """Feedback and pins sync. The scene and the digest stay on this machine."""

    def __init__(self, store: Store, projects: Projects, decisions: Decisions, policy: RoutingPolicy) -> None:
        super().__init__(store)
        self._projects = projects
        self._decisions = decisions
        self._policy = policy

    @operation
    def feedback(self, id: str, signal: str) -> Feedback:
        """Say how an event should have been treated. Feedback on an unknown event is kept, and teaches nothing."""
        return feedback.give(self._store, self._policy, id, signal)

    @operation
    def undo_feedback(self, id: str, signal: str) -> Feedback:
        """Take a signal back, with all that it did to weights, pins and rules."""
        return feedback.take_back(self._store, self._policy, id, signal)

    @operation
    def digest(self, *, peek: bool = False) -> Digest:
        """Everything since the last digest, by topic. It is marked as read, unless `peek` is set or an agent asks."""
        store, db = self._store, self._store.db()
        events = list(queries.kept_after(db, digests.read_through(db)))
        marks_read = store.actor == PERSON and not peek
        digest = Digest(
            reports.by_topic(db, [*filter(digests.is_listed, events)]),
            self._decisions.list(asked=True, all_projects=True, limit=0),
            self._decisions.list(new=True, all_projects=True, limit=0, look=marks_read),
        )
        if marks_read and events:
            store.append(store.draft(rows.DIGEST, rows.DigestPayload(through=events[-1]["clock"])))
        return digest

    @operation
    def unread(self, *, limit: int = 50) -> list[DigestTopic]:
        """The digest's newest events, by topic, without marking them as read. A limit of 0 gives all."""
        db = self._store.db()
        events = filter(digests.is_listed, queries.kept_after(db, digests.read_through(db), newest_first=True))
        return reports.by_topic(db, [*islice(events, check_limit(limit))][::-1])

    @operation
    def mark_read(self, ids: Sequence[str]) -> None:
        """Mark the digest as read up to the newest of these events, so one that came after `unread` is not skipped."""
        store = self._store
        require_person(store.actor, "mark the digest as read")
        through = max((queries.get(store.db(), id)["clock"] for id in ids), default=0)
        if through > digests.read_through(store.db()):
            store.append(store.draft(rows.DIGEST, rows.DigestPayload(through=through)))

    @operation
    def events(self, *, route: str | None = None, limit: int = 50) -> list[ListedEvent]:
        """This machine's events, newest first, each with why it was routed so. A limit of 0 gives all."""
        return self.events_in((-math.inf, math.inf), route=route, limit=limit)[0]

    @operation
    def events_in(
        self, period: tuple[float, float], *, route: str | None = None, oldest_first: bool = False, limit: int = 50
    ) -> tuple[list[ListedEvent], int]:
        """As `events`, between two times in Unix seconds, with how many there are before the limit."""
        db = self._store.db()
        routes = [one_of("route", route, ROUTES)] if route else ROUTES
        found, total = queries.in_period(db, routes, period, check_limit(limit), oldest_first=oldest_first)
        return self._listed(found), total

    @operation
    def explain(self, ids: Sequence[str]) -> list[ListedEvent]:
        """These events, as `events` lists them."""
        return self._listed([queries.get(self._store.db(), id) for id in ids])

    def _listed(self, events: list[queries.Row]) -> list[ListedEvent]:
        db = self._store.db()
        policy = current.load(db, self._projects.keys_here(), self._store.now())
        rules = {topic: policy.rule_for(topic) for topic in {row["payload"]["topic"] for row in events}}
        muted = {topic for topic, rule in rules.items() if rule and rule.route == "drop"}
        return [
            ListedEvent(
                **vars(reports.why(db, row)), question=self._question_of(row), muted=row["payload"]["topic"] in muted
            )
            for row in events
        ]

    def _question_of(self, event: queries.Row) -> str | None:
        id = event["payload"].get("question")
        try:
            return self._decisions.get(id).question if id else None
        except NotFoundError:  # purged since
            return None

    @operation
    def routes_by_day(self, days: int = 14) -> list[DayOfRoutes]:
        """Counts of each route for each local day up to today, oldest first, including days without events."""
        return reports.routes_by_day(self._store.db(), self._store.now(), days)

    @operation
    def scene(self) -> SceneReport:
        keys = self._projects.keys_here()
        db, now = self._store.db(), self._store.now()
        active, shadow, by = scene.current(db, now), scene.shadow_left(db, now), learning.adjustment(db, now)
        return SceneReport(
            scene=active.name,
            until=times.stamp(active.until) if active.until else None,
            threshold=learning.adjusted(current.load(db, keys, now).threshold(active.name), by),
            adjustment=by,
            shadow_until=times.stamp(shadow[0]) if shadow else None,
            shadow_signals=shadow[1] if shadow else None,
        )

    @operation
    def set_scene(self, name: str, *, duration: str | None = None) -> SceneReport:
        """Set the scene for a duration such as 1h, after which it is idle again, or until another scene is set."""
        payload = rows.ScenePayload(scene=one_of("scene", name, tuple(THRESHOLDS)), confidence=1)
        if duration is not None:
            payload["until"] = self._store.now() + spans.parse(duration)
        self._store.append(self._store.draft(rows.SCENE, payload))
        return self.scene()

    @operation
    def set_shadow(self, on: bool) -> SceneReport:
        """Switch shadow mode: for 7 days or 50 signals, would-be interrupts go to the digest, marked as such."""
        require_person(self._store.actor, "switch shadow mode")
        self._store.append(self._store.draft(rows.SHADOW, rows.ShadowPayload(on=on)))
        return self.scene()

    @operation
    def pins(self) -> list[Pin]:
        return feedback.pins(self._store.db(), self._store.now())

    @operation
    def pin_exceptions(self) -> list[PinException]:
        """The topics that feedback has taken out of the user's pins, and the pins that it has lately removed."""
        return feedback.pin_exceptions(self._store.db(), self._store.now())

    @operation
    def pin(self, topic: str) -> list[Pin]:
        """Make events of this topic or glob, and of its subtopics, interrupt without being judged."""
        feedback.change_pin(self._store, topic, add=True)
        return self.pins()

    @operation
    def unpin(self, topic: str) -> list[Pin]:
        feedback.change_pin(self._store, topic, add=False)
        return self.pins()

    @operation
    def learned(self) -> list[str]:
        """What feedback has taught, as sentences."""
        return learning.in_words(self._store.db(), self._store.now())
