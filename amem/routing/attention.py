"""`memory.attention`: the person's side of routing."""

from collections.abc import Callable, Sequence
from itertools import islice

from amem.decisions.service import Decisions
from amem.errors import NotFoundError, invalid, one_of
from amem.home import times
from amem.home.actor import PERSON, require_person
from amem.notes.filters import check_limit
from amem.projects.service import Projects
from amem.routing import intake, learning, queries, reports, rows, situation
from amem.routing.policy import current
from amem.routing.queries import shown_id
from amem.routing.reports import DayOfRoutes, Digest, DigestTopic, Feedback, ListedEvent, Pin, SceneReport
from amem.routing.vocabulary import ROUTES, SIGNALS, THRESHOLDS
from amem.store import Capability, Store, operation

_MAX_TOPIC_CHARACTERS = 200
_NOTABLE_DRIFT = 0.05


def _pin(topic: learning.Topic) -> Pin:
    is_learned = topic.pin == "learned"
    lapses = times.stamp(topic.renewed_at + learning.PIN_LAPSES_AFTER) if is_learned else None
    return Pin(topic.name, is_learned, times.stamp(topic.pinned_at), lapses)


def _is_in_digest(event: queries.Row) -> bool:
    """A question is listed for as long as it waits, and a curated event has become a note."""
    return "question" not in event["payload"] and event["payload"]["route"] != "curate"


class Attention(Capability):
    """Feedback and pins sync. The scene and the digest are this machine's."""

    def __init__(self, store: Store, projects: Projects, decisions: Decisions, mute: Callable[[str], object]) -> None:
        super().__init__(store)
        self._projects = projects
        self._decisions = decisions
        self._mute = mute

    @operation
    def feedback(self, id: str, signal: str) -> Feedback:
        """Say how an event should have been treated. Feedback on an unknown event is kept, and teaches nothing."""
        store = self._store
        require_person(store.actor, "give feedback")
        one_of("signal", signal, SIGNALS)
        if not (0 < len(id.strip()) <= 64 and id.isprintable()):
            raise invalid("That is not an event's id.", "Give the id that `amem push` or `amem digest` printed.")
        row = queries.find(store.db(), id)
        if not row:
            store.append(store.draft(rows.FEEDBACK, rows.FeedbackPayload(event=queries.bare_id(id), signal=signal)))
            store.notify("This machine knows no such event. The feedback is kept, but there is no topic to learn of.")
            return Feedback(id, signal, None, pinned=False)
        event = row["payload"]
        route = "interrupt" if event.get("shadow") else event["route"]
        payload = rows.FeedbackPayload(
            event=row["id"], signal=signal, topic=event["topic"], route=route, threshold=event["threshold"]
        )
        if "scores" in event:
            payload["scores"] = event["scores"]
        draft = store.draft(rows.FEEDBACK, payload)
        if signal == "muted":
            self._mute(event["topic"])
        with store.writing():
            if signal not in queries.signals_on(store.db(), row["id"]):
                store.append(draft)
        if event.get("rule") and signal.startswith("should_"):
            store.notify(
                f"Your rule {event['rule'][:8]} routed it, and feedback never changes a rule. See `amem policy`."
            )
        db, now = store.db(), store.now()
        pinned = learning.pin_over(db, learning.topic(db, event["topic"], now), now)
        return Feedback(shown_id(row["id"]), signal, event["topic"], pinned is not None)

    @operation
    def digest(self, *, peek: bool = False) -> Digest:
        """All since the last digest, by topic. Unless it is a `peek` or an agent's, the next one starts here."""
        store, db = self._store, self._store.db()
        events = list(queries.kept_after(db, self._read_through()))
        counts = store.actor == PERSON and not peek
        digest = Digest(
            reports.by_topic(db, [*filter(_is_in_digest, events)]),
            self._decisions.list(asked=True, all_projects=True, limit=0),
            self._decisions.list(new=True, all_projects=True, limit=0, look=counts),
        )
        if counts and events:
            store.append(store.draft(rows.DIGEST, rows.DigestPayload(through=events[-1]["clock"])))
        return digest

    def _read_through(self) -> int:
        last = queries.latest_state(self._store.db(), rows.DIGEST.op)
        return int(last["payload"]["through"]) if last else 0

    @operation
    def unread(self, *, limit: int = 50) -> list[DigestTopic]:
        """The newest events of the digest, by topic. It marks nothing as read. A limit of 0 gives all."""
        db = self._store.db()
        events = filter(_is_in_digest, queries.kept_after(db, self._read_through(), newest_first=True))
        return reports.by_topic(db, [*islice(events, check_limit(limit))][::-1])

    @operation
    def mark_read(self, ids: Sequence[str]) -> None:
        """The next digest starts after the newest of these events, so one that came since `unread` is not skipped."""
        store = self._store
        require_person(store.actor, "mark the digest as read")
        through = max((queries.get(store.db(), id)["clock"] for id in ids), default=0)
        if through > self._read_through():
            store.append(store.draft(rows.DIGEST, rows.DigestPayload(through=through)))

    @operation
    def events(self, *, route: str | None = None, limit: int = 50) -> list[ListedEvent]:
        """This machine's events, newest first, each with why it was routed so. A limit of 0 gives all."""
        db = self._store.db()
        routes = [one_of("route", route, ROUTES)] if route else ROUTES
        found = queries.newest(db, routes, check_limit(limit))
        return [ListedEvent(**vars(reports.why(db, row)), question=self._question_of(row)) for row in found]

    def _question_of(self, event: queries.Row) -> str | None:
        id = event["payload"].get("question")
        try:
            return self._decisions.get(id).question if id else None
        except NotFoundError:  # purged since
            return None

    @operation
    def routes_by_day(self, days: int = 14) -> list[DayOfRoutes]:
        """Up to today in local time, oldest first, days without events included."""
        return reports.routes_by_day(self._store.db(), self._store.now(), days)

    @operation
    def scene(self) -> SceneReport:
        project = self._projects.current()
        db, now = self._store.db(), self._store.now()
        scene, shadow, by = situation.scene(db, now), situation.shadow_left(db, now), learning.adjustment(db, now)
        return SceneReport(
            scene=scene.name,
            until=times.stamp(scene.until) if scene.until else None,
            threshold=learning.adjusted(
                current.load(db, project.keys if project else [], now).threshold(scene.name), by
            ),
            adjustment=by,
            shadow_until=times.stamp(shadow[0]) if shadow else None,
            shadow_signals=shadow[1] if shadow else None,
        )

    @operation
    def set_scene(self, name: str, *, duration: str | None = None) -> SceneReport:
        """For a span such as 1h, after which it is idle again, or until the next one is set."""
        payload = rows.ScenePayload(scene=one_of("scene", name, tuple(THRESHOLDS)), confidence=1)
        if duration is not None:
            payload["until"] = self._store.now() + times.parse_span(duration)
        self._store.append(self._store.draft(rows.SCENE, payload))
        return self.scene()

    @operation
    def set_shadow(self, on: bool) -> SceneReport:
        """For 7 days or 50 signals, what would have interrupted goes to the digest, marked."""
        require_person(self._store.actor, "switch shadow mode")
        self._store.append(self._store.draft(rows.SHADOW, rows.ShadowPayload(on=on)))
        return self.scene()

    @operation
    def pins(self) -> list[Pin]:
        return [_pin(topic) for topic in learning.every_topic(self._store.db(), self._store.now()) if topic.pin]

    @operation
    def pin(self, topic: str) -> list[Pin]:
        """Events of this topic, or of this glob, interrupt without being judged."""
        return self._set_pin(topic, add=True)

    @operation
    def unpin(self, topic: str) -> list[Pin]:
        return self._set_pin(topic, add=False)

    def _set_pin(self, typed: str, *, add: bool) -> list[Pin]:
        store, name = self._store, intake.topic_of(typed)
        require_person(store.actor, "change pins")
        if not 0 < len(name) <= _MAX_TOPIC_CHARACTERS:
            raise invalid("That is not a topic.", "Give one such as prod.incident, or a glob such as 'prod.*'.")
        if not (add or learning.topic(store.db(), name, store.now()).pin):
            raise NotFoundError("not_found", f"{name} is not pinned.", "`amem pins` lists the pins.")
        payload = rows.PinPayload(topic=name, action="add" if add else "remove")
        store.draft(rows.PIN, payload)
        with store.writing():
            known = learning.topic(store.db(), name, store.now())
            if not (add and known.pin == "person"):
                payload["seen"] = known.removals
                store.append(store.draft(rows.PIN, payload))
        return self.pins()

    @operation
    def learned(self) -> list[str]:
        """What feedback has taught, as sentences."""
        db, now = self._store.db(), self._store.now()
        sentences = []
        for topic in learning.every_topic(db, now):
            factor = sum(topic.weights.values())
            if topic.pin:
                sentences.append(
                    f"{topic.name} is pinned, {'from your feedback' if topic.pin == 'learned' else 'by you'}."
                )
            if abs(factor - 1) >= _NOTABLE_DRIFT:
                sentences.append(f"Events of {topic.name} score about {factor:.2f} times what they did at first.")
        if by := learning.adjustment(db, now):
            sentences.append(f"All thresholds have moved by {by:+.2f}.")
        return sentences
