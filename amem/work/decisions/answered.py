"""Storing a question that the user has answered outside amem, in an agent's own question tool."""

import sqlite3
from typing import Any, NamedTuple

from amem.base import times
from amem.base.actor import PERSON
from amem.knowledge.learned import marks
from amem.knowledge.notes.versions import project_family
from amem.storage import purge
from amem.storage.index.query import Where
from amem.storage.store import Store
from amem.work.decisions import ask, queries, rows
from amem.work.decisions.fold import State
from amem.work.decisions.tables import question_key
from amem.work.decisions.vocabulary import TIER0

_ANSWER_FIELDS = ("choice", "say", "origin", "allow_secret")


class Answered(NamedTuple):
    question: str
    options: list[str]
    recommend: str
    choice: str
    # The user's own words, if any.
    say: str
    at: float
    # Names its place in a transcript, and none of its words.
    origin: str


def _is_outdated(state: State, given: Answered, at: float) -> bool:
    """Whether the question has had this answer, or something has happened to it since."""
    if state.status in ("answered", "changed") and state.choice == given.choice:
        return True
    return any(
        times.seconds_of(row["at"]) > at or (row["op"] != rows.ASK.op and row["payload"].get("origin") == given.origin)
        for row in state.rows.values()
    )


def _synced_id(store: Store, state: State) -> str:
    """The id under which other machines know the question. If they do not yet, it is asked again in a synced row."""
    if state.id not in state.local:
        return state.id
    row = state.asks[0]
    return store.append(store.draft(rows.ASK, row["payload"], at=times.seconds_of(row["at"]), by=row["by"]))[0]


def keep(store: Store, given: Answered, project: str, asked_by: str, *, local: bool) -> bool:
    """Whether anything was stored. Nobody is notified, since nobody waits."""
    asked = ask.compose({"question": given.question, "options": given.options, "recommend": given.recommend}, ())
    # Leave to merge, spend or delete is given for one occasion, and must not be handed to the next agent that asks.
    if given.choice.lower().startswith("yes") and not set(asked["classes"]).isdisjoint(TIER0):
        return False
    asked |= {"project": project, "for_person": True, "holds": ["to_person"], "origin": given.origin}
    answer = rows.OutcomePayload(checkpoint="", choice=ask.tidied("answer", given.choice), origin=given.origin)
    if given.say:
        answer["say"] = ask.tidied("answer", given.say)
    if given.origin in marks.undone(store.db()):
        return False
    at = min(given.at, store.now())
    question = store.draft(rows.ASK, asked, local=local, at=at, by=asked_by)
    store.draft(rows.ANSWER, answer)  # so that a refused answer leaves no question waiting
    with store.writing():
        db = store.db()
        same_words = queries.asked(
            db, Where("wording = ?", (question_key(asked["question"]),)), project_family(db, project)
        )
        # The one that `ask` returns.
        state = next((each for each in same_words if "key" not in each.inputs), same_words[-1] if same_words else None)
        if given.origin in purge.origins(db) or (
            state and _is_outdated(state, given._replace(choice=answer["choice"]), at)
        ):
            return False
        if state:
            answer |= {"checkpoint": state.id if local else _synced_id(store, state), "seen": state.outcome_ids}
        else:
            (answer["checkpoint"],) = store.append(question)
        store.append(store.draft(rows.ANSWER, answer, local=local, at=at, by=PERSON))
    return True


def unsent(db: sqlite3.Connection) -> list[State]:
    """The questions whose answer by the user no other machine can know."""
    return [
        state
        for state in queries.with_local_rows(db)
        if state.status in ("answered", "changed")
        and all(not state.local.isdisjoint((row["id"], row["payload"]["checkpoint"])) for row in state.standing)
    ]


def send(store: Store) -> int:
    """Write the answers that are only on this machine again, in rows that sync. Returns how many there were."""
    if not unsent(store.db()):
        return 0
    with store.writing():
        for state in (states := unsent(store.db())):
            links = {"checkpoint": _synced_id(store, state), "seen": state.outcome_ids}
            for row in state.in_force:
                answer: Any = {key: value for key, value in row["payload"].items() if key in _ANSWER_FIELDS} | links
                store.append(store.draft(rows.ANSWER, answer, at=times.seconds_of(row["at"]), by=PERSON))
    return len(states)


def learned_since(db: sqlite3.Connection, since: float) -> list[str]:
    """The origins of the questions that were kept since then, and that nobody has asked or answered in amem."""
    # By the clock, since such a row is dated by when it was said.
    states = queries.select(db, Where("n.clock >= ?", (since * 1000,)))
    origins = [[row["payload"].get("origin") for row in state.rows.values()] for state in states]
    return sorted({origin for own in origins if all(own) for origin in own})
