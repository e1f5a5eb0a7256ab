"""Questions as the user goes through them: the waiting ones, and the timeline."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from amem.base import times
from amem.storage.index.query import Where
from amem.work.decisions import queries
from amem.work.decisions.fold import State
from amem.work.decisions.model import Checkpoint
from amem.work.decisions.related import Related
from amem.work.decisions.vocabulary import HOLDS, TIER0, UNDO_SECONDS

_HOLDS_ADDRESSED_TO_USER = HOLDS | {
    "tier0": "it is of a kind that only you decide",
    "to_person": "it was addressed to you",
    "owner": "you reserved its class",
}


@dataclass
class Question(Checkpoint):
    # Why the question waits, in words.
    reasons: list[str]
    tier0: bool
    # Whether `take_recommendations` would answer it.
    may_take: bool


@dataclass
class TimelineEntry(Checkpoint):
    # Decided since the user looked.
    new: bool
    # Set while its last change can be undone.
    undo_until: str | None


def _is_tier0(checkpoint: Checkpoint) -> bool:
    # The hold may come from a newer amem, for a class that this one does not know.
    return "tier0" in checkpoint.holds or not set(TIER0).isdisjoint(checkpoint.classes)


def may_take(checkpoint: Checkpoint) -> bool:
    needs_a_look = _is_tier0(checkpoint) or "conflict" in checkpoint.holds
    return checkpoint.status == "asked" and checkpoint.recommend is not None and not needs_a_look


def question(checkpoint: Checkpoint, related: Sequence[Related] = ()) -> Question:
    reasons = [_HOLDS_ADDRESSED_TO_USER.get(hold, "a newer amem knows why") for hold in checkpoint.holds]
    reasons += [f'{each.short_id} says "{each.text}"' for each in related if each.conflicts]
    return Question(**vars(checkpoint), reasons=reasons, tier0=_is_tier0(checkpoint), may_take=may_take(checkpoint))


def _undo_until(state: State, now: float) -> str | None:
    until = times.seconds_of(state.changes[-1]["at"]) + UNDO_SECONDS if state.changes else 0
    return times.stamp(until) if until >= now else None


def timeline(db: sqlite3.Connection, now: float, *, new: bool, limit: int | None) -> list[TimelineEntry]:
    unseen = {row_id for (row_id,) in db.execute("SELECT id FROM checkpoints WHERE is_new")}
    return [
        TimelineEntry(**vars(state.checkpoint()), new=state.id in unseen, undo_until=_undo_until(state, now))
        for state in queries.select(db, Where("n.is_new") if new else Where(), limit)
    ]
