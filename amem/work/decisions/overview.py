"""Questions as the user goes through them: the waiting ones, and the timeline."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from amem.base import times
from amem.storage.index.query import Where
from amem.work.decisions import queries, risks
from amem.work.decisions.fold import State
from amem.work.decisions.model import Checkpoint
from amem.work.decisions.related import Related
from amem.work.decisions.vocabulary import HOLDS, TIER0, UNDO_SECONDS

_HOLDS_ADDRESSED_TO_USER = HOLDS | {
    "tier0": "it is of a kind that only you decide",
    "to_person": "only you can answer it",
    "owner": "you reserved its class",
}


@dataclass
class Question(Checkpoint):
    # Why the question waits, in words.
    reasons: list[str]
    tier0: bool
    # Whether `take_recommendations` would answer it.
    may_take: bool
    irreversible: bool
    cost: float
    # Why any answer needs a second step, and by option, the further reasons of those that have some.
    risks: list[str]
    option_risks: dict[str, list[str]]


@dataclass
class TimelineEntry(Checkpoint):
    # Decided since the user looked.
    new: bool
    # Set while its last change can be undone.
    undo_until: str | None
    # Names that change, for `undo`.
    undo_change: str | None


def _is_tier0(checkpoint: Checkpoint) -> bool:
    # The hold may come from a newer amem, for a class that this one does not know.
    return "tier0" in checkpoint.holds or not set(TIER0).isdisjoint(checkpoint.classes)


def may_take(state: State) -> bool:
    recommended = state.inputs.get("recommend")
    if state.status != "asked" or recommended is None or "conflict" in state.holds:
        return False
    return not risks.of_answer(state, recommended)


def question(state: State, related: Sequence[Related] = ()) -> Question:
    checkpoint = state.checkpoint()
    reasons = [_HOLDS_ADDRESSED_TO_USER.get(hold, "a newer amem knows why") for hold in checkpoint.holds]
    reasons += [f'{each.short_id} says "{each.text}"' for each in related if each.conflicts]
    return Question(
        **vars(checkpoint),
        reasons=reasons,
        tier0=_is_tier0(checkpoint),
        may_take=may_take(state),
        irreversible=risks.is_irreversible(state),
        cost=risks.cost(state),
        risks=risks.of_question(state),
        option_risks={option: found for option in state.options if (found := risks.of_option(state, option))},
    )


def _entry(state: State, now: float, *, is_new: bool) -> TimelineEntry:
    until = times.seconds_of(state.changes[-1]["at"]) + UNDO_SECONDS if state.changes else 0
    return TimelineEntry(
        **vars(state.checkpoint()),
        new=is_new,
        undo_until=times.stamp(until) if until >= now else None,
        undo_change=state.changes[-1]["payload"]["preview"] if until >= now else None,
    )


def _unseen(db: sqlite3.Connection) -> set[str]:
    return {row_id for (row_id,) in db.execute("SELECT id FROM checkpoints WHERE is_new")}


def entry(db: sqlite3.Connection, state: State, now: float) -> TimelineEntry:
    return _entry(state, now, is_new=state.id in _unseen(db))


def timeline(db: sqlite3.Connection, now: float, *, new: bool, limit: int | None) -> list[TimelineEntry]:
    unseen, states = _unseen(db), queries.select(db, Where("n.is_new") if new else Where(), limit)
    return [_entry(state, now, is_new=state.id in unseen) for state in states]
