"""The routing policy that is in force. Every push loads it, so this module imports little."""

import re
import sqlite3
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from amem.attention.routing.patterns import covers
from amem.attention.routing.vocabulary import THRESHOLDS
from amem.knowledge.notes import queries
from amem.knowledge.notes.vocabulary import LIVE, Route
from amem.knowledge.profiles import active
from amem.storage.index.query import unseen

LEAST_INTERRUPTING_FIRST: tuple[Route, ...] = ("drop", "curate", "digest", "dispatch", "interrupt")


class Rule(NamedTuple):
    id: str
    glob: str
    route: Route
    text: str
    # Empty for a shared rule.
    project: str = ""
    # An id shared by the rules that dispute each other, and empty for an undisputed rule.
    dispute: str = ""
    # Empty for a rule that applies in every profile.
    profile: str = ""


class QuietHours(NamedTuple):
    # Both sorted. Hours are written 23:00-08:00.
    hours: tuple[str, ...] = ()
    whitelist: tuple[str, ...] = ()


def _specificity(glob: str, topic: str) -> tuple[int, bool]:
    fixed = re.sub(r"\[.[^]]{0,200}]", "_", glob).replace("*", "").replace("?", "")
    return len(fixed), glob == topic.lower()


def _interruption_rank(rule: Rule) -> tuple[int, str]:
    return LEAST_INTERRUPTING_FIRST.index(rule.route), rule.id


def _is_within(hours: str, clock: str) -> bool:
    start, _, end = hours.partition("-")
    return start <= clock < end if start <= end else not end <= clock < start


class Policy(NamedTuple):
    rules: Sequence[Rule]
    quiet: QuietHours
    # The threshold of every scene.
    thresholds: Mapping[str, float]
    # The key of the active profile.
    profile: str = ""

    def rule_for(self, topic: str) -> Rule | None:
        """The most specific rule for a topic. Among tied or disputed rules, the least interrupting wins.

        Any rule of the active profile beats the rules that have no profile.
        """
        holding = (rule for rule in self.rules if rule.profile in ("", self.profile))
        fitting = sorted((rule for rule in holding if covers(rule.glob, topic)), key=_interruption_rank)
        best = max(fitting, key=lambda rule: (bool(rule.profile), _specificity(rule.glob, topic)), default=None)
        return next(rule for rule in fitting if rule.dispute == best.dispute) if best and best.dispute else best

    def is_quiet(self, topic: str, now: float) -> bool:
        clock = time.strftime("%H:%M", time.localtime(now))
        is_time = any(_is_within(hours, clock) for hours in self.quiet.hours)
        return is_time and not any(covers(glob, topic) for glob in self.quiet.whitelist)

    def threshold(self, scene: str) -> float:
        """A scene's threshold before the daily adjustment. A scene unknown to this amem gets the highest."""
        return self.thresholds.get(scene, max(self.thresholds.values()))


def _rules(db: sqlite3.Connection, where: queries.NoteWhere, now: float) -> list[Rule]:
    rules = []
    for stored in queries.select(db, where.stored_as(LIVE, by_index=False).routing_rules(), now):
        payload, dispute = stored.payload, ""
        if stored.status == "disputed":
            from amem.knowledge.notes import chains

            dispute = min(chains.connected(db, [stored.id]))
        # An unknown route from a later amem goes to the digest, which neither interrupts nor loses the event.
        route: Route = payload["route"] if payload["route"] in LEAST_INTERRUPTING_FIRST else "digest"
        project, profile = payload.get("project", ""), payload.get("profile", "")
        rules.append(Rule(stored.id, payload["topic"], route, payload["text"], project, dispute, profile))
    return rules


def latest(db: sqlite3.Connection, setting: str) -> dict[str, dict[str, Any]]:
    """A setting's payloads that no later row has replaced, by row id. Concurrent changes leave several."""
    rows = unseen(db, "SELECT line FROM policy CROSS JOIN rows USING (seq)")
    return {row["id"]: row["payload"] for row in rows if row["payload"]["setting"] == setting}


def _quiet(db: sqlite3.Connection) -> QuietHours:
    """Merge concurrent rows: the quiet hours of all of them apply, and only topics that all allow get through."""
    sides = [*latest(db, "quiet_hours").values()]
    lists = [side.get("whitelist", ()) for side in [side for side in sides if side.get("hours")] or sides]
    allowed = {
        glob
        for globs in lists
        for glob in globs
        if all(any(other == glob or covers(other, glob) for other in others) for others in lists)
    }
    return QuietHours(
        tuple(sorted({hours for side in sides for hours in side.get("hours", ())})), tuple(sorted(allowed))
    )


def _thresholds(db: sqlite3.Connection) -> dict[str, float]:
    sides = latest(db, "threshold").values()
    return {
        scene: max((side.get("threshold", default) for side in sides if side.get("scene") == scene), default=default)
        for scene, default in THRESHOLDS.items()
    }


def load(db: sqlite3.Connection, project_keys: Sequence[str] | None, now: float) -> Policy:
    """The policy, with the shared rules and those of `project_keys`. None means every project."""
    where = queries.NoteWhere()
    if project_keys is not None:
        where = where.in_projects([queries.SHARED, *project_keys], by_index=False)
    return Policy(_rules(db, where, now), _quiet(db), _thresholds(db), active.key(db, now))
