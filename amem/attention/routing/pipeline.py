"""The five stages of routing: hard rules, pins, likeness, judge and threshold. They only read the index."""

import sqlite3
from collections.abc import Sequence
from typing import Any, cast

from amem.attention.routing import learning, queries, scene
from amem.attention.routing.model import Event, Verdict
from amem.attention.routing.policy import current
from amem.attention.routing.queries import shown_id
from amem.attention.routing.rows import EventPayload, StepPayload
from amem.attention.routing.scene import Scene
from amem.attention.routing.tables import duplicate_key
from amem.attention.routing.vocabulary import DIMENSIONS
from amem.base.privacy.display import SHORT_ID
from amem.knowledge.notes.vocabulary import Route

_NOTE_BOOST = 1.2
_DIGEST_FROM = 0.40
_LEAST_SCENE_CONFIDENCE = 0.6


def _says_nothing(event: Event) -> bool:
    from amem.attention.routing.repeats import says_nothing  # imported late to keep `amem ask` fast

    return all(map(says_nothing, filter(None, (event.summary, event.detail))))


class RoutingRun:
    """One event's run through the stages. `route` is None until a stage settles it."""

    def __init__(
        self, db: sqlite3.Connection, event: Event, project_keys: Sequence[str], fixed_scene: Scene | None, now: float
    ) -> None:
        self._db = db
        self._now = now
        self.event = event
        self._scene = fixed_scene or scene.current(db, now)
        self._policy = current.load(db, project_keys, now)
        self._topic = learning.topic(db, event.topic, now)
        self._threshold = learning.adjusted(self._policy.threshold(self._scene.name), learning.adjustment(db, now))
        self._steps: list[StepPayload] = []
        self.route: Route | None = None
        self.fired_pin: learning.Topic | None = None
        self._excepted_from = ""
        self.facts: dict[str, Any] = {}
        for stage in (self._hard_rules, self._pins, self._likeness):
            if not self.route:
                stage()

    def _record_step(self, stage: int, check: str, result: str) -> None:
        self._steps.append(StepPayload(stage=stage, check=check, result=result))

    def _settle(self, stage: int, check: str, route: Route, reason: str, **facts: object) -> None:
        if self.event.question and route in ("drop", "curate", "dispatch"):
            route, reason = "digest", f"{reason}, but a waiting question is always put to you"
        if self._excepted_from and route in ("drop", "curate") and "repeats" not in facts:
            # The user said that it should not interrupt, which is far from saying that they never want to see it.
            route, reason = "digest", f"{reason}, but you had pinned {self._excepted_from}, so it is kept"
        if route == "interrupt" and scene.shadow_left(self._db, self._now):
            route, reason, facts = (
                "digest",
                f"{reason}; it would have interrupted, but for shadow mode",
                {**facts, "shadow": True},
            )
        self._record_step(stage, check, reason)
        self.route = route
        self.facts.update(facts, route=route, stage=stage, reason=reason)

    def _hard_rules(self) -> None:
        event, rule = self.event, self._policy.rule_for(self.event.topic)
        if rule and rule.route == "drop":
            return self._settle(1, "muted", "drop", f"{rule.glob} is muted by {rule.id[:SHORT_ID]}", rule=rule.id)
        self._record_step(1, "muted", "no")
        same = duplicate_key(event.key, event.source, event.summary, event.detail)
        if earlier := queries.same_within_a_day(self._db, same, self._now):
            reason = f"it has the same {'key' if event.key else 'source and text'} as {shown_id(earlier['id'])}"
            return self._settle(1, "duplicate", "drop", f"{reason}, within 24 hours", repeats=earlier["id"])
        self._record_step(1, "duplicate", "no")
        if not event.question and _says_nothing(event):
            return self._settle(1, "says nothing", "drop", "it reports that there is nothing to report")
        self._record_step(1, "says nothing", "no")
        if self._policy.is_quiet(event.topic, self._now):
            return self._settle(1, "quiet hours", "digest", "it is quiet hours, and the topic is not whitelisted")
        self._record_step(1, "quiet hours", "no")
        if rule:
            reason = f"the rule {rule.id[:SHORT_ID]} sends {rule.glob} to {rule.route}"
            return self._settle(1, "rules", rule.route, reason, rule=rule.id)
        return self._record_step(1, "rules", "none matches")

    def _pins(self) -> None:
        self.fired_pin = learning.pin_over(self._db, self._topic, self._now)
        if not self.fired_pin:
            if not (exceptions := learning.exceptions_for(self._db, self._topic, self._now)):
                return self._record_step(2, "pins", "the topic is not pinned")
            self._excepted_from = exceptions[0].pin
            return self._record_step(2, "pins", f"your feedback took this topic out of the pin {self._excepted_from}")
        how = "by you" if self.fired_pin.pin == "person" else "from your feedback"
        return self._settle(2, "pins", "interrupt", f"{self.fired_pin.name} is pinned, {how}")

    def _likeness(self) -> None:
        if self.event.question:
            return self._record_step(3, "likeness", "each question is put on its own")
        from amem.attention.routing.repeats import find

        route, reason, repeats = find(self._db, self.event, self._now)
        if not route:
            return self._record_step(3, "likeness", reason)
        return self._settle(3, "likeness", route, reason, **({"repeats": repeats} if repeats else {}))

    def without_judge(self, error: str) -> None:
        judging = {"judge": "", "tokens_in": 0, "tokens_out": 0, "cost": 0, "error": error}
        self._settle(4, "judge", "digest", f"the judge is down ({error})", judging=judging)

    def with_verdict(self, verdict: Verdict, cited: Sequence[str]) -> None:
        scores = {name: float(verdict.scores[name]) for name in DIMENSIONS}
        raised = ""
        if cited:
            scores["relevance"] = round(min(scores["relevance"] * _NOTE_BOOST, 1), 6)
            raised = f", with relevance raised by note {', '.join(note[:SHORT_ID] for note in cited)}"
        score = learning.score_of(scores, self._topic.weights)
        judge_reason = (
            f": {verdict.reason}" if verdict.reason and not self.event.question else ""
        )  # it may quote the question
        self._record_step(4, "judge", f"score {score:.2f}{raised}{judge_reason}")
        route, why = self._route_for_score(score, verdict)
        if verdict.goal and route in ("interrupt", "digest"):
            route, why = "dispatch", f"{why}, and an agent can work on it"
        used = {"judge": verdict.judge, "tokens_in": verdict.tokens_in, "tokens_out": verdict.tokens_out}
        facts = {"score": score, "scores": scores, "weights": self._topic.weights, "cites": list(cited)}
        self._settle(
            5,
            "threshold",
            route,
            f"{score:.2f}{raised}{',' * bool(raised)} {why}",
            judging={**used, "cost": verdict.cost},
            **facts,
        )

    def _route_for_score(self, score: float, verdict: Verdict) -> tuple[Route, str]:
        threshold_text = f"the {self._scene.name} threshold of {self._threshold:g}"
        if score >= self._threshold:
            if self._scene.confidence >= _LEAST_SCENE_CONFIDENCE:
                return "interrupt", f"reaches {threshold_text}"
            return "digest", f"reaches {threshold_text}, but the scene is uncertain"
        if score >= _DIGEST_FROM:
            return "digest", f"is under {threshold_text}"
        if verdict.remember:
            return "curate", f"is under {_DIGEST_FROM:.2f}, with something to remember"
        return "drop", f"is under {_DIGEST_FROM:.2f}"

    def payload(self) -> EventPayload:
        event = self.event
        if event.question:  # only the question's own row has its text, so a purge from any machine erases it
            event = event._replace(summary=f"The question {event.question} waits for you", detail="")
        given = {name: text for name, text in event._asdict().items() if text or name == "source"}
        circumstances = {"scene": self._scene.name, "threshold": self._threshold, "steps": self._steps}
        return cast(EventPayload, {**given, **circumstances, **{k: v for k, v in self.facts.items() if v != []}})
